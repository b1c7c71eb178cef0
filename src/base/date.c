#include "base/date.h"

#include <math.h>

/* Years are counted from March, which puts the leap day last, and from so many 400-year cycles ago
 * that every int32_t year is positive. */
static const int64_t CYCLES_BEFORE = 5368710;
enum { CYCLE_DAYS = 146097, MARCH_0000_TO_1970 = 719468, NANOSECONDS = 1000000000 };

/* Nearly two thousand million years. Later and earlier times are held to this. */
static const int64_t FARTHEST_SECOND = 60000000000000000;

int64_t date_days(int32_t year, int32_t month, int32_t day) {
    const uint64_t years = (uint64_t)(year + CYCLES_BEFORE * 400 - (month <= 2));
    const uint32_t months = (uint32_t)(month <= 2 ? month + 9 : month - 3);
    const uint64_t centuries = years / 100;
    const uint64_t days = years * 1461 / 4 - centuries + centuries / 4 + (153 * months + 2) / 5;
    return (int64_t)days + day - 1 - MARCH_0000_TO_1970 - CYCLES_BEFORE * CYCLE_DAYS;
}

bool date_exists(int32_t year, int32_t month, int32_t day) {
    static const uint8_t LONGEST[12] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (month < 1 || month > 12 || day < 1 || day > LONGEST[month - 1]) {
        return false;
    }
    return month * 32 + day != 2 * 32 + 29 || year % (year % 100 ? 4 : 400) == 0;
}

/* Rounds down to whole seconds, and gives the rest in nanoseconds. */
static Int128 split_seconds(Int128 coefficient, int32_t scale, int32_t *nanosecond) {
    const Int128 unit = WIDE_POWERS_OF_TEN[scale];
    Int128 whole = coefficient / unit;
    Int128 rest = coefficient - whole * unit;
    if (rest < 0) {
        whole--;
        rest += unit;
    }
    *nanosecond = (int32_t)(scale <= 9 ? rest * POWERS_OF_TEN[9 - scale]
                                       : rest / WIDE_POWERS_OF_TEN[scale - 9]);
    return whole;
}

void date_split(Int128 coefficient, int32_t scale, Civil *civil) {
    civil->nanosecond = 0;
    Int128 whole = scale ? split_seconds(coefficient, scale, &civil->nanosecond) : coefficient;
    if (wide_magnitude(whole) > (UInt128)FARTHEST_SECOND) {
        whole = whole < 0 ? -FARTHEST_SECOND : FARTHEST_SECOND;
    }
    const uint64_t since =
        (uint64_t)((int64_t)whole +
                   (CYCLES_BEFORE * CYCLE_DAYS + MARCH_0000_TO_1970) * SECONDS_PER_DAY);
    const uint64_t quarter_days = since / SECONDS_PER_DAY * 4 + 3;
    const uint32_t in_century = (uint32_t)(quarter_days % CYCLE_DAYS) | 3;
    const uint32_t in_year = in_century % 1461 / 4;
    const uint32_t months = (5 * in_year + 2) / 153;
    const int64_t years = (int64_t)(quarter_days / CYCLE_DAYS * 100 + in_century / 1461);
    const int32_t in_day = (int32_t)(since % SECONDS_PER_DAY);
    civil->year = (int32_t)(years - CYCLES_BEFORE * 400 + (months >= 10));
    civil->month = (int32_t)(months >= 10 ? months - 9 : months + 3);
    civil->day = (int32_t)(in_year - (153 * months + 2) / 5 + 1);
    civil->hour = in_day / 3600;
    civil->minute = in_day / 60 % 60;
    civil->second = in_day % 60;
}

void date_split_real(double seconds, Civil *civil) {
    const double held = fmax(fmin(seconds, (double)FARTHEST_SECOND), -(double)FARTHEST_SECOND);
    date_split((int64_t)floor(held), 0, civil);
    civil->nanosecond = (int32_t)fmin((held - floor(held)) * NANOSECONDS, NANOSECONDS - 1);
}
