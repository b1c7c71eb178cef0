/* Powers of ten in binary, for converting between decimals and doubles in both directions. */
#pragma once

#include <stdint.h>

enum { FIRST_POWER = -342, LAST_POWER = 324, LAST_EXACT_POWER = 55 };

/* The leading 128 bits of a power of ten, rounded down. */
typedef struct Power {
    uint64_t high, low;
} Power;

extern const Power POWER_TABLE[LAST_POWER - FIRST_POWER + 1];

/* floor(log10(2^power)), for the exponents of doubles. */
static inline int32_t power_log10(int32_t power) {
    return (power * 1262611) >> 22;
}

/* floor(log2(10^power)), for the powers in the table. */
static inline int32_t power_log2(int32_t power) {
    return (power * 1741647) >> 19;
}
