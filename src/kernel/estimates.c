#include "kernel/estimates.h"

#include <math.h>

/* More than what a few roundings lose, as a share of their results, and than underflow loses. */
#define ROUNDING 0x1p-51
#define UNDERFLOW_LOSS 0x1p-800

typedef struct Estimate {
    double high, low, error;
} Estimate;

static inline Estimate load(const Estimates *values, size_t i) {
    return (Estimate){values->high[i], values->low[i], values->error[i]};
}

static inline void store(Estimates *values, size_t i, Estimate value) {
    values->high[i] = value.high;
    values->low[i] = value.low;
    values->error[i] = value.error;
}

/* Knuth's two-sum: the rounded sum, and exactly what it leaves out. */
static inline Estimate exact_sum(double a, double b) {
    const double high = a + b;
    const double from_b = high - a;
    return (Estimate){high, (a - (high - from_b)) + (b - from_b), 0};
}

static inline Estimate plus(Estimate a, double b) {
    const Estimate highs = exact_sum(a.high, b);
    const Estimate lows = exact_sum(a.low, highs.low);
    return (Estimate){highs.high, lows.high, a.error + fabs(lows.low)};
}

/* After cancelling, the low part may be the larger. */
static inline Estimate tidy(Estimate a) {
    const Estimate sum = exact_sum(a.high, a.low);
    return (Estimate){sum.high, sum.low, a.error};
}

static void add_integers(Estimates *restrict sums, const int64_t *restrict integers, double weight,
                         uint32_t count) {
    for (size_t i = 0; i < count; i++) {
        /* In halves, which are exact as doubles and convert in every instruction set. */
        const double upper = (double)(int32_t)(integers[i] >> 32) * 0x1p32;
        const double lower = (double)(int32_t)((uint32_t)integers[i] ^ 0x80000000U) + 0x1p31;
        const Estimate term = exact_sum(upper * weight, lower * weight);
        store(sums, i, tidy(plus(plus(load(sums, i), term.high), term.low)));
    }
}

static void add(Estimates *restrict sums, const Estimates *restrict terms, double sign,
                uint32_t count) {
    for (size_t i = 0; i < count; i++) {
        Estimate sum = plus(plus(load(sums, i), sign * terms->high[i]), sign * terms->low[i]);
        sum.error += terms->error[i];
        store(sums, i, tidy(sum));
    }
}

static void multiply(Estimates *restrict products, const Estimates *restrict factors,
                     uint32_t count) {
    for (size_t i = 0; i < count; i++) {
        const Estimate a = load(products, i);
        const Estimate b = load(factors, i);
        const double high = a.high * b.high;
        const double parts[] = {fma(a.high, b.high, -high), a.high * b.low, a.low * b.high};
        const double rounded = (fabs(parts[0]) + fabs(parts[1]) + fabs(parts[2])) * ROUNDING;
        const double inherited = a.error * (fabs(b.high) + fabs(b.low) + b.error) +
                                 b.error * (fabs(a.high) + fabs(a.low));
        store(products, i,
              (Estimate){high, parts[0] + parts[1] + parts[2],
                         rounded + fabs(a.low * b.low) + inherited + UNDERFLOW_LOSS});
    }
}

/* Two steps of long division. The error is all that is left over, by the least divisor. */
static void divide(Estimates *restrict quotients, const Estimates *restrict divisors,
                   uint32_t count) {
    for (size_t i = 0; i < count; i++) {
        const Estimate a = load(quotients, i);
        const Estimate b = load(divisors, i);
        const double high = a.high / b.high;
        const double cross = high * b.low;
        const Estimate rest = plus(exact_sum(fma(-high, b.high, a.high), a.low), -cross);
        const double low = rest.high / b.high;
        const double left = fabs(fma(-low, b.high, rest.high)) + fabs(rest.low) + rest.error +
                            fabs(cross) * ROUNDING + fabs(low * b.low) + a.error +
                            (fabs(high) + fabs(low)) * b.error;
        const double least = fabs(b.high) - 2 * (fabs(b.low) + b.error);
        const double allowance = (left > 0 ? UNDERFLOW_LOSS : 0) + (least > 0 ? 0 : INFINITY);
        store(quotients, i, (Estimate){high, low, left / fabs(least) + allowance});
    }
}

/* Rounding keeps order, so if both ends of the range round alike, so does all between. The error is
 * doubled because the sums that made it were rounded themselves. */
static void round_all(double *restrict nearest, const Estimates *restrict values, uint32_t count) {
    for (size_t i = 0; i < count; i++) {
        const Estimate value = tidy(load(values, i));
        const double reach = 2 * value.error + fabs(value.low) * (value.error > 0 ? ROUNDING : 0);
        const double above = value.high + (value.low + reach);
        const double below = value.high + (value.low - reach);
        nearest[i] = above + (above - below == 0 ? 0 : NAN);
    }
}

const EstimateKernels KERNEL_TABLE(estimate) = {add_integers, add, multiply, divide, round_all};
