#include "input/text/survey.h"

#include "base/cell.h"

static bool is_null(const InputOptions *options, const Schema *schema, uint32_t column, Text cell) {
    for (uint32_t i = 0; i < options->null_count; i++) {
        if (text_equal(cell, text_of(options->nulls[i].value)) &&
            schema_null_applies(schema, &options->nulls[i], column)) {
            return true;
        }
    }
    return false;
}

bool survey_is_missing(const InputOptions *options, const Schema *schema, uint32_t column,
                       Text cell) {
    return cell_is_missing(cell) || is_null(options, schema, column, cell);
}

Status survey_rows(Sample *sample, const InputOptions *options, const Schema *schema, uint32_t from,
                   uint32_t to, uint32_t header, Profile *profiles, Error *err) {
    const char **const formats = arena_array(&sample->arena, schema->count, sizeof *formats);
    if (!formats) {
        return fail_memory(err);
    }
    for (uint32_t i = 0; i < options->type_count; i++) {
        uint32_t column = 0;
        if (schema_find(schema, options->types[i].column, &column)) {
            formats[column] = options->types[i].date_format;
        }
    }
    for (uint32_t row = from; row < to; row++) {
        if (!record_fits(&sample->rows[row].record, schema->count) ||
            (header != NO_ROW &&
             text_equal(without_mark(sample_line(sample, row)), sample_line(sample, header)))) {
            continue;
        }
        uint32_t count = 0;
        const Text *const cells = sample_cells(sample, row, 0, &count);
        for (uint32_t column = 0; column < count && column < schema->count; column++) {
            if (!is_null(options, schema, column, cells[column])) {
                profile_add(&profiles[column], cells[column], formats[column]);
            }
        }
    }
    return sample_check(sample, err);
}
