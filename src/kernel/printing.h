/* Printing whole runs of the commonest values, exactly as base/format.h prints each. */
#pragma once

#include "kernel/lines.h"

enum {
    PRINTING_ROWS = 1024, /* at most, in one call */
    PRINTING_SLOT = 16    /* bytes of `room` for each row */
};

/* The first three return false, having set no cell, if some value is beyond it. `room` is aligned
 * to 8. */
typedef struct PrintingKernels {
    /* ints[i] / 10^scale, for up to eight digits, a minus sign counting as one. */
    bool (*decimals)(const int64_t *ints, uint32_t rows, int32_t scale, void *room, Cells cells);
    /* Midnights of the years 0 to 9999. */
    bool (*days)(const int64_t *seconds, uint32_t rows, void *room, Cells cells);
    /* Finds the ints that print as the doubles do, at a scale of at most 15. */
    bool (*unscale)(const double *reals, uint32_t rows, int32_t scale, int64_t *ints);
    /* The bytes that the integers print as, less the missing ones; UINT64_MAX if one has over nine
     * digits. */
    uint64_t (*integer_bytes)(const int64_t *ints, const uint8_t *missing, uint32_t rows);
} PrintingKernels;

KERNEL_DECLARE(PrintingKernels, printing);
