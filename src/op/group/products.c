#include "op/group/products.h"

#include "op/group/terms.h"

#include <math.h>

enum { FACTOR_EXPONENT_MAX = 400 }; /* within it, both halves of a product are exact */

/* A number of up to 64 bits, as a Term has it. */
typedef struct Factor {
    uint64_t magnitude;
    int16_t exponent;
    uint8_t scale;
    bool is_negative;
} Factor;

/* The low or the high word of each. Those that are not finite become zero. True if any is wide. */
static bool list_factors(const Vector *values, uint32_t first, uint32_t count, bool lists_high,
                         Factor *factors) {
    const Vector from = *values;
    uint64_t high_bits = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Number number = vector_number(&from, first + i);
        const Term term = number.is_real && !isfinite(number.real) ? (Term){0} : term_of(number);
        high_bits |= (uint64_t)(term.magnitude >> 64);
        factors[i].magnitude = (uint64_t)(lists_high ? term.magnitude >> 64 : term.magnitude);
        factors[i].exponent = (int16_t)(term.exponent + (lists_high ? 64 : 0));
        factors[i].scale = (uint8_t)term.scale;
        factors[i].is_negative = term.is_negative;
    }
    return high_bits != 0;
}

/* As add_term() does, but in a fixed number of steps and with no branch on the sign. */
static void add_factor_products(Total *total, const uint32_t *ids, const Factor *a, const Factor *b,
                                uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const UInt128 product = (UInt128)a[i].magnitude * b[i].magnitude;
        const int32_t exponent = a[i].exponent + b[i].exponent;
        const int32_t level = level_of(exponent);
        const uint32_t shift = (uint32_t)(exponent - level * LIMB_BITS) % 64;
        const UInt128 rest = product >> (LIMB_BITS - shift) % 64;
        const uint64_t sign = -(uint64_t)(a[i].is_negative != b[i].is_negative);
        const uint64_t limbs[] = {
            (uint64_t)product << shift & LIMB_MASK, (uint64_t)rest & LIMB_MASK,
            (uint64_t)(rest >> LIMB_BITS) & LIMB_MASK, (uint64_t)(rest >> 2 * LIMB_BITS)};
        const uint32_t id = id_at(ids, i);
        const int32_t scale = a[i].scale + b[i].scale;
#pragma GCC unroll 4
        for (int32_t limb = 0; limb < (int32_t)COUNT_OF(limbs); limb++) {
            total_add_limb(total, id, scale, level + limb, (int64_t)((limbs[limb] ^ sign) - sign));
        }
    }
}

/* Long multiplication, in which most numbers have one word. */
static void add_any_products(Total *total, const uint32_t *ids, const Vector *a, const Vector *b,
                             uint32_t first, uint32_t count) {
    Factor x[STRIP_ROWS];
    Factor y[STRIP_ROWS];
    for (uint32_t i = 0, x_words = 1; i < x_words; i++) {
        x_words = 1 + list_factors(a, first, count, i, x);
        for (uint32_t j = 0, y_words = 1; j < y_words; j++) {
            const bool is_square = a == b && i == j;
            y_words = is_square ? x_words : 1U + list_factors(b, first, count, j, y);
            add_factor_products(total, ids, x, is_square ? x : y, count);
        }
    }
}

/* A strip of one side of products. */
typedef struct Side {
    const Vector *values;
    uint32_t first, count;
    bool are_ints;
    int32_t bits;   /* integers are at most 2^bits in magnitude */
    bool fit_reals; /* as doubles they are exact, and so are both halves of their products */
} Side;

static Side side_of(const TotalKernels *kernels, const Vector *values, uint32_t first,
                    uint32_t count) {
    Side side = {values, first, count, .are_ints = values->storage == STORE_INT};
    if (side.are_ints) {
        const IntRange range = kernels->range(values->ints + first, count);
        side.bits = 63 - (int32_t)min_u64((uint64_t)__builtin_clrsbll(range.low),
                                          (uint64_t)__builtin_clrsbll(range.high));
        side.fit_reals = side.bits < SPLIT_BITS;
    } else if (values->storage == STORE_REAL) {
        const IntRange range = kernels->exponents(values->reals + first, count);
        side.fit_reals = range.low > -FACTOR_EXPONENT_MAX && range.high < FACTOR_EXPONENT_MAX;
    }
    return side;
}

static const double *side_as_reals(const TotalKernels *kernels, Side side, double *room) {
    if (!side.are_ints) {
        return side.values->reals + side.first;
    }
    kernels->to_reals(side.values->ints + side.first, side.count, room);
    return room;
}

static void add_product_strip(Total *total, const uint32_t *ids, const Vector *a, const Vector *b,
                              uint32_t first, uint32_t count) {
    const TotalKernels *const kernels = total->kernels;
    const Side x = side_of(kernels, a, first, count);
    const Side y = a == b ? x : side_of(kernels, b, first, count);
    const int32_t scale = (x.are_ints ? a->scale : 0) + (y.are_ints ? b->scale : 0);
    if (x.are_ints && y.are_ints && x.bits + y.bits < 63) {
        _Alignas(64) int64_t products[STRIP_ROWS];
        kernels->multiply(a->ints + first, b->ints + first, count, products);
        add_limbs(total, ids, products, count, scale, 0);
        return;
    }
    if (x.fit_reals && y.fit_reals) {
        _Alignas(64) double room[4][STRIP_ROWS];
        const double *const x_reals = side_as_reals(kernels, x, room[2]);
        const double *const y_reals = a == b ? x_reals : side_as_reals(kernels, y, room[3]);
        kernels->multiply_reals(x_reals, y_reals, count, room[0], room[1]);
        add_reals(total, ids, room[0], count, scale);
        add_reals(total, ids, room[1], count, scale);
        return;
    }
    add_any_products(total, ids, a, b, first, count);
}

void sum_products(Total *total, const uint32_t *ids, const Vector *a, const Vector *b) {
    for (uint32_t row = 0; row < a->rows; row += STRIP_ROWS) {
        add_product_strip(total, ids_from(ids, row), a, b, row,
                          (uint32_t)min_u64(STRIP_ROWS, a->rows - row));
    }
}
