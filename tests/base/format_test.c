#include "base/format.h"
#include "support/unit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool prints(Number value, Type type, const char *expected) {
    char text[FORMAT_ROOM];
    return text_equal((Text){text, (size_t)(format_value(text, value, type) - text)},
                      text_of(expected));
}

static void decimals_match_printf(void) {
    uint64_t seed = 1;
    for (int32_t i = 0; i < 100000; i++) {
        const int64_t unit = POWERS_OF_TEN[i % 4 ? 0 : unit_random(&seed) % 19];
        const int64_t value =
            ((int64_t)unit_random(&seed) >> unit_random(&seed) % 64) / unit * unit;
        const int32_t scale = (int32_t)(unit_random(&seed) % 19);
        const uint64_t magnitude = (uint64_t)wide_magnitude(value);
        const uint64_t one = (uint64_t)POWERS_OF_TEN[scale];
        char text[64];
        int size = snprintf(text, sizeof text, "%s%" PRIu64 ".%0*" PRIu64, value < 0 ? "-" : "",
                            magnitude / one, scale, magnitude % one);
        while (text[size - 1] == '0') {
            size--;
        }
        text[size - (text[size - 1] == '.')] = '\0';
        CU_ASSERT_FATAL(prints(number_exact(value, scale), TYPE_NUMBER, text));
    }
}

static void the_widest_values_print(void) {
    const Int128 most = WIDE_POWERS_OF_TEN[NUMBER_DIGITS] - 1;
    CU_ASSERT(prints(number_exact(INT64_MIN, 0), TYPE_INT64, "-9223372036854775808"));
    CU_ASSERT(prints(number_exact(UINT64_MAX, 0), TYPE_UINT64, "18446744073709551615"));
    CU_ASSERT(
        prints(number_exact(-most, 38), TYPE_NUMBER, "-0.99999999999999999999999999999999999999"));
    CU_ASSERT(prints(number_exact(WIDE_POWERS_OF_TEN[37] + 50, 2), TYPE_NUMBER,
                     "100000000000000000000000000000000000.5"));
    CU_ASSERT(prints(number_exact(1, 38), TYPE_NUMBER, "0.00000000000000000000000000000000000001"));
    CU_ASSERT(prints(number_exact(0, 38), TYPE_NUMBER, "0"));
}

static void doubles_take_an_exponent_only_when_far_from_one(void) {
    static const char *const TEXTS[] = {"0",
                                        "-0",
                                        "1",
                                        "2500",
                                        "0.3",
                                        "0.30000000000000004",
                                        "-12.5",
                                        "0.0001",
                                        "0.00012345678901234567",
                                        "1e-05",
                                        "1.5e-07",
                                        "1000000000000000",
                                        "1234567890123456.8",
                                        "9007199254740992",
                                        "1e+16",
                                        "1.2345678901234568e+16",
                                        "1e+23",
                                        "1e+100",
                                        "5e-324",
                                        "1.7976931348623157e+308",
                                        "inf",
                                        "-inf",
                                        "nan"};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        CU_ASSERT(prints(number_real(strtod(TEXTS[i], NULL)), TYPE_FLOAT64, TEXTS[i]));
    }
    CU_ASSERT(prints(number_real(0.1F), TYPE_FLOAT32, "0.1"));
    CU_ASSERT(prints(number_real(3.4028235e38F), TYPE_FLOAT32, "3.4028235e+38"));
}

static void doubles_read_back(void) {
    uint64_t seed = 2;
    for (int32_t i = 0; i < 100000; i++) {
        const double value =
            (double)(unit_random(&seed) >> unit_random(&seed) % 64) * pow(10, i % 40 - 30);
        char text[FORMAT_ROOM + 1];
        *format_double(text, value) = '\0';
        CU_ASSERT_FATAL(strtod(text, NULL) == value);
    }
}

static void dates_and_booleans_print(void) {
    CU_ASSERT(prints(number_exact(0, 3), TYPE_DATE, "1970-01-01"));
    CU_ASSERT(prints(number_exact(1706695205, 0), TYPE_DATE, "2024-01-31T10:00:05"));
    CU_ASSERT(prints(number_exact(-250, 3), TYPE_DATE, "1969-12-31T23:59:59.75"));
    CU_ASSERT(prints(number_exact(1, 9), TYPE_DATE, "1970-01-01T00:00:00.000000001"));
    CU_ASSERT(prints(number_real(-0.5), TYPE_DATE, "1969-12-31T23:59:59.5"));
    CU_ASSERT(prints(number_exact(253402300800, 0), TYPE_DATE, "10000-01-01"));
    CU_ASSERT(prints(number_exact(-62167219200 - SECONDS_PER_DAY, 0), TYPE_DATE, "-0001-12-31"));
    CU_ASSERT(prints(number_exact(1, 0), TYPE_BOOL, "true"));
    CU_ASSERT(prints(number_exact(0, 0), TYPE_BOOL, "false"));
}

UNIT_MAIN(TEST(decimals_match_printf), TEST(the_widest_values_print),
          TEST(doubles_take_an_exponent_only_when_far_from_one), TEST(doubles_read_back),
          TEST(dates_and_booleans_print))
