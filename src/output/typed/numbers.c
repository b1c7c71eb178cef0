#include "output/typed/numbers.h"

#include "base/cell.h"
#include "base/real.h"
#include "kernel/cell_values.h"

#include <math.h>

static bool has_nonzero_mantissa(Text cell) {
    for (size_t i = 0; i < cell.size && cell.data[i] != 'e' && cell.data[i] != 'E'; i++) {
        if (cell.data[i] >= '1' && cell.data[i] <= '9') {
            return true;
        }
    }
    return false;
}

/* Identifiers such as 12e3456, or of forty digits, only look like floats. */
static bool is_lost(Text cell, double real) {
    return (cell.size > NUMBER_DIGITS && !memchr(cell.data, '.', cell.size)) ||
           ((real == 0 || isinf(real)) && has_nonzero_mantissa(cell));
}

static bool read_each(const CellRun *run, Number *numbers) {
    const CellStyle plain = {0};
    for (uint32_t row = 0; row < run->count; row++) {
        const Text cell = {run->texts[row], run->sizes[row]};
        Number *const number = &numbers[row];
        if (run->tags[row] != TAG_UNREAD) {
            tagged_number(run->tags[row], run->values[row], number);
        } else if (!cell_to_number(cell, &plain, number)) {
            return false;
        }
        if (number->is_real && is_lost(cell, number->real)) {
            return false;
        }
    }
    return true;
}

Status numbers_read(Slice *slice, const Vector *cells, Vector *values, bool *all_read, Error *err) {
    const uint32_t rows = cells->rows;
    *all_read = true;
    *values = (Vector){.storage = STORE_INT, .rows = rows, .missing = cells->missing};
    values->ints = slice_room(slice, (rows + VECTOR_PAD) * sizeof(int64_t));
    if (!values->ints) {
        return fail_memory(err);
    }
    uint8_t tags[SLICE_ROWS + VECTOR_PAD];
    const CellRun run = {cells->texts, cells->sizes, values->ints, tags, rows};
    const CellKernels *const kernels = cell_values_kernels(slice->isa);
    cell_values_read_numbers(kernels, &run, '.');
    const TagSummary summary = kernels->summarize(tags, rows);
    if (!(summary.any & (TAG_UNREAD | TAG_REAL)) && summary.most_decimals <= 18 &&
        (summary.least >= summary.most_decimals || kernels->rescale(&run, summary))) {
        values->scale = summary.most_decimals;
        return OK;
    }
    values->storage = STORE_NUMBER;
    values->numbers = slice_room(slice, rows * sizeof(Number));
    if (!values->numbers) {
        return fail_memory(err);
    }
    *all_read = read_each(&run, values->numbers);
    return OK;
}
