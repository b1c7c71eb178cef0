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

/* Correctly rounded. */
double number_to_double(Number number);
float number_to_float(Number number);
/* Without trailing zeros, so that equal exact numbers have equal members. */
Number number_reduce(Number number);
/* The fewest decimal digits that read back to a finite `real`: |real| = digits * 10^exponent. */
void real_shortest(double real, uint64_t *digits, int32_t *exponent);

/* Negative, zero or positive. A total order for everything but NaN: exact numbers compare exactly,
 * and a double stands for its shortest decimal (from 2^53 up, for the integer that it is). */
int number_compare(Number a, Number b);

/* Exact while both are exact and the result fits 38 digits; else the nearest double. */
Number number_add(Number a, Number b);
Number number_subtract(Number a, Number b);
Number number_multiply(Number a, Number b);
/* a / b for a non-zero b. When both are exact it is rounded once. */
double number_divide(Number a, Number b);
