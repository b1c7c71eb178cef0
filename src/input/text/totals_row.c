#include "input/text/totals_row.h"

#include "base/cell.h"
#include "base/cell_cursor.h"
#include "input/cells.h"
#include "input/text/scanner.h"

#include <math.h>

enum { MOST_CAPTIONS = 8, FEWEST_UNLABELLED_ADDENDS = 3 };

/* Takes a word that spreadsheets and people put before totals. */
static bool take_label(Cursor *cell) {
    static const char LABELS[][16] = {"grand total",
                                      "total general",
                                      "total général",
                                      "total geral",
                                      "total",
                                      "totals",
                                      "subtotal",
                                      "sum",
                                      "summe",
                                      "gesamt",
                                      "gesamtergebnis",
                                      "insgesamt",
                                      "totaal",
                                      "totale",
                                      "totalt",
                                      "totaux",
                                      "somme",
                                      "soma",
                                      "suma",
                                      "summa",
                                      "razem",
                                      "Итого",
                                      "ИТОГО",
                                      "Всего",
                                      "ВСЕГО",
                                      "合计",
                                      "总计",
                                      "合計",
                                      "總計",
                                      "総計",
                                      "합계"};
    for (size_t i = 0; i < COUNT_OF(LABELS); i++) {
        Cursor rest = *cell;
        if (cursor_take_word(&rest, LABELS[i]) && !is_letter(cursor_peek(&rest))) {
            *cell = rest;
            return true;
        }
    }
    return false;
}

static bool is_void(Text cell) {
    return cell_is_missing(cell) || text_equal(cell, text_of("-"));
}

/* Returns the label, which is empty if there is none. */
static Text describe_cells(const Schema *schema, const Text *cells, TotalsRow *row) {
    Text label = text_of("");
    row->is_bare = true;
    for (uint32_t i = 0; i < schema->count; i++) {
        const Field *const field = &schema->columns[i].field;
        const bool is_numeric = type_is_number(field->type);
        Cursor rest = cursor_of(cells[i]);
        Number value;
        if (is_void(cells[i])) {
            row->has_gap |= !is_numeric;
        } else if (is_numeric && cell_to_number(cells[i], &field->style, &value)) {
            if (row->count < TOTALS_MOST_COLUMNS) {
                row->numbers[row->count].column = i;
                row->numbers[row->count++].value = value;
            }
        } else if (row->is_bare && !row->has_label && take_label(&rest)) {
            label = cells[i];
            cursor_take_spaces(&rest);
            cursor_take(&rest, ':');
            row->has_label = true;
            row->has_only_label = !cursor_left(&rest);
            row->has_gap |= field->type != TYPE_TEXT;
        } else {
            row->is_bare = false;
        }
    }
    row->has_gap &= row->is_bare;
    return label;
}

/* The last line that holds more than a caption, or empty text. */
static Text last_row(const Layout *layout, Text tail, Record *record) {
    size_t end = tail.size;
    for (uint32_t captions = 0; captions <= MOST_CAPTIONS;) {
        while (end && is_line_break(tail.data[end - 1])) {
            end--;
        }
        size_t begin = end;
        while (begin && !is_line_break(tail.data[begin - 1])) {
            begin--;
        }
        const Text line = {tail.data + begin, end - begin};
        if (!line.size || !is_line_break(line.data[-1])) {
            break;
        }
        record_split(&layout->dialect, line, 0, true, (Spans){0}, record);
        if (record->is_torn || record->has_stray_quote || record->has_loose_quote) {
            break;
        }
        if (record->filled > 1 && !record_is_decoration(line)) {
            return line;
        }
        captions += record->filled == 1;
        end = begin;
    }
    return (Text){0};
}

Status totals_row_find(const Findings *found, Text tail, uint64_t offset, TotalsRow *row,
                       bool *is_found, Error *err) {
    const Layout *const layout = &found->layout;
    Record record;
    const Text line = layout->columns > 1 ? last_row(layout, tail, &record) : (Text){0};
    *is_found = false;
    if (!line.size || !record_fits(&record, layout->columns)) {
        return OK;
    }
    Arena arena = {0};
    const Text *const cells = record_cells(&layout->dialect, line, layout->columns, &arena);
    if (cells) {
        const size_t above = (size_t)(line.data - tail.data);
        *row = (TotalsRow){.offset = offset + above};
        const Text label = describe_cells(&found->schema, cells, row);
        /* A label that other rows have too is one more value, as in Women, Men, Total. */
        const bool is_unique = row->has_label && !memmem(tail.data, above, label.data, label.size);
        /* A result of groupby may end in the missing key, and no spreadsheet writes TSV with LF. */
        const bool may_be_result = !row->has_label && layout->dialect.separator == '\t' &&
                                   !memchr(tail.data, '\r', tail.size);
        *is_found = row->count && (row->has_gap || is_unique) && !may_be_result;
    }
    if (*is_found) {
        row->line = text_excerpt(line);
    }
    arena_free(&arena);
    return cells ? OK : fail_memory(err);
}

