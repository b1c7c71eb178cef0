/* The choice that base/real.c makes in wide integers, made in pairs of doubles so that it runs in
 * vectors. A value too near a boundary for that to be sure is left to base/format.h. */
#include "kernel/shortest.h"

#include "base/format.h"
#include "base/power_table.h"
#include "kernel/digits.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define INLINE static inline __attribute__((always_inline))

enum { STRIP = 128, SPELLED_BYTES = 32, E8 = 100000000 };

#ifdef FP_FAST_FMA
static const bool HAS_FMA = true;
#else
static const bool HAS_FMA = false; /* the C library's would cost more than this saves */
#endif

/* Far more than the rounding in `lower` below, which is under 2^-24. */
static const double DOUBT = 0x1p-20;

/* Each value is (high * 10^8 + low) * 10^exponent. */
typedef struct Decimals {
    int32_t high[STRIP], low[STRIP], exponent[STRIP];
    int32_t is_doubtful[STRIP];
} Decimals;

/* Each value as 24 digits and then zeros, with the parts that its printed form takes. */
typedef struct Spelled {
    uint64_t digits[STRIP + 1][SPELLED_BYTES / sizeof(uint64_t)];
    int32_t start[STRIP],
        whole[STRIP];       /* the first digit printed, and how many precede the point */
    uint64_t suffix[STRIP]; /* such as e-07; it counts only if `size` takes it in */
    int32_t suffix_at[STRIP], size[STRIP];
} Spelled;

