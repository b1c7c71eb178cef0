/* Where a dataset's bytes are, and fetching them a tile at a time. Tiles are equal boxes that cover
 * the dataset: its chunks where it has them, else runs of a convenient size. */
#pragma once

#include "input/hdf5/virtual.h"

typedef enum Route {
    ROUTE_FILE,   /* pread() */
    ROUTE_CHUNKS, /* stored chunks, decoded here */
    ROUTE_LIBRARY /* H5Dread() */
} Route;

typedef struct Store {
    Node *dataset;
    Route route;
    H5D_layout_t layout;
    bool is_external;
    Pipeline pipeline;
    bool has_raw_edges; /* chunks that stick out past the dataset are not filtered */

    uint32_t rank; /* of the tiling: ROUTE_FILE sees one dimension */
    hsize_t dims[H5S_MAX_RANK];
    hsize_t tile[H5S_MAX_RANK];
    hsize_t chunk[H5S_MAX_RANK]; /* as stored, for a chunked layout */
    size_t element_size;
    uint64_t tile_elements;

    /* Variable-length strings are the file's own references into its heap, rather than pointers. */
    bool has_heap_references;
    bool has_pointers;
    int fd;           /* of the file that holds the dataset, which a link may have led to */
    uint64_t base;    /* where that file's addresses count from */
    uint64_t offset;  /* of contiguous data */
    Virtual *virtual; /* reads most tiles of a virtual dataset in the library's place, or NULL */
    bool is_checked;  /* the library has all that it needs: filters, and other files */
} Store;

/* Finds the layout and reads nothing else. */
Status store_inspect(Store *store, Node *dataset, Error *err);
/* Whether the dataset can be read once its file rests. If so, notes how. */
bool store_remember(Node *dataset);
/* Settles the tiles. `limit` is as for tiles_open(). Call store_close() also after a failure. */
Status store_ready(Store *store, Decoder *decoder, uint64_t limit, Error *err);
void store_close(Store *store);
/* Tiles count in C order. What the elements point to goes into `pointees`. */
Status store_fetch(Store *store, uint64_t index, Decoder *decoder, Chunk *tile, Arena *pointees,
                   Error *err);
