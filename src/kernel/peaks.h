/* Scores of numbers that lie in the caller's memory, unaligned and unpadded.
 *
 * A score is a signed integer as wide as the element, and higher for a better one. Both zeros score
 * alike, and NaN scores below lowest_score(). Not for MACHINE_F16. */
#pragma once

#include "kernel/elements.h"

/* So many places are read at once, which memory serves faster than one. */
enum { PEAK_STREAMS = 4 };

#define F32_INFINITY INT64_C(0x7f800000)
#define F64_INFINITY INT64_C(0x7ff0000000000000)

static inline int64_t lowest_score(Machine type) {
    return type == MACHINE_F32   ? INT32_MAX - F32_INFINITY - F32_INFINITY
           : type == MACHINE_F64 ? INT64_MAX - F64_INFINITY - F64_INFINITY
                                 : INT64_MIN;
}

typedef struct Contest {
    Strided elements;
    Machine type;
    bool largest_wins;
} Contest;

typedef struct PeakKernels {
    /* The highest score in each of `count` blocks of `size` elements. Unless `size` is 1,
     * `count` is a multiple of PEAK_STREAMS. */
    void (*peaks)(Contest contest, size_t size, size_t count, int64_t *peaks);
} PeakKernels;

KERNEL_DECLARE(PeakKernels, peak);