INLINE double from_bits(uint64_t bits) {
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* 1 + fraction / 2^52 */
INLINE double one_point(uint64_t fraction) {
    return from_bits(UINT64_C(1023) << 52 | fraction);
}

INLINE double nearest_whole(double value) {
    return value + 0x1.8p52 - 0x1.8p52;
}

INLINE int32_t last_place(uint64_t bits, bool are_single) {
    return (int32_t)(bits >> 52 & 0x7ff) - 1023 - (are_single ? 23 : 52);
}

/* A normal number of its type, but no power of two, below which values lie closer than above. */
INLINE int32_t is_regular(double real, double places, bool are_single) {
    const double size = fabs(real);
    return are_single ? (size >= FLT_MIN) & (size <= FLT_MAX) & (places != 0x1p23) &
                            (places == nearest_whole(places))
                      : (size >= DBL_MIN) & (size <= DBL_MAX) & (places != 0x1p52);
}

/* Scaled so that its last place is worth 1 to 10, a value prints as the multiple of ten within half
 * a place of it, or else as the nearest integer. */
INLINE void find_decimals(const double *restrict reals, size_t count, bool are_single,
                          Decimals *restrict out) {
    uint64_t highs[STRIP];
    uint64_t lows[STRIP];
    for (size_t i = 0; i < count; i++) {
        out->exponent[i] = power_log10(last_place(load_u64(&reals[i]), are_single));
    }
    for (size_t i = 0; i < count; i++) {
        const Power power = POWER_TABLE[-out->exponent[i] - FIRST_POWER];
        highs[i] = power.high;
        lows[i] = power.low;
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = load_u64(&reals[i]);
        const int32_t shift = last_place(bits, are_single) + power_log2(-out->exponent[i]);
        const double unit = from_bits((uint64_t)((shift & 3) + 1023) << 52);
        const double place = one_point(highs[i] << 1 >> 12) * unit;
        const double place_rest =
            (one_point(highs[i] << 53 >> 12 | lows[i] >> 23) - 1) * 0x1p-52 * unit;
        const double places = one_point(bits << 12 >> 12) * (are_single ? 0x1p23 : 0x1p52);
        const double scaled = places * place;
        const double scaled_rest = fma(places, place_rest, fma(places, place, -scaled));
        const double upper = are_single ? 0 : nearest_whole(scaled * 1e-8);
        const double lower = fma(-upper, 1e8, scaled) + scaled_rest;
        const double ten = nearest_whole(lower * 0.1) * 10;
        const double one = nearest_whole(lower);
        const double slack = place / 2 - fabs(ten - lower);
        const int32_t last = (int32_t)(slack > 0 ? ten : one);
        const int32_t is_value = reals[i] != 0;
        const int32_t is_clear = (fabs(slack) > DOUBT) & (fabs(one - lower) < 0.5 - DOUBT) &
                                 is_regular(reals[i], places, are_single);
        out->high[i] = -is_value & (are_single ? last : (int32_t)upper - (last < 0));
        out->low[i] = -is_value & (are_single ? 0 : last + (last < 0 ? E8 : 0));
        out->exponent[i] = (-is_value & (out->exponent[i] + (are_single ? 0 : 8))) - 8;
        out->is_doubtful[i] = is_value & !is_clear;
    }
}

/* Where the digits end without their trailing zeros, or 8 if that is sooner. */
INLINE int32_t digits_end(uint64_t middle, uint64_t last) {
    const int32_t in_last = -(last != ZERO_DIGITS);
    const uint32_t left = (uint32_t)(in_last ? last : middle) & 0x0f0f0f0f;
    const uint32_t right = (uint32_t)((in_last ? last : middle) >> 32) & 0x0f0f0f0f;
    const int32_t four = (int32_t)(right ? right : left);
    return 8 + (in_last & 8) + (right ? 4 : 0) + (four > 0) + (four > 0xff) + (four > 0xffff) +
           (four > 0xffffff);
}

static void spell(const Decimals *restrict decimals, size_t count, Spelled *restrict out) {
    int32_t ends[STRIP];
    for (size_t i = 0; i < count; i++) {
        const uint32_t top = (uint32_t)decimals->high[i] / E8;
        const uint64_t middle = spell_eight((uint32_t)decimals->high[i] - top * E8);
        const uint64_t last = spell_eight((uint32_t)decimals->low[i]);
        out->digits[i][0] = ZERO_DIGITS + ((uint64_t)top << 56);
        out->digits[i][1] = middle;
        out->digits[i][2] = last;
        out->digits[i][3] = ZERO_DIGITS;
        ends[i] = digits_end(middle, last);
    }
    for (size_t i = 0; i < count; i++) {
        const int32_t first = 16 - count_digits(decimals->high[i]) - (decimals->high[i] >= E8);
        const int32_t power = 23 + decimals->exponent[i] - first;
        const int32_t is_far = -((power < -4) | (power > 15));
        const int32_t point = first + 1 + (~is_far & power);
        const int32_t start = point - 1 < first ? point - 1 : first;
        const int32_t fraction = ends[i] - point;
        const int32_t is_long = abs(power) > 99;
        const uint32_t digits = spell_four((uint32_t)abs(power)) >> (16 - 8 * is_long);
        out->start[i] = start;
        out->whole[i] = point - start;
        out->suffix_at[i] = point - start + (fraction > 0 ? fraction + 1 : 0);
        out->size[i] = out->suffix_at[i] + (is_far & (4 + is_long));
        out->suffix[i] = (uint64_t)digits << 16 | (power < 0 ? '-' : '+') << 8 | 'e';
    }
}

/* The byte before `out` gets a minus sign, for those who need it. */
INLINE void lay_out(const Spelled *restrict spelled, size_t i, char *restrict out) {
    const char *const digits = (const char *)spelled->digits[i] + spelled->start[i];
    const int32_t whole = spelled->whole[i];
    out[-1] = '-';
    memcpy(out, digits, 16);
    out[whole] = '.';
    memcpy(out + whole + 1, digits + whole, SPELLED_BYTES);
    memcpy(out + spelled->suffix_at[i], &spelled->suffix[i], sizeof(uint64_t));
}

static void print_one(double real, bool is_single, char *room, const char **text, uint32_t *size) {
    *text = room;
    *size = (uint32_t)((is_single ? format_float(room, (float)real) : format_double(room, real)) -
                       room);
}

static void print_strip(const double *restrict reals, size_t count, bool are_single,
                        char *restrict room, const char **restrict texts,
                        uint32_t *restrict sizes) {
    Decimals decimals;
    if (are_single) {
        find_decimals(reals, count, true, &decimals);
    } else {
        find_decimals(reals, count, false, &decimals);
    }
    Spelled spelled;
    spell(&decimals, count, &spelled);
    for (size_t i = 0; i < count; i++) {
        const uint64_t is_negative = load_u64(&reals[i]) >> 63;
        texts[i] = room + i * FORMAT_ROOM + 1 - is_negative;
        sizes[i] = (uint32_t)spelled.size[i] + (uint32_t)is_negative;
    }
    for (size_t i = 0; i < count; i++) {
        if (decimals.is_doubtful[i]) {
            print_one(reals[i], are_single, room + i * FORMAT_ROOM, &texts[i], &sizes[i]);
        } else {
            lay_out(&spelled, i, room + i * FORMAT_ROOM + 1);
        }
    }
}

static void print(const double *reals, uint32_t rows, bool are_single, char *room, Cells cells) {
    for (size_t row = 0; row < rows; row += HAS_FMA ? STRIP : 1) {
        char *const at = room + row * FORMAT_ROOM;
        if (HAS_FMA) {
            print_strip(reals + row, min_u64(STRIP, rows - row), are_single, at, cells.texts + row,
                        cells.sizes + row);
        } else {
            print_one(reals[row], are_single, at, cells.texts + row, cells.sizes + row);
        }
    }
}

const ShortestKernels KERNEL_TABLE(shortest) = {.print = print};
