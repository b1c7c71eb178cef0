/* Random expressions give the same values in any storage, batch size and instruction set. */
#include "kernel/isa.h"
#include "support/expr_table.h"
#include "support/unit.h"

#include <stdio.h>

enum { ROWS = 70, TABLES = 30, EXPRESSIONS = 60 };

#define PICK(seed, array) ((array)[unit_random(seed) % COUNT_OF(array)])

static const char *const EDGES[] = {"0",
                                    "-1",
                                    "0.5",
                                    "2.50",
                                    "9223372036854775807",
                                    "-9223372036854775808",
                                    "3037000500",
                                    "2251799813685248",
                                    "999999999999999",
                                    "9007199254740993",
                                    "0.000000000000000001",
                                    "1234567890.123456789",
                                    "99999999999999999999999999999999999999",
                                    "9007199254740992e0",
                                    "1e-1",
                                    "0e0",
                                    "1e308"};

/* Most columns keep to one kind of value, so that their batches take the vector paths. */
static void fill_column(Buffer *cells, uint64_t *seed) {
    const uint64_t kind = unit_random(seed) % 6;
    const bool has_gaps = unit_random(seed) % 2;
    const char *const edge = PICK(seed, EDGES);
    for (uint32_t row = 0; row < ROWS; row++) {
        const int32_t small = (int32_t)(unit_random(seed) % 21) - 10;
        const uint64_t chance = unit_random(seed) % 8;
        if (has_gaps && chance == 0) {
            buffer_printf(cells, "|");
        } else if (kind >= 3 && chance == 1) {
            buffer_printf(cells, "%s|", kind == 5 ? PICK(seed, EDGES) : edge);
        } else {
            buffer_printf(cells, "%d%s|", small, kind == 1 ? ".25" : kind == 2 ? "e-1" : "");
        }
    }
}

/* In a form, # is any number and @ is a constant. */
static void write_expression(Buffer *text, uint32_t depth, uint64_t *seed) {
    static const char *const LEAVES[] = {"a", "b", "c", "a", "b", "c", "f", "x", "@", "null"};
    static const char *const FORMS[] = {"(# + #)",
                                        "(# - #)",
                                        "(# * #)",
                                        "(# / #)",
                                        "(# % #)",
                                        "(- #)",
                                        "abs(#)",
                                        "sqrt(#)",
                                        "pow(#, 2)",
                                        "round(#)",
                                        "round(#, 1)",
                                        "(# / 1000)",
                                        "round(#, #)",
                                        "floor(#)",
                                        "ceil(#)",
                                        "(# < #)",
                                        "(# = #)",
                                        "(# >= #)",
                                        "(# != #)",
                                        "(# and #)",
                                        "(# or not #)",
                                        "(# is null)",
                                        "coalesce(#, #)",
                                        "if(#, #, #)",
                                        "least(#, #)",
                                        "greatest(#, #, #)",
                                        "nullif(#, #)",
                                        "(# in (@, #))",
                                        "(# in (@, @, @, @, @, @, @, 1, -2))",
                                        "length(# + 0)"};
    for (const char *at = depth ? PICK(seed, FORMS) : PICK(seed, LEAVES); *at; at++) {
        if (depth && *at == '#') {
            write_expression(text, (uint32_t)(unit_random(seed) % depth), seed);
        } else if (*at == '@') {
            buffer_printf(text, " %s", PICK(seed, EDGES));
        } else {
            buffer_append(text, at, 1);
        }
    }
}

static void check_expression(const ExprColumn *columns, const char *text) {
    Error err;
    ExprOutcome reference;
    ASSERT_OK(expr_table_run(&(ExprTable){columns, ISA_PORTABLE, 0, true}, text, READ_VALUE,
                             &reference, &err));
    const Isa best = unit_runtime()->isa;
    const ExprTable variants[] = {{columns, best, 0, false},
                                  {columns, best == ISA_AVX512 ? ISA_AVX2 : best, 33, false},
                                  {columns, ISA_PORTABLE, 3, false},
                                  {columns, best, 1, false}};
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        ExprOutcome outcome;
        ASSERT_OK(expr_table_run(&variants[i], text, READ_VALUE, &outcome, &err));
        if (!text_equal(buffer_text(&outcome.values), buffer_text(&reference.values))) {
            printf("%s\n  %s\n  %s\n", text, buffer_string(&reference.values),
                   buffer_string(&outcome.values));
            CU_FAIL("the storage changed a result");
        }
        expr_outcome_free(&outcome);
    }
    expr_outcome_free(&reference);
}

static void storage_never_changes_a_result(void) {
    uint64_t seed = 1;
    for (uint32_t table = 0; table < TABLES; table++) {
        ExprColumn columns[] = {{"a", TYPE_NUMBER, NULL},  {"b", TYPE_NUMBER, NULL},
                                {"c", TYPE_NUMBER, NULL},  {"f", TYPE_FLOAT32, NULL},
                                {"x", TYPE_FLOAT64, NULL}, {0}};
        Buffer cells[COUNT_OF(columns)] = {{0}};
        for (size_t i = 0; columns[i].name; i++) {
            fill_column(&cells[i], &seed);
            columns[i].cells = buffer_string(&cells[i]);
        }
        for (uint32_t i = 0; i < EXPRESSIONS; i++) {
            Buffer text = {0};
            write_expression(&text, 1 + i % 4, &seed);
            check_expression(columns, buffer_string(&text));
            buffer_free(&text);
        }
        for (size_t i = 0; columns[i].name; i++) {
            buffer_free(&cells[i]);
        }
    }
}

UNIT_MAIN(TEST(storage_never_changes_a_result))
