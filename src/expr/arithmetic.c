/* + - * / % and abs. Exact numbers stay exact; beside a double they count as the nearest one. */
#include "expr/step.h"

#include <math.h>

static bool has_reals(const Step *step) {
    return step_argument(step, 0)->storage == STORE_REAL ||
           step_argument(step, 1)->storage == STORE_REAL;
}

static bool combine_values(ExprKind kind, Number a, Number b, Number *result) {
    *result = kind == EXPR_ADD        ? number_add(a, b)
              : kind == EXPR_SUBTRACT ? number_subtract(a, b)
                                      : number_multiply(a, b);
    return true;
}

Status run_arithmetic(Step *step, const Run *run) {
    const Arithmetic operation = step_operation(step);
    if (type_is_float(step->type) || has_reals(step)) {
        return run_formula(step, run);
    }
    const Vector *const a = step_argument(step, 0);
    const Vector *const b = step_argument(step, 1);
    AlignedInts ints = {0};
    if (operation != DO_MULTIPLY) {
        TRY(step_align(step->arguments[0], step->arguments[1], run, &ints));
    } else if (a->storage == STORE_INT && b->storage == STORE_INT && a->scale + b->scale <= 18) {
        ints = (AlignedInts){a->ints, b->ints, a->scale + b->scale};
    }
    TRY(step_prepare(step, run, STORE_INT));
    if (!ints.a ||
        !run->kernels->combine_ints(operation, step->out.ints, ints.a, ints.b, run->rows)) {
        return step_map_values(step, run, combine_values);
    }
    step->out.scale = ints.scale;
    step_inherit_missing(step, run);
    return OK;
}

static bool is_zero(Number number) {
    return number.is_real ? number.real == 0 : number.coefficient == 0;
}

static bool divide_values(ExprKind kind, Number a, Number b, Number *result) {
    (void)kind;
    if (is_zero(b)) {
        return false;
    }
    *result = number_real(number_divide(a, b));
    return true;
}

/* The exponent of a constant 10, 100, ...; else 0. */
static int32_t power_of_ten(const Step *step) {
    for (int32_t power = 1; step_is_constant(step) && power <= 18; power++) {
        if (!step->constant.number.scale &&
            step->constant.number.coefficient == POWERS_OF_TEN[power]) {
            return power;
        }
    }
    return 0;
}

/* Moving the point of a long decimal is several times faster than dividing it. */
static void divide_by_power(const Vector *in, int32_t power, Vector *out) {
    for (uint32_t row = 0; row < out->rows; row++) {
        const Number *const number = &in->numbers[row];
        out->reals[row] = !number->is_real && number->scale + power <= NUMBER_DIGITS
                              ? scaled_to_double(number->coefficient, number->scale + power)
                              : number_divide(*number, number_exact(POWERS_OF_TEN[power], 0));
    }
    out->missing = in->missing;
}

Status run_divide(Step *step, const Run *run) {
    if (has_reals(step)) {
        return run_formula(step, run);
    }
    const Vector *const a = step_argument(step, 0);
    const Vector *const b = step_argument(step, 1);
    const int32_t shift = b->scale - a->scale;
    TRY(step_prepare(step, run, STORE_REAL));
    const int32_t power = a->storage == STORE_NUMBER ? power_of_ten(step->arguments[1]) : 0;
    if (power) {
        divide_by_power(a, power, &step->out);
        return OK;
    }
    if (a->storage != STORE_INT || b->storage != STORE_INT ||
        !run->kernels->divide_ints(step->out.reals, a->ints,
                                   (double)POWERS_OF_TEN[shift > 0 ? shift : 0], b->ints,
                                   (double)POWERS_OF_TEN[shift < 0 ? -shift : 0], run->rows)) {
        return step_map_values(step, run, divide_values);
    }
    run->kernels->mark_zeros(vector_mask(&step->out), b->ints, UINT64_MAX, run->rows);
    step_inherit_missing(step, run);
    return OK;
}

/* By addition, since ten times 38 digits would overflow. */
static UInt128 times_ten_modulo(UInt128 value, UInt128 modulus) {
    UInt128 total = 0;
    for (int32_t i = 0; i < 10; i++) {
        total += value;
        total -= total >= modulus ? modulus : 0;
    }
    return total;
}

