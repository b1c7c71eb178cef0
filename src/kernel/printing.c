#include "kernel/printing.h"

#include "base/date.h"
#include "kernel/digits.h"

#include <math.h>

/* A slot's whole digits end at its eighth byte, so the cell starts within it. */
static void print_integers(const int32_t *restrict magnitudes, uint32_t rows,
                           uint64_t *restrict slots, const char **restrict texts,
                           uint32_t *restrict sizes) {
    for (size_t row = 0; row < rows; row++) {
        slots[row] = spell_eight((uint32_t)magnitudes[row]);
        sizes[row] = (uint32_t)count_digits(magnitudes[row]);
        texts[row] = (const char *)(slots + row + 1) - sizes[row];
    }
}

static void print_fractions(const int32_t *restrict magnitudes, uint32_t rows, int32_t scale,
                            uint64_t *restrict slots, const char **restrict texts,
                            uint32_t *restrict sizes) {
    const uint64_t whole_shift = 8 * (uint64_t)scale;
    for (size_t row = 0; row < rows; row++) {
        const uint64_t digits = spell_eight((uint32_t)magnitudes[row]);
        slots[2 * row] = digits << whole_shift;
        slots[2 * row + 1] = digits >> (64 - whole_shift) << 8 | '.';
        const int64_t kept = (int64_t)((digits - ZERO_DIGITS) >> (64 - whole_shift));
        const int32_t fraction = 2 * (kept > 0) + (kept > 0xff) + (kept > 0xffff) +
                                 (kept > 0xffffff) + (kept > 0xffffffff) + (kept > 0xffffffffff) +
                                 (kept > 0xffffffffffff);
        const int32_t over = count_digits(magnitudes[row]) - scale;
        const int32_t whole = over > 1 ? over : 1;
        sizes[row] = (uint32_t)(whole + fraction);
        texts[row] = (const char *)(slots + 2 * row + 1) - whole;
    }
}

static bool decimals(const int64_t *ints, uint32_t rows, int32_t scale, void *room, Cells cells) {
    int32_t magnitudes[PRINTING_ROWS];
    uint64_t beyond = 0;
    uint64_t signs = 0;
    for (size_t row = 0; row < rows; row++) {
        const int32_t value = (int32_t)ints[row];
        beyond |= (uint64_t)(ints[row] < -9999999) | (uint64_t)(ints[row] > 99999999);
        signs |= (uint64_t)ints[row];
        magnitudes[row] = (int32_t)(value < 0 ? -(uint32_t)value : (uint32_t)value);
    }
    if (beyond || scale > 7) {
        return false;
    }
    if (scale) {
        print_fractions(magnitudes, rows, scale, room, cells.texts, cells.sizes);
    } else {
        print_integers(magnitudes, rows, room, cells.texts, cells.sizes);
    }
    for (size_t row = 0; signs >> 63 && row < rows; row++) {
        const bool is_negative = ints[row] < 0;
        char *const start = (char *)cells.texts[row] - is_negative;
        *start = (char)(is_negative ? '-' : *start);
        cells.texts[row] = start;
        cells.sizes[row] += is_negative;
    }
    return true;
}

/* Days count from 1 March of the year -400, so that leap days end a year and nothing is negative.
 */
static void print_days(const uint32_t *restrict days, uint32_t rows, uint64_t *restrict slots,
                       const char **restrict texts, uint32_t *restrict sizes) {
    for (size_t row = 0; row < rows; row++) {
        const uint32_t quarters = 4 * days[row] + 3;
        const uint32_t century = quarters / 146097;
        const uint32_t of_century = (quarters - century * 146097) | 3;
        const uint32_t years = of_century / 1461;
        const uint32_t of_year = (of_century - years * 1461) / 4;
        const uint32_t months = (5 * of_year + 2) * 857 >> 17; /* over 153 */
        const uint32_t day = of_year - ((979 * months + 16) >> 5) + 1;
        const uint32_t is_winter = months >= 10;
        const uint64_t year = spell_four(100 * century + years + is_winter - 400);
        const uint64_t rest = spell_four((months + 3 - 12 * is_winter) * 100 + day);
        slots[2 * row] = year | (uint64_t)'-' << 32 | (rest & 0xffff) << 40 | (uint64_t)'-' << 56;
        slots[2 * row + 1] = rest >> 16;
        texts[row] = (const char *)(slots + 2 * row);
        sizes[row] = 10;
    }
}

static bool days(const int64_t *seconds, uint32_t rows, void *room, Cells cells) {
    const int64_t origin = date_days(-400, 3, 1) * SECONDS_PER_DAY;
    const int64_t first = date_days(0, 1, 1) * SECONDS_PER_DAY;
    const int64_t last = date_days(9999, 12, 31) * SECONDS_PER_DAY;
    uint32_t counts[PRINTING_ROWS];
    uint64_t beyond = 0;
    for (size_t row = 0; row < rows; row++) {
        /* A day is 2^7 * 675 seconds, and what the shift leaves fits 32 bits. */
        const uint64_t since = (uint64_t)seconds[row] - (uint64_t)origin;
        const uint32_t shifted = (uint32_t)(since >> 7);
        counts[row] = shifted / 675;
        beyond |= (uint64_t)(seconds[row] < first) | (uint64_t)(seconds[row] > last) |
                  (since & 127) | (shifted - counts[row] * 675);
    }
    if (!beyond) {
        print_days(counts, rows, room, cells.texts, cells.sizes);
    }
    return !beyond;
}

/* A decimal of at most 15 digits that reads back as a double is that double's shortest. */
static bool unscale(const double *reals, uint32_t rows, int32_t scale, int64_t *ints) {
    const double unit = (double)POWERS_OF_TEN[scale];
    const double rounder = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */
    uint64_t beyond = 0;
    for (size_t row = 0; row < rows; row++) {
        const double shifted = reals[row] * unit + rounder;
        const double whole = shifted - rounder;
        const double back = whole / unit;
        const double size = fabs(back);
        beyond |= (load_u64(&back) ^ load_u64(&reals[row])) | (fabs(whole) < 1e15 ? 0 : 1) |
                  ((size < 1e-4 ? 1 : 0) & (size > 0 ? 1 : 0));
        ints[row] = (int64_t)(load_u64(&shifted) - load_u64(&rounder));
    }
    return !beyond;
}

static uint64_t integer_bytes(const int64_t *ints, const uint8_t *missing, uint32_t rows) {
    uint64_t beyond = 0;
    int32_t bytes = 0;
    for (size_t row = 0; row < rows; row++) {
        beyond |= (uint64_t)(ints[row] < -999999999) | (uint64_t)(ints[row] > 999999999);
        const int32_t value = (int32_t)ints[row];
        const int32_t magnitude = (int32_t)(value < 0 ? -(uint32_t)value : (uint32_t)value);
        bytes += (value < 0) + count_digits(magnitude) + (magnitude > 99999999);
    }
    for (size_t row = 0; missing && row < rows; row++) {
        bytes -= missing[row];
    }
    return beyond ? UINT64_MAX : (uint64_t)bytes;
}

const PrintingKernels KERNEL_TABLE(printing) = {
    .decimals = decimals, .days = days, .unscale = unscale, .integer_bytes = integer_bytes};
