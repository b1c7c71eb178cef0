#include "base/cell.h"
#include "base/format.h"
#include "support/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A cell and how its value prints; NULL if it has none. */
typedef const char *const Case[2];

static void check(const Case *cases, size_t count, Type type, CellStyle style) {
    for (size_t i = 0; i < count; i++) {
        Number value;
        char text[FORMAT_ROOM + 1] = "";
        if ((type == TYPE_DATE ? cell_to_date : cell_to_number)(text_of(cases[i][0]), &style,
                                                                &value)) {
            *format_value(text, value, type) = '\0';
        }
        const bool is_right = strcmp(text, cases[i][1] ? cases[i][1] : "") == 0;
        if (!is_right) {
            printf("\"%s\" gave \"%s\"\n", cases[i][0], text);
        }
        CU_ASSERT(is_right);
    }
}

static void check_refused(const char *const *cells, size_t count, Type type, CellStyle style) {
    for (size_t i = 0; i < count; i++) {
        check(&(Case){cells[i], NULL}, 1, type, style);
    }
}

static void plain_numbers(void) {
    static const Case CASES[] = {
        {"0150", "150"},
        {"+1.50", "1.5"},
        {"-.5", "-0.5"},
        {"5.", "5"},
        {"\u22123", "-3"},
        {"(12.50)", "-12.5"},
        {"1E3", "1000"},
        {"1.5D+03", "1500"},
        {"-Infinity", "-inf"},
        {"INF", "inf"},
        {"1e99999999999999999999", "inf"},
        {"0e99999", "0"},
        {"1e-400", "0"},
        {"1\u00a0234\u00a0567.5", "1234567.5"},
        {"0099999999999999999999999999999999999999", "99999999999999999999999999999999999999"},
        {"999999999999999999999999999999999999999", "1e+39"},
        {"0.000000000000000000000000000000000000001", "1e-39"}};
    static const char *const REFUSED[] = {
        "",      "-",     ".",     "-.", "e5",   "1e",   "1e+",      "1e5x", "1D5",
        "1.2.3", "--1",   "+-1",   "1-", "(-1)", "-(1)", "(1",       "()",   "0x10",
        "1 000", "1,000", "1_000", "$5", "5%",   "nan",  "infinite", "true", "6044K"};
    check(CASES, COUNT_OF(CASES), TYPE_NUMBER, (CellStyle){0});
    check_refused(REFUSED, COUNT_OF(REFUSED), TYPE_NUMBER, (CellStyle){0});
}

static void groups_and_units(void) {
    static const Case DOLLARS[] = {{"$11,310.00", "11310"},
                                   {"($10.25)", "-10.25"},
                                   {"$ (1,000)", "-1000"},
                                   {"-$5", "-5"},
                                   {"$-5", "-5"},
                                   {"5$", "5"},
                                   {"7", "7"}};
    static const char *const REFUSED[] = {"1,25",   "1,2500", "1234,567",  "0,125",         ",125",
                                          "1,250,", "1,,250", "1.250,000", "1,250e3",       "€10",
                                          "$5$",    "$",      "-$-5",      "1,250\u00a0000"};
    static const Case EUROS[] = {
        {"1.250,50 €", "1250.5"}, {"-0,5", "-0.5"}, {"1,5e3", "1500"}, {"1.5", NULL}};
    static const Case SHARES[] = {
        {"12.5%", "12.5"}, {"(3%)", "-3"}, {"(3)%", "-3"}, {"-3 %", "-3"}, {"%3", NULL}};
    check(DOLLARS, COUNT_OF(DOLLARS), TYPE_NUMBER, (CellStyle){.grouped = true, .unit = "$"});
    check_refused(REFUSED, COUNT_OF(REFUSED), TYPE_NUMBER,
                  (CellStyle){.grouped = true, .unit = "$"});
    check(EUROS, COUNT_OF(EUROS), TYPE_NUMBER,
          (CellStyle){.decimal_comma = true, .grouped = true, .unit = "€"});
    check(SHARES, COUNT_OF(SHARES), TYPE_NUMBER, (CellStyle){.unit = "%"});
    CU_ASSERT(text_equal(cell_unit(text_of("(£3)")), text_of("£")));
    CU_ASSERT(cell_unit(text_of("$HOME")).size == 0 && cell_unit(text_of("3")).size == 0);
}

static void a_far_digit_breaks_a_tie(void) {
    char text[2000] = "9007199254740993.";
    memset(text + strlen(text), '0', 1500);
    Number value;
    CU_ASSERT(cell_to_number(text_of(text), &(CellStyle){0}, &value) && value.real == 0x1p53);
    text[1400] = '1';
    CU_ASSERT(cell_to_number(text_of(text), &(CellStyle){0}, &value) && value.real == 0x1p53 + 2);
}

static void long_numbers_match_libc(void) {
    uint64_t seed = 1;
    for (int32_t i = 0; i < 30000; i++) {
        char text[128];
        snprintf(text, sizeof text, "%.*Le", i % 60,
                 ldexpl((long double)(unit_random(&seed) >> 10), i % 2100 - 1130));
        Number value;
        CU_ASSERT_FATAL(cell_to_number(text_of(text), &(CellStyle){0}, &value));
        CU_ASSERT_FATAL(value.is_real && value.real == strtod(text, NULL));
    }
}

