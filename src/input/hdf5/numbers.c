#include "input/hdf5/numbers.h"

#include "input/cutoff.h"
#include "input/hdf5/types.h"
#include "kernel/elementwise.h"

#include <math.h>

static bool is_real(const ColumnSpec *column) {
    return column->machine >= MACHINE_F16;
}

static Status convert_odd(const ColumnSpec *column, char *values, uint32_t count, Error *err) {
    const Hdf5File *const file = column->dataset->file;
    const Visit visit = visit_begin(file->runtime, file->path);
    const Status status =
        H5Tconvert(column->odd_type, types_native(column->machine), count, values, NULL,
                   H5P_DEFAULT) < 0
            ? fail_hdf5(err, file->path, "convert the values of %s", column->dataset->path)
            : OK;
    visit_end(visit);
    return status;
}

/* The rows' values side by side, as the machine has them. */
static Status read_native(Reader *reader, const ColumnSpec *column, Rows rows, const char **values,
                          Error *err) {
    Strided stored;
    TRY(reader_bytes(reader, column, rows, &stored, err));
    *values = stored.bytes;
    const size_t width = column->width;
    const bool is_packed = !rows.picks && stored.stride == width;
    if (is_packed && !column->is_swapped && !column->odd_type) {
        return OK;
    }
    char *const room = buffer_room(&reader->packed, rows.count * max_u64(width, sizeof(int64_t)));
    if (!room) {
        return fail_memory(err);
    }
    if (!is_packed || column->odd_type) {
        reader->kernels->pack(room, stored, width, rows.picks, rows.count);
        *values = room;
    }
    if (column->is_swapped) {
        reader->kernels->swap(room, *values, width, rows.count);
    }
    *values = room;
    return column->odd_type ? convert_odd(column, room, rows.count, err) : OK;
}

/* The widened value that equals a fill value, if the column can hold one. */
static bool fill_bits(const ColumnSpec *column, Number fill, uint64_t *bits) {
    if (is_real(column)) {
        double real = number_to_double(fill);
        real = column->stored_type == TYPE_FLOAT32 ? (float)real : real;
        memcpy(bits, &real, sizeof real);
        return !isnan(real);
    }
    if (fill.is_real && !(fabs(fill.real) < 0x1p64 && fill.real == floor(fill.real))) {
        return false;
    }
    const Int128 whole = fill.is_real ? (Int128)fill.real : fill.coefficient;
    *bits = (uint64_t)whole;
    return column->machine == MACHINE_U64 ? whole >= 0 : whole == (int64_t)whole;
}

static void mask_fills(const ElementKernels *kernels, const ColumnSpec *column, Vector *out) {
    for (size_t i = 0; i < column->fill_count; i++) {
        uint64_t bits = 0;
        if (fill_bits(column, column->fills[i], &bits) &&
            kernels->has_equal(out->ints, bits, out->rows)) {
            kernels->mask_equal(out->ints, vector_mask(out), bits, out->rows);
        }
    }
}

/* Some unsigned value does not fit int64_t. */
static Status widen_unsigned(Reader *reader, Vector *out, Error *err) {
    const uint32_t count = out->rows;
    const bool has_missing = out->missing;
    char *const saved = buffer_room(&reader->packed, count * (sizeof(uint64_t) + 1));
    if (!saved) {
        return fail_memory(err);
    }
    char *const saved_mask = saved + count * sizeof(uint64_t);
    memcpy(saved, out->ints, count * sizeof(uint64_t));
    memcpy(saved_mask, vector_mask(out), count);
    TRY(vector_prepare(out, STORE_NUMBER, count, err));
    for (size_t i = 0; i < count; i++) {
        number_set_integer(&out->numbers[i], load_u64(saved + i * sizeof(uint64_t)));
    }
    if (has_missing) {
        memcpy(vector_mask(out), saved_mask, count);
    }
    return OK;
}

