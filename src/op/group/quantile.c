#include "op/group/quantile.h"

#include "base/random.h"

#include <math.h>

enum { DATE_DECIMALS = 9 };

QuantilePlace quantile_place(Workspace *work, Number fraction, uint64_t count) {
    fraction = number_prefer_exact(fraction);
    if (fraction.is_real) { /* too small for 38 decimals */
        return (QuantilePlace){0, number_exact(0, 0)};
    }
    uint64_t product = 0;
    if (fraction.scale < (int32_t)COUNT_OF(POWERS_OF_TEN) &&
        !__builtin_mul_overflow((uint64_t)fraction.coefficient, count - 1, &product)) {
        const uint64_t one = (uint64_t)POWERS_OF_TEN[fraction.scale];
        return (QuantilePlace){product / one, number_exact(product % one, fraction.scale)};
    }
    Exact *const position = &work->values[0];
    Exact *const index = &work->values[1];
    exact_set_number(position, fraction);
    mpz_mul_ui(position->digits, position->digits, count - 1);
    exact_set(index, WIDE_POWERS_OF_TEN[fraction.scale], 0, 0);
    mpz_tdiv_qr(index->digits, position->digits, position->digits, index->digits);
    QuantilePlace place = {.index = mpz_get_ui(index->digits)};
    exact_to_number(work, position, &place.weight);
    return place;
}

static bool is_finite(Number number) {
    return !number.is_real || isfinite(number.real);
}

static bool is_half(Number weight) {
    return 2 * (UInt128)weight.coefficient == (UInt128)WIDE_POWERS_OF_TEN[weight.scale];
}

Number quantile_between(Workspace *work, Number lower, Number upper, Number weight, Type type) {
    if (!weight.coefficient) {
        return lower;
    }
    if (!is_finite(lower) || !is_finite(upper)) {
        return number_real(number_to_double(lower) + number_to_double(upper));
    }
    if (lower.is_real && upper.is_real) {
        const double middle = (lower.real + upper.real) / 2;
        if (isnormal(middle) && is_half(weight)) {
            return number_real(middle);
        }
    } else if (!lower.is_real && !upper.is_real && type != TYPE_DATE) {
        const Number result =
            number_add(lower, number_multiply(number_subtract(upper, lower), weight));
        if (!result.is_real) {
            return result;
        }
    }
    Exact *const result = &work->values[0];
    Exact *const start = &work->values[1];
    Exact *const factor = &work->values[2];
    exact_set_number(result, upper);
    exact_set_number(start, lower);
    exact_set_number(factor, weight);
    exact_subtract(work, result, start);
    exact_multiply(result, factor);
    exact_add(work, result, start);
    for (; type == TYPE_DATE && result->scale > DATE_DECIMALS; result->scale--) {
        mpz_fdiv_q_ui(result->digits, result->digits, 10);
    }
    Number number;
    if (!lower.is_real && !upper.is_real && exact_to_number(work, result, &number)) {
        return number;
    }
    exact_set(factor, 1, 0, 0);
    return number_real(exact_ratio(work, result, factor));
}

#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED bool is_less(const int64_t *a, const int64_t *b, uint32_t width) {
    return width > 1 && __builtin_expect(*a == *b, 0) ? codes_compare(a, b, width) < 0 : *a < *b;
}

/* Moves the codes below the pivot, or those not above it, to the front. It has no branch to miss.
 */
SPECIALISED size_t partition(int64_t *codes, size_t count, uint32_t width, const int64_t *pivot,
                             bool takes_equal) {
    size_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t code[CODE_WIDE_WORDS];
        memcpy(code, codes + i * width, width * sizeof *code);
        memmove(codes + i * width, codes + taken * width, width * sizeof *code);
        memcpy(codes + taken * width, code, width * sizeof *code);
        taken += takes_equal ? !is_less(pivot, code, width) : is_less(code, pivot, width);
    }
    return taken;
}

SPECIALISED const int64_t *pick(const int64_t *codes, size_t count, uint32_t width,
                                uint64_t *random) {
    return codes + random_draw(random, count) * width;
}

/* Puts the code of rank `index` at that place, with none larger before it or smaller after it. */
SPECIALISED void select_code(int64_t *codes, size_t count, uint32_t width, size_t index,
                             uint64_t *random) {
    while (count > 1) {
        const int64_t *const a = pick(codes, count, width, random);
        const int64_t *const b = pick(codes, count, width, random);
        const int64_t *const c = pick(codes, count, width, random);
        const bool rises = is_less(a, b, width);
        int64_t pivot[CODE_WIDE_WORDS];
        memcpy(pivot,
               rises == is_less(b, c, width)   ? b
               : rises == is_less(a, c, width) ? c
                                               : a,
               width * sizeof *pivot);
        size_t before = partition(codes, count, width, pivot, false);
        if (index < before) {
            count = before;
            continue;
        }
        if (!before && index < (before = partition(codes, count, width, pivot, true))) {
            return;
        }
        codes += before * width;
        count -= before;
        index -= before;
    }
}

Number quantile_of_codes(Workspace *work, Coding coding, int64_t *codes, size_t count,
                         Number fraction, Type type, uint64_t *random) {
    const QuantilePlace place = quantile_place(work, fraction, count);
    const uint32_t width = coding_width(coding);
    if (width == 1) {
        select_code(codes, count, 1, place.index, random);
    } else {
        select_code(codes, count, CODE_WIDE_WORDS, place.index, random);
    }
    const int64_t *const lower = codes + place.index * width;
    if (!place_is_between(place)) {
        return code_number(coding, lower);
    }
    const int64_t *upper = lower + width;
    for (const int64_t *code = upper; code < codes + count * width; code += width) {
        upper = is_less(code, upper, width) ? code : upper;
    }
    return quantile_between(work, code_number(coding, lower), code_number(coding, upper),
                            place.weight, type);
}
