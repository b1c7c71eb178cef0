/* A number is written as its place among the doubles: 4 bytes when the place ends in 33 zero bits,
 * as for integers up to a million, and else 9. The last bit of either form says that more follows.
 * An exact value between two doubles takes the lower one's place, and then its 38 digits. To
 * descend, the number is negated.
 *
 * Text ends in a zero byte, so its bytes 0 and 1 are escaped; so is a first byte that could be
 * taken for the missing mark. To descend, all bytes are inverted. */
#include "op/sort_key.h"

#include "base/ordered.h"

#include <math.h>

enum { SHORT_FORM = 4, LONG_FORM = 9, TAIL_BITS = 33, DIGITS_FORM = 17, MAGNITUDE_BIAS = 64 };
enum { LOW_ESCAPE = 0x01, HIGH_ESCAPE = 0xfe, MISSING_TEXT = 0xff };

#define SIGN_BIT (UINT64_C(1) << 63)
#define TAIL_MASK ((UINT64_C(1) << TAIL_BITS) - 1)
#define MISSING_PLACE ((int64_t)(INT64_MAX & ~TAIL_MASK))
/* A decimal of up to 15 digits is the shortest form of its nearest double. */
#define SHORT_DECIMALS INT64_C(1000000000000000)

static inline char *put_place(char *out, int64_t place, bool has_digits) {
    const uint64_t bits = (uint64_t)place ^ SIGN_BIT;
    const uint64_t tail = (bits & TAIL_MASK) << 1 | has_digits;
    const uint64_t is_long = tail != 0;
    store_ordered(out, (bits & ~TAIL_MASK) | is_long << 32 | tail >> 8);
    out[8] = (char)tail;
    return out + SHORT_FORM + is_long * (LONG_FORM - SHORT_FORM);
}

static inline char *put_real(char *out, double real) {
    return put_place(out, isnan(real) ? MISSING_PLACE : ordered_real(real), false);
}

static char *put_digits(char *out, Number value) {
    const bool is_negative = value.coefficient < 0;
    const Int128 magnitude = is_negative ? -value.coefficient : value.coefficient;
    int32_t digits = magnitude >= SHORT_DECIMALS ? 16 : 1;
    while (digits < NUMBER_DIGITS && magnitude >= WIDE_POWERS_OF_TEN[digits]) {
        digits++;
    }
    const uint64_t flip = -(uint64_t)is_negative;
    const UInt128 aligned = (UInt128)(magnitude * WIDE_POWERS_OF_TEN[NUMBER_DIGITS - digits]);
    out[0] = (char)((uint64_t)(MAGNITUDE_BIAS + digits - value.scale) ^ flip);
    store_ordered(out + 1, (uint64_t)(aligned >> 64) ^ flip);
    store_ordered(out + 9, (uint64_t)aligned ^ flip);
    return out + DIGITS_FORM;
}

static inline bool is_short_decimal(Int128 coefficient) {
    return coefficient > -SHORT_DECIMALS && coefficient < SHORT_DECIMALS;
}

static inline char *put_number(char *out, Number value, bool descending) {
    if (value.is_real) {
        return put_real(out, descending ? -value.real : value.real);
    }
    value.coefficient = descending ? -value.coefficient : value.coefficient;
    const double nearest = number_to_double(value);
    const int side =
        is_short_decimal(value.coefficient) ? 0 : number_compare(value, number_real(nearest));
    out = put_place(out, ordered_real(nearest) - (side < 0), side != 0);
    return side ? put_digits(out, value) : out;
}

static char *put_text(char *out, Text value, bool descending) {
    if (!value.size) {
        *out = (char)MISSING_TEXT;
        return out + 1;
    }
    const int flip = descending ? 0xff : 0;
    if ((uint8_t)value.data[0] >= HIGH_ESCAPE) {
        *out++ = (char)(HIGH_ESCAPE ^ flip);
    }
    for (size_t i = 0; i < value.size; i++) {
        int byte = (uint8_t)value.data[i];
        if (byte <= LOW_ESCAPE) {
            *out++ = (char)(LOW_ESCAPE ^ flip);
            byte++;
        }
        *out++ = (char)(byte ^ flip);
    }
    *out = (char)flip;
    return out + 1;
}

static inline uint64_t low_bytes(uint64_t word) {
    return (word - (LOW_ESCAPE + 1) * EVERY_BYTE) & ~word & 0x80 * EVERY_BYTE;
}

/* Copies by words, and starts again by bytes in the rare case that something needs an escape. */
static inline char *put_padded_text(char *out, Text value, bool descending) {
    const uint64_t flip = -(uint64_t)descending;
    uint64_t escapes = !value.size | ((uint8_t)value.data[0] >= HIGH_ESCAPE);
    size_t at = 0;
    do {
        const char *const mask = leading_bytes_mask(value.size - at);
        const uint64_t words[] = {load_u64(value.data + at), load_u64(value.data + at + 8)};
        escapes |=
            (low_bytes(words[0]) & load_u64(mask)) | (low_bytes(words[1]) & load_u64(mask + 8));
        memcpy(out + at, (uint64_t[]){words[0] ^ flip, words[1] ^ flip}, sizeof words);
        at += sizeof words;
    } while (at < value.size);
    out[value.size] = (char)flip;
    return escapes ? put_text(out, value, descending) : out + value.size + 1;
}

