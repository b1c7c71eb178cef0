#include "base/format.h"

#include "base/real.h"

#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digits are built within words");

static const uint64_t ZEROS = 0x3030303030303030;
static const uint64_t E8 = 100000000;
static const uint64_t E16 = 10000000000000000;

/* The eight digits of a value below 10^8 as bytes of 0..9, the first in the lowest. */
static inline uint64_t spread_digits(uint64_t value) {
    const uint64_t upper = value * 109951163 >> 40;
    const uint64_t fours = upper | (value - upper * 10000) << 32;
    const uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
    const uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    const uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    return tens | (twos - tens * 10) << 8;
}

static inline void put_digits(char *out, uint64_t digits) {
    digits += ZEROS;
    memcpy(out, &digits, sizeof digits);
}

/* How many of the digits are left without their trailing zeros. */
static inline int32_t significant(uint64_t digits) {
    return (71 - __builtin_clzll(digits | 1) - (digits == 0)) / 8;
}

static inline char *put_eight(char *out, uint64_t value) {
    put_digits(out, spread_digits(value));
    return out + 8;
}

static inline char *put_sixteen(char *out, uint64_t value) {
    return put_eight(put_eight(out, value / E8), value % E8);
}

static inline char *put_short(char *out, uint64_t value) {
    const uint64_t digits = spread_digits(value);
    const int32_t zeros = __builtin_ctzll(digits | (uint64_t)1 << 56) / 8;
    put_digits(out, digits >> 8 * zeros);
    return out + 8 - zeros;
}

static inline char *put_unsigned(char *out, uint64_t value) {
    if (value < E8) {
        return put_short(out, value);
    }
    if (value < E16) {
        return put_eight(put_short(out, value / E8), value % E8);
    }
    return put_sixteen(put_short(out, value / E16), value % E16);
}

static inline char *put_sign(char *out, bool is_negative) {
    *out = '-';
    return out + is_negative;
}

static inline char *put_two(char *out, char before, uint32_t value) {
    out[0] = before;
    out[1] = (char)('0' + value / 10);
    out[2] = (char)('0' + value % 10);
    return out + 3;
}

