/* Reads one decimal number per lane. Its bytes become digits of 0..9 and move to the end of `size`
 * words, behind zeros; then its marks are squeezed out. */
#pragma once

#include "kernel/cell_values.h"
#include "kernel/lanes.h"

/* Counts `i`, unrolled so that the words stay in registers. */
#define EACH_WORD(size) _Pragma("GCC unroll 4") for (int32_t i = 0; i < (size); i++)

typedef struct Spelling {
    int32_t words; /* 1..3, a constant */
    bool is_signed;
    bool has_groups;
    bool has_exponents;
    char mark, group;
} Spelling;

typedef struct Reading {
    Lanes value, decimals, is_valid;
} Reading;

/* The eight bytes that start `bits` into the words; those outside them are zero. */
LANES_INLINE Lanes window(const Lanes *words, int32_t count, Lanes bits) {
    Lanes bytes = lanes_of(0);
    EACH_WORD(count) {
        const uint64_t start = 64 * (uint64_t)i;
        bytes |= lanes_right(words[i], bits - start) | lanes_left(words[i], start - bits);
    }
    return bytes;
}

LANES_INLINE void move_to_end(Lanes *words, int32_t count, Lanes size) {
    const Lanes gap = 64 * (uint64_t)count - (size << 3);
    EACH_WORD(count) {
        const int32_t last = count - 1 - i;
        words[last] = lanes_left(words[last], gap) | window(words, last, 64 * (uint64_t)last - gap);
    }
}

/* In the lanes of `condition`, drops the byte that has `after` bytes after it. */
LANES_INLINE void squeeze(Lanes *words, int32_t count, Lanes after, Lanes condition) {
    EACH_WORD(count) {
        const int32_t at = count - 1 - i;
        const Lanes kept_bits = (after << 3) - 64 * (uint64_t)i;
        const Lanes is_passed = i ? lanes_less(kept_bits, lanes_of(0)) : lanes_of(0);
        const Lanes moved = (lanes_right(lanes_of(UINT64_MAX), kept_bits) | is_passed) & condition;
        const Lanes carried = at ? words[at - 1] >> 56 : lanes_of(0);
        words[at] = lanes_choose(moved, words[at] << 8 | carried, words[at]);
    }
}

/* How many bytes follow the mark; something useless but harmless if there are several marks, since
 * only one byte is dropped. */
LANES_INLINE Lanes find_mark(const Lanes *words, int32_t count, char mark, Lanes *has_mark) {
    Lanes seen = lanes_of(0);
    Lanes after = lanes_of(0);
    EACH_WORD(count) {
        const Lanes here = lanes_find_byte(words[i], (uint8_t)(mark ^ '0'));
        after += (-(here << 8) | seen) & EACH_BYTE(1);
        seen |= ~lanes_is(here, 0);
    }
    *has_mark = seen;
    return lanes_sum_bytes(after);
}

/* Drops the marks between thousands, from the right. Gives the lanes that are well formed. */
LANES_INLINE Lanes squeeze_groups(Lanes *words, Spelling spelling, Lanes decimals, Lanes whole,
                                  Lanes first_digit) {
    Lanes groups = lanes_of(0);
    Lanes goes_on = lanes_of(UINT64_MAX);
    for (int32_t round = 1; round <= 2 * spelling.words; round++) {
        const Lanes after = decimals + 3 * (uint64_t)round;
        const Lanes at = 64 * (uint64_t)spelling.words - 8 - (after << 3);
        goes_on &=
            lanes_is(window(words, spelling.words, at) & 0xff, (uint8_t)(spelling.group ^ '0'));
        if (!lanes_any(goes_on)) {
            break;
        }
        squeeze(words, spelling.words, after, goes_on);
        groups -= goes_on;
    }
    const Lanes leading = whole - (groups << 2);
    return lanes_is(groups, 0) | (lanes_less(lanes_of(0), leading) &
                                  lanes_less(leading, lanes_of(4)) & ~lanes_is(first_digit, 0));
}

LANES_INLINE void load_digits(const char *const *texts, int32_t count, Lanes *words) {
    lanes_load_texts(texts, count, words);
    EACH_WORD(count) {
        words[i] ^= EACH_BYTE('0');
    }
}

LANES_INLINE Lanes byte_is(Lanes bytes, int32_t at, char c) {
    return lanes_is(bytes >> 8 * at & 0xff, (uint8_t)(c ^ '0'));
}

/* A cell on its way to a Reading. */
typedef struct Numeral {
    Lanes words[LANE_WORDS];
    Lanes size, first, is_negative;
    Lanes has_mark, decimals;
    Lanes has_exponent, exponent;
} Numeral;

