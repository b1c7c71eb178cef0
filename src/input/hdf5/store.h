/* Where a dataset's bytes are, and fetching them a tile at a time. Tiles are equal boxes that cover
 * the dataset: its chunks where it has them, else runs of a convenient size. */
#pragma once

#include "input/hdf5/filters.h"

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
    int fd;          /* of the file that holds the dataset, which a link may have led to */
    uint64_t base;   /* where that file's addresses count from */
    uint64_t offset; /* of contiguous data */
} Store;

/* Finds the layout and reads nothing else. */
Status store_inspect(Store *store, Node *dataset, Error *err);
/* Checks that all that reading needs is there: filters, and other files. */
Status store_ready(const Store *store, Error *err);
/* Tiles count in C order. What the elements point to goes into `pointees`. */
Status store_fetch(const Store *store, uint64_t index, Decoder *decoder, Chunk *tile,
                   Arena *pointees, Error *err);
