/* Loads the columns that a spec describes. Columns of one dataset share its tiles. */
#pragma once

#include "input/hdf5/spec.h"
#include "input/hdf5/tiles.h"

#include <iconv.h>

typedef struct ColumnState {
    struct ColumnState *next;
    ColumnSpec *owner;
    Vector parts; /* codes, offsets or a mask, on their way to the values */
    Vector labels;
    uint64_t first_label; /* the row of the spec's labels that `labels` starts with */
    iconv_t converter;    /* or NULL */
} ColumnState;

typedef struct Reader {
    Hdf5File *file;
    const ElementKernels *kernels;
    Decoder decoder;
    uint64_t band_limit; /* bytes for each dataset's tiles */
    Tiles *tiles;        /* a list of all that are open */
    ColumnState *states;
    Buffer raw, packed; /* values on their way to a vector */
} Reader;

/* Rows first + picks[i], which never fall, or without picks `count` rows from `first`. */
typedef struct Rows {
    uint64_t first;
    const uint32_t *picks;
    uint32_t count;
} Rows;

void reader_open(Reader *reader, Hdf5File *file);
/* Forgets all that was read; the reader can be used again. */
void reader_clear(Reader *reader);

/* Says that these columns will be loaded, and shares the memory between their datasets. */
void reader_expect(Reader *reader, ColumnSpec *const *columns, const bool *wanted, uint32_t count);
/* Lowers *end so that loading a column's rows from `row` up to it fetches no tile twice. */
Status reader_reach(Reader *reader, const ColumnSpec *column, uint64_t row, uint64_t *end,
                    Error *err);
/* The values last until rows past that reach are loaded. There is at least one row. */
Status reader_load(Reader *reader, ColumnSpec *column, Rows rows, Vector *out, Error *err);

/* For the loaders of each form. */
Status reader_state(Reader *reader, ColumnSpec *column, Error *err);
Status reader_open_tiles(Reader *reader, Node *dataset, Error *err);
/* The stored bytes of the rows, for `picks` to index. They lie in reader->raw or in a tile. */
Status reader_bytes(Reader *reader, const ColumnSpec *column, Rows rows, Strided *out, Error *err);

static inline uint32_t rows_pick(Rows rows, uint32_t i) {
    return rows.picks ? rows.picks[i] : i;
}

/* How many rows there are from `first` up to the last. */
static inline uint32_t rows_span(Rows rows) {
    return rows_pick(rows, rows.count - 1) + 1;
}
