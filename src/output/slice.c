#include "output/slice.h"

#include "base/format.h"
#include "kernel/shortest.h"

#include <stdlib.h>

enum { SLICE_CELLS = 8192, LEAST_ROWS = 16, SLICE_TEXT_BYTES = 1 << 20 };

Status slice_init(Slice *slice, Isa isa, uint32_t columns, Error *err) {
    *slice = (Slice){.isa = isa, .count = columns, .columns = calloc(columns + 1, sizeof(Vector))};
    return slice->columns ? OK : fail_memory(err);
}

void slice_free(Slice *slice) {
    free(slice->columns);
    arena_free(&slice->scratch);
    *slice = (Slice){0};
}

static uint64_t text_bytes(const Slice *slice, Batch batch, uint32_t first) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < slice->count; i++) {
        const Vector *const column = batch.columns[i];
        if (column->storage == STORE_TEXT) {
            bytes += lines_kernels(slice->isa)
                         ->measure(column->sizes + first, slice->rows, &(uint32_t){0});
        }
    }
    return bytes;
}

static void view(Vector *to, const Vector *from, uint32_t first, uint32_t rows) {
    to->storage = from->storage;
    to->rows = rows;
    to->scale = from->scale;
    to->missing = from->missing ? from->missing + first : NULL;
    if (from->storage == STORE_NUMBER) {
        to->numbers = from->numbers + first;
    } else if (from->storage == STORE_TEXT) {
        to->texts = from->texts + first;
        to->sizes = from->sizes + first;
    } else {
        to->ints = from->ints + first;
    }
}

void slice_of_batch(Slice *slice, Batch batch, uint32_t first) {
    arena_reset(&slice->scratch);
    uint32_t rows = SLICE_ROWS;
    while (rows > LEAST_ROWS && rows * slice->count > SLICE_CELLS) {
        rows /= 2;
    }
    slice->rows = (uint32_t)min_u64(rows, batch.rows - first);
    /* After a join, every row of a batch may point at the same huge text. */
    while (slice->rows > 1 && text_bytes(slice, batch, first) > SLICE_TEXT_BYTES) {
        slice->rows /= 2;
    }
    for (uint32_t i = 0; i < slice->count; i++) {
        view(&slice->columns[i], batch.columns[i], first, slice->rows);
    }
}

void *slice_room(Slice *slice, size_t size) {
    const size_t slack = _Alignof(Number) - 1;
    char *const room = arena_bytes(&slice->scratch, size + slack);
    return room ? room + (-(uintptr_t)room & slack) : NULL;
}

static Status make_cells(Slice *slice, Cells *cells, Error *err) {
    cells->texts = slice_room(slice, slice->rows * sizeof *cells->texts);
    cells->sizes = slice_room(slice, slice->rows * sizeof *cells->sizes);
    return cells->texts && cells->sizes ? OK : fail_memory(err);
}

Status slice_of_names(Slice *slice, const Field *fields, Error *err) {
    arena_reset(&slice->scratch);
    slice->rows = 1;
    for (uint32_t i = 0; i < slice->count; i++) {
        Cells cells;
        TRY(make_cells(slice, &cells, err));
        const Text name = text_of(fields[i].name);
        const char *const padded = arena_string(&slice->scratch, name);
        if (!padded) {
            return fail_memory(err);
        }
        cells_set(cells, 0, padded, padded + name.size);
        slice->columns[i] =
            (Vector){.storage = STORE_TEXT, .rows = 1, .texts = cells.texts, .sizes = cells.sizes};
    }
    return OK;
}

Status slice_own(Slice *slice, uint32_t column, Cells *cells, Error *err) {
    const Vector *const vector = &slice->columns[column];
    if (vector->storage == STORE_TEXT && cells->sizes == vector->sizes) {
        TRY(make_cells(slice, cells, err));
        memcpy((void *)cells->texts, (const void *)vector->texts,
               slice->rows * sizeof *cells->texts);
        memcpy(cells->sizes, vector->sizes, slice->rows * sizeof *cells->sizes);
    }
    return OK;
}

