/* Cuts batches into slices whose printed form stays in the cache, and prints their columns. */
#pragma once

#include "base/vector.h"
#include "kernel/printing.h"

enum { SLICE_ROWS = PRINTING_ROWS };

typedef struct Slice {
    Isa isa;
    uint32_t count;
    Vector *columns; /* views into the batch */
    uint32_t rows;
    Arena scratch; /* emptied for each slice */
} Slice;

Status slice_init(Slice *slice, Isa isa, uint32_t columns, Error *err);
void slice_free(Slice *slice);
/* Views some rows of `batch`, at least one, from `first` on. */
void slice_of_batch(Slice *slice, Batch batch, uint32_t first);
/* Views one row that holds the fields' names. */
Status slice_of_names(Slice *slice, const Field *fields, Error *err);

/* Room in the scratch arena, aligned but not zeroed, or NULL. */
void *slice_room(Slice *slice, size_t size);
/* The printed form of a column; missing cells are empty. Text is shared with the batch, so its
 * cells may be changed only after slice_own(). */
Status slice_print(Slice *slice, uint32_t column, Type type, Cells *cells, Error *err);
Status slice_own(Slice *slice, uint32_t column, Cells *cells, Error *err);

static inline Text cells_at(Cells cells, uint32_t row) {
    return (Text){cells.texts[row], cells.sizes[row]};
}

static inline void cells_set(Cells cells, uint32_t row, const char *start, const char *end) {
    cells.texts[row] = start;
    cells.sizes[row] = (uint32_t)(end - start);
}

/* Appends `rows` rows of `columns` to `out`. */
Status cells_join(Isa isa, const Cells *columns, uint32_t count, uint32_t rows, Buffer *out,
                  Error *err);
