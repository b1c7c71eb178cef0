/* From vectors to arrays of fixed-width elements. */
#pragma once

#include "kernel/lines.h"

typedef struct PackingKernels {
    /* To signed integers of 1, 2, 4 or 8 bytes, aligned to their width. */
    void (*narrow)(const int64_t *ints, size_t count, size_t width, void *out);
    /* ints[i] / unit, for magnitudes below 2^51. */
    void (*divide)(const int64_t *ints, size_t count, double unit, double *out);
    /* Gives the elements of 8 bytes whose `missing` is 1 the bits of `fill`. */
    void (*fill_missing)(const uint8_t *missing, size_t count, uint64_t fill, void *elements);
    /* Texts of at most `width` bytes, padded with NULs. It may scribble on READ_PAD more bytes. */
    void (*pad)(Cells cells, size_t count, size_t width, char *out);
    /* HDF5's shuffle filter: every element's first byte, then every second one, and so on. */
    void (*shuffle)(const char *elements, size_t count, size_t width, char *out);
} PackingKernels;

KERNEL_DECLARE(PackingKernels, packing);
