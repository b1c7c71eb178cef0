/* Decimal digits in lanes of 32 bits, which every instruction set multiplies. */
#pragma once

#include <stdint.h>

#define ZERO_DIGITS UINT64_C(0x3030303030303030)

/* A value below 10,000 as four characters. */
static inline uint32_t spell_four(uint32_t value) {
    const uint32_t hundreds = value * 5243 >> 19;
    const uint32_t pairs = hundreds | (value - hundreds * 100) << 16;
    const uint32_t tens = (pairs * 103 >> 10) & 0x000f000f;
    return (tens | (pairs - tens * 10) << 8) + (uint32_t)ZERO_DIGITS;
}

static inline uint64_t spell_eight(uint32_t value) {
    const uint32_t upper = value / 10000;
    return spell_four(upper) | (uint64_t)spell_four(value - upper * 10000) << 32;
}

/* At most eight. */
static inline int32_t count_digits(int32_t value) {
    return 1 + (value > 9) + (value > 99) + (value > 999) + (value > 9999) + (value > 99999) +
           (value > 999999) + (value > 9999999);
}
