/* Between decimals and binary floats, correctly rounded. */
#pragma once

#include "base/number.h"
#include "base/power_table.h"

#include <stddef.h>
#include <string.h>

/* digits * 10^exponent. The digits may end in zeros. */
typedef struct Decimal {
    uint64_t digits;
    int32_t exponent;
} Decimal;

/* The shortest decimal that reads back to the magnitude of a finite, non-zero value. */
Decimal double_to_decimal(double value);
Decimal float_to_decimal(float value);

/* No tie between two doubles has more significant digits than this. */
enum { REAL_DECIDING_DIGITS = 768, REAL_EXPONENT_ROOM = 24 };

/* The double nearest to `count` digit characters times 10^exponent; slow. REAL_EXPONENT_ROOM bytes
 * after the digits are overwritten. */
double digits_to_double(char *digits, size_t count, int64_t exponent);
double wide_to_double(UInt128 digits, int32_t exponent);
float wide_to_float(UInt128 digits, int32_t exponent);

/* The method of Eisel and Lemire: one wide product almost always settles the rounding. False where
 * it does not, and for results that are not normal numbers. */
static inline bool decimal_to_double_quickly(uint64_t digits, int32_t exponent, double *value) {
    if (digits == 0 || exponent < FIRST_POWER || exponent > LAST_POWER) {
        *value = 0;
        return digits == 0;
    }
    const int32_t zeros = __builtin_clzll(digits);
    const UInt128 product = (UInt128)(digits << zeros) * POWER_TABLE[exponent - FIRST_POWER].high;
    const uint64_t high = (uint64_t)(product >> 64);
    const int32_t top = (int32_t)(high >> 63);
    /* The true product exceeds `high` by less than two, which matters only beside a tie. */
    const uint64_t half = (uint64_t)0x200 << top;
    const uint64_t dropped = high & (2 * half - 1);
    if (dropped - (half - 1) <= 1) {
        const uint64_t low = (uint64_t)product;
        if (dropped == half ? low == 0 : low > ~(digits << zeros)) {
            return false;
        }
    }
    const int32_t biased = power_log2(exponent) + 63 + top - zeros + 1023;
    if (biased < 1 || biased > 2046) {
        return false;
    }
    /* The leading bit, and a carry out of the rounding, both add to the exponent. */
    const uint64_t bits = ((uint64_t)(biased - 1) << 52) + (((high >> (9 + top)) + 1) >> 1);
    memcpy(value, &bits, sizeof bits);
    return true;
}

static inline double decimal_to_double(uint64_t digits, int32_t exponent) {
    double value;
    return decimal_to_double_quickly(digits, exponent, &value) ? value
                                                               : wide_to_double(digits, exponent);
}
