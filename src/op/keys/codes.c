#include "op/keys/codes.h"

#include "base/real.h"

#include <float.h>
#include <math.h>

enum { INT_SCALE_MAX = 18 };

/* Unsigned codes leave out this unlikely value to make room for the missing one. */
#define UNSIGNED_GAP UINT64_C(0xb7e151628aed2a6b)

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

static inline int32_t digit_count(UInt128 magnitude) {
    const uint64_t high = (uint64_t)(magnitude >> 64);
    const int32_t bits =
        high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)magnitude);
    const int32_t at_least = bits * 1233 >> 12; /* log10(2) */
    return at_least + (magnitude >= (UInt128)WIDE_POWERS_OF_TEN[at_least]);
}

/* The words after the first, for the digits of an exact number that is not zero. */
static inline void code_digits(UInt128 magnitude, bool is_negative, int32_t scale, bool is_real,
                               int64_t *code) {
    const int32_t zeros = NUMBER_DIGITS - digit_count(magnitude);
    const UInt128 digits = (magnitude * (UInt128)WIDE_POWERS_OF_TEN[zeros]) << 1;
    const uint64_t flip = -(uint64_t)is_negative;
    code[1] = (int64_t)(((uint64_t)(scale + zeros) ^ ~flip) - ~flip);
    code[2] = (int64_t)((uint64_t)(digits >> 64) ^ flip) ^ INT64_MIN;
    code[3] = (int64_t)(((uint64_t)digits ^ flip << 1) | is_real) ^ INT64_MIN;
}

/* The nearest double nearly always decides. Then come the decimal exponent, all 38 digits, and a
 * last bit that marks a double. */
void code_wide(Number number, bool is_for_keys, int64_t *code) {
    const Number exact = number_prefer_exact(number);
    const double real = number.is_real ? number.real : number_to_double(number);
    code[0] = real_code(is_for_keys ? real + 0.0 : real);
    const bool is_real = is_for_keys ? exact.is_real : number.is_real;
    if (!exact.is_real && exact.coefficient) {
        code_digits(wide_magnitude(exact.coefficient), exact.coefficient < 0, exact.scale, is_real,
                    code);
    } else {
        code[1] = 0;
        code[2] = INT64_MIN;
        code[3] = INT64_MIN + is_real;
    }
}

static Number decode_wide(const int64_t *code) {
    if (code[3] & 1) {
        return number_real(code_real(code[0]));
    }
    const bool is_negative = code[0] < 0;
    const UInt128 marked =
        (UInt128)(uint64_t)(code[2] ^ INT64_MIN) << 64 | (uint64_t)(code[3] ^ INT64_MIN);
    const UInt128 digits = (is_negative ? ~marked : marked) >> 1;
    if (!digits) {
        return number_exact(0, 0);
    }
    /* It ends in no more decimal zeros than binary ones. */
    const int32_t scale = (int32_t)(is_negative ? code[1] : -code[1]);
    size_t zeros =
        min_u64((uint64_t)__builtin_ctzll((uint64_t)digits | UINT64_C(1) << NUMBER_DIGITS),
                (uint64_t)scale);
    while (digits % (UInt128)WIDE_POWERS_OF_TEN[zeros]) {
        zeros--;
    }
    const Int128 coefficient = (Int128)(digits / (UInt128)WIDE_POWERS_OF_TEN[zeros]);
    return number_exact(is_negative ? -coefficient : coefficient, scale - (int32_t)zeros);
}

static inline uint64_t decode_unsigned(int64_t code) {
    const uint64_t place = (uint64_t)(code ^ INT64_MIN);
    return place - (place <= UNSIGNED_GAP);
}

Number code_number(Coding coding, const int64_t *code) {
    if (coding.kind == CODES_WIDE) {
        return decode_wide(code);
    }
    if (coding.kind == CODES_REAL) {
        return number_real(code_real(*code));
    }
    if (coding.kind == CODES_UNSIGNED) {
        return number_exact(decode_unsigned(*code), 0);
    }
    const Number exact = number_exact(*code >> coding.marks_reals, coding.scale);
    return (*code & coding.marks_reals) ? number_real(number_to_double(exact)) : exact;
}

static bool encode_missing(Coding coding, int64_t *code) {
    for (uint32_t word = 0; word < coding_width(coding); word++) {
        code[word] = word ? 0 : CODE_MISSING;
    }
    return true;
}

static inline bool encode_int(Coding coding, bool is_for_keys, Number number, int64_t *code) {
    const bool is_real = number.is_real;
    if (is_real) {
        if (!is_for_keys && (!coding.marks_reals || real_code(number.real) == real_code(-0.0))) {
            return false;
        }
        number = number_prefer_exact(number);
    }
    if (number.is_real || number.scale > coding.scale ||
        number.coefficient != (int64_t)number.coefficient ||
        __builtin_mul_overflow((int64_t)number.coefficient,
                               POWERS_OF_TEN[coding.scale - number.scale] << coding.marks_reals,
                               code)) {
        return false;
    }
    *code |= is_real && coding.marks_reals;
    return *code != CODE_MISSING;
}

