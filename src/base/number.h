/* One number: an exact decimal of up to 38 digits, or a double. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef __int128 Int128;
__extension__ typedef unsigned __int128 UInt128;

enum { NUMBER_DIGITS = 38 };

typedef struct Number {
    Int128 coefficient; /* exact: the value is coefficient / 10^scale, |coefficient| < 10^38 */
    double real;        /* inexact: the value */
    int32_t scale;      /* 0..NUMBER_DIGITS; trailing zeros are allowed, and mean nothing */
    bool is_real;
} Number;

static inline Number number_exact(Int128 coefficient, int32_t scale) {
    return (Number){.coefficient = coefficient, .scale = scale};
}

static inline Number number_real(double real) {
    return (Number){.real = real, .is_real = true};
}

static inline UInt128 wide_magnitude(Int128 value) {
    return value < 0 ? -(UInt128)value : (UInt128)value;
}

extern const int64_t POWERS_OF_TEN[19];
extern const Int128 WIDE_POWERS_OF_TEN[NUMBER_DIGITS + 1];

/* The general cases of the inline functions below. Passing a Number through memory costs more than
 * the common cases do. */
double exact_to_double(Int128 coefficient, int32_t scale);
int number_compare_unlike(Number a, Number b);
Number number_add_exact(Number a, Number b);
Number number_multiply_exact(Number a, Number b);

/* Whether it is exact, with a coefficient that fits int64_t. */
static inline bool number_is_narrow(Number number) {
    return !number.is_real && number.coefficient == (int64_t)number.coefficient;
}

/* Correctly rounded. */
static inline double number_to_double(Number number) {
    return number.is_real ? number.real : exact_to_double(number.coefficient, number.scale);
}

float number_to_float(Number number);
/* Without trailing zeros, so that equal exact numbers have equal members. */
Number number_reduce(Number number);
/* The fewest decimal digits that read back to a finite `real`: |real| = digits * 10^exponent. */
void real_shortest(double real, uint64_t *digits, int32_t *exponent);

/* Gives two narrow numbers the larger of their scales, if those are near enough for each to stay
 * below 10^37. */
static inline bool number_align_narrow(Number *a, Number *b) {
    const int32_t scale = a->scale > b->scale ? a->scale : b->scale;
    if (!number_is_narrow(*a) || !number_is_narrow(*b) || 2 * scale - a->scale - b->scale > 18) {
        return false;
    }
    a->coefficient = (Int128)(int64_t)a->coefficient * POWERS_OF_TEN[scale - a->scale];
    b->coefficient = (Int128)(int64_t)b->coefficient * POWERS_OF_TEN[scale - b->scale];
    a->scale = b->scale = scale;
    return true;
}

/* Negative, zero or positive. A total order for everything but NaN: exact numbers compare exactly,
 * and a double stands for its shortest decimal (from 2^53 up, for the integer that it is). */
static inline int number_compare(Number a, Number b) {
    if (a.is_real && b.is_real) {
        return (a.real > b.real) - (a.real < b.real);
    }
    if (number_align_narrow(&a, &b)) {
        return (a.coefficient > b.coefficient) - (a.coefficient < b.coefficient);
    }
    return number_compare_unlike(a, b);
}

/* Exact while both are exact and the result fits 38 digits; else the nearest double. */
static inline Number number_add(Number a, Number b) {
    if (a.is_real || b.is_real) {
        return number_real(number_to_double(a) + number_to_double(b));
    }
    if (number_align_narrow(&a, &b)) {
        return number_exact(a.coefficient + b.coefficient, a.scale);
    }
    return number_add_exact(a, b);
}

static inline Number number_subtract(Number a, Number b) {
    if (a.is_real || b.is_real) {
        return number_real(number_to_double(a) - number_to_double(b));
    }
    return number_add(a, number_exact(-b.coefficient, b.scale));
}

static inline Number number_multiply(Number a, Number b) {
    if (a.is_real || b.is_real) {
        return number_real(number_to_double(a) * number_to_double(b));
    }
    if (number_is_narrow(a) && number_is_narrow(b) && a.scale + b.scale <= NUMBER_DIGITS) {
        return number_exact((Int128)(int64_t)a.coefficient * (int64_t)b.coefficient,
                            a.scale + b.scale);
    }
    return number_multiply_exact(a, b);
}

/* a / b for a non-zero b. When both are exact it is rounded once. */
double number_divide(Number a, Number b);
