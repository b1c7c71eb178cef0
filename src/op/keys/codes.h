/* Numbers as integers that compare as the numbers do, word by word, in the narrowest coding that
 * holds all of a column so far. */
#pragma once

#include "base/vector.h"
#include "kernel/totals.h"
#include "op/keys/slab.h"

#define CODE_MISSING INT64_MIN /* in the first word, with zeros after it */

enum { CODE_WIDE_WORDS = 4 };

/* CODES_WIDE is the bitwise or of the two before it, whose numbers it holds together. */
typedef enum CodeKind {
    CODES_NONE,
    CODES_INT,
    CODES_REAL,
    CODES_WIDE,
    CODES_UNSIGNED /* integers from 0 to 2^64 - 1, such as hashes */
} CodeKind;

typedef struct Coding {
    uint8_t kind;
    uint8_t scale; /* of CODES_INT */
    /* CODES_INT with one more bit, set for a double that equals the decimal. Files of decimals
     * often spell their smallest values with an exponent. */
    bool marks_reals;
} Coding;

static inline uint32_t coding_width(Coding coding) {
    return coding.kind == CODES_WIDE ? CODE_WIDE_WORDS : 1;
}

static inline bool coding_equal(Coding a, Coding b) {
    return a.kind == b.kind && a.scale == b.scale && a.marks_reals == b.marks_reals;
}

static inline int codes_compare(const int64_t *a, const int64_t *b, uint32_t width) {
    for (uint32_t word = 0; word < width; word++) {
        if (a[word] != b[word]) {
            return a[word] < b[word] ? -1 : 1;
        }
    }
    return 0;
}

/* The first word of a real or wide code is the nearest double. */
static inline double code_real(int64_t code) {
    const int64_t bits = order_real_bits(code);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* A range as two words of which the largest counts, so that ranks can combine theirs. Zeros are the
 * empty range. */
enum { EXTENT_WORDS = 2 };

static inline void extent_widen(uint64_t *extent, IntRange range) {
    extent[0] = max_u64(extent[0], (uint64_t)(range.low ^ INT64_MAX));
    extent[1] = max_u64(extent[1], (uint64_t)(range.high ^ INT64_MIN));
}

static inline IntRange extent_range(const uint64_t *extent) {
    return (IntRange){(int64_t)extent[0] ^ INT64_MAX, (int64_t)extent[1] ^ INT64_MIN};
}

/* Set `kernels` and `is_for_keys`, and zero the rest. */
typedef struct Coder {
    const TotalKernels *kernels;
    /* Equal values get equal codes, and NaN is missing. Otherwise nothing is lost: -0.0 is below 0,
     * a double above the exact number that it equals, and NaN above all. */
    bool is_for_keys;
    Coding coding;
    Slab scratch;
} Coder;

/* The codes of `values`, valid until the next call. If they need a wider coding, the first
 * `stored_count` codes in `stored` are rewritten in it. */
Status coder_encode(Coder *coder, const Vector *values, Slab *stored, size_t stored_count,
                    const int64_t **codes, Error *err);
void coder_free(Coder *coder);

void code_wide(Number number, bool is_for_keys, int64_t *code);
Number code_number(Coding coding, const int64_t *code);
/* Decodes the codes at `rows`, or the first `count` when that is NULL. */
Status codes_decode(Coding coding, const int64_t *codes, const uint32_t *rows, uint32_t count,
                    Vector *out, Error *err);
/* Rewrites codes, which need no alignment, in the coder's coding. They must fit it. */
void coder_convert(const Coder *coder, Coding from, const char *codes, size_t count, int64_t *out);

/* The exact number that compares equal to a double, if there is one; else the number itself. */
Number number_prefer_exact(Number number);
