/* The names that may stand before "(". */
#include "expr/characters.h"
#include "expr/tree.h"

#define SCALAR(name, parameters, fewest, most, kind) \
    { name, parameters, fewest, most, kind, AGGREGATE_ROWS }
#define AGGREGATE(name, parameters, fewest, most, kind) \
    { name, parameters, fewest, most, EXPR_AGGREGATE, kind }

static const Function FUNCTIONS[] = {
    SCALAR("abs", "x", 1, 1, EXPR_ABS),
    SCALAR("atan2", "y, x", 2, 2, EXPR_ATAN2),
    AGGREGATE("avg", "x", 1, 1, AGGREGATE_AVG),
    SCALAR("ceil", "x", 1, 1, EXPR_CEIL),
    SCALAR("coalesce", "x, ...", 1, UINT32_MAX, EXPR_COALESCE),
    AGGREGATE("corr", "x, y", 2, 2, AGGREGATE_CORR),
    SCALAR("cos", "x", 1, 1, EXPR_COS),
    AGGREGATE("count", "[x]", 0, 1, AGGREGATE_COUNT),
    AGGREGATE("count_distinct", "x", 1, 1, AGGREGATE_COUNT_DISTINCT),
    SCALAR("day", "date", 1, 1, EXPR_DAY),
    SCALAR("exp", "x", 1, 1, EXPR_EXP),
    SCALAR("floor", "x", 1, 1, EXPR_FLOOR),
    SCALAR("greatest", "x, ...", 1, UINT32_MAX, EXPR_GREATEST),
    SCALAR("hour", "date", 1, 1, EXPR_HOUR),
    SCALAR("if", "condition, then, otherwise", 3, 3, EXPR_IF),
    SCALAR("least", "x, ...", 1, UINT32_MAX, EXPR_LEAST),
    SCALAR("length", "text", 1, 1, EXPR_LENGTH),
    SCALAR("ln", "x", 1, 1, EXPR_LN),
    SCALAR("log10", "x", 1, 1, EXPR_LOG10),
    SCALAR("lower", "text", 1, 1, EXPR_LOWER),
    AGGREGATE("max", "x", 1, 1, AGGREGATE_MAX),
    AGGREGATE("median", "x", 1, 1, AGGREGATE_QUANTILE),
    AGGREGATE("min", "x", 1, 1, AGGREGATE_MIN),
    SCALAR("month", "date", 1, 1, EXPR_MONTH),
    SCALAR("nullif", "x, value", 2, 2, EXPR_NULLIF),
    SCALAR("pi", "", 0, 0, EXPR_PI),
    SCALAR("pow", "x, exponent", 2, 2, EXPR_POW),
    AGGREGATE("quantile", "x, fraction", 2, 2, AGGREGATE_QUANTILE),
    SCALAR("round", "x[, digits]", 1, 2, EXPR_ROUND),
    SCALAR("sin", "x", 1, 1, EXPR_SIN),
    SCALAR("split_part", "text, separator, position", 3, 3, EXPR_SPLIT_PART),
    SCALAR("sqrt", "x", 1, 1, EXPR_SQRT),
    AGGREGATE("stddev", "x", 1, 1, AGGREGATE_STDDEV),
    SCALAR("substr", "text, start[, length]", 2, 3, EXPR_SUBSTR),
    AGGREGATE("sum", "x", 1, 1, AGGREGATE_SUM),
    SCALAR("tan", "x", 1, 1, EXPR_TAN),
    SCALAR("upper", "text", 1, 1, EXPR_UPPER),
    AGGREGATE("var", "x", 1, 1, AGGREGATE_VAR),
    SCALAR("year", "date", 1, 1, EXPR_YEAR),
};

const Function *function_find(Text name) {
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        if (text_is_word(name, FUNCTIONS[i].name)) {
            return &FUNCTIONS[i];
        }
    }
    return NULL;
}

void function_list_names(Buffer *names) {
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        buffer_printf(names, "%s%s", i ? ", " : "", FUNCTIONS[i].name);
    }
}