static inline uint64_t magnitude_of(int64_t value) {
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

char *format_int(char *out, int64_t value) {
    return put_unsigned(put_sign(out, value < 0), magnitude_of(value));
}

char *format_wide(char *out, UInt128 value) {
    if (!(value >> 64)) {
        return put_unsigned(out, (uint64_t)value);
    }
    const UInt128 upper = value / E16;
    out = upper >> 64
              ? put_sixteen(put_short(out, (uint64_t)(upper / E16)), (uint64_t)(upper % E16))
              : put_unsigned(out, (uint64_t)upper);
    return put_sixteen(out, (uint64_t)(value - upper * E16));
}

/* The mark and the digits of fraction / 10^scale, or nothing for zero. The scale is at most 16. */
static inline char *put_fraction(char *out, uint64_t fraction, int32_t scale) {
    *out = '.';
    if (scale <= 8) {
        const uint64_t digits = spread_digits(fraction * (uint64_t)POWERS_OF_TEN[8 - scale]);
        put_digits(out + 1, digits);
        return out + (fraction != 0) + significant(digits);
    }
    const uint64_t padded = fraction * (uint64_t)POWERS_OF_TEN[16 - scale];
    const uint64_t first = spread_digits(padded / E8);
    const uint64_t second = spread_digits(padded % E8);
    put_digits(out + 1, first);
    put_digits(out + 9, second);
    return out + (fraction != 0) + (second ? 8 + significant(second) : significant(first));
}

char *format_wide_decimal(char *out, Int128 coefficient, int32_t scale) {
    char padded[NUMBER_DIGITS + 1 + FORMAT_ROOM];
    char *const digits = padded + NUMBER_DIGITS + 1;
    memset(padded, '0', NUMBER_DIGITS + 1);
    const char *end = format_wide(digits, wide_magnitude(coefficient));
    const char *const mark = end - scale;
    const char *const start = mark > digits ? digits : mark - 1;
    while (end > mark && end[-1] == '0') {
        end--;
    }
    out = mempcpy(put_sign(out, coefficient < 0), start, (size_t)(mark - start));
    *out = '.';
    return mempcpy(out + (end > mark), mark, (size_t)(end - mark));
}

char *format_decimal(char *out, int64_t coefficient, int32_t scale) {
    if (scale == 0) {
        return format_int(out, coefficient);
    }
    if (scale > 16) {
        return format_wide_decimal(out, coefficient, scale);
    }
    const uint64_t magnitude = magnitude_of(coefficient);
    out = put_sign(out, coefficient < 0);
    if (magnitude < E8 && scale < 8) {
        const uint64_t digits = spread_digits(magnitude);
        const int32_t zeros = __builtin_ctzll(digits | (uint64_t)1 << 8 * (7 - scale)) / 8;
        const uint64_t fraction = digits >> 8 * (8 - scale);
        put_digits(out, digits >> 8 * zeros);
        out += 8 - scale - zeros;
        *out = '.';
        put_digits(out + 1, fraction);
        return out + (fraction != 0) + significant(fraction);
    }
    const uint64_t unit = (uint64_t)POWERS_OF_TEN[scale];
    return put_fraction(put_unsigned(out, magnitude / unit), magnitude % unit, scale);
}

static inline int32_t count_digits(uint64_t value) {
    const int32_t guess = (64 - __builtin_clzll(value)) * 1233 >> 12;
    return guess + (value >= (uint64_t)POWERS_OF_TEN[guess]);
}

static inline char *put_exponent(char *out, int32_t exponent) {
    const uint32_t magnitude = (uint32_t)magnitude_of(exponent);
    out[0] = 'e';
    out[1] = exponent < 0 ? '-' : '+';
    return magnitude < 100 ? put_two(out + 1, out[1], magnitude) : put_short(out + 2, magnitude);
}

/* The decimal is padded to 17 digits: a leading one and two words of eight. */
static inline char *put_real(char *out, Decimal decimal) {
    const int32_t count = count_digits(decimal.digits);
    const int32_t whole = count + decimal.exponent;
    const uint64_t padded = decimal.digits * (uint64_t)POWERS_OF_TEN[17 - count];
    const char leading = (char)('0' + padded / E16);
    const uint64_t first = spread_digits(padded / E8 % E8);
    const uint64_t second = spread_digits(padded % E8);
    const int32_t size = 1 + (second ? 8 + significant(second) : significant(first));
    if (whole < -3 || whole > 16) {
        out[0] = leading;
        out[1] = '.';
        put_digits(out + 2, first);
        put_digits(out + 10, second);
        return put_exponent(out + size + (size > 1), whole - 1);
    }
    if (whole <= 0) {
        memcpy(out, "0.000000", 8);
        out += 2 - whole;
    }
    out[0] = leading;
    put_digits(out + 1, first);
    put_digits(out + 9, second);
    if (whole <= 0) {
        return out + size;
    }
    const UInt128 fraction = ((UInt128)second << 64 | first) >> 8 * (whole - 1);
    out[whole] = '.';
    put_digits(out + whole + 1, (uint64_t)fraction);
    put_digits(out + whole + 9, (uint64_t)(fraction >> 64));
    return out + (size > whole ? size + 1 : whole);
}

static char *format_special(char *out, double value) {
    if (isnan(value)) {
        return mempcpy(out, "nan", 3);
    }
    out = put_sign(out, signbit(value));
    return value == 0 ? mempcpy(out, "0", 1) : mempcpy(out, "inf", 3);
}

char *format_double(char *out, double value) {
    return value == 0 || !isfinite(value)
               ? format_special(out, value)
               : put_real(put_sign(out, value < 0), double_to_decimal(value));
}

char *format_float(char *out, float value) {
    return value == 0 || !isfinite(value)
               ? format_special(out, value)
               : put_real(put_sign(out, value < 0), float_to_decimal(value));
}

char *format_civil(char *out, const Civil *time) {
    const uint64_t year = magnitude_of(time->year);
    out = put_sign(out, time->year < 0);
    if (year < 10000) {
        const uint64_t digits = spread_digits(year * 10000 + time->month * 100 + time->day) + ZEROS;
        const uint64_t head = (digits & 0xffffffff) | (digits >> 32 & 0xffff) << 40;
        const uint64_t text = head | (uint64_t)'-' << 32 | (uint64_t)'-' << 56;
        const uint16_t day = (uint16_t)(digits >> 48);
        memcpy(out, &text, sizeof text);
        memcpy(out + sizeof text, &day, sizeof day);
        out += sizeof text + sizeof day;
    } else {
        out = put_two(put_two(put_unsigned(out, year), '-', time->month), '-', time->day);
    }
    if (!time->hour && !time->minute && !time->second && !time->nanosecond) {
        return out;
    }
    out = put_two(put_two(put_two(out, 'T', time->hour), ':', time->minute), ':', time->second);
    return time->nanosecond ? put_fraction(out, (uint64_t)time->nanosecond, 9) : out;
}