typedef struct Tally {
    Scanner scanner;
    Vector cells, values;
    double sums[TOTALS_MOST_COLUMNS];
    uint64_t addends[TOTALS_MOST_COLUMNS]; /* that are not zero */
    uint32_t bad[BATCH_ROWS];
} Tally;

static Status add_up(const TotalsRow *row, const Schema *schema, Tally *tally, Error *err) {
    for (;;) {
        RowBlock block;
        TRY(scanner_next(&tally->scanner, &block, err));
        if (!block.rows) {
            return OK;
        }
        for (uint32_t i = 0; i < row->count; i++) {
            const uint32_t column = row->numbers[i].column;
            uint32_t bad_count = 0;
            TRY(scanner_load(&tally->scanner, column, NULL, block.rows, &tally->cells, err));
            TRY(cells_parse(tally->scanner.isa, &tally->cells, TYPE_NUMBER,
                            &schema->columns[column].field.style, &tally->values, tally->bad,
                            &bad_count, err));
            for (uint32_t at = 0; at < block.rows; at++) {
                const double value = number_to_double(vector_number(&tally->values, at));
                tally->sums[i] += value;
                tally->addends[i] += value != 0;
            }
        }
    }
}

/* A sheet adds its cells before it rounds them for show. Only a label earns that allowance. */
static bool is_sum(const TotalsRow *row, Number total, double sum, uint64_t addends) {
    const double value = number_to_double(total);
    const double rounding = (double)(addends + 1) / 2 / pow(10, total.is_real ? 0 : total.scale);
    const double allowance = row->has_label ? fmin(rounding, fabs(value) / 100) : 0;
    return fabs(sum - value) <= allowance + (value == 0 ? 1e-6 : 1e-9 * fabs(value));
}

static Choice judge_by_sums(const TotalsRow *row, const Tally *tally) {
    uint32_t tried = 0;
    uint32_t matches = 0;
    uint64_t addends = 0;
    bool follows_subtotals = false;
    for (uint32_t i = 0; i < row->count; i++) {
        const Number total = row->numbers[i].value;
        const uint64_t count = tally->addends[i];
        const bool is_match = count && is_sum(row, total, tally->sums[i], count);
        tried += count > 0;
        matches += is_match;
        addends = is_match ? max_u64(addends, count) : addends;
        follows_subtotals |= count > 2 && is_sum(row, total, tally->sums[i] / 2, count);
    }
    if (!row->has_label) {
        return matches == tried && addends >= FEWEST_UNLABELLED_ADDENDS ? CHOICE_AUTO : CHOICE_NO;
    }
    if (addends > 1 && 2 * matches >= tried &&
        (row->has_gap || (row->is_bare && row->has_only_label))) {
        return CHOICE_YES;
    }
    const bool is_suspect =
        row->has_only_label ? matches || follows_subtotals : addends > 1 && 2 * matches >= tried;
    return row->has_gap || is_suspect ? CHOICE_AUTO : CHOICE_NO;
}

Status totals_row_judge(const TotalsRow *row, const Findings *found, Isa isa, Window *above,
                        Choice *verdict, Error *err) {
    const bool is_suspect =
        row->has_label && (row->has_gap || (row->is_bare && row->has_only_label));
    *verdict = is_suspect ? CHOICE_AUTO : CHOICE_NO;
    if (!above) {
        return OK;
    }
    Tally tally = {.scanner = {.path = "",
                               .layout = &found->layout,
                               .window = above,
                               .isa = isa,
                               .end = row->offset,
                               .most_bytes = row->offset}};
    const Status status = add_up(row, &found->schema, &tally, err);
    *verdict = judge_by_sums(row, &tally);
    scanner_free(&tally.scanner);
    vector_free(&tally.cells);
    vector_free(&tally.values);
    return status;
}
