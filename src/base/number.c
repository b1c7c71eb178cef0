#include "base/number.h"

#include "base/real.h"

#include <gmp.h>
#include <math.h>

#define SIX_POWERS(first) \
    (first), (first)*10, (first)*100, (first)*1000, (first)*10000, (first)*100000
#define EIGHTEEN_POWERS(first) \
    SIX_POWERS(first), SIX_POWERS((first)*1000000), SIX_POWERS((first)*1000000000000)
#define E18 ((Int128)1000000000000000000)
#define E36 (E18 * E18)

const int64_t POWERS_OF_TEN[19] = {EIGHTEEN_POWERS((int64_t)1), (int64_t)E18};
const double NEGATIVE_POWERS_OF_TEN[NUMBER_DIGITS + 1] = {
    1e-00, 1e-01, 1e-02, 1e-03, 1e-04, 1e-05, 1e-06, 1e-07, 1e-08, 1e-09, 1e-10, 1e-11, 1e-12,
    1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18, 1e-19, 1e-20, 1e-21, 1e-22, 1e-23, 1e-24, 1e-25,
    1e-26, 1e-27, 1e-28, 1e-29, 1e-30, 1e-31, 1e-32, 1e-33, 1e-34, 1e-35, 1e-36, 1e-37, 1e-38};
const Int128 WIDE_POWERS_OF_TEN[NUMBER_DIGITS + 1] = {
    EIGHTEEN_POWERS((Int128)1), EIGHTEEN_POWERS(E18), E36, E36 * 10, E36 * 100};

/* Integers up to this are doubles, as are all of POWERS_OF_TEN. */
static const int64_t EXACT_IN_DOUBLE = (int64_t)1 << 53;

static bool is_narrow(Int128 value) {
    return value == (int64_t)value;
}

static bool has_at_most_digits(Int128 value, int32_t digits) {
    return wide_magnitude(value) < (UInt128)WIDE_POWERS_OF_TEN[digits];
}

double scaled_to_double(Int128 coefficient, int32_t scale) {
    if (!is_narrow(coefficient)) {
        return scale == 0 ? (double)coefficient
                          : copysign(wide_to_double(wide_magnitude(coefficient), -scale),
                                     coefficient < 0 ? -1 : 1);
    }
    const int64_t narrow = (int64_t)coefficient;
    const uint64_t sign = (uint64_t)(narrow >> 63);
    const uint64_t digits = ((uint64_t)narrow ^ sign) - sign;
    /* Well short of what division allows, so that a column of printed doubles keeps to one path. */
    if (scale <= 12 && (digits <= (uint64_t)EXACT_IN_DOUBLE || scale == 0)) {
        return (double)narrow / (double)POWERS_OF_TEN[scale];
    }
    return copysign(decimal_to_double(digits, -scale), (double)narrow);
}

float number_to_float(Number number) {
    if (number.is_real) {
        return (float)number.real;
    }
    const float magnitude = wide_to_float(wide_magnitude(number.coefficient), -number.scale);
    return number.coefficient < 0 ? -magnitude : magnitude;
}

Number number_reduce(Number number) {
    if (number.is_real) {
        return number;
    }
    while (!is_narrow(number.coefficient)) {
        if (number.scale == 0 || number.coefficient & 1 || number.coefficient % 10) {
            return number;
        }
        number = number_exact(number.coefficient / 10, number.scale - 1);
    }
    int64_t narrow = (int64_t)number.coefficient;
    int32_t scale = number.scale;
    for (; scale > 0 && narrow % 10 == 0; scale--) {
        narrow /= 10;
    }
    return number_exact(narrow, scale);
}

/* Gives two exact numbers the larger of their scales, unless that takes too many digits. */
static bool align(Number *a, Number *b) {
    Number *const coarse = a->scale < b->scale ? a : b;
    const int32_t shift = a->scale < b->scale ? b->scale - a->scale : a->scale - b->scale;
    if (!has_at_most_digits(coarse->coefficient, NUMBER_DIGITS - shift)) {
        return false;
    }
    coarse->coefficient *= WIDE_POWERS_OF_TEN[shift];
    coarse->scale += shift;
    return true;
}

int scaled_compare(Int128 left, int32_t left_scale, Int128 right, int32_t right_scale) {
    Number a = number_exact(left, left_scale);
    Number b = number_exact(right, right_scale);
    if (a.scale == b.scale || align(&a, &b)) {
        return (a.coefficient > b.coefficient) - (a.coefficient < b.coefficient);
    }
    /* The one that could not be scaled up has the larger magnitude. */
    return (a.scale < b.scale ? a.coefficient > 0 : b.coefficient < 0) ? 1 : -1;
}

int scaled_compare_with_real(Int128 coefficient, int32_t scale, double real) {
    const double rounded = scaled_to_double(coefficient, scale);
    if (rounded != real || real == 0) {
        return (rounded > real) - (rounded < real);
    }
    if (fabs(real) >= (double)EXACT_IN_DOUBLE || real == (double)(int64_t)real) {
        return scaled_compare(coefficient, scale, (Int128)real, 0);
    }
    uint64_t digits = 0;
    int32_t exponent = 0;
    real_shortest(real, &digits, &exponent);
    /* This scale may pass NUMBER_DIGITS, but the two are too close for their scales to differ so.
     */
    return scaled_compare(coefficient, scale, real < 0 ? -(Int128)digits : digits, -exponent);
}

