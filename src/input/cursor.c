#include "input/cursor.h"

Status column_check_use(const Column *column, uint8_t use, Error *err) {
    const char *const refusals[] = {column->refusal, column->number_refusal, column->date_refusal,
                                    column->order_refusal};
    for (uint32_t bit = 0; bit < COUNT_OF(refusals); bit++) {
        if (use >> bit & 1 && refusals[bit]) {
            return fail_usage(err, "%s", refusals[bit]);
        }
    }
    return OK;
}

const InputFile *cursor_file(const Cursor *cursor) {
    return inputs_file(cursor->inputs, cursor->inputs->parts[cursor->part].file);
}

static uint32_t own_index(const Cursor *cursor, uint32_t column) {
    return ((const uint32_t *)cursor->own_columns.data)[column];
}

static Status fail_unmatched(const Cursor *cursor, uint32_t column, Error *err) {
    const Inputs *const inputs = cursor->inputs;
    const Schema *const own = &cursor->table->schema;
    const char *const path = cursor_file(cursor)->path;
    const char *const first = inputs_file(inputs, inputs->first_file)->path;
    if (inputs->schema.has_names && own->has_names) {
        return fail_usage(err, "no column \"%s\" in %s, though %s has one",
                          text_excerpt(text_of(inputs->schema.columns[column].field.name)).text,
                          path, first);
    }
    return fail_usage(err, "%s has %u columns but %s has %u, and there are no names to match", path,
                      own->count, first, inputs->schema.count);
}

static Status check_nothing_is_lost(const Cursor *cursor, const bool *wanted, Error *err) {
    const Inputs *const inputs = cursor->inputs;
    const Schema *const own = &cursor->table->schema;
    for (uint32_t i = 0, index = 0; i < own->count; i++) {
        const char *const name = own->columns[i].field.name;
        const bool is_in_place =
            i < inputs->schema.count && strcmp(inputs->schema.columns[i].field.name, name) == 0;
        const bool is_shared =
            own->has_names && inputs->schema.has_names
                ? wanted[i] || is_in_place || schema_find_name(&inputs->schema, name, &index)
                : i < inputs->schema.count;
        if (!is_shared && !own->columns[i].is_hidden) {
            return fail_usage(err, "%s has a column \"%s\" that %s lacks; choose with --select",
                              cursor_file(cursor)->path, text_excerpt(text_of(name)).text,
                              inputs_file(inputs, inputs->first_file)->path);
        }
    }
    return OK;
}

static Status match_columns(Cursor *cursor, Error *err) {
    const Schema *const shared = &cursor->inputs->schema;
    const Schema *const own = &cursor->table->schema;
    uint32_t *const indexes =
        (uint32_t *)buffer_room(&cursor->own_columns, shared->count * sizeof(uint32_t));
    bool *const wanted = (bool *)buffer_room(&cursor->wanted, own->count);
    if (!indexes || !wanted) {
        return fail_memory(err);
    }
    memset(wanted, 0, own->count);
    for (uint32_t i = 0; cursor->uses && i < shared->count; i++) {
        if (!cursor->uses[i]) {
            continue;
        }
        indexes[i] = i;
        if (!cursor->inputs->open && !inputs_match_column(cursor->inputs, own, i, &indexes[i])) {
            return fail_unmatched(cursor, i, err);
        }
        const Column *const column = &own->columns[indexes[i]];
        /* The first file with values settled the type, and with it how to rank. */
        TRY(column_check_use(column, cursor->uses[i] & ~USE_ORDER, err));
        wanted[indexes[i]] = true;
    }
    return cursor->uses_all ? check_nothing_is_lost(cursor, wanted, err) : OK;
}

static void close_table(Cursor *cursor) {
    if (cursor->table) {
        cursor->table->functions->close(cursor->table);
        cursor->table = NULL;
    }
}

static void leave_part(Cursor *cursor) {
    Part *const part = &cursor->inputs->parts[cursor->part++];
    part->rows = cursor->part_row;
    cursor->part_row = 0;
    cursor->done += part->piece.end - part->piece.begin;
    close_table(cursor);
}

