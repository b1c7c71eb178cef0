#include "op/group/statistics.h"

#include <math.h>

enum { SMALL_LEVEL_MAX = 16 }; /* within it, scaling a quotient by its power of two is exact */

_Static_assert(TOTAL_LEVELS *LIMB_BITS <= EXACT_SUM_BITS, "any total can be made exact");

/* number * 2^exponent: a total that fits 38 digits, which nearly all do. */
typedef struct Small {
    Number number;
    int32_t exponent;
} Small;

static bool fits_digits(Int128 value) {
    return value < WIDE_POWERS_OF_TEN[NUMBER_DIGITS] && value > -WIDE_POWERS_OF_TEN[NUMBER_DIGITS];
}

static bool small_of(const Total *total, uint32_t id, Small *small) {
    int32_t scale = 0;
    int32_t level = 0;
    for (uint32_t p = 0; p < total->plane_count; p++) {
        const Plane *const plane = &total->planes[p];
        if (plane->limbs.ints[id]) {
            scale = plane->scale > scale ? plane->scale : scale;
            level = plane->level < level ? plane->level : level;
        }
    }
    if (scale > NUMBER_DIGITS || level < -SMALL_LEVEL_MAX) {
        return false;
    }
    Int128 sum = 0;
    for (uint32_t p = 0; p < total->plane_count; p++) {
        const Plane *const plane = &total->planes[p];
        const int32_t shift = (plane->level - level) * LIMB_BITS;
        Int128 term = plane->limbs.ints[id];
        if (!term) {
            continue;
        }
        if (shift > 64 + __builtin_clrsbll((int64_t)term)) {
            return false;
        }
        term = (Int128)((UInt128)term << shift);
        if ((scale != plane->scale &&
             __builtin_mul_overflow(term, WIDE_POWERS_OF_TEN[scale - plane->scale], &term)) ||
            __builtin_add_overflow(sum, term, &sum)) {
            return false;
        }
    }
    *small = (Small){number_exact(sum, scale), level * LIMB_BITS};
    return fits_digits(sum);
}

/* The part of a total that has this scale. Returns the next larger scale, or TOTAL_SCALES. */
static int32_t exact_part(const Total *total, uint32_t id, int32_t scale, Exact *part) {
    int64_t limbs[TOTAL_LEVELS];
    int32_t shifts[TOTAL_LEVELS];
    uint32_t count = 0;
    int32_t next = TOTAL_SCALES;
    for (uint32_t p = 0; p < total->plane_count; p++) {
        const Plane *const plane = &total->planes[p];
        if (plane->scale == scale) {
            limbs[count] = plane->limbs.ints[id];
            shifts[count++] = plane->level * LIMB_BITS;
        } else if (plane->scale > scale && plane->scale < next && plane->limbs.ints[id]) {
            next = plane->scale;
        }
    }
    exact_set_sum(part, limbs, shifts, count, scale);
    return next;
}

static void exact_of(Workspace *work, const Total *total, uint32_t id, Exact *sum) {
    for (int32_t scale = exact_part(total, id, 0, sum); scale < TOTAL_SCALES;) {
        scale = exact_part(total, id, scale, &work->first);
        exact_add(work, sum, &work->first);
    }
}

double statistic_mean(Workspace *work, const Total *sum, uint32_t id, int64_t count) {
    const uint8_t infinities = total_marks(sum, id) & MARK_NAN;
    if (infinities) {
        return infinities == MARK_NAN             ? NAN
               : infinities == MARK_PLUS_INFINITY ? INFINITY
                                                  : -INFINITY;
    }
    Small small;
    if (small_of(sum, id, &small)) {
        const double mean = count == 1 ? number_to_double(small.number)
                                       : number_divide(small.number, number_exact(count, 0));
        return small.exponent ? ldexp(mean, small.exponent) : mean;
    }
    exact_of(work, sum, id, &work->values[0]);
    exact_set(&work->values[1], count, 0, 0);
    return exact_ratio(work, &work->values[0], &work->values[1]);
}

bool statistic_sum(Workspace *work, const Total *sum, uint32_t id, Number *result) {
    Small small;
    if (total_marks(sum, id) & MARK_REAL) {
        *result = number_real(statistic_mean(work, sum, id, 1));
    } else if (small_of(sum, id, &small)) {
        *result = small.number;
    } else {
        exact_of(work, sum, id, &work->values[0]);
        return exact_to_number(work, &work->values[0], result);
    }
    return true;
}

/* count * sum(xy) - sum(x) * sum(y), which uses the last two of the workspace's values. */
static void comoment(Workspace *work, const Total *x, const Total *y, const Total *products,
                     uint32_t id, int64_t count, Exact *result) {
    Exact *const left = &work->values[2];
    Exact *const right = &work->values[3];
    exact_of(work, products, id, result);
    exact_set(left, count, 0, 0);
    exact_multiply(result, left);
    exact_of(work, x, id, left);
    if (y != x) {
        exact_of(work, y, id, right);
    }
    exact_multiply(left, y != x ? right : left);
    exact_subtract(work, result, left);
}

static bool small_variance(Moments x, uint32_t id, int64_t count, double *variance) {
    Small sum;
    Small squares;
    if (!small_of(x.sum, id, &sum) || sum.exponent || !small_of(x.squares, id, &squares) ||
        squares.exponent) {
        return false;
    }
    const Number top = number_subtract(number_multiply(squares.number, number_exact(count, 0)),
                                       number_multiply(sum.number, sum.number));
    if (top.is_real) {
        return false;
    }
    *variance = number_divide(top, number_exact((Int128)count * (count - 1), 0));
    return true;
}

double statistic_spread(Workspace *work, Moments x, uint32_t id, int64_t count, bool takes_root) {
    double variance = NAN;
    if (total_marks(x.sum, id) & MARK_NAN || small_variance(x, id, count, &variance)) {
        return takes_root ? sqrt(variance) : variance;
    }
    Exact *const top = &work->values[0];
    Exact *const pairs = &work->values[1];
    comoment(work, x.sum, x.sum, x.squares, id, count, top);
    exact_set(pairs, (Int128)count * (count - 1), 0, 0);
    return takes_root ? exact_root_of_ratio(work, top, pairs) : exact_ratio(work, top, pairs);
}

bool statistic_correlation(Workspace *work, Moments x, Moments y, const Total *products,
                           uint32_t id, int64_t count, double *result) {
    if ((total_marks(x.sum, id) | total_marks(y.sum, id)) & MARK_NAN) {
        *result = NAN;
        return true;
    }
    Exact *const top = &work->values[0];
    Exact *const bottom = &work->values[1];
    comoment(work, x.sum, x.sum, x.squares, id, count, bottom);
    comoment(work, y.sum, y.sum, y.squares, id, count, top);
    exact_multiply(bottom, top);
    if (!mpz_sgn(bottom->digits)) {
        return false;
    }
    comoment(work, x.sum, y.sum, products, id, count, top);
    const bool is_negative = mpz_sgn(top->digits) < 0;
    exact_multiply(top, top);
    const double magnitude = exact_root_of_ratio(work, top, bottom);
    *result = is_negative ? -magnitude : magnitude;
    return true;
}
