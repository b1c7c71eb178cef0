#include "output/typed/survey.h"

#include "base/cell.h"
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

/* Whether the cells, of `bytes` in all, are their integers as printed. No other spelling of an
 * integer is as short, so it is enough to compare sizes. */
static bool are_plain_integers(Isa isa, const Vector *values, uint64_t bytes) {
    return values->storage == STORE_INT && !values->scale &&
           printing_kernels(isa)->integer_bytes(values->ints, values->missing, values->rows) ==
               bytes;
}

static bool has_leading_zero(const Vector *cells) {
    for (uint32_t row = 0; row < cells->rows; row++) {
        const Text cell = vector_text(cells, row);
        const char *const digits = cell.data + (*cell.data == '-');
        const bool has_none = ((digits[0] > '0') & (digits[0] <= '9')) |
                              ((digits[0] == '0') & (digits[1] == '.')) | (cell.size < 2);
        if (!has_none && cell_has_leading_zero(cell)) {
            return true;
        }
    }
    return false;
}

static Status add_cells(Survey *survey, Slice *slice, uint32_t column, Type type, Error *err) {
    uint64_t *const facts = &survey->facts[column];
    Vector *const cells = &slice->columns[column];
    const uint64_t bytes = add_sizes(survey, slice, column, cells->sizes);
    Vector values;
    bool are_numbers = false;
    if (type_is_number(type) && !(*facts & FACT_NO_NUMBER)) {
        TRY(numbers_read(slice, cells, &values, &are_numbers, err));
    }
    /* Other cells are stashed as typed, in case the column ends up as text. */
    if (are_numbers && are_plain_integers(slice->isa, &values, bytes)) {
        *cells = values;
    } else if (are_numbers) {
        are_numbers = !has_leading_zero(cells);
    }
    *facts |= are_numbers ? layout_facts(slice->isa, &values, type) : FACT_NO_NUMBER;
    return OK;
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
