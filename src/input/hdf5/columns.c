#include "input/hdf5/columns.h"

#include "base/cell.h"

#include <stdio.h>

enum { SAMPLE_ROWS = 1000, SAMPLE_BYTES = 1 << 20 };

/* The spec that gives a column its values. */
static ColumnSpec *values_of(ColumnSpec *spec) {
    return spec->labels ? spec->labels : spec;
}

static bool is_iso_date(Text cell) {
    Number seconds;
    return cell.size >= strlen("2024-01-31") && cell.data[4] == '-' && cell.data[7] == '-' &&
           cell.data[5] <= '9' && cell_to_date(cell, &(CellStyle){0}, &seconds);
}

static Status judge_sample(Hdf5File *file, const Vector *sample, Column *column, Error *err) {
    uint32_t present = 0;
    uint32_t dates = 0;
    uint32_t numbers = 0;
    for (uint32_t i = 0; i < sample->rows; i++) {
        const Text cell = text_trim(vector_text(sample, i));
        Number number;
        if (!cell_is_missing(cell)) {
            present++;
            dates += is_iso_date(vector_text(sample, i));
            numbers += cell_to_number(cell, &(CellStyle){0}, &number);
        }
    }
    column->has_values = present;
    if (present && dates == present) {
        column->field.type = TYPE_DATE;
        column->field.is_cell = true;
    } else if (numbers && 10 * numbers >= present) {
        const char *const name = column->field.name;
        column->order_refusal =
            arena_printf(&file->arena,
                         "%s: column %s is stored as text but holds numbers; say how to compare "
                         "it: --type %s=number or --type %s=text",
                         file->path, name, name, name);
        return column->order_refusal ? OK : fail_memory(err);
    }
    return OK;
}

static const Column *find_earlier(const Schema *reference, const char *name, uint32_t index) {
    if (!reference || !reference->is_binary) {
        return NULL;
    }
    const bool is_found =
        (index < reference->count && strcmp(reference->columns[index].field.name, name) == 0) ||
        schema_find(reference, name, &index);
    const Column *const earlier = is_found ? &reference->columns[index] : NULL;
    return earlier && earlier->has_values && field_holds_text(&earlier->field) ? earlier : NULL;
}

static Status type_strings(Hdf5File *file, ColumnSpec *spec, uint32_t index, Column *column,
                           Error *err) {
    const Column *const earlier = find_earlier(file->options->reference, spec->name, index);
    if (earlier) {
        column->field.type = earlier->field.type;
        column->field.is_cell = earlier->field.is_cell;
        column->has_values = true;
        column->order_refusal = earlier->order_refusal;
        return OK;
    }
    ColumnSpec *const values = values_of(spec);
    const uint64_t most = min_u64(SAMPLE_ROWS, 1 + SAMPLE_BYTES / values->width);
    const Rows rows = {0, NULL, (uint32_t)min_u64(values->rows, most)};
    Reader reader;
    Vector sample = {0};
    reader_open(&reader, file);
    /* What cannot be read fails only the jobs that read it. */
    Error ignored;
    const bool is_read = rows.count && reader_load(&reader, values, rows, &sample, &ignored) == OK;
    const Status status = is_read ? judge_sample(file, &sample, column, err) : OK;
    vector_free(&sample);
    reader_clear(&reader);
    return status;
}

static void declare(ColumnSpec *spec, const TypeOption *option, Column *column) {
    Field *const field = &column->field;
    ColumnSpec *const values = values_of(spec);
    if (option->type == TYPE_NUMBER) {
        values->members = NULL;
        values->clock = values->clock.is_duration ? values->clock : (Clock){0};
    }
    const Type type = spec_type(spec);
    const bool is_kept = option->type == TYPE_NUMBER ? type != TYPE_TEXT : option->type == type;
    column->is_declared = true;
    field->type = !is_kept ? option->type : type == TYPE_BOOL ? TYPE_UINT8 : type;
    field->is_cell = !is_kept && option->type != TYPE_TEXT;
    if (field->is_cell && option->date_format) {
        snprintf(field->style.date_format, sizeof field->style.date_format, "%s",
                 option->date_format);
    }
}

static Status refuse(Hdf5File *file, ColumnSpec *spec, Column *column, Error *err) {
    const ColumnSpec *const values = values_of(spec);
    const char *const problem = spec->problem ? spec->problem : values->problem;
    if (problem) {
        column->is_hidden = true;
        column->refusal =
            arena_printf(&file->arena, "%s: column %s %s", file->path, spec->name, problem);
    } else if (values->clock.calendar) {
        column->refusal = arena_printf(
            &file->arena,
            "%s: column %s counts time in the %s calendar; --type %s=number reads it as stored",
            file->path, spec->name, values->clock.calendar, spec->name);
    } else {
        return OK;
    }
    return column->refusal ? OK : fail_memory(err);
}

static void mark(const Schema *schema, const Schema *first, const char *name, bool *is_named) {
    uint32_t index = 0;
    if (first && first->has_names && schema_find(first, name, &index)) {
        name = first->columns[index].field.name;
    }
    if (schema_find(schema, name, &index)) {
        is_named[index] = true;
    }
}

static void mark_named(const Schema *schema, const InputOptions *options, bool *is_named) {
    for (uint32_t i = 0; i < options->used_count; i++) {
        mark(schema, options->reference, options->used[i], is_named);
    }
    if (schema->signal) {
        mark(schema, NULL, schema->signal, is_named);
    }
}

Status columns_schema(const TableSpec *table, bool types_all, Schema *schema, Error *err) {
    Hdf5File *const file = table->file;
    Column *const columns = arena_array(&file->arena, table->count, sizeof *columns);
    bool *const is_named = arena_array(&file->arena, table->count, sizeof *is_named);
    if (!columns || !is_named) {
        return fail_memory(err);
    }
    *schema = (Schema){columns, table->count, .has_names = true, .is_binary = true,
                       .signal = table->signal};
    for (uint32_t c = 0; c < table->count; c++) {
        const ColumnSpec *const spec = table->columns[c];
        columns[c] = (Column){.field = {.name = spec->name, .type = spec_type(spec)},
                              .has_values = true,
                              .is_hidden = spec->is_hidden};
    }
    mark_named(schema, file->options, is_named);
    for (uint32_t c = 0; c < table->count; c++) {
        ColumnSpec *const spec = table->columns[c];
        const TypeOption *const option = schema_type_option(schema, file->options, c);
        if (option) {
            declare(spec, option, &columns[c]);
        }
        TRY(refuse(file, spec, &columns[c], err));
        if (!option && !columns[c].refusal && values_of(spec)->stored_type == TYPE_TEXT) {
            columns[c].has_values = false;
            TRY(types_all || is_named[c] ? type_strings(file, spec, c, &columns[c], err) : OK);
        }
    }
    return OK;
}
