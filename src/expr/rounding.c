/* round, floor and ceil. Halves go away from zero, and a double rounds as it is printed. */
#include "expr/step.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* What to add to a truncated quotient that left `rest` of `unit`. */
static inline int32_t carry(ExprKind kind, Int128 rest, Int128 unit) {
    if (kind == EXPR_ROUND) {
        return (rest >= unit / 2) - (rest <= -unit / 2);
    }
    return kind == EXPR_CEIL ? rest > 0 : -(rest < 0);
}

/* Without the last `dropped` digits, of which there is at least one. */
static Int128 drop_digits(ExprKind kind, Int128 coefficient, int64_t dropped) {
    if (dropped > NUMBER_DIGITS) {
        return 0;
    }
    const Int128 unit = WIDE_POWERS_OF_TEN[dropped];
    return coefficient / unit + carry(kind, coefficient % unit, unit);
}

static Number round_exact(ExprKind kind, Number exact, int64_t digits) {
    if (digits >= exact.scale) {
        return exact;
    }
    const Int128 kept = drop_digits(kind, exact.coefficient, exact.scale - digits);
    if (digits >= 0 || kept == 0) {
        return number_exact(kept, digits > 0 && kept ? (int32_t)digits : 0);
    }
    /* In two factors, since 10^38 itself is not an exact number. */
    return number_multiply(number_exact(kept * 10, 0),
                           number_exact(WIDE_POWERS_OF_TEN[-digits - 1], 0));
}

static double round_shortest(double real, int64_t digits) {
    if (!isfinite(real) || real == 0) {
        return real + 0.0;
    }
    uint64_t shortest = 0;
    int32_t exponent = 0;
    real_shortest(real, &shortest, &exponent);
    if (digits >= -exponent) {
        return real;
    }
    const Int128 kept = drop_digits(EXPR_ROUND, shortest, -exponent - digits);
    double size = 0;
    if (digits >= 0 && digits <= NUMBER_DIGITS) {
        size = number_to_double(number_exact(kept, (int32_t)digits));
    } else { /* the text has no decimal mark, so the locale plays no part */
        char text[64];
        snprintf(text, sizeof text, "%llue%lld", (unsigned long long)kept, (long long)-digits);
        size = strtod(text, NULL);
    }
    return copysign(size, real) + 0.0;
}

static inline double round_real(double real, int64_t digits) {
    if (digits >= 0 && digits <= 18) {
        const double unit = (double)POWERS_OF_TEN[digits];
        const double scaled = real * unit;
        const double nearest = (scaled + 0x1.8p52) - 0x1.8p52;
        /* Here `scaled` is within 2^-11 of the decimal, so only a near half can go either way. */
        if (fabs(scaled) < 0x1p40 && fabs(scaled - nearest) < 0.499) {
            return nearest / unit;
        }
    }
    return round_shortest(real, digits);
}

static bool round_value(ExprKind kind, Number a, Number b, Number *result) {
    int64_t digits = 0;
    if (!number_as_count(b, &digits)) {
        return false;
    }
    *result = !a.is_real           ? round_exact(kind, a, digits)
              : kind == EXPR_ROUND ? number_real(round_real(a.real, digits))
                                   : number_real((kind == EXPR_CEIL ? ceil : floor)(a.real) + 0.0);
    return true;
}

static bool has_fixed_digits(const Step *step, int64_t *digits) {
    const Step *const given = step->arguments[1];
    return !given || (step_is_constant(given) && !given->constant.is_missing &&
                      number_as_count(given->constant.number, digits));
}

/* For decimals whose scales differ too much to share one. False if some value is a double, or its
 * result does not fit. */
static bool round_decimals(ExprKind kind, const Vector *in, int32_t digits, Vector *out) {
    bool fit = true;
    for (uint32_t row = 0; fit && row < out->rows; row++) {
        const Number *const number = &in->numbers[row];
        const int64_t value = (int64_t)number->coefficient;
        const int32_t dropped = number->scale - digits;
        fit = number_is_narrow(*number);
        if (dropped <= 0) {
            fit &= !__builtin_mul_overflow(value, POWERS_OF_TEN[-dropped], &out->ints[row]);
        } else if (dropped <= 18) {
            const int64_t unit = POWERS_OF_TEN[dropped];
            out->ints[row] = value / unit + carry(kind, value % unit, unit);
        } else {
            out->ints[row] = (int64_t)drop_digits(kind, value, dropped);
        }
    }
    out->scale = digits;
    out->missing = in->missing;
    return fit;
}

Status run_round(Step *step, const Run *run) {
    const Vector *const in = step_argument(step, 0);
    const ExprKind kind = step->kind;
    int64_t digits = 0;
    if (!has_fixed_digits(step, &digits) || digits < 0) {
        return step_map_values(step, run, round_value);
    }
    if (in->storage == STORE_NUMBER) {
        TRY(step_prepare(step, run, STORE_INT));
        return digits <= 18 && round_decimals(kind, in, (int32_t)digits, &step->out)
                   ? OK
                   : step_map_values(step, run, round_value);
    }
    if (in->storage == STORE_INT && digits >= in->scale) {
        step->value = in;
        return OK;
    }
    Vector *const out = &step->out;
    TRY(step_prepare(step, run, in->storage));
    out->missing = in->missing;
    if (in->storage == STORE_INT) {
        const int64_t unit = POWERS_OF_TEN[in->scale - digits];
        for (uint32_t row = 0; row < run->rows; row++) {
            out->ints[row] = in->ints[row] / unit + carry(kind, in->ints[row] % unit, unit);
        }
        out->scale = (int32_t)digits;
    } else if (kind == EXPR_ROUND) {
        for (uint32_t row = 0; row < run->rows; row++) {
            out->reals[row] = round_real(in->reals[row], digits);
        }
    } else {
        run->kernels->floors(out->reals, in->reals, kind == EXPR_CEIL, run->rows);
    }
    return OK;
}
