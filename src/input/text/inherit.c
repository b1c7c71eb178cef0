#include "input/text/inherit.h"

#include "base/cell.h"
#include "input/cells.h"
#include "input/text/repeats.h"
#include "input/text/scanner.h"

enum { GLANCE_BYTES = 512 };

static const char FORMAT[4] = {'t', 'e', 'x', 't'};

bool inherit_notes(const InputOptions *options, Notes *notes) {
    const Text kept = options->reference ? options->reference->layout : (Text){0};
    if (kept.size != sizeof *notes || memcmp(kept.data, FORMAT, sizeof FORMAT) != 0) {
        return false;
    }
    memcpy(notes, kept.data, sizeof *notes);
    return true;
}

Status inherit_leave_notes(Findings *found, Arena *arena, Error *err) {
    Notes *const notes = arena_array(arena, 1, sizeof *notes);
    if (!notes) {
        return fail_memory(err);
    }
    memcpy(notes->format, FORMAT, sizeof FORMAT);
    notes->dialect = found->layout.dialect;
    notes->decimal = found->decimal;
    notes->has_header = found->has_header;
    notes->has_stray_quotes = found->layout.has_stray_quotes;
    notes->has_footer = found->layout.has_footer;
    notes->cells = found->layout.cells;
    found->schema.layout = (Text){(const char *)notes, sizeof *notes};
    return OK;
}

static Status copy_columns(const Schema *reference, Arena *arena, Schema *schema, bool *fits,
                           Error *err) {
    *schema = (Schema){.columns = arena_array(arena, reference->count, sizeof(Column)),
                       .count = reference->count,
                       .has_names = reference->has_names};
    for (uint32_t i = 0; schema->columns && i < schema->count; i++) {
        const Column *const first = &reference->columns[i];
        Column *const column = &schema->columns[i];
        *column = (Column){first->field, first->has_values, .is_declared = first->is_declared};
        column->field.name = arena_string(arena, text_of(first->field.name));
        *fits &= !first->refusal;
        if (!column->field.name) {
            return fail_memory(err);
        }
    }
    return schema->columns ? OK : fail_memory(err);
}

static Status read_header(const LayoutRequest *request, Arena *arena, Findings *found, bool *fits,
                          Error *err) {
    const Choice choice = request->is_job_output ? CHOICE_NO : request->options->header;
    Record record;
    const Layout *const layout = &found->layout;
    *fits = record_split(&layout->dialect, request->sample, 0, request->is_whole, (Spans){0},
                         &record) == RECORD_WHOLE &&
            record_fits(&record, layout->columns);
    if (!*fits) {
        return OK;
    }
    const Text line = {request->sample.data, record.end};
    const Text *const cells = record_cells(&layout->dialect, line, layout->columns, arena);
    if (!cells) {
        return fail_memory(err);
    }
    bool is_header = found->schema.has_names && choice != CHOICE_NO;
    bool has_value = false;
    for (uint32_t i = 0; i < found->schema.count; i++) {
        const Column *const column = &found->schema.columns[i];
        is_header &= text_equal(cells[i], text_of(column->field.name));
        /* The scan will show whether it is one, and so whether the row is data. */
        has_value |=
            column->has_values && column->field.type != TYPE_TEXT && !cell_is_missing(cells[i]);
    }
    /* Names such as 2023 fit the rows below, so a header like that needs a closer look. */
    for (uint32_t i = 0; !is_header && choice != CHOICE_NO && i < found->schema.count; i++) {
        has_value &= !text_equal(cells[i], text_of(found->schema.columns[i].field.name));
    }
    *fits = is_header || choice == CHOICE_NO || (choice == CHOICE_AUTO && has_value);
    found->has_header = is_header;
    found->data_from = is_header ? record.end : 0;
    return is_header ? repeats_watch(cells, found, arena, err) : OK;
}

typedef struct Rehearsal {
    Scanner scanner;
    Vector cells, values;
    uint32_t bad[BATCH_ROWS];
} Rehearsal;