/* Takes a final e+05, E-123 or e7 off the size. */
LANES_INLINE void take_exponent(Numeral *numeral, int32_t count) {
    const Lanes last = window(numeral->words, count, (numeral->size - 8) << 3);
    const Lanes lowered = last & ~EACH_BYTE(0x20); /* XORed with '0', small letters lack this bit */
    Lanes has_letter;
    const Lanes after = find_mark(&lowered, 1, 'e', &has_letter);
    const Lanes from_letter = lanes_right(last, 56 - (after << 3));
    const Lanes is_negative = byte_is(from_letter, 1, '-');
    const Lanes length = after + (is_negative | byte_is(from_letter, 1, '+'));
    const Lanes digits = last & ~lanes_right(lanes_of(UINT64_MAX), length << 3);
    numeral->has_exponent = has_letter & byte_is(from_letter | 0x20, 0, 'E') &
                            lanes_less(lanes_of(0), length) &
                            lanes_is(lanes_bytes_above(digits, EACH_BYTE(9)), 0) &
                            lanes_less(numeral->size, lanes_of(8 * count + 1));
    numeral->exponent = (lanes_eight_digits(digits) ^ is_negative) - is_negative;
    numeral->size -= numeral->has_exponent & (after + 1);
}

LANES_INLINE void load_numeral(const char *const *texts, Lanes size, Spelling spelling,
                               Numeral *numeral) {
    load_digits(texts, spelling.words + spelling.has_exponents, numeral->words);
    numeral->size = size;
    if (spelling.has_exponents) {
        take_exponent(numeral, spelling.words + 1);
    }
    numeral->first = numeral->words[0] & 0xff;
    numeral->is_negative = spelling.is_signed ? byte_is(numeral->first, 0, '-') : lanes_of(0);
    numeral->words[0] ^= numeral->is_negative & numeral->first;
    move_to_end(numeral->words, spelling.words, numeral->size);
}

/* A number with an exponent is given as its magnitude, which may take all 64 bits. */
LANES_INLINE Reading read_numeral(const Numeral *numeral, Spelling spelling) {
    const int32_t count = spelling.words;
    Lanes words[LANE_WORDS];
    EACH_WORD(count) {
        words[i] = numeral->words[i];
    }
    squeeze(words, count, numeral->decimals, numeral->has_mark);
    const Lanes digits = numeral->size + numeral->is_negative + numeral->has_mark;
    Reading reading = {.decimals = numeral->decimals,
                       .is_valid = lanes_less(lanes_of(0), digits) &
                                   lanes_less(numeral->size, lanes_of(8 * count + 1))};
    if (spelling.has_groups) {
        reading.is_valid &= squeeze_groups(words, spelling, reading.decimals,
                                           digits - reading.decimals, numeral->first);
    }

    Lanes strays = lanes_of(0);
    EACH_WORD(count) {
        const uint64_t limits = count == 3 && i == 0 ? 0x0909090000000000 : EACH_BYTE(9);
        const Lanes before = i == 2   ? reading.value * 100000000
                             : i == 1 ? lanes_times(reading.value, 100000000)
                                      : lanes_of(0);
        strays |= lanes_bytes_above(words[i], limits);
        reading.value = before + lanes_eight_digits(words[i]);
    }
    const Lanes is_exact = spelling.has_exponents ? ~numeral->has_exponent : lanes_of(UINT64_MAX);
    if (count == 3) {
        strays |= reading.value >> 63 & is_exact;
    }
    const Lanes flips = numeral->is_negative & is_exact;
    reading.is_valid &= lanes_is(strays, 0);
    reading.value = (reading.value ^ flips) - flips;
    return reading;
}

/* The bits of the double nearest to digits * 10^exponent, in the lanes where both factors are
 * doubles themselves, so that one operation rounds once. */
LANES_INLINE Reading scale_exactly(Lanes digits, Lanes exponent) {
    const Lanes divides = lanes_less(exponent, lanes_of(0));
    const Lanes steps = (exponent ^ divides) - divides;
    const LaneReals eight =
        lanes_to_reals(lanes_choose(lanes_is(steps & 24, 0), lanes_of(1), lanes_of(100000000)));
    const LaneReals sixteen =
        lanes_to_reals(lanes_choose(lanes_is(steps & 16, 0), lanes_of(1), lanes_of(100000000)));
    const LaneReals power = lanes_to_reals(lanes_power_of_ten(steps)) * eight * sixteen;
    const LaneReals real = lanes_to_reals(digits);
    return (Reading){.value = lanes_choose(divides, lanes_from_reals(real / power),
                                           lanes_from_reals(real * power)),
                     .is_valid = lanes_is(digits >> 52, 0) & lanes_less(steps, lanes_of(23))};
}
