/* What expressions give, and how they read their columns. */
#include "kernel/isa.h"
#include "support/expr_table.h"
#include "support/unit.h"

#include <stdio.h>

static const ExprColumn COLUMNS[] = {
    {"n", TYPE_NUMBER, "7|-2.5|0||"},
    {"m", TYPE_NUMBER, "2||0.1|3|"},
    {"big", TYPE_NUMBER, "9223372036854775807|-9223372036854775808|9007199254740993|1|"},
    {"zip", TYPE_NUMBER, "0150|150|1.5e2|NA|"},
    {"f", TYPE_FLOAT32, "0.1|-2.5|inf||"},
    {"x", TYPE_FLOAT64, "0.1|2.675|-0.4|9007199254740992|"},
    {"b", TYPE_BOOL, "1|0||1|"},
    {"s", TYPE_TEXT, "Åsa-Öst|a_b%|CLERK-IN-CHIEF||"},
    {"t", TYPE_TEXT, "True|false|NA|TRUE|"},
    {"d", TYPE_DATE, "2024-01-31|1969-12-31 23:30:00.5|2024/3/1||"},
    {0}};

static void check_in(ExprTable table, const char *text, const char *wanted) {
    ExprOutcome outcome;
    Error err;
    const bool ran = expr_table_run(&table, text, READ_VALUE, &outcome, &err) == OK;
    if (!ran || strcmp(buffer_string(&outcome.values), wanted) != 0) {
        printf("%.80s gave %s\n", text, ran ? buffer_string(&outcome.values) : err.message);
        CU_FAIL("wrong values");
    }
    expr_outcome_free(&outcome);
}

static void check(const char *text, const char *wanted) {
    for (Isa isa = 0; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        check_in((ExprTable){COLUMNS, isa, 0, false}, text, wanted);
    }
    check_in((ExprTable){COLUMNS, ISA_PORTABLE, 1, false}, text, wanted);
    check_in((ExprTable){COLUMNS, ISA_PORTABLE, 0, true}, text, wanted);
}

static void check_constant(const char *text, const char *value) {
    char wanted[256];
    snprintf(wanted, sizeof wanted, "%s|%s|%s|%s|", value, value, value, value);
    check(text, wanted);
}

/* `wanted` is part of the message, or else all the readings. */
static void check_compiling(const char *text, Status status, const char *wanted) {
    ExprOutcome outcome;
    Error err;
    const Status got =
        expr_table_run(&(ExprTable){.columns = COLUMNS}, text, READ_VALUE, &outcome, &err);
    const char *const said = got == OK ? buffer_string(&outcome.readings) : err.message;
    if (got != status || (got == OK ? strcmp(said, wanted) != 0 : !strstr(said, wanted))) {
        printf("%s gave %s\n", text, said);
        CU_FAIL("compiled wrongly");
    }
    expr_outcome_free(&outcome);
}

static void arithmetic_is_exact(void) {
    check("n + m", "9|?|0.1|?|");
    check("n * m - 0.25", "13.75|?|-0.25|?|");
    check("big + 1", "9223372036854775808|-9223372036854775807|9007199254740994|2|");
    check("abs(big)", "9223372036854775807|9223372036854775808|9007199254740993|1|");
    check("-big", "-9223372036854775807|9223372036854775808|-9007199254740993|-1|");
    check("big * big * 10", "8.507059173023462e+38|8.507059173023462e+38|"
                            "811296384146066997101875146260490|10|");
    check("b + b", "2|0|?|2|");
    check("-f", "-0.1|2.5|-inf|?|");
    check_constant("0.1 + 0.2", "0.3");
    check_constant("1e-1 + 0.2", "0.30000000000000004");
}

static void formulas_give_what_their_parts_would(void) {
    check("sqrt(f * f * 4 - pow(x - x - n, 2))", "?|4.330127018922194|inf|?|");
    check("(f - f) * m + 1", "1|?|nan|?|");
    check("x * 0 + n between 0 and 1 - f * f", "false|false|false|?|");
    Buffer text = {0};
    buffer_printf(&text, "x * 0");
    for (int32_t i = 0; i < 60; i++) {
        buffer_printf(&text, " + (x * 0 + n)");
    }
    check(buffer_string(&text), "420|-150|0|?|");
    buffer_free(&text);
}

static void division_rounds_once(void) {
    check("m / n", "0.2857142857142857|?|?|?|");
    check("n / -3", "-2.3333333333333335|0.8333333333333334|0|?|");
    check("big / 3", "3.0744573456182584e+18|-3.0744573456182584e+18|3002399751580331|"
                     "0.3333333333333333|");
    check("n % 2", "1|-0.5|0|?|");
    check("big % -1", "0|0|0|0|");
    check("x / (x - x)", "?|?|?|?|");
    check("f % 2", "0.10000000149011612|-0.5|?|?|");
    check("(x * 10) % 0.1",
          "0.09999999999999995|0.04999999999999852|-0.09999999999999978|2.7755575615628914e-16|");
    check_constant("0.3 / 0.1", "3");
    check_constant("5 % 0", "?");
    check_constant("99999999999999999999999999999999999999 % 0.000000000000000000007",
                   "0.000000000000000000006");
}

