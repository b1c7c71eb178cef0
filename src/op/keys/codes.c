#include "op/keys/codes.h"

#include <math.h>

enum { INT_SCALE_MAX = 18 };

static int64_t real_code(double real) {
    return isnan(real) ? INT64_MAX : order_real_bits((int64_t)load_u64(&real));
}

Number number_prefer_exact(Number number) {
    const double magnitude = fabs(number.real);
    if (!number.is_real || !(magnitude <= 1e38)) { /* that double is just under 10^38 */
        return number;
    }
    if (magnitude == floor(magnitude)) {
        return number_exact((Int128)number.real, 0);
    }
    uint64_t digits = 0;
    int32_t exponent = 0;
    real_shortest(number.real, &digits, &exponent);
    for (; exponent < -NUMBER_DIGITS && digits % 10 == 0; exponent++) {
        digits /= 10;
    }
    return exponent < -NUMBER_DIGITS
               ? number
               : number_exact(number.real < 0 ? -(Int128)digits : (Int128)digits, -exponent);
}

static int32_t digit_count(UInt128 magnitude) {
    const uint64_t high = (uint64_t)(magnitude >> 64);
    const int32_t bits =
        high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)magnitude);
    const int32_t at_least = bits * 1233 >> 12; /* log10(2) */
    return at_least + (magnitude >= (UInt128)WIDE_POWERS_OF_TEN[at_least]);
}

/* The nearest double nearly always decides. Then come the decimal exponent, all 38 digits, and a
 * last bit that marks a double. */
void code_wide(Number number, bool is_for_keys, int64_t *code) {
    const Number exact = number_prefer_exact(number);
    const double real = number.is_real ? number.real : number_to_double(number);
    code[0] = real_code(is_for_keys ? real + 0.0 : real);
    code[1] = 0;
    UInt128 digits = 0;
    if (!exact.is_real && exact.coefficient) {
        const bool is_negative = exact.coefficient < 0;
        digits = (UInt128)(is_negative ? -exact.coefficient : exact.coefficient);
        const int32_t zeros = NUMBER_DIGITS - digit_count(digits);
        digits *= (UInt128)WIDE_POWERS_OF_TEN[zeros];
        digits = is_negative ? ~digits : digits;
        code[1] = is_negative ? exact.scale + zeros : -(exact.scale + zeros);
    }
    digits = digits << 1 | (is_for_keys ? exact.is_real : number.is_real);
    code[2] = (int64_t)(digits >> 64) ^ INT64_MIN;
    code[3] = (int64_t)digits ^ INT64_MIN;
}

static Number decode_wide(const int64_t *code) {
    if (code[3] & 1) {
        return number_real(code_real(code[0]));
    }
    const bool is_negative = code[0] < 0;
    const UInt128 marked =
        (UInt128)(uint64_t)(code[2] ^ INT64_MIN) << 64 | (uint64_t)(code[3] ^ INT64_MIN);
    Int128 digits = (Int128)((is_negative ? ~marked : marked) >> 1);
    int32_t scale = (int32_t)(is_negative ? code[1] : -code[1]);
    if (scale > NUMBER_DIGITS) {
        digits /= WIDE_POWERS_OF_TEN[scale - NUMBER_DIGITS];
        scale = NUMBER_DIGITS;
    }
    return number_reduce(number_exact(is_negative ? -digits : digits, scale));
}

Number code_number(Coding coding, const int64_t *code) {
    return coding.kind == CODES_WIDE   ? decode_wide(code)
           : coding.kind == CODES_REAL ? number_real(code_real(*code))
                                       : number_exact(*code, coding.scale);
}

static bool encode_missing(Coding coding, int64_t *code) {
    for (uint32_t word = 0; word < coding_width(coding); word++) {
        code[word] = word ? 0 : CODE_MISSING;
    }
    return true;
}

static inline bool encode_number(Coding coding, bool is_for_keys, Number number, int64_t *code) {
    if (is_for_keys && number.is_real && isnan(number.real)) {
        return encode_missing(coding, code);
    }
    switch (coding.kind) {
    case CODES_INT:
        return !number.is_real && number.scale <= coding.scale &&
               number.coefficient == (int64_t)number.coefficient &&
               !__builtin_mul_overflow((int64_t)number.coefficient,
                                       POWERS_OF_TEN[coding.scale - number.scale], code) &&
               *code != CODE_MISSING;
    case CODES_REAL:
        *code = real_code(is_for_keys ? number.real + 0.0 : number.real);
        return number.is_real;
    case CODES_WIDE:
        code_wide(number, is_for_keys, code);
        return true;
    default:
        return false;
    }
}

