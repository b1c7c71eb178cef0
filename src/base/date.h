/* The proleptic Gregorian calendar, in UTC. */
#pragma once

#include "base/number.h"

enum { SECONDS_PER_DAY = 86400 };

typedef struct Civil {
    int32_t year, month, day; /* month and day count from 1 */
    int32_t hour, minute, second, nanosecond;
} Civil;

int64_t date_days(int32_t year, int32_t month, int32_t day); /* since 1970-01-01 */
/* Whether the calendar has such a day. */
bool date_exists(int32_t year, int32_t month, int32_t day);

/* The work of date_to_civil(), whose Number is cheaper to handle inline. */
void date_split(Int128 coefficient, int32_t scale, Civil *civil);
void date_split_real(double seconds, Civil *civil);

static inline Number date_from_civil(Civil civil) {
    const int64_t seconds = date_days(civil.year, civil.month, civil.day) * SECONDS_PER_DAY +
                            civil.hour * 3600 + civil.minute * 60 + civil.second;
    const int32_t nanos = civil.nanosecond;
    const int32_t scale = !nanos ? 0 : nanos % 1000 ? 9 : nanos % 1000000 ? 6 : 3;
    const int32_t fraction = scale == 9 ? nanos : scale == 6 ? nanos / 1000 : nanos / 1000000;
    return number_exact((Int128)seconds * POWERS_OF_TEN[scale] + fraction, scale);
}

static inline Civil date_to_civil(Number seconds) {
    Civil civil;
    if (seconds.is_real) {
        date_split_real(seconds.real, &civil);
    } else {
        date_split(seconds.coefficient, seconds.scale, &civil);
    }
    return civil;
}
