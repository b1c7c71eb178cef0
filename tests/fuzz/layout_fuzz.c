/* The first byte picks options and the rest is a file. A layout must be one that the scanner can
 * follow, with distinct names, and a second file just like the first must get the same. */
#include "fuzz/styles.h"
#include "input/text/scan_check.h"
#include "input/text/totals_row.h"

static InputOptions options_of(uint8_t choice) {
    static const char *const USED[] = {"a", "3"};
    static const NullOption NULLS[] = {{"2", "?"}};
    static const TypeOption TYPES[] = {{"1", TYPE_DATE, "%Y%m%d"}};
    return (InputOptions){.header = (Choice)(choice % 3),
                          .separator = (char)(choice & 4 ? ' ' : 0),
                          .comment = (char)(choice & 8 ? '#' : 0),
                          .used = USED,
                          .used_count = choice & 16 ? COUNT_OF(USED) : 0,
                          .nulls = NULLS,
                          .null_count = (choice & 32) != 0,
                          .types = TYPES,
                          .type_count = (choice & 64) != 0,
                          .only_describes = choice & 128};
}

static void check_totals_row(const Findings *found, Text rows) {
    TotalsRow row;
    bool is_found = false;
    Choice verdict = CHOICE_AUTO;
    Error err;
    require(totals_row_find(found, rows, 0, &row, &is_found, &err) == OK);
    if (is_found) {
        Window above = {.at = rows.data,
                        .end = rows.data + rows.size,
                        .end_offset = rows.size,
                        .is_last = true};
        require(row.offset < rows.size);
        require(totals_row_judge(&row, found, ISA_PORTABLE, &above, &verdict, &err) == OK);
        require(verdict != CHOICE_YES || row.has_label);
    }
}

static void check_findings(const Findings *found, Text text) {
    const Layout *const layout = &found->layout;
    require(layout->columns == found->schema.count && layout->cells >= layout->columns);
    require(found->data_from <= text.size && found->header_from <= found->data_from);
    for (uint32_t i = 0; i < found->schema.count; i++) {
        uint32_t index = 0;
        require(schema_find(&found->schema, found->schema.columns[i].field.name, &index));
        require(index == i);
    }
    const Text rows = {text.data + found->data_from, text.size - found->data_from};
    if (layout->columns && layout->columns <= MOST_CHECKED_CELLS) {
        require(scanner_agrees(layout, rows));
    }
    check_totals_row(found, rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) {
        return 0;
    }
    Buffer memory = {0};
    Arena arena = {0};
    Error err;
    InputOptions options = options_of(data[0]);
    const Text text = with_margins((Text){(const char *)data + 1, size - 1}, &memory);
    const LayoutRequest request = {
        .path = "", .options = &options, .sample = text, .is_whole = true};
    Findings first;
    Findings second;
    if (layout_find(&request, &arena, &first, &err) == OK && first.schema.count) {
        check_findings(&first, text);
        options.reference = &first.schema;
        if (layout_find(&request, &arena, &second, &err) == OK) {
            check_findings(&second, text);
            require(second.layout.dialect.separator == first.layout.dialect.separator);
        }
    }
    arena_free(&arena);
    buffer_free(&memory);
    return 0;
}
