#include "output/typed/survey.h"

#include "output/typed/numbers.h"

Status survey_begin(Survey *survey, Writer *writer, Error *err) {
    const size_t count = writer->schema->count;
    uint64_t *const entries = arena_array(&writer->arena, 3 * count, sizeof *entries);
    if (!entries) {
        return fail_memory(err);
    }
    *survey = (Survey){.facts = entries,
                       .widest = entries + count,
                       .bytes = entries + 2 * count,
                       .stash.records = backlog_for(writer->runtime, writer->sink->target)};
    return OK;
}

static uint64_t add_sizes(Survey *survey, const Slice *slice, uint32_t column,
                          const uint32_t *sizes) {
    uint32_t widest = 0;
    const uint64_t bytes = lines_kernels(slice->isa)->measure(sizes, slice->rows, &widest);
    survey->widest[column] = max_u64(survey->widest[column], widest);
    survey->bytes[column] += bytes;
    return bytes;
}

/* The cells must be kept in case the column ends up as text, unless their values print as them. */
static Status prefer_values(Slice *slice, uint32_t column, const Vector *values, uint64_t bytes,
                            Error *err) {
    const Vector cells = slice->columns[column];
    slice->columns[column] = *values;
    Cells printed;
    TRY(slice_print(slice, column, TYPE_NUMBER, &printed, err));
    if (lines_kernels(slice->isa)->measure(printed.sizes, slice->rows, &(uint32_t){0}) != bytes) {
        slice->columns[column] = cells;
    }
    return OK;
}

static Status add_cells(Survey *survey, Slice *slice, uint32_t column, Type type, Error *err) {
    uint64_t *const facts = &survey->facts[column];
    const uint64_t bytes = add_sizes(survey, slice, column, slice->columns[column].sizes);
    Vector values;
    NumberCells kind = CELLS_TEXT;
    if (type_is_number(type) && !(*facts & FACT_NO_NUMBER)) {
        TRY(numbers_read(slice, &slice->columns[column], &values, &kind, err));
    }
    *facts |= kind == CELLS_TEXT ? FACT_NO_NUMBER : layout_facts(slice->isa, &values, type);
    return kind == CELLS_PLAIN ? prefer_values(slice, column, &values, bytes, err) : OK;
}

static Status add_column(Survey *survey, Slice *slice, uint32_t column, Type type, Error *err) {
    if (slice->columns[column].storage == STORE_TEXT) {
        return add_cells(survey, slice, column, type, err);
    }
    if (type == TYPE_DATE) {
        Cells cells;
        TRY(slice_print(slice, column, type, &cells, err));
        add_sizes(survey, slice, column, cells.sizes);
    }
    survey->facts[column] |= layout_facts(slice->isa, &slice->columns[column], type);
    return OK;
}

Status survey_add(Survey *survey, Writer *writer, Error *err) {
    Slice *const slice = &writer->slice;
    for (uint32_t i = 0; i < slice->count; i++) {
        TRY(add_column(survey, slice, i, writer->schema->fields[i].type, err));
    }
    survey->rows += slice->rows;
    return writer->schema->is_rehearsal ? OK : stash_put(&survey->stash, slice, err);
}
