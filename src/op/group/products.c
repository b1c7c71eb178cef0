#include "op/group/products.h"

#include "op/group/terms.h"

#include <math.h>

enum { FACTOR_EXPONENT_MAX = 400 }; /* within it, both halves of a product are exact */

/* Long multiplication, of any two numbers. */
static void add_product(Total *total, uint32_t id, Number a, Number b) {
    if ((a.is_real && !isfinite(a.real)) || (b.is_real && !isfinite(b.real))) {
        return;
    }
    const Term x = term_of(a);
    const Term y = term_of(b);
    for (int32_t i = 0; i < 128 && x.magnitude >> i; i += 64) {
        for (int32_t j = 0; j < 128 && y.magnitude >> j; j += 64) {
            add_term(total, id,
                     (Term){(UInt128)(uint64_t)(x.magnitude >> i) * (uint64_t)(y.magnitude >> j),
                            x.is_negative != y.is_negative, x.exponent + y.exponent + i + j,
                            x.scale + y.scale});
        }
    }
}

/* Numbers of one word, as digits * 2^exponent / 10^scale. */
typedef struct Factors {
    int64_t digits[STRIP_ROWS];
    int16_t exponents[STRIP_ROWS];
    uint8_t scales[STRIP_ROWS];
    bool has_exponents;
} Factors;

/* Values that are not finite become zero. */
static inline void set_real_factor(Factors *factors, uint32_t i, double real) {
    const Term term = term_of(number_real(real));
    const int64_t digits = isfinite(real) ? (int64_t)term.magnitude : 0;
    factors->digits[i] = (digits ^ -(int64_t)term.is_negative) + term.is_negative;
    factors->exponents[i] = (int16_t)term.exponent;
    factors->scales[i] = 0;
}

/* False if one needs more than a word. */
static bool list_factors(const Vector *values, uint32_t first, uint32_t count,
                         Factors *restrict factors) {
    factors->has_exponents = values->storage == STORE_REAL;
    if (values->storage == STORE_REAL) {
        const double *const reals = values->reals + first;
        for (uint32_t i = 0; i < count; i++) {
            set_real_factor(factors, i, reals[i]);
        }
        return true;
    }
    memset(factors->exponents, 0, count * sizeof *factors->exponents);
    if (values->storage == STORE_INT) {
        memcpy(factors->digits, values->ints + first, count * sizeof *factors->digits);
        memset(factors->scales, values->scale, count);
        return true;
    }
    const Number *const numbers = values->numbers + first;
    bool are_narrow = true;
    for (uint32_t i = 0; i < count; i++) {
        if (numbers[i].is_real) {
            set_real_factor(factors, i, numbers[i].real);
            factors->has_exponents = true;
        } else {
            factors->digits[i] = (int64_t)numbers[i].coefficient;
            factors->scales[i] = (uint8_t)numbers[i].scale;
            are_narrow &= (int64_t)numbers[i].coefficient == numbers[i].coefficient;
        }
    }
    return are_narrow;
}

/* As add_term() does, but in a fixed number of steps. Only the last limb has a sign. */
static inline __attribute__((always_inline)) void
add_factor_products(Total *total, const uint32_t *ids, const Factors *a, const Factors *b,
                    uint32_t count, bool has_exponents) {
    for (uint32_t i = 0; i < count; i++) {
        const Int128 product = (Int128)a->digits[i] * b->digits[i];
        const uint32_t id = id_at(ids, i);
        const int32_t scale = a->scales[i] + b->scales[i];
        const int32_t exponent = has_exponents ? a->exponents[i] + b->exponents[i] : 0;
        const int32_t level = level_of(exponent);
        const uint32_t shift = (uint32_t)(exponent - level * LIMB_BITS) % 64;
        const Int128 rest = product >> (LIMB_BITS - shift) % 64;
        total_add_limb(total, id, scale, level, (int64_t)((uint64_t)product << shift & LIMB_MASK));
        total_add_limb(total, id, scale, level + 1, (int64_t)((uint64_t)rest & LIMB_MASK));
        if (has_exponents) {
            total_add_limb(total, id, scale, level + 2,
                           (int64_t)((uint64_t)(rest >> LIMB_BITS) & LIMB_MASK));
            total_add_limb(total, id, scale, level + 3, (int64_t)(rest >> 2 * LIMB_BITS));
        } else {
            total_add_limb(total, id, scale, level + 2, (int64_t)(rest >> LIMB_BITS));
        }
    }
}

static void add_any_products(Total *total, const uint32_t *ids, const Vector *a, const Vector *b,
                             uint32_t first, uint32_t count) {
    Factors x;
    Factors other;
    const Factors *const y = a == b ? &x : &other;
    if (!list_factors(a, first, count, &x) || (a != b && !list_factors(b, first, count, &other))) {
        for (uint32_t i = 0; i < count; i++) {
            add_product(total, id_at(ids, i), vector_number(a, first + i),
                        vector_number(b, first + i));
        }
    } else if (x.has_exponents || y->has_exponents) {
        add_factor_products(total, ids, &x, y, count, true);
    } else {
        add_factor_products(total, ids, &x, y, count, false);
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