/* It has the sign of the dividend. */
static Number exact_remainder(Number a, Number b) {
    UInt128 modulus = wide_magnitude(b.coefficient);
    if (a.scale > b.scale &&
        __builtin_mul_overflow(modulus, (UInt128)WIDE_POWERS_OF_TEN[a.scale - b.scale], &modulus)) {
        return a;
    }
    UInt128 rest = wide_magnitude(a.coefficient) % modulus;
    int32_t scale = a.scale;
    for (; scale < b.scale; scale++) {
        rest = times_ten_modulo(rest, modulus);
    }
    return number_exact(a.coefficient < 0 ? -(Int128)rest : (Int128)rest, scale);
}

/* What fmod() gives, which is slow, but never -0. While the quotient is small it is right or one
 * too large, and a fused multiplication leaves the exact remainder. */
static inline double real_remainder(double a, double b) {
    const double size = fabs(a);
    const double unit = fabs(b);
    if (!(size / unit < 0x1p52) || isinf(unit)) {
        return fmod(a, b) + 0.0;
    }
    const double rest = fma(-(double)(int64_t)(size / unit), unit, size);
    return copysign(rest < 0 ? rest + unit : rest, a) + 0.0;
}

static bool remainder_values(ExprKind kind, Number a, Number b, Number *result) {
    (void)kind;
    if (is_zero(b)) {
        return false;
    }
    *result = a.is_real || b.is_real
                  ? number_real(real_remainder(number_to_double(a), number_to_double(b)))
                  : exact_remainder(a, b);
    return !isnan(result->real);
}

static Status remainder_of_reals(Step *step, const Run *run) {
    const double *a = NULL;
    const double *b = NULL;
    TRY(step_reals(step->arguments[0], run, &a));
    TRY(step_reals(step->arguments[1], run, &b));
    TRY(step_prepare(step, run, STORE_REAL));
    for (uint32_t row = 0; row < run->rows; row++) {
        step->out.reals[row] = real_remainder(a[row], b[row]);
    }
    step_mark_nan(step, run);
    step_inherit_missing(step, run);
    return OK;
}

Status run_remainder(Step *step, const Run *run) {
    if (has_reals(step)) {
        return remainder_of_reals(step, run);
    }
    AlignedInts ints;
    TRY(step_align(step->arguments[0], step->arguments[1], run, &ints));
    if (!ints.a) {
        return step_map_values(step, run, remainder_values);
    }
    TRY(step_prepare(step, run, STORE_INT));
    int64_t *const out = step->out.ints;
    for (uint32_t row = 0; row < run->rows; row++) {
        const int64_t divisor = ints.b[row];
        out[row] = divisor == 0 || divisor == -1 ? 0 : ints.a[row] % divisor;
    }
    step->out.scale = ints.scale;
    run->kernels->mark_zeros(vector_mask(&step->out), ints.b, UINT64_MAX, run->rows);
    step_inherit_missing(step, run);
    return OK;
}

static bool abs_value(ExprKind kind, Number a, Number b, Number *result) {
    (void)kind, (void)b;
    *result = a.is_real ? number_real(fabs(a.real))
                        : number_exact((Int128)wide_magnitude(a.coefficient), a.scale);
    return true;
}

Status run_abs(Step *step, const Run *run) {
    const Vector *const in = step_argument(step, 0);
    const uint32_t rows = run->rows;
    Vector *const out = &step->out;
    TRY(step_prepare(step, run, in->storage));
    int64_t overflow = 0;
    if (in->storage == STORE_REAL) {
        for (uint32_t row = 0; row < rows; row++) {
            out->reals[row] = fabs(in->reals[row]);
        }
    } else if (in->storage == STORE_INT) {
        for (uint32_t row = 0; row < rows; row++) {
            const uint64_t sign = -((uint64_t)in->ints[row] >> 63);
            out->ints[row] = (int64_t)(((uint64_t)in->ints[row] ^ sign) - sign);
            overflow |= out->ints[row];
        }
    }
    if (in->storage == STORE_NUMBER || overflow < 0) {
        return step_map_values(step, run, abs_value);
    }
    out->scale = in->scale;
    out->missing = in->missing;
    return OK;
}
