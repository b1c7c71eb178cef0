/* Bytes and doubles as integers that compare in the same order. */
#pragma once

#include "base/number.h"
#include "base/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are read as little-endian");

#define EVERY_BYTE UINT64_C(0x0101010101010101)

enum { WIDEST_MASK = 32 };

/* WIDEST_MASK bytes, of which the first `size` are all ones and the others zero. */
static inline const char *leading_bytes_mask(size_t size) {
    static const uint64_t RAMP[2 * WIDEST_MASK / 8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                                       UINT64_MAX};
    return (const char *)RAMP + WIDEST_MASK - min_u64(size, WIDEST_MASK);
}

static inline uint64_t load_ordered(const char *from) {
    return __builtin_bswap64(load_u64(from));
}

static inline void store_ordered(char *to, uint64_t value) {
    value = __builtin_bswap64(value);
    memcpy(to, &value, sizeof value);
}

/* The first 16 bytes of padded text, with zeros past its end. */
static inline UInt128 ordered_prefix(Text text) {
    const char *const mask = leading_bytes_mask(text.size);
    return (UInt128)__builtin_bswap64(load_u64(text.data) & load_u64(mask)) << 64 |
           __builtin_bswap64(load_u64(text.data + 8) & load_u64(mask + 8));
}

static inline bool padded_text_precedes(Text a, Text b) {
    const UInt128 prefix_a = ordered_prefix(a);
    const UInt128 prefix_b = ordered_prefix(b);
    return __builtin_expect(prefix_a == prefix_b, 0) ? text_compare(a, b) < 0 : prefix_a < prefix_b;
}

/* Neighbours in order mostly differ near their ends, and short ones need no call. */
static inline bool padded_texts_equal(Text a, Text b) {
    const size_t word = sizeof(uint64_t);
    if (a.size != b.size) {
        return false;
    }
    if (a.size <= 2 * word) {
        const char *const mask = leading_bytes_mask(a.size);
        const uint64_t first = load_u64(a.data) ^ load_u64(b.data);
        const uint64_t second = load_u64(a.data + word) ^ load_u64(b.data + word);
        return !((first & load_u64(mask)) | (second & load_u64(mask + word)));
    }
    return load_u64(a.data + a.size - word) == load_u64(b.data + a.size - word) && text_equal(a, b);
}

/* Neighbouring doubles give neighbouring integers, and both zeros give 0. */
static inline int64_t ordered_real(double real) {
    const int64_t bits = (int64_t)load_u64(&real);
    return bits < 0 ? INT64_MIN - bits : bits;
}

static inline double real_of_ordered(int64_t ordered) {
    const int64_t bits = ordered < 0 ? INT64_MIN - ordered : ordered;
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}
