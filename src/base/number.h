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

/* The same for an element of an array, where copying a whole new Number would stall. */
static inline void number_set_integer(Number *number, Int128 value) {
    number->coefficient = value;
    number->real = 0;
    number->scale = 0;
    number->is_real = false;
}

static inline Number number_real(double real) {
    return (Number){.real = real, .is_real = true};
}

static inline UInt128 wide_magnitude(Int128 value) {
    return value < 0 ? -(UInt128)value : (UInt128)value;
}

extern const int64_t POWERS_OF_TEN[19];
extern const double NEGATIVE_POWERS_OF_TEN[NUMBER_DIGITS + 1];
extern const Int128 WIDE_POWERS_OF_TEN[NUMBER_DIGITS + 1];

/* The general cases of the inline functions below. Passing a Number through memory costs more than
 * the common cases do. */
double scaled_to_double(Int128 coefficient, int32_t scale);
int scaled_compare(Int128 left, int32_t left_scale, Int128 right, int32_t right_scale);
int scaled_compare_with_real(Int128 coefficient, int32_t scale, double real);
Number scaled_add(Int128 left, int32_t left_scale, Int128 right, int32_t right_scale);
Number scaled_multiply(Int128 left, int32_t left_scale, Int128 right, int32_t right_scale);

/* Whether it is exact, with a coefficient that fits int64_t. */
static inline bool number_is_narrow(Number number) {
    return !number.is_real && number.coefficient == (int64_t)number.coefficient;
}

/* Correctly rounded. */
static inline double number_to_double(Number number) {
    return number.is_real ? number.real : scaled_to_double(number.coefficient, number.scale);
}

float number_to_float(Number number);
/* Without trailing zeros, so that equal exact numbers have equal members. */
Number number_reduce(Number number);
/* The fewest decimal digits that read back to a finite `real`: |real| = digits * 10^exponent. */
void real_shortest(double real, uint64_t *digits, int32_t *exponent);

/* Within two units in the last place. */
static inline double number_roughly(Number number) {
    if (number_is_narrow(number)) {
        return (double)(int64_t)number.coefficient * NEGATIVE_POWERS_OF_TEN[number.scale];
    }
    return number_to_double(number);
}

/* Negative, zero or positive. A total order for everything but NaN: exact numbers compare exactly,
 * and a double stands for its shortest decimal (from 2^53 up, for the integer that it is). */
static inline int number_compare(Number a, Number b) {
    const double x = number_roughly(a);
    const double y = number_roughly(b);
    if (__builtin_fabs(x - y) > __builtin_fabs(x) * 0x1p-48 || (a.is_real && b.is_real)) {
        return (x > y) - (x < y);
    }
    if (a.is_real) {
        return -scaled_compare_with_real(b.coefficient, b.scale, a.real);
    }
    if (b.is_real) {
        return scaled_compare_with_real(a.coefficient, a.scale, b.real);
    }
    return a.scale == b.scale ? (a.coefficient > b.coefficient) - (a.coefficient < b.coefficient)
                              : scaled_compare(a.coefficient, a.scale, b.coefficient, b.scale);
}

/* Exact while both are exact and the result fits 38 digits; else the nearest double. */
static inline Number number_add(Number a, Number b) {
    if (a.is_real || b.is_real) {
        return number_real(number_to_double(a) + number_to_double(b));
    }
    const int32_t scale = a.scale > b.scale ? a.scale : b.scale;
    if (number_is_narrow(a) && number_is_narrow(b) && 2 * scale - a.scale - b.scale <= 18) {
        return number_exact((Int128)(int64_t)a.coefficient * POWERS_OF_TEN[scale - a.scale] +
                                (Int128)(int64_t)b.coefficient * POWERS_OF_TEN[scale - b.scale],
                            scale);
    }
    return scaled_add(a.coefficient, a.scale, b.coefficient, b.scale);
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
    return scaled_multiply(a.coefficient, a.scale, b.coefficient, b.scale);
}

/* a / b for a non-zero b. When both are exact it is rounded once. */
double number_divide(Number a, Number b);
