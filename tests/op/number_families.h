/* Random numbers of the kinds that take different ways through the aggregates. */
#pragma once

#include "base/number.h"
#include "support/unit.h"

#include <math.h>

typedef enum Family {
    SMALL_INTEGERS,
    LARGE_INTEGERS,
    DECIMALS,
    LONG_DECIMALS,
    PLAIN_REALS,
    WILD_REALS,
    TINY_REALS,
    MIXED,
    FEW_EXPONENTS,
    HASHES,
    FAMILY_COUNT
} Family;

static inline Number random_number(Family family, uint64_t *seed) {
    const int64_t bits = (int64_t)unit_random(seed);
    const int32_t pick = (int32_t)(unit_random(seed) % 100000);
    switch (family) {
    case SMALL_INTEGERS:
        return number_exact(bits % 50, 0);
    case LARGE_INTEGERS:
        return number_exact(pick % 5000 ? bits >> pick % 3 * 14 : INT64_MIN, 0);
    case DECIMALS:
        return number_exact(bits % 10000000, pick % 200 ? pick % 2 : pick % 7);
    case LONG_DECIMALS:
        return number_exact((Int128)bits * (pick % 1000), 8 + pick % 13);
    case PLAIN_REALS:
        return number_real(pick % 50 ? ldexp((double)bits, -57) : pick % 100 ? 0.0 : -0.0);
    case WILD_REALS:
        return number_real(ldexp((double)bits, pick % 2040 - 1100));
    case TINY_REALS:
        return number_real(ldexp((double)(bits >> 10), -1074 - pick % 50));
    case HASHES:
        return number_exact(pick % 9000
                                ? (Int128)((uint64_t)(pick % 100 ? bits : bits >> 63) >> pick % 3)
                                : pick % 2 - 1,
                            0);
    case FEW_EXPONENTS:
        return pick % 300 ? number_exact(bits % 2000, 2)
                          : number_real((double)(bits % 2000) / (pick % 7 ? 100 : 1000));
    default:
        return pick % 4 ? random_number(pick % 2 ? DECIMALS : PLAIN_REALS, seed)
                        : number_real((double)(bits % 50));
    }
}