static void rounding_follows_the_printed_digits(void) {
    check("round(n)", "7|-3|0|?|");
    check("floor(n)", "7|-3|0|?|");
    check("ceil(n)", "7|-2|0|?|");
    check("round(x, 2)", "0.1|2.68|-0.4|9007199254740992|");
    check("round(x)", "0|3|0|9007199254740992|");
    check("ceil(x)", "1|3|0|9007199254740992|");
    check("round(1234.5678, m)", "1234.57|?|?|1234.568|");
    check("round(x, -15)", "0|0|0|9000000000000000|");
    check_constant("round(-1250, -2)", "-1300");
    check_constant("round(5, -1000)", "0");
    check_constant("round(99999999999999999999999999999999999999, -1)", "1e+38");
}

static void functions_are_missing_outside_their_domains(void) {
    check("sqrt(n + 2)", "3|?|1.4142135623730951|?|");
    check("log10(n * 100 / 7)", "2|?|?|?|");
    check("pow(n, -1)", "0.14285714285714285|-0.4|?|?|");
    check("pow(n, 2)", "49|6.25|0|?|");
    check("sin(f) is null", "false|false|true|true|");
    check_constant("pow(-8, 0.5)", "?");
    check_constant("ln(exp(2)) + cos(0) + tan(0)", "3");
    check_constant("atan2(0, -1) = pi()", "true");
}

static void comparisons_go_by_value(void) {
    check("n >= m", "true|?|false|?|");
    check("f = 0.1", "true|false|false|?|");
    check("f = 1e-1", "true|false|false|?|");
    check("f < 0.10000000521540641784667968750000001", "true|true|false|?|");
    check("f > 1e300", "false|false|true|?|");
    check("x = m / 20", "true|?|false|false|");
    check("big > 9007199254740992e0", "true|false|true|false|");
    check("zip = 150", "true|true|true|?|");
    check("zip = '0150'", "true|false|false|false|");
    check("n between -2.5 and m", "false|?|true|?|");
    check("s < 'a_b%!'", "false|true|true|?|");
    check("s != 'CLERK-IN-CHIEF'", "true|true|false|?|");
    check("'CLERK-IN-CHIEG' = s", "false|false|false|?|");
    check("f - f = f - f", "true|true|false|?|");
}

static void lists_short_and_long_agree(void) {
    check("n in (7, m)", "true|?|false|?|");
    check("n not in (7, null)", "false|?|?|?|");
    check("n in (1, 2, 3, 4, 5, 6, -25e-1, 0.00)", "false|true|true|?|");
    check("f in (1, 2, 3, 4, 5, 6, 0.1, null)", "true|?|?|?|");
    check("big in (2, 3, 4, 5, 6, 7, 9007199254740992e0, 1e0)", "false|false|false|true|");
    check("s in ('1', '2', '3', '4', '5', '6', '', 'a_b%')", "false|true|false|?|");
    Buffer text = {0};
    buffer_printf(&text, "n in (-2.5");
    for (int32_t i = 1; i < 20000; i++) {
        buffer_printf(&text, ", %d", i);
    }
    buffer_printf(&text, ")");
    check(buffer_string(&text), "true|true|false|?|");
    buffer_free(&text);
}

static void logic_has_three_values(void) {
    check("b and null", "?|false|?|?|");
    check("b or null", "true|?|?|true|");
    check("t = b", "true|true|?|true|");
    check("not t", "false|true|?|false|");
    check("b and n", "true|false|false|?|");
    check("not b or m > 2", "false|true|?|true|");
    check("n + m is not null", "true|false|true|false|");
}

static void choices_skip_missing_values(void) {
    check("coalesce(n, m, 0)", "7|-2.5|0|3|");
    check("coalesce(f, 0.3)", "0.1|-2.5|inf|0.3|");
    check("coalesce(f, 16777217) - 1", "-0.8999999985098839|-3.5|inf|16777216|");
    check("coalesce(n, 'none')", "7|-2.5|0|none|");
    check("coalesce(d, '2000-01-01') < '2001-01-01'", "false|true|false|true|");
    check("if(b, big, 0.5)", "9223372036854775807|0.5|0.5|1|");
    check("if(b, s, null)", "Åsa-Öst|?|?|?|");
    check("least(n, m)", "2|-2.5|0|3|");
    check("greatest(null, s, 'D')", "Åsa-Öst|a_b%|D|D|");
    check("coalesce(zip, 'none')", "0150|150|1.5e2|none|");
    check("nullif(zip, '150') < 20", "false|?|false|?|");
    check("nullif(zip, '150')", "150|?|150|?|");
    check("nullif(n, 0)", "7|-2.5|?|?|");
}