/* Initialises `big` to value * 10^shift. */
static void big_init(mpz_t big, Int128 value, int32_t shift) {
    const UInt128 magnitude = wide_magnitude(value);
    mpz_t power;
    mpz_inits(big, power, NULL);
    mpz_import(big, 1, 1, sizeof magnitude, 0, 0, &magnitude);
    mpz_ui_pow_ui(power, 10, (unsigned long)shift);
    mpz_mul(big, big, power);
    if (value < 0) {
        mpz_neg(big, big);
    }
    mpz_clear(power);
}

/* The number that `big` / 10^scale is, or its nearest double. Changes `big`. */
static Number big_to_number(mpz_t big, int32_t scale) {
    for (; scale > 0 && mpz_divisible_ui_p(big, 10); scale--) {
        mpz_divexact_ui(big, big, 10);
    }
    const int sign = mpz_sgn(big);
    mpz_abs(big, big);
    char digits[2 * NUMBER_DIGITS + 4 + REAL_EXPONENT_ROOM];
    const size_t count = strlen(mpz_get_str(digits, 10, big));
    if (count > NUMBER_DIGITS || scale > NUMBER_DIGITS) {
        return number_real(sign * digits_to_double(digits, count, -scale));
    }
    Int128 magnitude = 0;
    mpz_export(&magnitude, NULL, 1, sizeof magnitude, 0, 0, big);
    return number_exact(sign * magnitude, scale);
}

static Number combine_big(void (*operation)(mpz_ptr, mpz_srcptr, mpz_srcptr), Int128 a,
                          int32_t a_shift, Int128 b, int32_t b_shift, int32_t scale) {
    mpz_t left;
    mpz_t right;
    big_init(left, a, a_shift);
    big_init(right, b, b_shift);
    operation(left, left, right);
    const Number result = big_to_number(left, scale);
    mpz_clears(left, right, NULL);
    return result;
}

Number scaled_add(Int128 left, int32_t left_scale, Int128 right, int32_t right_scale) {
    Number a = number_exact(left, left_scale);
    Number b = number_exact(right, right_scale);
    Int128 sum = 0;
    if ((a.scale == b.scale || align(&a, &b)) &&
        !__builtin_add_overflow(a.coefficient, b.coefficient, &sum) &&
        has_at_most_digits(sum, NUMBER_DIGITS)) {
        return number_exact(sum, a.scale);
    }
    const int32_t scale = a.scale > b.scale ? a.scale : b.scale;
    return combine_big(mpz_add, a.coefficient, scale - a.scale, b.coefficient, scale - b.scale,
                       scale);
}

Number scaled_multiply(Int128 left, int32_t left_scale, Int128 right, int32_t right_scale) {
    const int32_t scale = left_scale + right_scale;
    UInt128 product = 0;
    if (scale <= NUMBER_DIGITS &&
        !__builtin_mul_overflow(wide_magnitude(left), wide_magnitude(right), &product) &&
        product < (UInt128)WIDE_POWERS_OF_TEN[NUMBER_DIGITS]) {
        return number_exact(left * right, scale);
    }
    return combine_big(mpz_mul, left, 0, right, 0, scale);
}

/* Both divisions take a quotient of more bits than a double has, and set its last bit if there is
 * a remainder, so that converting it rounds as the true quotient would. */
static double divide_by_word(UInt128 dividend, uint64_t divisor) {
    const uint64_t high = (uint64_t)(dividend >> 64);
    const int32_t zeros = high ? __builtin_clzll(high) : 64 + __builtin_clzll((uint64_t)dividend);
    const int32_t divisor_zeros = __builtin_clzll(divisor);
    const UInt128 top = dividend << (zeros - 1);
    const uint64_t bottom = divisor << divisor_zeros;
    const uint64_t quotient = (uint64_t)(top / bottom);
    const bool is_inexact = (UInt128)quotient * bottom != top;
    return ldexp((double)(quotient | is_inexact), divisor_zeros - (zeros - 1));
}

static double divide_big(Number a, Number b) {
    mpz_t top;
    mpz_t bottom;
    big_init(top, (Int128)wide_magnitude(a.coefficient), b.scale);
    big_init(bottom, (Int128)wide_magnitude(b.coefficient), a.scale);
    const int32_t shift = 60 + (int32_t)mpz_sizeinbase(bottom, 2) - (int32_t)mpz_sizeinbase(top, 2);
    mpz_ptr shifted = shift > 0 ? top : bottom;
    mpz_mul_2exp(shifted, shifted, (mp_bitcnt_t)(shift > 0 ? shift : -shift));
    mpz_tdiv_qr(top, bottom, top, bottom);
    const uint64_t quotient = mpz_get_ui(top) | (mpz_sgn(bottom) != 0);
    mpz_clears(top, bottom, NULL);
    return ldexp((double)quotient, -shift);
}

double number_divide(Number a, Number b) {
    if (a.is_real || b.is_real) {
        return number_to_double(a) / number_to_double(b);
    }
    if (a.coefficient == 0) {
        return 0;
    }
    const bool is_aligned = align(&a, &b);
    const UInt128 dividend = wide_magnitude(a.coefficient);
    const UInt128 divisor = wide_magnitude(b.coefficient);
    if (is_aligned && (dividend | divisor) < (UInt128)EXACT_IN_DOUBLE) {
        return (double)(int64_t)a.coefficient / (double)(int64_t)b.coefficient;
    }
    const double magnitude = is_aligned && !(divisor >> 64)
                                 ? divide_by_word(dividend, (uint64_t)divisor)
                                 : divide_big(a, b);
    return (a.coefficient < 0) != (b.coefficient < 0) ? -magnitude : magnitude;
}