static bool convert(Coding from, const char *codes, size_t count, Coding to, bool is_for_keys,
                    int64_t *out) {
    const size_t size = coding_width(from) * sizeof(int64_t);
    for (size_t i = 0; i < count; i++, out += coding_width(to)) {
        int64_t code[CODE_WIDE_WORDS] = {0};
        memcpy(code, codes + i * size, size);
        if (!(code[0] == CODE_MISSING
                  ? encode_missing(to, out)
                  : encode_number(to, is_for_keys, code_number(from, code), out))) {
            return false;
        }
    }
    return true;
}

bool codes_convert(Coding from, const char *codes, size_t count, Coding to, int64_t *out) {
    if (coding_equal(from, to)) {
        memcpy(out, codes, count * coding_width(to) * sizeof *out);
        return true;
    }
    return convert(from, codes, count, to, false, out);
}

/* NULL if the values do not fit. */
static const int64_t *encode_vector(Coder *coder, Coding coding, const Vector *values) {
    const TotalKernels *const kernels = coder->kernels;
    int64_t *const out = coder->scratch.ints;
    const int64_t *codes = out;
    if (coding.kind == CODES_INT && values->storage == STORE_INT && values->scale == coding.scale) {
        if (kernels->has_missing(values->ints, values->rows)) {
            return NULL;
        }
        codes = values->ints;
    } else if (coding.kind == CODES_REAL && values->storage == STORE_REAL) {
        (coder->is_for_keys ? kernels->order_keys : kernels->order_reals)(values->reals,
                                                                          values->rows, out);
    } else {
        for (uint32_t row = 0; row < values->rows; row++) {
            int64_t *const code = out + (size_t)row * coding_width(coding);
            if (!(vector_is_missing(values, row)
                      ? encode_missing(coding, code)
                      : encode_number(coding, coder->is_for_keys, vector_number(values, row),
                                      code))) {
                return NULL;
            }
        }
        return out;
    }
    if (!values->missing) {
        return codes;
    }
    kernels->mask(codes, values->missing, values->rows, out);
    return out;
}

/* A coding for the kinds and scales of both; magnitudes may still not fit it. */
static Coding coding_with(Coding coding, const Vector *values) {
    for (uint32_t row = 0; row < values->rows; row++) {
        if (!vector_is_missing(values, row)) {
            const Number number = vector_number(values, row);
            coding.kind |= number.is_real ? CODES_REAL : CODES_INT;
            coding.scale =
                (uint8_t)max_u64(coding.scale, number.is_real ? 0 : (uint64_t)number.scale);
        }
    }
    return coding.kind == CODES_WIDE || coding.scale > INT_SCALE_MAX ? (Coding){CODES_WIDE, 0}
                                                                     : coding;
}

Status coder_encode(Coder *coder, const Vector *values, Slab *stored, size_t stored_count,
                    const int64_t **codes, Error *err) {
    TRY(slab_reserve(&coder->scratch, sizeof(int64_t) * BATCH_ROWS * CODE_WIDE_WORDS, err));
    *codes = encode_vector(coder, coder->coding, values);
    for (bool is_first = true; !*codes; is_first = false) {
        const Coding wider =
            is_first ? coding_with(coder->coding, values) : (Coding){CODES_WIDE, 0};
        if (!(*codes = encode_vector(coder, wider, values))) {
            continue;
        }
        Slab rewritten = {0};
        TRY(slab_reserve(&rewritten, stored_count * coding_width(wider) * sizeof(int64_t), err));
        if (!convert(coder->coding, stored->bytes, stored_count, wider, coder->is_for_keys,
                     rewritten.ints)) {
            *codes = NULL;
        } else {
            coder->coding = wider;
            if (stored_count) {
                const Slab old = *stored;
                *stored = rewritten;
                rewritten = old;
            }
        }
        slab_free(&rewritten);
    }
    return OK;
}

void coder_free(Coder *coder) {
    slab_free(&coder->scratch);
}

Status codes_decode(Coding coding, const int64_t *codes, const uint32_t *rows, uint32_t count,
                    Vector *out, Error *err) {
    const Storage storage = coding.kind == CODES_WIDE   ? STORE_NUMBER
                            : coding.kind == CODES_REAL ? STORE_REAL
                                                        : STORE_INT;
    TRY(vector_prepare(out, storage, count, err));
    out->scale = coding.scale;
    for (uint32_t i = 0; i < count; i++) {
        const int64_t *const code = codes + (size_t)(rows ? rows[i] : i) * coding_width(coding);
        if (*code == CODE_MISSING) {
            vector_set_missing(out, i);
        } else if (storage == STORE_INT) {
            out->ints[i] = *code;
        } else if (storage == STORE_REAL) {
            out->reals[i] = code_real(*code);
        } else {
            out->numbers[i] = decode_wide(code);
        }
    }
    vector_narrow(out);
    return OK;
}
