/* Row-by-row operations on whole vectors, for expressions.
 *
 * A truth value is an int64 0 or 1, and a mask is a byte 0 or 1 for each row. No output may overlap
 * an input. A "magnitude" is at least the largest absolute value seen, and under twice that. */
#pragma once

#include "base/vector.h"
#include "kernel/isa.h"

typedef enum Relation { IS_EQUAL, IS_NOT_EQUAL, IS_LESS, IS_LESS_EQUAL } Relation;
typedef enum Arithmetic { DO_ADD, DO_SUBTRACT, DO_MULTIPLY, DO_DIVIDE, DO_SQUARE_ROOT } Arithmetic;

enum { MAX_TERMS = 24 };

typedef struct TermSide {
    const double *values; /* or NULL for the result of an earlier term */
    uint32_t term;
} TermSide;

/* One operation of a formula. A square root uses only `a`. */
typedef struct Term {
    Arithmetic operation;
    TermSide a, b;
} Term;

/* Integers below this convert to doubles on the vector path. */
#define CONVERTIBLE_MAGNITUDE (UINT64_C(1) << 51)

typedef struct ElementwiseKernels {
    /* For + - and *. False if some row may have overflowed. */
    bool (*combine_ints)(Arithmetic operation, int64_t *out, const int64_t *a, const int64_t *b,
                         size_t count);
    /* The last term's result. It reads and writes into the padding of vectors. True if a square
     * root may have given NaN. */
    bool (*evaluate)(double *out, const Term *terms, size_t term_count, size_t count);
    /* (a * a_factor) / (b * b_factor), rounded once. False if a value is too large for that. */
    bool (*divide_ints)(double *out, const int64_t *a, double a_factor, const int64_t *b,
                        double b_factor, size_t count);
    /* `factor` is positive. False if some row may have overflowed. */
    bool (*scale_ints)(int64_t *out, const int64_t *in, int64_t factor, size_t count);
    /* in / divisor, right if the returned magnitude is below CONVERTIBLE_MAGNITUDE. */
    uint64_t (*ints_to_reals)(double *out, const int64_t *in, double divisor, size_t count);
    void (*floors)(double *out, const double *in, bool upward, size_t count);

    void (*compare_ints)(Relation relation, int64_t *out, const int64_t *a, const int64_t *b,
                         size_t count);
    void (*compare_reals)(Relation relation, int64_t *out, const double *a, const double *b,
                          size_t count);
    /* Whether each text equals `wanted`, or with `negate` differs from it. All are padded. */
    void (*match_texts)(int64_t *out, const char *const *texts, const uint32_t *sizes, Text wanted,
                        bool negate, size_t count);
    /* Leaves a truth only where the text holds `wanted`, which is not empty. All are padded. */
    void (*require_text)(int64_t *truths, const char *const *texts, const uint32_t *sizes,
                         Text wanted, size_t count);

    /* a or b when `either`, else a and b. */
    void (*connect)(bool either, int64_t *out, const int64_t *a, const int64_t *b, size_t count);
    /* Where that result is unknown, given where its sides are. */
    void (*connect_masks)(bool either, uint8_t *out, const int64_t *a, const uint8_t *a_missing,
                          const int64_t *b, const uint8_t *b_missing, size_t count);
    /* out = mask ? b : a, on values of 8, 4 and 1 bytes. */
    void (*select_values)(void *out, const uint8_t *mask, const void *a, const void *b,
                          size_t count);
    void (*select_sizes)(uint32_t *out, const uint8_t *mask, const uint32_t *a, const uint32_t *b,
                         size_t count);
    void (*select_masks)(uint8_t *out, const uint8_t *mask, const uint8_t *a, const uint8_t *b,
                         size_t count);

    /* mask |= more */
    void (*merge_masks)(uint8_t *mask, const uint8_t *more, size_t count);
    /* Sets the mask where the given bits of an 8-byte value are all zero, and nowhere else. */
    void (*mark_zeros)(uint8_t *mask, const void *values, uint64_t bits, size_t count);
    /* Zeroes the 8-byte values that the mask marks. */
    void (*clear_values)(void *values, const uint8_t *mask, size_t count);
    void (*widen_mask)(int64_t *out, const uint8_t *mask, size_t count);
    /* Lists the true rows, and may write 16 entries past them. */
    uint32_t (*true_rows)(uint32_t *rows, const int64_t *truths, uint32_t count);
} ElementwiseKernels;

KERNEL_DECLARE(ElementwiseKernels, elementwise);