static inline bool encode_unsigned(const Number *number, int64_t *code) {
    const uint64_t value = (uint64_t)number->coefficient;
    *code = (int64_t)(value + (value < UNSIGNED_GAP)) ^ INT64_MIN;
    return !number->is_real && !number->scale && value == number->coefficient &&
           value != UNSIGNED_GAP;
}

static bool encode_all_unsigned(const Number *numbers, uint32_t count, int64_t *out) {
    bool fit = true;
    for (uint32_t row = 0; row < count; row++) {
        fit &= encode_unsigned(&numbers[row], &out[row]);
    }
    return fit;
}

static inline bool encode_real(bool is_for_keys, Number number, int64_t *code) {
    if (number.is_real) {
        *code = real_code(is_for_keys ? number.real + 0.0 : number.real);
        return true;
    }
    /* A decimal of few digits is the shortest one of its nearest double. */
    const Int128 limit = WIDE_POWERS_OF_TEN[DBL_DIG];
    if (!is_for_keys || number.coefficient >= limit || number.coefficient <= -limit) {
        return false;
    }
    *code = real_code(number_to_double(number));
    return true;
}

static inline bool encode_number(Coding coding, bool is_for_keys, Number number, int64_t *code) {
    if (is_for_keys && number.is_real && isnan(number.real)) {
        return encode_missing(coding, code);
    }
    switch (coding.kind) {
    case CODES_INT:
        return encode_int(coding, is_for_keys, number, code);
    case CODES_UNSIGNED:
        return encode_unsigned(&number, code);
    case CODES_REAL:
        return encode_real(is_for_keys, number, code);
    case CODES_WIDE:
        code_wide(number, is_for_keys, code);
        return true;
    default:
        return false;
    }
}

/* Floats that were saved as text come this way, so their decimals get a loop of their own. */
static void encode_all_wide(const Vector *values, bool is_for_keys, int64_t *restrict code) {
    const Coding wide = {.kind = CODES_WIDE};
    for (uint32_t row = 0; row < values->rows; row++, code += CODE_WIDE_WORDS) {
        const Number *const number = &values->numbers[row];
        const int64_t narrow = (int64_t)number->coefficient;
        if (narrow && narrow == number->coefficient && !number->is_real) {
            const uint64_t sign = (uint64_t)(narrow >> 63);
            const uint64_t magnitude = ((uint64_t)narrow ^ sign) - sign;
            const double nearest = decimal_to_double(magnitude, -number->scale);
            code[0] = (int64_t)(load_u64(&nearest) ^ sign);
            code_digits(magnitude, sign, number->scale, false, code);
        } else if (vector_is_missing(values, row)) {
            encode_missing(wide, code);
        } else {
            encode_number(wide, is_for_keys, *number, code);
        }
    }
}

/* What turns exact integers of a scale into codes; 0 if nothing does. */
static int64_t factor_for(Coding coding, int32_t scale) {
    return coding.kind == CODES_INT && scale <= coding.scale
               ? POWERS_OF_TEN[coding.scale - scale] << coding.marks_reals
               : 0;
}

/* False if one does not fit, or is the missing code. */
static bool multiply_all(const char *values, size_t count, int64_t factor, int64_t *out) {
    bool fail = false;
    for (size_t i = 0; i < count; i++) {
        int64_t code;
        fail |= __builtin_mul_overflow((int64_t)load_u64(values + i * sizeof code), factor, &code);
        fail |= code == CODE_MISSING;
        out[i] = code;
    }
    return !fail;
}