/* Whether the column's cells mean in this file what they would in the first. */
static Status column_fits(Rehearsal *rehearsal, const Findings *found, uint32_t index,
                          uint32_t rows, bool *fits, Error *err) {
    const Column *const column = &found->schema.columns[index];
    const Field *const field = &column->field;
    Vector *const cells = &rehearsal->cells;
    if (field->type == TYPE_TEXT) {
        return OK;
    }
    uint32_t bad_count = 0;
    const Isa isa = rehearsal->scanner.isa;
    TRY(scanner_load(&rehearsal->scanner, index, NULL, rows, cells, err));
    TRY(cells_parse(isa, cells, field->type, &field->style, &rehearsal->values, rehearsal->bad,
                    &bad_count, err));
    *fits = bad_count == 0;
    for (uint32_t row = 0; !column->has_values && row < rows; row++) {
        *fits &= vector_is_missing(&rehearsal->values, row);
    }
    if (found->layout.dialect.separator == ';' && field->type != TYPE_DATE &&
        !field->style.grouped) {
        *fits &=
            cut_kernels(isa)->find_holding(cells->texts, cells->sizes, 0, rows, '.', '.') == rows;
    }
    return OK;
}

static Status rehearse(Rehearsal *rehearsal, const Findings *found, bool *fits, Error *err) {
    RowBlock block;
    for (uint32_t left = SAMPLE_ROWS; left && *fits;) {
        TRY(scanner_next(&rehearsal->scanner, &block, err));
        const uint32_t rows = (uint32_t)min_u64(block.rows, left);
        *fits = block.broken_count == 0 || block.broken[0] >= rows;
        for (uint32_t i = 0; rows && *fits && i < found->schema.count; i++) {
            TRY(column_fits(rehearsal, found, i, rows, fits, err));
        }
        left = rows ? left - rows : 0;
    }
    return OK;
}

/* Whether no cell could show a style, and none has to. The first rows then tell all there is. */
static bool is_plain(const LayoutRequest *request, const Findings *found, Text rows) {
    for (uint32_t i = 0; i < found->schema.count; i++) {
        const Column *const column = &found->schema.columns[i];
        if (!column->has_values || column->field.style.decimal_comma ||
            column->field.style.date_order) {
            return false;
        }
    }
    const Dialect *const dialect = &found->layout.dialect;
    const char signs[4] = {'$', '%', (char)(dialect->separator == ',' ? dialect->quote : ','),
                           (char)(dialect->separator == ';' ? '.' : '$')};
    return !cut_kernels(request->isa)->holds_any(rows, signs);
}

static Status sample_fits(const LayoutRequest *request, const Findings *found, bool *fits,
                          Error *err) {
    const Text text = request->sample;
    Window window = {.at = text.data + found->data_from,
                     .end = text.data + text.size,
                     .end_offset = text.size,
                     .is_last = true};
    const Text rows = window_text(&window);
    const size_t bytes = is_plain(request, found, rows) ? GLANCE_BYTES : rows.size;
    Rehearsal rehearsal;
    rehearsal.scanner = (Scanner){.path = request->path,
                                  .layout = &found->layout,
                                  .window = &window,
                                  .isa = request->isa,
                                  .end = found->data_from + bytes,
                                  .most_bytes = bytes};
    rehearsal.cells = rehearsal.values = (Vector){0};
    const Status status = rehearse(&rehearsal, found, fits, err);
    scanner_free(&rehearsal.scanner);
    vector_free(&rehearsal.cells);
    vector_free(&rehearsal.values);
    return status;
}

static bool has_same_names(const LayoutRequest *request) {
    const Schema *const reference = request->options->reference;
    bool is_same = !request->names || request->name_count == reference->count;
    for (uint32_t i = 0; is_same && request->names && i < request->name_count; i++) {
        is_same = text_equal(request->names[i], text_of(reference->columns[i].field.name));
    }
    return is_same;
}

static bool has_escaped_quote(const Dialect *dialect, Text text) {
    const char escaped[] = {'\\', dialect->quote};
    return memchr(text.data, escaped[0], text.size) && memchr(text.data, escaped[1], text.size) &&
           memmem(text.data, text.size, escaped, sizeof escaped);
}

Status inherit_layout(const LayoutRequest *request, Arena *arena, Findings *found, bool *fits,
                      Error *err) {
    const Text text = request->sample;
    Notes notes;
    *fits = inherit_notes(request->options, &notes) && !notes.has_footer &&
            has_same_names(request) && text.size && text.size <= MAX_ROW_BYTES &&
            text.data[0] != '#' && !is_line_break(text.data[0]) &&
            !has_escaped_quote(&notes.dialect, text);
    if (!*fits) {
        return OK;
    }
    const Schema *const reference = request->options->reference;
    *found = (Findings){.layout = {notes.dialect, reference->count, notes.cells,
                                   .has_stray_quotes = notes.has_stray_quotes},
                        .decimal = notes.decimal};
    TRY(copy_columns(reference, arena, &found->schema, fits, err));
    if (*fits) {
        TRY(read_header(request, arena, found, fits, err));
    }
    return *fits ? sample_fits(request, found, fits, err) : OK;
}
