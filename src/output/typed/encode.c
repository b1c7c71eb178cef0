#include "output/typed/encode.h"

#include "kernel/packing.h"
#include "kernel/totals.h"
#include "output/typed/numbers.h"

#include <math.h>

static void encode_integers(Isa isa, const Vector *values, Layout layout, void *out) {
    const PackingKernels *const kernels = packing_kernels(isa);
    int64_t whole[SLICE_ROWS];
    const bool is_ready = values->storage == STORE_INT && values->scale == 0;
    for (uint32_t row = 0; !is_ready && row < values->rows; row++) {
        const Number number = vector_number(values, row);
        whole[row] = number.is_real ? (int64_t)number.real
                                    : (int64_t)(uint64_t)number_reduce(number).coefficient;
    }
    kernels->narrow(is_ready ? values->ints : whole, values->rows, layout.width, out);
    if (values->missing && layout.has_fill) {
        kernels->fill_missing(values->missing, values->rows, layout.fill, out);
    }
}

static bool divides_exactly(Isa isa, const Vector *values) {
    const int64_t limit = INT64_C(1) << 51;
    const IntRange range = total_kernels(isa)->range(values->ints, values->rows);
    return range.low > -limit && range.high < limit;
}

static void encode_doubles(Isa isa, const Vector *values, double *out) {
    const PackingKernels *const kernels = packing_kernels(isa);
    if (values->storage == STORE_REAL) {
        memcpy(out, values->reals, values->rows * sizeof *out);
    } else if (values->storage == STORE_INT && divides_exactly(isa, values)) {
        kernels->divide(values->ints, values->rows, (double)POWERS_OF_TEN[values->scale], out);
    } else {
        for (uint32_t row = 0; row < values->rows; row++) {
            out[row] = number_to_double(vector_number(values, row));
        }
    }
    if (values->missing) {
        kernels->fill_missing(values->missing, values->rows, load_u64(&(double){NAN}), out);
    }
}

static void encode_floats(Isa isa, const Vector *values, float *out) {
    double doubles[SLICE_ROWS];
    encode_doubles(isa, values, doubles);
    for (size_t row = 0; row < values->rows; row++) {
        out[row] = (float)doubles[row];
    }
}

static Status encode_numbers(Slice *slice, uint32_t column, Layout layout, void *out, Error *err) {
    Vector values = slice->columns[column];
    if (values.storage == STORE_TEXT) {
        bool all_read = true; /* as the survey found */
        TRY(numbers_read(slice, &slice->columns[column], &values, &all_read, err));
    }
    if (layout.type == TYPE_FLOAT64) {
        encode_doubles(slice->isa, &values, out);
    } else if (layout.type == TYPE_FLOAT32) {
        encode_floats(slice->isa, &values, out);
    } else {
        encode_integers(slice->isa, &values, layout, out);
    }
    return OK;
}

Status encode_column(Slice *slice, uint32_t column, Type type, Layout layout, Buffer *out,
                     Error *err) {
    const size_t size = slice->rows * layout.width;
    char *const room = buffer_room(out, size);
    if (!room) {
        return fail_memory(err);
    }
    out->size += size;
    if (layout.type != TYPE_TEXT) {
        return encode_numbers(slice, column, layout, room, err);
    }
    Cells cells = {.after = {EMPTY_TEXT, 1}};
    TRY(slice_print(slice, column, type, &cells, err));
    if (!layout.width) {
        return cells_join(slice->isa, &cells, 1, slice->rows, out, err);
    }
    packing_kernels(slice->isa)->pad(cells, slice->rows, layout.width, room);
    return OK;
}
