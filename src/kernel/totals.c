#include "kernel/totals.h"

#include "kernel/lanes.h"

#include <math.h>

static inline int64_t bits_of(double real) {
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static inline double real_of(int64_t bits) {
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static uint32_t add_by_id(int64_t *sums, const uint32_t *ids, const int64_t *values,
                          uint32_t count) {
#pragma GCC unroll 8
    for (size_t row = 0; row < count; row++) {
        int64_t sum;
        if (__builtin_add_overflow(sums[ids[row]], values[row], &sum)) {
            return (uint32_t)row;
        }
        sums[ids[row]] = sum;
    }
    return count;
}

static void count_by_id(int64_t *counts, const uint32_t *ids, uint32_t count) {
#pragma GCC unroll 8
    for (size_t row = 0; row < count; row++) {
        counts[ids[row]]++;
    }
}

static Int128 sum(const int64_t *values, uint32_t count) {
    /* The halves of values made unsigned, which cannot overflow. */
    uint64_t lows = 0;
    uint64_t highs = 0;
    for (size_t row = 0; row < count; row++) {
        const uint64_t biased = (uint64_t)values[row] ^ (uint64_t)INT64_MIN;
        lows += biased & UINT32_MAX;
        highs += biased >> 32;
    }
    return ((Int128)highs << 32) + lows - ((Int128)count << 63);
}

static IntRange range(const int64_t *values, uint32_t count) {
    int64_t low = INT64_MAX;
    int64_t high = INT64_MIN;
    for (size_t row = 0; row < count; row++) {
        low = smaller(low, values[row]);
        high = larger(high, values[row]);
    }
    return (IntRange){low, high};
}

static void multiply(const int64_t *a, const int64_t *b, uint32_t count,
                     int64_t *restrict products) {
    for (size_t row = 0; row < count; row++) {
        products[row] = a[row] * b[row];
    }
}

/* 0 for zero. Lanes of 32 bits have a vector maximum in every instruction set. */
static inline int32_t magnitude_of(double value) {
    const uint64_t bits = (uint64_t)bits_of(value);
    return (int32_t)((uint32_t)(bits >> 32) & INT32_MAX) | ((uint32_t)bits != 0);
}

static inline int32_t exponent_of(int32_t magnitude) {
    return magnitude ? (magnitude >> 20) - 1022 : NO_EXPONENT;
}

static IntRange exponents(const double *values, uint32_t count) {
    uint32_t below_low = INT32_MAX - 1;
    int32_t high = 0;
    for (size_t row = 0; row < count; row++) {
        const int32_t magnitude = magnitude_of(values[row]);
        below_low = (uint32_t)magnitude - 1 < below_low ? (uint32_t)magnitude - 1 : below_low;
        high = magnitude > high ? magnitude : high;
    }
    return (IntRange){exponent_of((int32_t)below_low + 1), exponent_of(high)};
}

/* Adding it to a small enough value leaves that value's units in the low bits. */
static inline double rounder(int32_t exponent) {
    return ldexp(1.5, exponent + 52);
}

static int32_t split(const double *values, uint32_t count, int32_t exponent,
                     int64_t *restrict units, double *rests) {
    const double offset = rounder(exponent);
    int32_t high = 0;
    for (size_t row = 0; row < count; row++) {
        const double rounded = values[row] + offset;
        const double rest = values[row] - (rounded - offset);
        units[row] = bits_of(rounded) - bits_of(offset);
        rests[row] = rest;
        high = magnitude_of(rest) > high ? magnitude_of(rest) : high;
    }
    return exponent_of(high);
}

typedef int64_t Both __attribute__((vector_size(sizeof(Halves)), aligned(8), may_alias));

/* The pairs go straight from registers, which is faster than by way of memory. */
LANES_INLINE void add_pairs(Halves *sums, const uint32_t *ids, Lanes lows, Lanes highs) {
#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
    const SignedLanes evens = (SignedLanes)ON_REGISTERS(unpacklo_epi64, lows, highs);
    const SignedLanes odds = (SignedLanes)ON_REGISTERS(unpackhi_epi64, lows, highs);
#pragma GCC unroll 4
    for (size_t i = 0; i < LANE_COUNT; i += 2) {
        *(Both *)&sums[ids[i]] += (Both){evens[i], evens[i + 1]};
        *(Both *)&sums[ids[i + 1]] += (Both){odds[i], odds[i + 1]};
    }
#else
    *(Both *)&sums[*ids] += (Both){(int64_t)lows, (int64_t)highs};
#endif
}

static uint32_t add_halves_by_id(Halves *sums, const uint32_t *ids, const double *values,
                                 uint32_t count, int32_t exponent) {
    const double high_offset = rounder(exponent + HALF_BITS);
    const double low_offset = rounder(exponent);
    size_t row = 0;
    for (; row + LANE_COUNT <= count; row += LANE_COUNT) {
        LaneReals value;
        memcpy(&value, values + row, sizeof value);
        const LaneReals high = value + high_offset;
        const LaneReals rest = value - (high - high_offset);
        const LaneReals low = rest + low_offset;
        const Lanes highs = lanes_from_reals(high) - (uint64_t)bits_of(high_offset);
        const Lanes lost = lanes_from_reals(rest - (low - low_offset)) << 1;
        if (lanes_any(lost | (highs + (UINT64_C(1) << HALF_BITS)) >> (HALF_BITS + 1))) {
            break;
        }
        add_pairs(sums, ids + row, lanes_from_reals(low) - (uint64_t)bits_of(low_offset), highs);
    }
    return (uint32_t)row;
}

static void multiply_reals(const double *a, const double *b, uint32_t count, double *restrict high,
                           double *restrict low) {
    for (size_t row = 0; row < count; row++) {
        high[row] = a[row] * b[row];
        low[row] = fma(a[row], b[row], -high[row]);
    }
}

static void to_reals(const int64_t *values, uint32_t count, double *restrict reals) {
    const double offset = rounder(0);
    for (size_t row = 0; row < count; row++) {
        reals[row] = real_of(values[row] + bits_of(offset)) - offset;
    }
}

static inline bool is_nan_bits(int64_t bits) {
    return (bits & INT64_MAX) > bits_of(INFINITY);
}

static void order_reals(const double *values, uint32_t count, int64_t *restrict codes) {
    for (size_t row = 0; row < count; row++) {
        const int64_t bits = bits_of(values[row]);
        codes[row] = is_nan_bits(bits) ? INT64_MAX : order_real_bits(bits);
    }
}

static void order_keys(const double *values, uint32_t count, int64_t *restrict codes) {
    for (size_t row = 0; row < count; row++) {
        const int64_t bits = bits_of(values[row] + 0.0);
        codes[row] = is_nan_bits(bits) ? INT64_MIN : order_real_bits(bits);
    }
}

static void mask(const int64_t *values, const uint8_t *restrict missing, uint32_t count,
                 int64_t *codes) {
    for (size_t row = 0; row < count; row++) {
        const int64_t value = values[row];
        codes[row] = missing[row] ? INT64_MIN : value;
    }
}

static bool has_missing(const int64_t *codes, uint32_t count) {
    uint64_t signs = 0; /* only INT64_MIN is as negative as its negation */
    for (size_t row = 0; row < count; row++) {
        signs |= (uint64_t)codes[row] & -(uint64_t)codes[row];
    }
    return signs >> 63;
}

static IntRange code_range(const int64_t *codes, uint32_t count) {
    int64_t below_low = INT64_MAX - 1;
    int64_t high = INT64_MIN;
    for (size_t row = 0; row < count; row++) {
        below_low = smaller(below_low, (int64_t)((uint64_t)codes[row] - 1));
        high = larger(high, codes[row]);
    }
    return (IntRange){below_low + 1, high};
}

static void pack_field(const int64_t *codes, uint32_t count, uint64_t low, uint64_t missing,
                       uint32_t shift, uint64_t *restrict words) {
    for (size_t row = 0; row < count; row++) {
        words[row] |= (codes[row] == INT64_MIN ? missing : (uint64_t)codes[row] - low) << shift;
    }
}

/* Negating turns the order round and leaves the missing value at the bottom. */
static inline int64_t turned(int64_t code, bool is_turned) {
    return is_turned ? (int64_t)(-(uint64_t)code) : code;
}

static inline __attribute__((always_inline)) void
keep_best(int64_t *best, const uint32_t *ids, const int64_t *codes, size_t count, bool is_turned) {
    if (!ids) {
        int64_t top = turned(*best, is_turned);
        for (size_t row = 0; row < count; row++) {
            top = larger(top, turned(codes[row], is_turned));
        }
        *best = turned(top, is_turned);
        return;
    }
#pragma GCC unroll 8
    for (size_t row = 0; row < count; row++) {
        const int64_t old = best[ids[row]];
        best[ids[row]] =
            turned(larger(turned(codes[row], is_turned), turned(old, is_turned)), is_turned);
    }
}

static void keep_largest(int64_t *best, const uint32_t *ids, const int64_t *codes, uint32_t count) {
    keep_best(best, ids, codes, count, false);
}

static void keep_smallest(int64_t *best, const uint32_t *ids, const int64_t *codes,
                          uint32_t count) {
    keep_best(best, ids, codes, count, true);
}

const TotalKernels KERNEL_TABLE(total) = {add_by_id,  count_by_id,      sum,
                                          range,      multiply,         exponents,
                                          split,      add_halves_by_id, multiply_reals,
                                          to_reals,   order_reals,      order_keys,
                                          mask,       has_missing,      code_range,
                                          pack_field, keep_largest,     keep_smallest};
