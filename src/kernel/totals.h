/* The per-row steps of aggregates. Counts are at most BATCH_ROWS. */
#pragma once

#include "base/number.h"
#include "kernel/isa.h"

enum { NO_EXPONENT = -2000 }; /* of zero */

enum { HALF_BITS = 44 };

/* high * 2^HALF_BITS + low, in units of some power of two. */
typedef struct Halves {
    int64_t low, high;
} Halves;

typedef struct IntRange {
    int64_t low, high;
} IntRange;

/* Doubles as integers in the same order, and back. */
static inline int64_t order_real_bits(int64_t bits) {
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

typedef struct TotalKernels {
    /* sums[ids[i]] += values[i], up to the first row that would overflow, which it returns. */
    uint32_t (*add_by_id)(int64_t *sums, const uint32_t *ids, const int64_t *values,
                          uint32_t count);
    void (*count_by_id)(int64_t *counts, const uint32_t *ids, uint32_t count);
    Int128 (*sum)(const int64_t *values, uint32_t count);
    IntRange (*range)(const int64_t *values, uint32_t count);
    void (*multiply)(const int64_t *a, const int64_t *b, uint32_t count, int64_t *products);

    /* Exponents e with magnitude < 2^e: of the smallest value other than zero, and of the largest.
     * Subnormals count as -1022 and values that are not finite as 1025. */
    IntRange (*exponents)(const double *values, uint32_t count);
    /* Rounds each value to a whole number of 2^exponent, which goes to `units`, and leaves what is
     * left in `rests`, which may be `values`. Values must be under 2^(exponent + 51). Returns the
     * exponent of the largest rest. */
    int32_t (*split)(const double *values, uint32_t count, int32_t exponent, int64_t *units,
                     double *rests);
    /* sums[ids[i]] += values[i], in units of 2^exponent and with each half at most 2^HALF_BITS in
     * magnitude. Returns how many rows it added: it stops at most seven before the end, or before a
     * value that does not fit exactly. */
    uint32_t (*add_halves_by_id)(Halves *sums, const uint32_t *ids, const double *values,
                                 uint32_t count, int32_t exponent);
    /* a * b = high + low exactly, unless it overflows or underflows. */
    void (*multiply_reals)(const double *a, const double *b, uint32_t count, double *high,
                           double *low);
    void (*to_reals)(const int64_t *values, uint32_t count, double *reals); /* under 2^51 */

    /* For the rest, INT64_MIN stands for a missing value. */
    void (*order_reals)(const double *values, uint32_t count, int64_t *codes); /* NaN is largest */
    void (*order_keys)(const double *values, uint32_t count, int64_t *codes);  /* NaN is missing */
    void (*mask)(const int64_t *values, const uint8_t *missing, uint32_t count, int64_t *codes);
    bool (*has_missing)(const int64_t *codes, uint32_t count);
    IntRange (*code_range)(const int64_t *codes, uint32_t count); /* of the others; may be empty */
    /* words[i] |= (codes[i] - low) << shift, with `missing`, which is larger, in place of those. */
    void (*pack_field)(const int64_t *codes, uint32_t count, uint64_t low, uint64_t missing,
                       uint32_t shift, uint64_t *words);
    /* Improves best[ids[i]], or best[0] if `ids` is NULL. */
    void (*keep_largest)(int64_t *best, const uint32_t *ids, const int64_t *codes, uint32_t count);
    void (*keep_smallest)(int64_t *best, const uint32_t *ids, const int64_t *codes, uint32_t count);
} TotalKernels;

KERNEL_DECLARE(TotalKernels, total);
