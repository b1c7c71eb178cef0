#include "base/date.h"
#include "support/unit.h"

#include <time.h>

static void the_calendar_matches_libc(void) {
    uint64_t seed = 1;
    for (int32_t i = 0; i < 200000; i++) {
        const time_t seconds = (int64_t)unit_random(&seed) >> (8 + unit_random(&seed) % 28);
        struct tm time;
        CU_ASSERT_PTR_NOT_NULL_FATAL(gmtime_r(&seconds, &time));
        const Civil civil = date_to_civil(number_exact(seconds, 0));
        const Civil expected = {time.tm_year + 1900,
                                time.tm_mon + 1,
                                time.tm_mday,
                                time.tm_hour,
                                time.tm_min,
                                time.tm_sec,
                                0};
        CU_ASSERT_FATAL(memcmp(&civil, &expected, sizeof civil) == 0);
        CU_ASSERT_FATAL(date_from_civil(civil).coefficient == seconds);
        CU_ASSERT_FATAL(date_exists(civil.year, civil.month, civil.day));
    }
}

static void only_leap_years_have_the_leap_day(void) {
    CU_ASSERT(date_exists(2000, 2, 29) && date_exists(2024, 2, 29));
    CU_ASSERT(!date_exists(1900, 2, 29) && !date_exists(2023, 2, 29));
    CU_ASSERT(!date_exists(2024, 4, 31) && !date_exists(2024, 13, 1) && !date_exists(2024, 1, 0));
}

UNIT_MAIN(TEST(the_calendar_matches_libc), TEST(only_leap_years_have_the_leap_day))
