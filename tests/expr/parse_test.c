#include "expr/tree.h"
#include "support/unit.h"

#include <stdio.h>

/* Every operation in brackets, with its arguments and without its operator. */
static void print_shape(const Expr *expr, Buffer *out) {
    buffer_printf(out, "%s", expr->count ? "(" : expr->string ? expr->string : expr->text);
    for (uint32_t i = 0; i < expr->count; i++) {
        print_shape(expr->arguments[i], out);
        buffer_printf(out, "%s", i + 1 < expr->count ? " " : ")");
    }
}

/* `wanted` is the shape, or part of the message. */
static void check(const char *text, Status status, const char *wanted) {
    Arena arena = {0};
    Buffer shape = {0};
    Error err;
    const Expr *expr = NULL;
    const Status got = expr_parse(&arena, text, &expr, &err);
    if (got == OK) {
        print_shape(expr, &shape);
    }
    if (got != status ||
        (got == OK ? strcmp(buffer_string(&shape), wanted) != 0 : !strstr(err.message, wanted))) {
        printf("%.80s gave %s\n", text, got == OK ? buffer_string(&shape) : err.message);
        CU_FAIL("unexpected parse");
    }
    buffer_free(&shape);
    arena_free(&arena);
}

static void operators_bind_as_in_sql(void) {
    check("a - b - c * -d % e", OK, "((a b) ((c (d)) e))");
    check("a OR b And not c = d", OK, "(a (b ((c d))))");
    check("a between b + 1 and c and d", OK, "((a (b 1) c) d)");
    check("a not in (1, 2) or b not like 'x'", OK, "(((a 1 2)) ((b x)))");
    check("a = b is not null", OK, "(((a b)))");
    check("a<-1.5e3", OK, "(a (1.5e3))");
}

static void names_take_many_forms(void) {
    check("in.d + 工资 + Größe_2", OK, "((in.d 工资) Größe_2)");
    check("\"unit \"\"price\" = 'it''s'", OK, "(unit \"price it's)");
    check("count + year(year) + end + \"null\"", OK, "(((count (year)) end) null)");
    check("count(distinct) + count(distinct a)", OK, "((distinct) (a))");
}

static void errors_point_at_their_place(void) {
    const Status usage = MPIMR_ERROR_USAGE;
    check("sal > > 3", usage, "not \">\"\n  sal > > 3\n        ^");
    check("工资 + (1", usage, "ends\n  工资 + (1\n           ^");
    check("a\t+ 'x", usage, "never closed\n  a\\t+ 'x\n       ^");
    check("", usage, "expected a column or a value");
    check("a && b", usage, "write \"and\"");
    check("1 < a < 3", usage, "do not chain");
    check("a -- b", usage, "no comments");
    check("2nd", usage, "double quotes");
    check("a not null", usage, "expected \"in\"");
    check("a in ()", usage, "expected a column or a value");
    check("mean(a)", usage, "no function \"mean\"");
    check("round()", usage, "too few arguments for round(x[, digits])");
    check("sum(a, b)", usage, "too many arguments");
    check("sum(6)", usage, "write c6");
    check("corr(a, 2)", usage, "write c2");
    check("a = '\xff'", usage, "not valid UTF-8");
}

static void check_repeated(const char *before, const char *after, uint32_t count, bool fits) {
    Buffer text = {0};
    for (uint32_t i = 0; i <= 2 * count; i++) {
        buffer_printf(&text, "%s", i < count ? before : i == count ? "x" : after);
    }
    Arena arena = {0};
    Error err;
    const Expr *expr = NULL;
    const Status status = expr_parse(&arena, buffer_string(&text), &expr, &err);
    CU_ASSERT(fits ? status == OK : status != OK && strstr(err.message, "200 levels"));
    arena_free(&arena);
    buffer_free(&text);
}

static void depth_is_limited_in_every_shape(void) {
    static const char *const SHAPES[][2] = {{"(", ")"},   {"abs(", ")"},   {"- ", ""},
                                            {"not ", ""}, {"", " + 1"},    {"", " or x"},
                                            {"1+(", ")"}, {"x in (", ")"}, {"", " is null"}};
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        check_repeated(SHAPES[i][0], SHAPES[i][1], MAX_EXPRESSION_DEPTH, true);
        check_repeated(SHAPES[i][0], SHAPES[i][1], MAX_EXPRESSION_DEPTH + 1, false);
        check_repeated(SHAPES[i][0], SHAPES[i][1], 50000, false);
    }
}

static void lists_get_their_names(void) {
    static const char *const NAMES[] = {"count",           "count",           "sum_sal",
                                        "median_a b",      "avg(a + b)",      "a b",
                                        "quantile(a, .5)", "count_distinct_a"};
    Arena arena = {0};
    Buffer list = {0};
    Error err;
    ASSERT_OK(expr_parse_list(&arena,
                              "count(), COUNT(*), Sum(sal), median(\"a b\"),  avg(a + b) , "
                              "max(a) - min(a) AS \"a b\", quantile(a, .5), count(distinct a)",
                              &list, &err));
    CU_ASSERT_EQUAL_FATAL(list.size, COUNT_OF(NAMES) * sizeof(NamedExpr));
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        CU_ASSERT_STRING_EQUAL(((const NamedExpr *)list.data)[i].name, NAMES[i]);
    }
    CU_ASSERT(expr_parse_list(&arena, "sum(a) total", &list, &err) == MPIMR_ERROR_USAGE);
    CU_ASSERT(expr_parse_list(&arena, "sum(a),", &list, &err) == MPIMR_ERROR_USAGE);
    buffer_free(&list);
    arena_free(&arena);
}

static void definitions_give_a_name_and_columns(void) {
    Arena arena = {0};
    Buffer names = {0};
    Error err;
    NamedExpr named;
    ASSERT_OK(expr_parse_definition(&arena, " is_top = sal = max(b) ", &named, &err));
    CU_ASSERT_STRING_EQUAL(named.name, "is_top");
    CU_ASSERT_STRING_EQUAL(expr_text(named.expr), "sal = max(b)");
    CU_ASSERT_PTR_NULL(expr_column(named.expr));
    expr_list_columns(named.expr, &names);
    CU_ASSERT_EQUAL_FATAL(names.size, 2 * sizeof(const char *));
    CU_ASSERT_STRING_EQUAL(((const char **)names.data)[1], "b");
    CU_ASSERT(expr_parse_definition(&arena, "a + b", &named, &err) == MPIMR_ERROR_USAGE);
    buffer_free(&names);
    arena_free(&arena);
}

UNIT_MAIN(TEST(operators_bind_as_in_sql), TEST(names_take_many_forms),
          TEST(errors_point_at_their_place), TEST(depth_is_limited_in_every_shape),
          TEST(lists_get_their_names), TEST(definitions_give_a_name_and_columns))
