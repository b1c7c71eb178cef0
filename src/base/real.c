#include "base/real.h"

#include "base/format.h"

#include <math.h>
#include <stdlib.h>

/* With no decimal mark in it, strtod reads this alike in every locale. */
static const char *with_exponent(const char *digits, char *end, int64_t exponent) {
    char text[FORMAT_ROOM];
    const size_t size = (size_t)(format_int(text, exponent) - text);
    *end = 'e';
    memcpy(end + 1, text, size);
    end[size + 1] = '\0';
    return digits;
}

double digits_to_double(char *digits, size_t count, int64_t exponent) {
    return strtod(with_exponent(digits, digits + count, exponent), NULL);
}

/* Succeeds when the leading 19 digits give the same double as their successor. */
static bool leading_digits_decide(UInt128 digits, int32_t exponent, double *value) {
    const int32_t excess_bits = 64 - __builtin_clzll((uint64_t)(digits >> 64));
    const int32_t cut = (excess_bits * 1233 >> 12) + 1;
    const uint64_t leading = (uint64_t)(digits / (UInt128)WIDE_POWERS_OF_TEN[cut]);
    double above;
    return decimal_to_double_quickly(leading, exponent + cut, value) &&
           decimal_to_double_quickly(leading + 1, exponent + cut, &above) && above == *value;
}

double wide_to_double(UInt128 digits, int32_t exponent) {
    double value;
    if (digits >> 64 && leading_digits_decide(digits, exponent, &value)) {
        return value;
    }
    char text[FORMAT_ROOM + REAL_EXPONENT_ROOM];
    return strtod(with_exponent(text, format_wide(text, digits), exponent), NULL);
}

float wide_to_float(UInt128 digits, int32_t exponent) {
    const double near =
        digits >> 64 ? wide_to_double(digits, exponent) : decimal_to_double(digits, exponent);
    uint64_t bits;
    memcpy(&bits, &near, sizeof bits);
    /* Rounding twice goes wrong only when the double lands on a tie between two floats. */
    if ((bits & 0x1fffffff) != 0x10000000 && (near == 0 || isnormal((float)near))) {
        return (float)near;
    }
    char text[FORMAT_ROOM + REAL_EXPONENT_ROOM];
    return strtof(with_exponent(text, format_wide(text, digits), exponent), NULL);
}

/* The top of the product, with its lowest bit set if anything was dropped. */
static inline uint64_t multiply_to_odd(Power power, uint64_t factor) {
    const UInt128 product = (UInt128)power.high * factor + ((UInt128)power.low * factor >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* Giulietti's Schubfach method. Scaled by the right power of ten, the interval that rounds to the
 * value holds at least one integer and at most one multiple of ten. All is counted in quarters. */
static inline Decimal shortest(uint64_t fraction, int32_t biased, int32_t fraction_bits,
                               int32_t bias) {
    const uint64_t significand = fraction | (uint64_t)(biased != 0) << fraction_bits;
    const int32_t binary = (biased ? biased : 1) - bias - fraction_bits;
    const bool is_lopsided = fraction == 0 && biased > 1;
    const int32_t exponent = (binary * 1262611 - (is_lopsided ? 524031 : 0)) >> 22;
    const int32_t shift = binary + power_log2(-exponent) + 1;
    Power power = POWER_TABLE[-exponent - FIRST_POWER];
    power.low += exponent > 0 || exponent < -LAST_EXACT_POWER;

    const uint64_t open = significand & 1;
    const uint64_t low =
        multiply_to_odd(power, (4 * significand - 2 + is_lopsided) << shift) + open;
    const uint64_t value = multiply_to_odd(power, 4 * significand << shift);
    const uint64_t high = multiply_to_odd(power, (4 * significand + 2) << shift) - open;

    const uint64_t below = value / 4;
    const uint64_t tens = below / 10 * 10;
    const bool tens_fit = low <= 4 * tens;
    const bool next_tens_fit = 4 * tens + 40 <= high;
    const bool below_fits = low <= 4 * below;
    const bool above_fits = 4 * below + 4 <= high;
    const bool above_is_nearer = (value & 3) + (below & 1) > 2;
    const uint64_t nearest = below + (above_fits & (!below_fits | above_is_nearer));
    const uint64_t rounder = tens + (next_tens_fit ? 10 : 0);
    /* A mask, since the processor cannot predict which it will be. */
    const uint64_t is_round = -(uint64_t)((below >= 10) & (tens_fit != next_tens_fit));
    return (Decimal){(rounder & is_round) | (nearest & ~is_round), exponent};
}

Decimal double_to_decimal(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return shortest(bits & (((uint64_t)1 << 52) - 1), (int32_t)(bits >> 52 & 0x7ff), 52, 1023);
}

Decimal float_to_decimal(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return shortest(bits & ((1U << 23) - 1), (int32_t)(bits >> 23 & 0xff), 23, 127);
}

void real_shortest(double real, uint64_t *digits, int32_t *exponent) {
    Decimal decimal = real == 0 ? (Decimal){0, 0} : double_to_decimal(real);
    while (decimal.digits && decimal.digits % 10000 == 0) {
        decimal = (Decimal){decimal.digits / 10000, decimal.exponent + 4};
    }
    while (decimal.digits && decimal.digits % 10 == 0) {
        decimal = (Decimal){decimal.digits / 10, decimal.exponent + 1};
    }
    *digits = decimal.digits;
    *exponent = decimal.exponent;
}
