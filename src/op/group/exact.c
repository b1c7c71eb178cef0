#include "op/group/exact.h"

#include "base/text.h"

#include <float.h>
#include <math.h>

enum { QUOTIENT_BITS = 60, LEAST_EXPONENT = DBL_MIN_EXP - DBL_MANT_DIG, ROOT_SHIFT = 600 };

_Static_assert(GMP_NUMB_BITS == 64 && sizeof(unsigned long) == 8, "limbs and longs are 64 bits");

void workspace_init(Workspace *work) {
    for (size_t i = 0; i < COUNT_OF(work->values); i++) {
        mpz_init(work->values[i].digits);
    }
    mpz_inits(work->first.digits, work->second.digits, work->power, NULL);
}

void workspace_free(Workspace *work) {
    for (size_t i = 0; i < COUNT_OF(work->values); i++) {
        mpz_clear(work->values[i].digits);
    }
    mpz_clears(work->first.digits, work->second.digits, work->power, NULL);
}

void exact_set(Exact *to, Int128 digits, int32_t exponent, int32_t scale) {
    const UInt128 magnitude = digits < 0 ? -(UInt128)digits : (UInt128)digits;
    mp_limb_t *const limbs = mpz_limbs_write(to->digits, 2);
    limbs[0] = (uint64_t)magnitude;
    limbs[1] = (uint64_t)(magnitude >> 64);
    mpz_limbs_finish(to->digits, digits < 0 ? -2 : 2);
    to->exponent = exponent;
    to->scale = scale;
}

void exact_set_sum(Exact *to, const int64_t *terms, const int32_t *exponents, uint32_t count,
                   int32_t scale) {
    int32_t low = INT32_MAX;
    int32_t high = INT32_MIN;
    for (uint32_t i = 0; i < count; i++) {
        low = terms[i] && exponents[i] < low ? exponents[i] : low;
        high = exponents[i] > high ? exponents[i] : high;
    }
    if (low > high) {
        exact_set(to, 0, 0, scale);
        return;
    }
    /* Words add up without carrying, and the last is left with only the sign. */
    Int128 columns[EXACT_SUM_BITS / 64 + 3];
    const int32_t size = (high - low) / 64 + 3;
    memset(columns, 0, (size_t)size * sizeof *columns);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t shift = exponents[i] > low ? (uint32_t)(exponents[i] - low) : 0;
        const Int128 term = (Int128)((UInt128)terms[i] << shift % 64);
        columns[shift / 64] += (uint64_t)term;
        columns[shift / 64 + 1] += term >> 64;
    }
    mp_limb_t *const limbs = mpz_limbs_write(to->digits, size);
    Int128 carry = 0;
    for (int32_t i = 0; i < size; i++, carry >>= 64) {
        carry += columns[i];
        limbs[i] = (uint64_t)carry;
    }
    if (carry) {
        mpn_neg(limbs, limbs, size);
    }
    mpz_limbs_finish(to->digits, carry ? -size : size);
    to->exponent = low;
    to->scale = scale;
}

void exact_set_number(Exact *to, Number number) {
    if (!number.is_real) {
        exact_set(to, number.coefficient, 0, number.scale);
        return;
    }
    int exponent = 0;
    const double fraction = frexp(number.real, &exponent);
    exact_set(to, (int64_t)ldexp(fraction, DBL_MANT_DIG), exponent - DBL_MANT_DIG, 0);
}

/* The same value with a lower exponent and a larger scale. */
static void respell(Workspace *work, Exact *value, int32_t exponent, int32_t scale) {
    if (exponent < value->exponent) {
        mpz_mul_2exp(value->digits, value->digits, (mp_bitcnt_t)(value->exponent - exponent));
        value->exponent = exponent;
    }
    if (scale > value->scale) {
        mpz_ui_pow_ui(work->power, 10, (unsigned long)(scale - value->scale));
        mpz_mul(value->digits, value->digits, work->power);
        value->scale = scale;
    }
}