/* Many doubles are counts or prices, and those print much faster as decimals. */
static void try_decimals(Isa isa, Vector *values, int64_t *ints) {
    enum { TRIAL_ROWS = 16 };
    const PrintingKernels *const kernels = printing_kernels(isa);
    const uint32_t trial = (uint32_t)min_u64(values->rows, TRIAL_ROWS);
    for (int32_t scale = 0; scale <= 8; scale += 2) {
        if (kernels->unscale(values->reals, trial, scale, ints) &&
            kernels->unscale(values->reals, values->rows, scale, ints)) {
            values->storage = STORE_INT;
            values->scale = scale;
            values->ints = ints;
            return;
        }
    }
}

/* The doubles among them go through the kernel, and the rest are printed over its zeros. */
static bool print_mostly_reals(Isa isa, const Vector *values, Type type, char *room, Cells cells) {
    double reals[SLICE_ROWS];
    uint32_t others[SLICE_ROWS];
    uint32_t count = 0;
    for (uint32_t row = 0; row < values->rows; row++) {
        const Number *const number = &values->numbers[row];
        reals[row] = number->is_real ? number->real : 0;
        others[count] = row;
        count += !number->is_real;
    }
    if (count > values->rows / 4 * 3) {
        return false;
    }
    shortest_kernels(isa)->print(reals, values->rows, type == TYPE_FLOAT32, room, cells);
    for (uint32_t i = 0; i < count; i++) {
        char *const start = room + (size_t)others[i] * FORMAT_ROOM;
        cells_set(cells, others[i], start, format_value(start, values->numbers[others[i]], type));
    }
    return true;
}

static bool print_at_once(Isa isa, const Vector *values, Type type, void *room, Cells cells) {
    const PrintingKernels *const kernels = printing_kernels(isa);
    if (values->storage == STORE_REAL && type_is_number(type)) {
        shortest_kernels(isa)->print(values->reals, values->rows, type == TYPE_FLOAT32, room,
                                     cells);
        return true;
    }
    if (values->storage == STORE_NUMBER && type_is_number(type)) {
        return print_mostly_reals(isa, values, type, room, cells);
    }
    if (values->storage != STORE_INT || type == TYPE_BOOL) {
        return false;
    }
    return type == TYPE_DATE
               ? !values->scale && kernels->days(values->ints, values->rows, room, cells)
               : kernels->decimals(values->ints, values->rows, values->scale, room, cells);
}

static void print_each(const Vector *values, Type type, char *out, Cells cells) {
    if (values->storage == STORE_INT && type_is_number(type)) {
        for (uint32_t row = 0; row < values->rows; row++) {
            char *const start = out;
            out = format_decimal(out, values->ints[row], values->scale);
            cells_set(cells, row, start, out);
        }
    } else {
        for (uint32_t row = 0; row < values->rows; row++) {
            char *const start = out;
            out = format_value(out, vector_number(values, row), type);
            cells_set(cells, row, start, out);
        }
    }
}

static void empty_missing(uint32_t *restrict sizes, const uint8_t *restrict missing, size_t rows) {
    for (size_t row = 0; row < rows; row++) {
        sizes[row] &= missing[row] - 1U;
    }
}

Status slice_print(Slice *slice, uint32_t column, Type type, Cells *cells, Error *err) {
    Vector values = slice->columns[column];
    if (values.storage == STORE_TEXT) {
        cells->texts = values.texts;
        cells->sizes = values.sizes;
        return OK;
    }
    TRY(make_cells(slice, cells, err));
    void *const room = slice_room(slice, (size_t)slice->rows * FORMAT_ROOM);
    if (!room) {
        return fail_memory(err);
    }
    int64_t ints[SLICE_ROWS];
    if (values.storage == STORE_REAL && type_is_number(type) && type != TYPE_FLOAT32) {
        try_decimals(slice->isa, &values, ints);
    }
    if (!print_at_once(slice->isa, &values, type, room, *cells)) {
        print_each(&values, type, room, *cells);
    }
    if (values.missing) {
        empty_missing(cells->sizes, values.missing, slice->rows);
    }
    return OK;
}

Status cells_join(Isa isa, const Cells *columns, uint32_t count, uint32_t rows, Buffer *out,
                  Error *err) {
    const LineKernels *const kernels = lines_kernels(isa);
    size_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        size += kernels->measure(columns[i].sizes, rows, &(uint32_t){0});
        size += rows * columns[i].after.size;
    }
    char *const room = buffer_room(out, size);
    if (!room) {
        return fail_memory(err);
    }
    out->size = (size_t)(kernels->join(columns, count, rows, room) - out->data);
    return OK;
}
