/* Searching binary elements as they are stored, which spares widening the many that do not matter.
 * Inputs need no alignment. */
#pragma once

#include "kernel/elements.h"

/* Both ends are included. Integer types use `ints`, within their own range, and floats `reals`. */
typedef union Interval {
    struct {
        int64_t low, high;
    } ints;
    struct {
        double low, high;
    } reals;
} Interval;

enum { MAX_PERIOD = 16, MARK_GROUP = 64 };

/* Limits for floats of one type that repeat in records: element i has those at i % period. */
typedef struct Limits {
    /* Each is written out for period * MARK_GROUP elements, so that whole groups repeat too. */
    _Alignas(64) char lows[MAX_PERIOD * MARK_GROUP * sizeof(double)];
    char highs[MAX_PERIOD * MARK_GROUP * sizeof(double)];
    Machine type; /* MACHINE_F32 or MACHINE_F64 */
    size_t period;
} Limits;

typedef struct SearchKernels {
    /* The position of the first element within the interval, else `count`. Not for MACHINE_U64 or
     * MACHINE_F16. */
    size_t (*find)(const char *from, Machine type, Interval interval, size_t count);
    /* Lists the elements that lie beyond their limits, which no NaN does, and stops once it has
     * `most`. Reads whole groups of MARK_GROUP elements, and may list as many past `most`. */
    size_t (*list_outliers)(const char *from, const Limits *limits, size_t count, size_t most,
                            uint32_t *places);
} SearchKernels;

KERNEL_DECLARE(SearchKernels, search);