static void text_counts_characters(void) {
    check("length(s)", "7|4|14|?|");
    check("upper(s)", "ÅSA-ÖST|A_B%|CLERK-IN-CHIEF|?|");
    check("lower(s)", "åsa-öst|a_b%|clerk-in-chief|?|");
    check("substr(s, 2, 4)", "sa-Ö|_b%|LERK|?|");
    check("substr(s, -3)", "Öst|_b%|IEF|?|");
    check("substr(s, m, -1)", "Å|?|?|?|");
    check("split_part(s, '-', 2)", "Öst||IN|?|");
    check("split_part(s, '-', -1)", "Öst|a_b%|CHIEF|?|");
    check("substr(zip, 1, 2) + 1", "2|16|2|?|");
    check("length(n / 2)", "3|5|1|?|");
    check_constant("lower('@AZ[`az{Ⱥ')", "@az[`az{ⱥ");
}

static void like_is_never_exponential(void) {
    check("s like '_sa-_s_'", "true|false|false|?|");
    check("s like 'CLERK-IN-C%'", "false|false|true|?|");
    check("s like '%st'", "true|false|false|?|");
    check("s like '%-%'", "true|false|true|?|");
    check("s like '%-%-%F'", "false|false|true|?|");
    check("s like 'CLERK' or s like '%F%-%' or s like 'CLERK-IN%IN-CHIEF'", "false|false|false|?|");
    check("s like '%RK-IN-CHIEF'", "false|false|true|?|");
    check("s like '%'", "true|true|true|?|");
    check("s like 'clerk%'", "false|false|false|?|");
    check("'a+b' like s", "false|true|false|?|");
    check_constant("'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa' "
                   "like '%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%a%b'",
                   "false");
}

static void dates_have_parts_and_differences(void) {
    check("year(d) * 10000 + month(d) * 100 + day(d)", "20240131|19691231|20240301|?|");
    check("year(coalesce(d, '1899-12-31 23:59'))", "2024|1969|2024|1899|");
    check("hour(d)", "0|23|0|?|");
    check("d > '2024-1-31'", "false|false|true|?|");
    check("floor(d - '2024-01-01')", "30|-19724|60|?|");
    check("least(d, '2024-02-01')", "2024-01-31|1969-12-31T23:30:00.5|2024-02-01|2024-02-01|");
}

static void use_decides_the_reading(void) {
    check_compiling("zip = '0150' or zip like '0%'", OK, "zip:text zip:text ");
    check_compiling("s + 1 > s", OK, "s:number s:number ");
    check_compiling("s < s and n < m", OK, "s:ordered s:ordered n:ordered m:ordered ");
    check_compiling("s > 'a' and n > '5'", OK, "s:ordered n:number ");
    check_compiling("d = '2024-01-31' and n < '2024-01-31'", OK, "d:date n:date ");
    check_compiling("year(s) is null or n is null", OK, "s:date n:presence ");
    check_compiling("n - d > m - '2024-01-31'", OK, "n:date d:date m:date ");
    check_compiling("abs(coalesce(s, s))", OK, "s:number s:number ");
    check_compiling("count(*) + count() + count(n)", OK, "0(,,0) 0(,,0) 1(n,,0) ");
    check_compiling("median(n) + quantile(n + 1, 1 / 4) + corr(n, m)", OK,
                    "7(n,,0.5) 7(n + 1,,0.25) 10(n,m,0) ");
}

static void mismatched_types_are_refused(void) {
    const Status usage = MPIMR_ERROR_USAGE;
    check_compiling("d > 2024-01-31", usage, "single quotes");
    check_compiling("d = '2024-02-30'", usage, "is not a date");
    check_compiling("n + 'x'", usage, "'x' is not a number");
    check_compiling("d and b", usage, "where a condition is needed");
    check_compiling("s = 'a' or 'b'", usage, "'b' is not a condition");
    check_compiling("s = true", MPIMR_ERROR_DATA, "is not a bool");
    check_compiling("quantile(n, 1.5)", usage, "from 0 to 1");
    check_compiling("quantile(n, m)", usage, "from 0 to 1");
    check_compiling("upper(s) + 1", MPIMR_ERROR_DATA, "upper(s): \"ÅSA-ÖST\" is not a number");
}

UNIT_MAIN(TEST(arithmetic_is_exact), TEST(formulas_give_what_their_parts_would),
          TEST(division_rounds_once), TEST(rounding_follows_the_printed_digits),
          TEST(functions_are_missing_outside_their_domains), TEST(comparisons_go_by_value),
          TEST(lists_short_and_long_agree), TEST(logic_has_three_values),
          TEST(choices_skip_missing_values), TEST(text_counts_characters),
          TEST(like_is_never_exponential), TEST(dates_have_parts_and_differences),
          TEST(use_decides_the_reading), TEST(mismatched_types_are_refused))