static void markers_and_leading_zeros(void) {
    static const char *const MISSING[] = {"",     "NA",   "n/a",  "#N/A", "NaN",
                                          "-nan", "NULL", "None", "\\N"};
    for (size_t i = 0; i < COUNT_OF(MISSING); i++) {
        CU_ASSERT(cell_is_missing(text_of(MISSING[i])));
    }
    CU_ASSERT(!cell_is_missing(text_of("N")) && !cell_is_missing(text_of("nano")));
    CU_ASSERT(cell_has_leading_zero(text_of("0150")) && cell_has_leading_zero(text_of("-007.5")));
    CU_ASSERT(!cell_has_leading_zero(text_of("0")) && !cell_has_leading_zero(text_of("0.5")));
}

static void dates_that_need_no_order(void) {
    static const Case CASES[] = {{"2024/1/5", "2024-01-05"},
                                 {"2024.02.29", "2024-02-29"},
                                 {"2024-Jan-31", "2024-01-31"},
                                 {"17-DEC-80", "1980-12-17"},
                                 {"1-jan-68", "2068-01-01"},
                                 {"1-jan-69", "1969-01-01"},
                                 {"31 Jan 2024", "2024-01-31"},
                                 {"31JAN2024", "2024-01-31"},
                                 {"Jan 31, 2024", "2024-01-31"},
                                 {"Sept. 3rd, 2024", "2024-09-03"},
                                 {"3rd August 2024", "2024-08-03"},
                                 {"2024-01-31 9:05", "2024-01-31T09:05:00"},
                                 {"2024-01-31T10:00:00.120Z", "2024-01-31T10:00:00.12"},
                                 {"2024-01-31T00:30:00+05:30", "2024-01-30T19:00:00"},
                                 {"2024-01-31 10:00:00-08", "2024-01-31T18:00:00"},
                                 {"2024-01-31 12:01 AM", "2024-01-31T00:01:00"},
                                 {"Jan 31, 2024, 12:01:02\u202fpm", "2024-01-31T12:01:02"},
                                 {"Wed, 31 Jan 2024 10:00:00 GMT", "2024-01-31T10:00:00"},
                                 {"31/Jan/2024:10:00:00 +0100", "2024-01-31T09:00:00"},
                                 {"2024-01-31T24:00:00", "2024-02-01"},
                                 {"2016-12-31T23:59:60Z", "2017-01-01"}};
    static const char *const REFUSED[] = {"",
                                          "NA",
                                          "2024",
                                          "20240131",
                                          "2024-01",
                                          "2023-02-29",
                                          "2024-13-01",
                                          "2024-01/31",
                                          "2024-01-31x",
                                          "2024-01-31T",
                                          "2024-01-31 10",
                                          "2024-01-31 25:00",
                                          "2024-01-31 10:60",
                                          "2024-01-31 13:00 PM",
                                          "2024-01-31 10:00 EST",
                                          "2024-01-31 10:00:00.",
                                          "2024-01-31 10:00:00.0000000001",
                                          "2024-01-31 10:00+99",
                                          "01/02/2024",
                                          "31/01/2024",
                                          "Jan 2024",
                                          "3 Marc 2024",
                                          "17-12月-80"};
    check(CASES, COUNT_OF(CASES), TYPE_DATE, (CellStyle){0});
    check_refused(REFUSED, COUNT_OF(REFUSED), TYPE_DATE, (CellStyle){0});
}

static void dates_by_order_or_format(void) {
    static const Case DAY_FIRST[] = {
        {"01/02/2024", "2024-02-01"}, {"31.01.24", "2024-01-31"}, {"2024-03-04", "2024-03-04"},
        {"01/31/2024", NULL},         {"1.2.10", NULL},           {"24-01-31", NULL}};
    static const Case MONTH_FIRST[] = {{"1/2/24 3:04 PM", "2024-01-02T15:04:00"},
                                       {"31/01/2024", NULL}};
    static const Case FORMATTED[] = {{"20240131 10 +0100", "2024-01-31T09:00:00"},
                                     {"20240231 10 Z", NULL},
                                     {"20240131 10 Z!", NULL},
                                     {"2024-01-31", NULL}};
    check(DAY_FIRST, COUNT_OF(DAY_FIRST), TYPE_DATE, (CellStyle){.date_order = DATE_DAY_FIRST});
    check(MONTH_FIRST, COUNT_OF(MONTH_FIRST), TYPE_DATE,
          (CellStyle){.date_order = DATE_MONTH_FIRST});
    check(FORMATTED, COUNT_OF(FORMATTED), TYPE_DATE, (CellStyle){.date_format = "%Y%m%d %H %z"});
}

UNIT_MAIN(TEST(plain_numbers), TEST(groups_and_units), TEST(a_far_digit_breaks_a_tie),
          TEST(long_numbers_match_libc), TEST(markers_and_leading_zeros),
          TEST(dates_that_need_no_order), TEST(dates_by_order_or_format))