Status cursor_enter_part(Cursor *cursor, Error *err) {
    Inputs *const inputs = cursor->inputs;
    const Part *const part = &inputs->parts[cursor->part];
    cursor->last_extent = (Extent){0};
    if (inputs->is_scanned && cursor->row + part->rows <= cursor->next_wanted) {
        cursor->row += part->rows;
        cursor->part_row = part->rows;
        leave_part(cursor);
        return OK;
    }
    TRY(inputs_open_file(inputs, part->file, &cursor->table, &cursor->stamp, err));
    Table *const table = cursor->table;
    if (!table->schema.count && !inputs->open) {
        leave_part(cursor);
        return OK;
    }
    TRY(match_columns(cursor, err));
    TRY(table->functions->begin(table, &part->piece, (const bool *)cursor->wanted.data, err));
    if (cursor->part == 0) {
        cursor->first_extent = table->extent;
    }
    return OK;
}

static Status read_block(Cursor *cursor, Error *err) {
    Table *const table = cursor->table;
    Cutoff cutoff = cursor->cutoff;
    cutoff.column = cutoff.is_set ? own_index(cursor, cutoff.column) : 0;
    cursor->block = (RowBlock){0};
    TRY(table->functions->next(table, &cutoff, &cursor->block, err));
    cursor->row += cursor->block.skipped;
    cursor->part_row += cursor->block.skipped;
    if (!cursor->block.rows) {
        const size_t file = cursor->inputs->parts[cursor->part].file;
        TRY(inputs_check_unchanged(cursor->inputs, file, cursor->stamp, err));
        cursor->last_extent = table->extent;
        leave_part(cursor);
    }
    return OK;
}

Status cursor_next(Cursor *cursor, Error *err) {
    cursor->row += cursor->block.rows;
    cursor->part_row += cursor->block.rows;
    cursor->block.rows = 0;
    while (!cursor->block.rows && cursor->part < cursor->inputs->part_count) {
        TRY(cursor->table ? read_block(cursor, err) : cursor_enter_part(cursor, err));
    }
    return OK;
}

void cursor_close(Cursor *cursor) {
    close_table(cursor);
    buffer_free(&cursor->own_columns);
    buffer_free(&cursor->wanted);
    vector_free(&cursor->unprinted);
}

Status cursor_load(Cursor *cursor, uint32_t column, const uint32_t *rows, uint32_t count,
                   Vector *out, Error *err) {
    Table *const table = cursor->table;
    const uint32_t index = own_index(cursor, column);
    const Field *const own = &table->schema.columns[index].field;
    if (field_holds_text(own) || !field_holds_text(&cursor->inputs->schema.columns[column].field)) {
        return table->functions->load(table, index, rows, count, out, err);
    }
    TRY(table->functions->load(table, index, rows, count, &cursor->unprinted, err));
    return vector_format(out, &cursor->unprinted, own->type, err);
}

Status cursor_peek_numbers(Cursor *cursor, uint32_t column, StoredNumbers *out, Error *err) {
    Table *const table = cursor->table;
    *out = (StoredNumbers){0};
    return table->functions->peek
               ? table->functions->peek(table, own_index(cursor, column), out, err)
               : OK;
}

const CellStyle *cursor_style(const Cursor *cursor, uint32_t column) {
    const Column *const own = &cursor->table->schema.columns[own_index(cursor, column)];
    return own->has_values || !own->field.is_cell
               ? &own->field.style
               : &cursor->inputs->schema.columns[column].field.style;
}

RowOrigin cursor_origin(Cursor *cursor, uint32_t row) {
    RowOrigin origin = {0};
    if (cursor->table->functions->origin) {
        cursor->table->functions->origin(cursor->table, row, &origin);
    }
    return origin;
}

void cursor_blame(Cursor *cursor, uint32_t row) {
    cursor->has_fault = true;
    cursor->fault_line = cursor_origin(cursor, row).line;
    cursor->fault_row = cursor->part_row + row;
}