static void align(Workspace *work, Exact *a, Exact *b) {
    respell(work, a, b->exponent, b->scale);
    respell(work, b, a->exponent, a->scale);
}

void exact_add(Workspace *work, Exact *sum, Exact *term) {
    align(work, sum, term);
    mpz_add(sum->digits, sum->digits, term->digits);
}

void exact_subtract(Workspace *work, Exact *difference, Exact *term) {
    align(work, difference, term);
    mpz_sub(difference->digits, difference->digits, term->digits);
}

void exact_multiply(Exact *product, const Exact *factor) {
    mpz_mul(product->digits, product->digits, factor->digits);
    product->exponent += factor->exponent;
    product->scale += factor->scale;
}

/* |a / b| = bits * 2^exponent, where the last of about 60 bits says whether anything was cut off.
 */
typedef struct Quotient {
    uint64_t bits;
    int32_t exponent;
} Quotient;

static Quotient divide(Workspace *work, const Exact *a, const Exact *b) {
    Exact *const top = &work->first;
    Exact *const bottom = &work->second;
    mpz_abs(top->digits, a->digits);
    mpz_set(bottom->digits, b->digits);
    top->exponent = bottom->exponent = 0;
    top->scale = a->scale;
    bottom->scale = b->scale;
    align(work, top, bottom);
    const int32_t shift = QUOTIENT_BITS + (int32_t)mpz_sizeinbase(bottom->digits, 2) -
                          (int32_t)mpz_sizeinbase(top->digits, 2);
    respell(work, top, -shift, 0);
    respell(work, bottom, shift, 0);
    mpz_tdiv_qr(work->power, top->digits, top->digits, bottom->digits);
    return (Quotient){mpz_get_ui(work->power) | (mpz_sgn(top->digits) != 0),
                      a->exponent - b->exponent - shift};
}

static double round_quotient(Quotient quotient, int32_t shift) {
    const int32_t exponent = quotient.exponent + shift;
    const int32_t cut = LEAST_EXPONENT - exponent;
    if (cut <= 0 || quotient.bits >> min_u64(63, (uint64_t)cut + DBL_MANT_DIG - 1)) {
        return ldexp((double)quotient.bits, exponent);
    }
    if (cut > 63) {
        return 0;
    }
    /* Subnormal: round to its fewer bits here, lest it be rounded twice. */
    const uint64_t half = UINT64_C(1) << (cut - 1);
    return ldexp((double)((quotient.bits + half - 1 + (quotient.bits >> cut & 1)) >> cut),
                 LEAST_EXPONENT);
}

double exact_ratio(Workspace *work, const Exact *a, const Exact *b) {
    const double magnitude = round_quotient(divide(work, a, b), 0);
    return mpz_sgn(a->digits) < 0 ? -magnitude : magnitude;
}

double exact_root_of_ratio(Workspace *work, const Exact *a, const Exact *b) {
    const Quotient quotient = divide(work, a, b);
    const double ratio = round_quotient(quotient, 0);
    if (isnormal(ratio)) {
        return sqrt(ratio);
    }
    const int32_t shift = ratio > 1 ? -ROOT_SHIFT : ROOT_SHIFT;
    return ldexp(sqrt(round_quotient(quotient, 2 * shift)), -shift);
}

bool exact_to_number(Workspace *work, Exact *value, Number *number) {
    respell(work, value, 0, 0);
    while (value->scale && mpz_divisible_ui_p(value->digits, 10)) {
        mpz_divexact_ui(value->digits, value->digits, 10);
        value->scale--;
    }
    const UInt128 magnitude =
        (UInt128)mpz_getlimbn(value->digits, 1) << 64 | mpz_getlimbn(value->digits, 0);
    if (mpz_size(value->digits) > 2 || value->scale > NUMBER_DIGITS ||
        magnitude >= (UInt128)WIDE_POWERS_OF_TEN[NUMBER_DIGITS]) {
        return false;
    }
    *number = number_exact(mpz_sgn(value->digits) * (Int128)magnitude, value->scale);
    return true;
}
