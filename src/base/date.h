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
Number date_from_civil(Civil civil);
Civil date_to_civil(Number seconds);
