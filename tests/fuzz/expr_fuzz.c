/* Any text as an expression: it is refused with a message, or gives the same values on the vector
 * paths as value by value. */
#include "kernel/isa.h"
#include "support/expr_table.h"

#include <stdlib.h>

static const ExprColumn COLUMNS[] = {
    {"a", TYPE_NUMBER, "7|-2.5|0||100|"},
    {"b", TYPE_BOOL, "1|0||1|0|"},
    {"d", TYPE_DATE, "2024-01-31|1969-12-31 23:30:00.5|0001-01-01||9999-12-31|"},
    {"f", TYPE_FLOAT32, "0.1|-2.5|inf||1e-45|"},
    {"i", TYPE_INT64, "9223372036854775807|-9223372036854775808|9007199254740993|1|-1|"},
    {"n", TYPE_NUMBER, "1e308|0.00000000000000000000000000000000000001|3|-0e0||"},
    {"s", TYPE_TEXT, "Åsa-Öst|a_b%|a text of more than twenty-four bytes||12|"},
    {"x", TYPE_FLOAT64, "0.1|2.675|-inf|9007199254740992|5e-324|"},
    {0}};

static void check_expression(const char *text, Reading reading) {
    Error err;
    Isa isa = ISA_PORTABLE;
    if (isa_choose(NULL, &isa, &err) != OK) {
        abort();
    }
    ExprOutcome fast;
    ExprOutcome slow;
    const Status status =
        expr_table_run(&(ExprTable){COLUMNS, isa, 2, false}, text, reading, &fast, &err);
    const bool is_explained =
        status != MPIMR_ERROR_DATA || strstr(err.message, "is not a ") != NULL;
    if (!is_explained ||
        expr_table_run(&(ExprTable){COLUMNS, ISA_PORTABLE, 0, true}, text, reading, &slow, &err) !=
            status ||
        (status == OK && !text_equal(buffer_text(&fast.values), buffer_text(&slow.values)))) {
        abort();
    }
    expr_outcome_free(&fast);
    expr_outcome_free(&slow);
}

/* Bytes below the space stand for whole words, which blind mutation would seldom spell. */
static const char *const WORDS[' '] = {" and ",
                                       " or ",
                                       " not ",
                                       " in (",
                                       " between ",
                                       " like ",
                                       " is null",
                                       "null",
                                       "abs(",
                                       "sqrt(",
                                       "pow(",
                                       "ln(",
                                       "round(",
                                       "floor(",
                                       "ceil(",
                                       "least(",
                                       "coalesce(",
                                       "nullif(",
                                       "if(",
                                       "upper(",
                                       "length(",
                                       "substr(",
                                       "year(",
                                       "true",
                                       "split_part(",
                                       "quantile(",
                                       "count(",
                                       "'2024-01-31'",
                                       "1e38",
                                       "0.000000000000000001",
                                       "99999999999999999999999999999999999999",
                                       "1,2,3,4,5,6,7"};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Buffer text = {0};
    for (size_t i = 0; i < size; i++) {
        if (data[i] < COUNT_OF(WORDS)) {
            buffer_printf(&text, "%s", WORDS[data[i]]);
        } else {
            buffer_append(&text, &data[i], 1);
        }
    }
    check_expression(buffer_string(&text), (Reading)(size % EXPR_TABLE_READINGS));
    Arena arena = {0};
    Buffer list = {0};
    NamedExpr named;
    Error err;
    if (expr_parse_list(&arena, buffer_string(&text), &list, &err) == MPIMR_ERROR_DATA ||
        expr_parse_definition(&arena, buffer_string(&text), &named, &err) == MPIMR_ERROR_DATA) {
        abort();
    }
    buffer_free(&list);
    arena_free(&arena);
    buffer_free(&text);
    return 0;
}
