/* The HDF5 file as rank 0 sees it. No other rank calls the library, so a serial build will do. */
#pragma once

#include "output/draft.h"
#include "output/typed/layout.h"

typedef struct FilePlan {
    const OutputSchema *schema;
    const Layout *layouts;
    uint64_t rows;
    uint64_t chunk_rows; /* of the compressed datasets of fixed width; 0 for none */
} FilePlan;

/* Rows of one dataset that must go through the library. Their bytes follow it. */
typedef struct Parcel {
    uint64_t first, rows;
    uint32_t column;
    uint32_t is_chunk; /* they are one whole chunk, shuffled and compressed */
} Parcel;

typedef struct Hdf5File Hdf5File;

/* Makes `draft` an HDF5 file. `offsets` gets the place of each uncompressed dataset of fixed width,
 * where any rank may then write its bytes. The plan's arrays outlive the file. */
Status hdf5_file_create(const Target *target, const Draft *draft, FilePlan plan, uint64_t *offsets,
                        Hdf5File **file, Error *err);
/* `parcel` is a Parcel and its bytes. */
Status hdf5_file_put(Hdf5File *file, Text parcel, Error *err);
Status hdf5_file_finish(Hdf5File *file, Error *err);
void hdf5_file_free(Hdf5File *file); /* NULL is fine */