static void unpack(const Reader *reader, const ColumnSpec *column, Vector *out) {
    const ElementKernels *const kernels = reader->kernels;
    for (uint32_t i = 0; column->machine == MACHINE_U64 && i < out->rows; i++) {
        const double real = (double)load_u64(&out->ints[i]);
        memcpy(&out->reals[i], &real, sizeof real);
    }
    kernels->rescale(out->reals, out->ints, column->machine >= MACHINE_U64, column->factor,
                     column->addend, column->scales_as_float, out->rows);
    out->storage = STORE_REAL;
    if (out->missing) {
        elementwise_kernels(reader->decoder.isa)->clear_values(out->reals, out->missing, out->rows);
    }
    if (kernels->widen(NULL, (const char *)out->reals, MACHINE_F64, out->rows)) {
        kernels->mask_nans(out->reals, vector_mask(out), out->rows);
    }
}

/* Whether the vector can point at the tile's own values. */
static bool is_ready(const Reader *reader, const ColumnSpec *column, const char *values,
                     uint32_t count) {
    return column->width == sizeof(int64_t) && values != reader->raw.data &&
           values != reader->packed.data && (uintptr_t)values % sizeof(int64_t) == 0 &&
           !column->fill_count && !column->is_scaled && !column->mask &&
           !reader->kernels->widen(NULL, values, column->machine, count);
}

Status numbers_load(Reader *reader, const ColumnSpec *column, Rows rows, Vector *out, Error *err) {
    const ElementKernels *const kernels = reader->kernels;
    const char *values = NULL;
    TRY(read_native(reader, column, rows, &values, err));
    TRY(vector_prepare(out, is_real(column) ? STORE_REAL : STORE_INT, rows.count, err));
    if (is_ready(reader, column, values, rows.count)) {
        out->ints = (int64_t *)values;
        return OK;
    }
    const bool has_misfits = kernels->widen(out->ints, values, column->machine, rows.count);
    if (has_misfits && is_real(column)) {
        kernels->mask_nans(out->reals, vector_mask(out), rows.count);
    }
    mask_fills(kernels, column, out);
    if (column->is_scaled) {
        unpack(reader, column, out);
    } else if (has_misfits && !is_real(column) &&
               kernels->widen(NULL, (const char *)out->ints, MACHINE_U64, rows.count)) {
        return widen_unsigned(reader, out, err);
    } else if (column->stored_type == TYPE_BOOL && column->machine == MACHINE_U8) {
        int64_t *const flags = out->ints;
        for (size_t i = 0; i < rows.count; i++) {
            flags[i] = (int64_t)((uint64_t)-flags[i] >> 63);
        }
    }
    return OK;
}

/* Whether each value is the stored number, unless it is missing. */
static bool is_as_stored(const ColumnSpec *column) {
    return column->form == FORM_NUMBER && spec_type(column) == column->stored_type &&
           !column->labels && !column->is_scaled && column->stored_type != TYPE_BOOL;
}

Status numbers_peek(Reader *reader, const ColumnSpec *column, Rows rows, StoredNumbers *out,
                    Error *err) {
    if (!is_as_stored(column) || column->is_swapped || column->odd_type) {
        return OK;
    }
    Strided stored;
    TRY(reader_bytes(reader, column, rows, &stored, err));
    if (stored.bytes != reader->raw.data) {
        *out = (StoredNumbers){stored, column->machine};
    }
    return OK;
}

bool numbers_interval(const ColumnSpec *column, const Cutoff *cutoff, Interval *interval) {
    return is_as_stored(column) && cutoff_interval(column->machine, cutoff, interval);
}

Status numbers_find(Reader *reader, const ColumnSpec *column, Rows rows, Interval interval,
                    uint32_t *found, Error *err) {
    const char *values = NULL;
    TRY(read_native(reader, column, rows, &values, err));
    *found = (uint32_t)search_kernels(reader->decoder.isa)
                 ->find(values, column->machine, interval, rows.count);
    return OK;
}