static char *put_any_number(char *out, const Vector *vector, uint32_t row, bool descending) {
    return vector_is_missing(vector, row) ? put_place(out, MISSING_PLACE, false)
                                          : put_number(out, vector_number(vector, row), descending);
}

Status sort_keys_begin(RowBytes *keys, Batch batch, uint32_t columns, size_t extra, Error *err) {
    for (uint32_t column = 0; column < columns; column++) {
        extra += batch.columns[column]->storage == STORE_TEXT ? 1 : LONG_FORM + DIGITS_FORM;
    }
    return row_bytes_begin(keys, batch, columns, extra, 2, err);
}

static void add_ints(char **restrict ends, uint32_t count, const Vector *vector, bool descending) {
    const int64_t *const ints = vector->ints;
    const uint8_t *const missing = vector->missing;
    const double unit = (double)POWERS_OF_TEN[vector->scale] * (descending ? -1 : 1);
    for (uint32_t row = 0; row < count; row++) {
        if (is_short_decimal(ints[row])) {
            const int64_t place = ordered_real((double)ints[row] / unit);
            ends[row] =
                put_place(ends[row], missing && missing[row] ? MISSING_PLACE : place, false);
        } else {
            ends[row] = put_any_number(ends[row], vector, row, descending);
        }
    }
}

static void add_reals(char **restrict ends, uint32_t count, const Vector *vector, bool descending) {
    const double *const reals = vector->reals;
    const uint8_t *const missing = vector->missing;
    const double sign = descending ? -1 : 1;
    for (uint32_t row = 0; row < count; row++) {
        ends[row] = put_real(ends[row], missing && missing[row] ? NAN : sign * reals[row]);
    }
}

static void add_texts(char **restrict ends, uint32_t count, const Vector *vector, bool descending) {
    const char *const *const texts = vector->texts;
    const uint32_t *const sizes = vector->sizes;
    for (uint32_t row = 0; row < count; row++) {
        ends[row] = put_padded_text(ends[row], (Text){texts[row], sizes[row]}, descending);
    }
}

void sort_keys_add(RowBytes *keys, const Vector *vector, bool descending) {
    if (vector->storage == STORE_INT) {
        add_ints(keys->ends, keys->count, vector, descending);
    } else if (vector->storage == STORE_REAL) {
        add_reals(keys->ends, keys->count, vector, descending);
    } else if (vector->storage == STORE_TEXT) {
        add_texts(keys->ends, keys->count, vector, descending);
    } else {
        for (uint32_t row = 0; row < keys->count; row++) {
            keys->ends[row] = put_any_number(keys->ends[row], vector, row, descending);
        }
    }
}

static Number read_digits(const char *form, bool is_negative) {
    const uint64_t flip = -(uint64_t)is_negative;
    const int32_t scale = NUMBER_DIGITS + MAGNITUDE_BIAS - (uint8_t)((uint8_t)form[0] ^ flip);
    const UInt128 aligned =
        (UInt128)(load_ordered(form + 1) ^ flip) << 64 | (load_ordered(form + 9) ^ flip);
    const int32_t excess = scale > NUMBER_DIGITS ? scale - NUMBER_DIGITS : 0;
    const Int128 magnitude = (Int128)aligned / WIDE_POWERS_OF_TEN[excess];
    return number_reduce(number_exact(is_negative ? -magnitude : magnitude, scale - excess));
}

bool sort_key_read_number(const char *key, bool descending, Number *value) {
    const uint64_t head = load_ordered(key);
    const uint64_t tail = head >> 32 & 1 ? (head & UINT32_MAX) << 8 | (uint8_t)key[8] : 0;
    const int64_t place = (int64_t)(((head & ~TAIL_MASK) | tail >> 1) ^ SIGN_BIT);
    if (tail & 1) {
        *value = read_digits(key + LONG_FORM, place < 0);
        value->coefficient = descending ? -value->coefficient : value->coefficient;
    } else {
        *value = number_real(real_of_ordered(descending ? -place : place));
    }
    return place != MISSING_PLACE;
}

bool sort_key_read_prefix(const char *key, bool descending, UInt128 *prefix) {
    const uint8_t *next = (const uint8_t *)key;
    if (*next == MISSING_TEXT) {
        return false;
    }
    const int flip = descending ? 0xff : 0;
    next += (*next ^ flip) == HIGH_ESCAPE;
    *prefix = 0;
    for (int32_t shift = 120; shift >= 0 && *next != flip; shift -= 8) {
        const bool is_escaped = (*next ^ flip) == LOW_ESCAPE;
        next += is_escaped;
        *prefix |= (UInt128)((*next++ ^ flip) - is_escaped) << shift;
    }
    return true;
}
