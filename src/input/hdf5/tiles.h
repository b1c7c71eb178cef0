/* Reads a dataset's elements in C order, and fetches each tile once.
 *
 * A band is the tiles that a run of elements passes through again and again: one tile of a column,
 * a row of the tiles of a matrix, a layer of those of a cube. The current bands are kept, each tile
 * from when it is first needed. A band too large for memory is kept in a scratch file instead. */
#pragma once

#include "input/hdf5/heap.h"

/* Bands start at every multiple of `period`, and every `size` elements after one. */
typedef struct Bands {
    uint64_t period, size;
} Bands;

typedef struct Slot {
    uint64_t tile; /* plus one; 0 while it is empty */
    char *bytes;
    uint64_t first, end; /* which of the tile's elements `bytes` holds */
    bool is_shuffled;
    Arena pointees;
} Slot;

typedef struct Tiles {
    Store store;
    Heap *heap; /* if the store has references into one */
    Decoder *decoder;
    struct Tiles *next; /* for the reader that owns it */

    uint32_t rank; /* after joining the dimensions that tiles do not cut */
    uint64_t dims[H5S_MAX_RANK];
    uint64_t tile[H5S_MAX_RANK];
    Bands bands;
    uint64_t bands_kept;

    Slot *slots;
    uint64_t slot_count;
    uint64_t slot_elements; /* fewer than a tile's if bands go to the scratch file */
    char *memory;
    size_t memory_size, memory_used;
    int scratch;  /* or -1 */
    Buffer whole; /* a tile on its way there */
} Tiles;

/* The `width` bytes at `offset` in elements first, first + step, ... where the step is the
 * dataset's own. */
typedef struct Pick {
    uint64_t first;
    size_t count;
    size_t offset, width;
} Pick;

Bands tiles_bands(const Store *store);
/* `limit` is the most memory to keep bands in. Call tiles_free() also after a failure. */
Status tiles_open(Tiles *tiles, Node *dataset, Decoder *decoder, uint64_t limit, Error *err);
/* Where the bands end that can be kept along with that of `element`. */
uint64_t tiles_reach(const Tiles *tiles, uint64_t element);
/* Either copies the bytes side by side into `room`, or points into a tile. That lasts while reads
 * stay within reach, and has VECTOR_PAD words of padding. */
Status tiles_read(Tiles *tiles, Pick pick, char *room, Strided *out, Error *err);
void tiles_free(Tiles *tiles);
