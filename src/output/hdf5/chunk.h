/* HDF5's shuffle and gzip filters, applied outside the library. */
#pragma once

#include "base/runtime.h"

enum { GZIP_LEVEL = 1 };

/* Zero-initialise it. */
typedef struct ChunkPacker {
    struct libdeflate_compressor *compressor;
    Buffer planes;
} ChunkPacker;

/* Appends the stored form of `count` elements of `width` bytes to `out`. */
Status chunk_pack(ChunkPacker *packer, Isa isa, const char *elements, size_t count, size_t width,
                  Buffer *out, Error *err);
void chunk_packer_free(ChunkPacker *packer);
