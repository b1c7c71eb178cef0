#include "base/real.h"
#include "support/unit.h"

#include <gmp.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void the_table_holds_the_leading_bits(void) {
    mpz_t value;
    mpz_t power;
    mpz_inits(value, power, NULL);
    for (int32_t i = FIRST_POWER; i <= LAST_POWER; i++) {
        mpz_ui_pow_ui(value, 2, 2000);
        mpz_ui_pow_ui(power, 10, (unsigned long)abs(i));
        (i < 0 ? mpz_tdiv_q : mpz_mul)(value, value, power);
        mpz_tdiv_q_2exp(value, value, (mp_bitcnt_t)(2000 - 127 + (int64_t)power_log2(i)));
        mpz_import(power, 2, 1, sizeof(uint64_t), 0, 0, &POWER_TABLE[i - FIRST_POWER]);
        CU_ASSERT(mpz_cmp(value, power) == 0 && mpz_sizeinbase(power, 2) == 128);
    }
    mpz_clears(value, power, NULL);
}

static double read_by_libc(uint64_t digits, int32_t exponent, bool is_float) {
    char text[48];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", digits, exponent);
    return is_float ? strtof(text, NULL) : strtod(text, NULL);
}

static void decimals_round_as_libc_does(void) {
    uint64_t seed = 1;
    for (int32_t i = 0; i < 200000; i++) {
        const uint64_t digits = unit_random(&seed) >> unit_random(&seed) % 64;
        const int32_t exponent = (int32_t)(unit_random(&seed) % 720) - 370;
        CU_ASSERT_FATAL(decimal_to_double(digits, exponent) ==
                        read_by_libc(digits, exponent, false));
        CU_ASSERT_FATAL(wide_to_float(digits, exponent / 6) ==
                        read_by_libc(digits, exponent / 6, true));
    }
}

static void ties_go_to_even(void) {
    uint64_t seed = 2;
    for (int32_t i = 0; i < 30000; i++) {
        const int32_t decimals = i % 5;
        const uint64_t tie = (unit_random(&seed) >> 10 | (uint64_t)1 << 53 | 1) *
                             ((uint64_t)POWERS_OF_TEN[decimals] >> decimals);
        const uint64_t digits = tie + (uint64_t)(i % 3) - 1;
        CU_ASSERT_FATAL(decimal_to_double(digits, -decimals) ==
                        read_by_libc(digits, -decimals, false));
    }
}

/* It reads back, nothing shorter does, and of its length it is the nearest that does. */
static bool is_shortest(double value, bool is_float) {
    Decimal got = is_float ? float_to_decimal((float)value) : double_to_decimal(value);
    while (got.digits % 10 == 0) {
        got = (Decimal){got.digits / 10, got.exponent + 1};
    }
    char digits[24];
    char nearest[40];
    const int count = snprintf(digits, sizeof digits, "%" PRIu64, got.digits);
    snprintf(nearest, sizeof nearest, "%.*e", count - 1, value);
    const bool nearest_reads_back =
        (is_float ? strtof(nearest, NULL) : strtod(nearest, NULL)) == value;
    return read_by_libc(got.digits, got.exponent, is_float) == value &&
           (!nearest_reads_back || strchr(nearest, 'e')[-1] == digits[count - 1]) &&
           (count == 1 || (read_by_libc(got.digits / 10, got.exponent + 1, is_float) != value &&
                           read_by_libc(got.digits / 10 + 1, got.exponent + 1, is_float) != value));
}

static void doubles_print_shortest(void) {
    uint64_t seed = 3;
    for (int32_t power = -1074; power < 1024; power++) {
        CU_ASSERT_FATAL(is_shortest(ldexp(1, power), false));
        for (int32_t i = 0; i < 24; i++) {
            const uint64_t bits = unit_random(&seed) >> 12 >> 2 * i << 2 * i;
            CU_ASSERT_FATAL(is_shortest(ldexp(1 + (double)bits * 0x1p-52, power), false));
        }
    }
    CU_ASSERT(is_shortest(1e23, false));
}

static void floats_print_shortest(void) {
    for (uint32_t bits = 1; bits < 0x7f800000; bits += bits < 1024 ? 1 : 32771) {
        float value;
        memcpy(&value, &bits, sizeof value);
        CU_ASSERT_FATAL(is_shortest(value, true));
    }
    for (int32_t power = -149; power < 128; power++) {
        CU_ASSERT_FATAL(is_shortest(ldexp(1, power), true));
    }
}

UNIT_MAIN(TEST(the_table_holds_the_leading_bits), TEST(decimals_round_as_libc_does),
          TEST(ties_go_to_even), TEST(doubles_print_shortest), TEST(floats_print_shortest))
