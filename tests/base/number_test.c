#include "base/number.h"
#include "support/unit.h"

#include <gmp.h>
#include <math.h>

static Number random_exact(uint64_t *seed) {
    const UInt128 bits = (UInt128)unit_random(seed) << 64 | unit_random(seed);
    const uint64_t digits = 1 + unit_random(seed) % NUMBER_DIGITS;
    const uint64_t zeros = unit_random(seed) % 3 ? 0 : unit_random(seed) % digits;
    const Int128 magnitude =
        (Int128)(bits % (UInt128)WIDE_POWERS_OF_TEN[digits - zeros]) * WIDE_POWERS_OF_TEN[zeros];
    const uint64_t scales = unit_random(seed) % 2 ? 4 : NUMBER_DIGITS + 1;
    return number_exact(unit_random(seed) % 2 ? magnitude : -magnitude,
                        (int32_t)(unit_random(seed) % scales));
}

static void set_ratio(mpq_t ratio, Number number) {
    if (number.is_real) {
        mpq_set_d(ratio, number.real);
        return;
    }
    const UInt128 magnitude = wide_magnitude(number.coefficient);
    mpz_import(mpq_numref(ratio), 1, 1, sizeof magnitude, 0, 0, &magnitude);
    mpz_ui_pow_ui(mpq_denref(ratio), 10, (unsigned long)number.scale);
    mpq_canonicalize(ratio);
    if (number.coefficient < 0) {
        mpq_neg(ratio, ratio);
    }
}

/* How `truth` compares with the point half way between two doubles. */
static int side_of_middle(const mpq_t truth, double a, double b) {
    mpq_t middle;
    mpq_t other;
    mpq_inits(middle, other, NULL);
    mpq_set_d(middle, a);
    mpq_set_d(other, b);
    mpq_add(middle, middle, other);
    mpq_div_2exp(middle, middle, 1);
    const int side = mpq_cmp(truth, middle);
    mpq_clears(middle, other, NULL);
    return side;
}

static bool is_nearest(const mpq_t truth, double real) {
    const int below = side_of_middle(truth, real, nextafter(real, -INFINITY));
    const int above = side_of_middle(truth, real, nextafter(real, INFINITY));
    return load_u64(&real) % 2 ? below > 0 && above < 0 : below >= 0 && above <= 0;
}

static bool fits_exactly(const mpq_t truth) {
    mpz_t scaled;
    mpz_t limit;
    mpz_init_set(scaled, mpq_numref(truth));
    mpz_init(limit);
    int32_t scale = 0;
    for (; !mpz_divisible_p(scaled, mpq_denref(truth)); scale++) {
        mpz_mul_ui(scaled, scaled, 10);
    }
    mpz_ui_pow_ui(limit, 10, NUMBER_DIGITS);
    mpz_mul(limit, limit, mpq_denref(truth));
    const bool fits = scale <= NUMBER_DIGITS && mpz_cmpabs(scaled, limit) < 0;
    mpz_clears(scaled, limit, NULL);
    return fits;
}

static bool is_right(const mpq_t truth, Number result) {
    if (result.is_real) {
        return !fits_exactly(truth) && is_nearest(truth, result.real);
    }
    mpq_t value;
    mpq_init(value);
    set_ratio(value, result);
    const bool is_equal = mpq_equal(value, truth);
    mpq_clear(value);
    return is_equal && result.scale <= NUMBER_DIGITS &&
           wide_magnitude(result.coefficient) < (UInt128)WIDE_POWERS_OF_TEN[NUMBER_DIGITS];
}

static void arithmetic_matches_rationals(void) {
    uint64_t seed = 1;
    mpq_t x;
    mpq_t y;
    mpq_t truth;
    mpq_inits(x, y, truth, NULL);
    for (int32_t i = 0; i < 20000; i++) {
        const Number a = random_exact(&seed);
        const Number near = number_reduce(number_exact(a.coefficient - i % 3, a.scale));
        const Number b = i % 8 ? random_exact(&seed) : near;
        set_ratio(x, a);
        set_ratio(y, b);
        CU_ASSERT_FATAL(is_nearest(x, number_to_double(a)) && is_right(x, number_reduce(a)));
        CU_ASSERT_FATAL((number_compare(a, b) > 0) == (mpq_cmp(x, y) > 0));
        CU_ASSERT_FATAL((number_compare(a, b) == 0) == (mpq_cmp(x, y) == 0));
        mpq_add(truth, x, y);
        CU_ASSERT_FATAL(is_right(truth, number_add(a, b)));
        mpq_sub(truth, x, y);
        CU_ASSERT_FATAL(is_right(truth, number_subtract(a, b)));
        mpq_mul(truth, x, y);
        CU_ASSERT_FATAL(is_right(truth, number_multiply(a, b)));
        if (b.coefficient) {
            mpq_div(truth, x, y);
            CU_ASSERT_FATAL(is_nearest(truth, number_divide(a, b)));
        }
    }
    mpq_clears(x, y, truth, NULL);
}

static void a_double_stands_for_its_shortest_decimal(void) {
    const Int128 tenth = WIDE_POWERS_OF_TEN[29];
    CU_ASSERT(number_compare(number_real(0.1), number_exact(tenth, 30)) == 0);
    CU_ASSERT(number_compare(number_real(0.1), number_exact(tenth + 1, 30)) < 0);
    CU_ASSERT(number_compare(number_exact(-tenth + 1, 30), number_real(-0.1)) > 0);
    CU_ASSERT(number_compare(number_real(-0.0), number_exact(0, 5)) == 0);
    CU_ASSERT(number_compare(number_real(1e-300), number_exact(0, 0)) > 0);
    CU_ASSERT(number_compare(number_real(1e-38), number_exact(1, 38)) == 0);
    CU_ASSERT(number_compare(number_real(1200), number_exact(120000, 2)) == 0);
    CU_ASSERT(number_compare(number_real(0x1p70), number_exact((Int128)1 << 70, 0)) == 0);
    CU_ASSERT(number_compare(number_real(0x1p70), number_exact(((Int128)1 << 70) + 1, 0)) < 0);
    CU_ASSERT(number_compare(number_real(-INFINITY), number_exact(-tenth, 0)) < 0);
}

static void floats_are_rounded_once(void) {
    const Int128 tie = 16777217 * WIDE_POWERS_OF_TEN[20];
    CU_ASSERT(number_to_float(number_exact(tie, 20)) == 16777216.0F);
    CU_ASSERT(number_to_float(number_exact(tie + 1, 20)) == 16777218.0F);
    CU_ASSERT(number_to_float(number_exact(-1, 1)) == -0.1F);
    CU_ASSERT(number_to_float(number_exact(1, 38)) == 1e-38F);
    CU_ASSERT(number_to_float(number_exact(0, 3)) == 0);
}

UNIT_MAIN(TEST(arithmetic_matches_rationals), TEST(a_double_stands_for_its_shortest_decimal),
          TEST(floats_are_rounded_once))