static bool convert(Coding from, const char *codes, size_t count, Coding to, bool is_for_keys,
                    int64_t *out) {
    const int64_t factor =
        from.kind == CODES_INT && !from.marks_reals ? factor_for(to, from.scale) : 0;
    if (factor && multiply_all(codes, count, factor, out)) {
        return true;
    }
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

void coder_convert(const Coder *coder, Coding from, const char *codes, size_t count, int64_t *out) {
    if (coding_equal(from, coder->coding)) {
        memcpy(out, codes, count * coding_width(from) * sizeof *out);
    } else {
        convert(from, codes, count, coder->coding, coder->is_for_keys, out);
    }
}

/* False if the values do not fit. */
static bool encode_vector(Coder *coder, Coding coding, const Vector *values,
                          const int64_t **codes) {
    const TotalKernels *const kernels = coder->kernels;
    int64_t *const out = coder->scratch.ints;
    *codes = out;
    const int64_t factor = values->storage == STORE_INT ? factor_for(coding, values->scale) : 0;
    if (factor) {
        if (factor == 1 ? kernels->has_missing(values->ints, values->rows)
                        : !multiply_all((const char *)values->ints, values->rows, factor, out)) {
            return false;
        }
        *codes = factor == 1 ? values->ints : out;
    } else if (coding.kind == CODES_REAL && values->storage == STORE_REAL) {
        (coder->is_for_keys ? kernels->order_keys : kernels->order_reals)(values->reals,
                                                                          values->rows, out);
    } else if (coding.kind == CODES_UNSIGNED && values->storage == STORE_NUMBER) {
        if (!encode_all_unsigned(values->numbers, values->rows, out)) {
            return false;
        }
    } else if (coding.kind == CODES_WIDE && values->storage == STORE_NUMBER) {
        encode_all_wide(values, coder->is_for_keys, out);
        return true;
    } else {
        for (uint32_t row = 0; row < values->rows; row++) {
            int64_t *const code = out + (size_t)row * coding_width(coding);
            if (!(vector_is_missing(values, row)
                      ? encode_missing(coding, code)
                      : encode_number(coding, coder->is_for_keys, vector_number(values, row),
                                      code))) {
                return false;
            }
        }
        return true;
    }
    if (values->missing) {
        kernels->mask(*codes, values->missing, values->rows, out);
        *codes = out;
    }
    return true;
}

/* The narrowest coding that may hold the values too, going by their kinds and scales. */
static Coding coding_with(const Coder *coder, const Vector *values) {
    Coding coding = coder->coding;
    uint8_t kinds = coding.kind;
    if (values->storage == STORE_REAL && !(kinds & ~CODES_REAL)) {
        return (Coding){.kind = CODES_REAL};
    }
    /* One row speaks for a vector of one scale. */
    const uint32_t rows = values->storage == STORE_INT && !values->missing
                              ? (uint32_t)min_u64(values->rows, 1)
                              : values->rows;
    for (uint32_t row = 0; row < rows; row++) {
        if (!vector_is_missing(values, row)) {
            const Number number = vector_number(values, row);
            kinds |= number.is_real ? CODES_REAL : CODES_INT;
            coding.scale =
                (uint8_t)max_u64(coding.scale, (uint64_t)number_prefer_exact(number).scale);
        }
    }
    if (kinds == CODES_REAL || coding.kind == CODES_REAL || coding.scale > INT_SCALE_MAX) {
        return (Coding){.kind = CODES_REAL};
    }
    coding.kind = CODES_INT;
    coding.marks_reals |= kinds == CODES_WIDE && !coder->is_for_keys;
    return coding;
}

/* Takes the coding if the stored codes fit it, and else changes nothing. */
static Status try_coding(Coder *coder, Coding coding, Slab *stored, size_t stored_count, bool *fits,
                         Error *err) {
    Slab rewritten = {0};
    TRY(slab_reserve(&rewritten, stored_count * coding_width(coding) * sizeof(int64_t), err));
    *fits = convert(coder->coding, stored->bytes, stored_count, coding, coder->is_for_keys,
                    rewritten.ints);
    coder->coding = *fits ? coding : coder->coding;
    if (*fits && stored_count) {
        slab_free(stored);
        *stored = rewritten;
    } else {
        slab_free(&rewritten);
    }
    return OK;
}

Status coder_encode(Coder *coder, const Vector *values, Slab *stored, size_t stored_count,
                    const int64_t **codes, Error *err) {
    TRY(slab_reserve(&coder->scratch, sizeof(int64_t) * BATCH_ROWS * CODE_WIDE_WORDS, err));
    if (encode_vector(coder, coder->coding, values, codes)) {
        return OK;
    }
    const Coding choices[] = {coding_with(coder, values),
                              {.kind = CODES_UNSIGNED},
                              {.kind = CODES_REAL},
                              {.kind = CODES_WIDE}};
    bool fits = false;
    for (size_t i = 0; i < COUNT_OF(choices) && !fits; i++) {
        if (encode_vector(coder, choices[i], values, codes)) {
            TRY(try_coding(coder, choices[i], stored, stored_count, &fits, err));
        }
    }
    return OK;
}

void coder_free(Coder *coder) {
    slab_free(&coder->scratch);
}

Status codes_decode(Coding coding, const int64_t *codes, const uint32_t *rows, uint32_t count,
                    Vector *out, Error *err) {
    const Storage storage = coding.kind >= CODES_WIDE || coding.marks_reals ? STORE_NUMBER
                            : coding.kind == CODES_REAL                     ? STORE_REAL
                                                                            : STORE_INT;
    TRY(vector_prepare(out, storage, count, err));
    out->scale = storage == STORE_INT ? coding.scale : 0;
    if (!rows && storage != STORE_NUMBER && !total_portable.has_missing(codes, count)) {
        const int64_t turned = storage == STORE_REAL ? INT64_MAX : 0;
        for (uint32_t i = 0; i < count; i++) {
            const int64_t bits = codes[i] ^ (codes[i] >> 63 & turned);
            memcpy(&out->ints[i], &bits, sizeof bits);
        }
        return OK;
    }
    for (uint32_t i = 0; i < count; i++) {
        const int64_t *const code = codes + (size_t)(rows ? rows[i] : i) * coding_width(coding);
        if (*code == CODE_MISSING) {
            vector_set_missing(out, i);
        } else if (storage == STORE_INT) {
            out->ints[i] = *code;
        } else if (storage == STORE_REAL) {
            out->reals[i] = code_real(*code);
        } else if (coding.kind == CODES_UNSIGNED) {
            number_set_integer(&out->numbers[i], decode_unsigned(*code));
        } else {
            out->numbers[i] = code_number(coding, code);
        }
    }
    vector_narrow(out);
    return OK;
}
