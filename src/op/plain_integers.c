#include "op/plain_integers.h"

#include "base/ordered.h"

enum { WORD_DIGITS = 8, MOST_DIGITS = 2 * WORD_DIGITS };

/* The values of one to eight characters, with zeros before a shorter text. */
static inline uint64_t digit_values(const char *text, size_t size) {
    return (load_u64(text) ^ '0' * EVERY_BYTE) << (64 - 8 * size);
}

static inline bool are_digits(uint64_t values) {
    return !((values | (values + 0x76 * EVERY_BYTE)) & 0x80 * EVERY_BYTE);
}

static inline int64_t digits_value(uint64_t values) {
    values = (values * 10 + (values >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    values = (values * 100 + (values >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (int64_t)((values * 10000 + (values >> 32)) & UINT32_MAX);
}

static inline bool is_plain(const char *text, size_t size) {
    if (!size || size > MOST_DIGITS) {
        return !size;
    }
    const bool has_digit_tail =
        size <= WORD_DIGITS || are_digits(digit_values(text + size - WORD_DIGITS, WORD_DIGITS));
    return has_digit_tail & are_digits(digit_values(text, min_u64(size, WORD_DIGITS))) &
           ((size == 1) | (*text != '0'));
}

bool is_plain_integer(Text padded) {
    return is_plain(padded.data, padded.size);
}

bool are_plain_integers(const Vector *texts) {
    bool all = true;
    for (uint32_t row = 0; row < texts->rows; row++) {
        all &= is_plain(texts->texts[row], texts->sizes[row]);
    }
    return all;
}

Status read_plain_integers(Vector *integers, const Vector *texts, Error *err) {
    TRY(vector_prepare(integers, STORE_INT, texts->rows, err));
    for (uint32_t row = 0; row < texts->rows; row++) {
        const char *const text = texts->texts[row];
        const uint32_t size = texts->sizes[row];
        if (!size) {
            vector_set_missing(integers, row);
        } else if (size <= WORD_DIGITS) {
            integers->ints[row] = digits_value(digit_values(text, size));
        } else {
            const uint32_t head = size - WORD_DIGITS;
            integers->ints[row] =
                digits_value(digit_values(text, head)) * POWERS_OF_TEN[WORD_DIGITS] +
                digits_value(digit_values(text + head, WORD_DIGITS));
        }
    }
    return OK;
}
