/* An expression as it was parsed. */
#pragma once

#include "expr/expr.h"

typedef enum ExprKind {
    EXPR_COLUMN,
    EXPR_NUMBER,
    EXPR_TEXT,
    EXPR_BOOL,
    EXPR_NULL,
    EXPR_AGGREGATE,

    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE,
    EXPR_REMAINDER,
    EXPR_NEGATE,
    EXPR_POSITIVE,

    EXPR_EQUAL,
    EXPR_NOT_EQUAL,
    EXPR_LESS,
    EXPR_LESS_EQUAL,
    EXPR_GREATER,
    EXPR_GREATER_EQUAL,
    EXPR_BETWEEN,
    EXPR_IN,
    EXPR_LIKE,
    EXPR_IS_NULL,
    EXPR_AND,
    EXPR_OR,
    EXPR_NOT,

    EXPR_ABS,
    EXPR_SQRT,
    EXPR_POW,
    EXPR_EXP,
    EXPR_LN,
    EXPR_LOG10,
    EXPR_SIN,
    EXPR_COS,
    EXPR_TAN,
    EXPR_ATAN2,
    EXPR_PI,
    EXPR_ROUND,
    EXPR_FLOOR,
    EXPR_CEIL,
    EXPR_LEAST,
    EXPR_GREATEST,
    EXPR_COALESCE,
    EXPR_NULLIF,
    EXPR_IF,
    EXPR_LOWER,
    EXPR_UPPER,
    EXPR_LENGTH,
    EXPR_SUBSTR,
    EXPR_SPLIT_PART,
    EXPR_YEAR,
    EXPR_MONTH,
    EXPR_DAY,
    EXPR_HOUR,
    EXPR_KIND_COUNT
} ExprKind;

typedef struct Function {
    const char *name;
    const char *parameters; /* as a message shows them */
    uint32_t fewest, most;  /* arguments */
    ExprKind kind;
    AggregateKind aggregate;
} Function;

struct Expr {
    ExprKind kind;
    const Function *function; /* of a call */
    const Expr *const *arguments;
    uint32_t count;
    uint32_t depth;     /* levels below it */
    const char *string; /* a column's name or a text's value, unquoted */
    Number number;      /* of a number or a boolean */
    const char *text;   /* as typed */
    const char *source; /* the whole option */
    const char *place;  /* within `source`, for a caret */
};

/* By name in any letter case, or NULL. */
const Function *function_find(Text name);
void function_list_names(Buffer *names);

/* The name of the column that an entry of --agg gives when it has no `as`. NULL without memory. */
const char *expr_default_name(Arena *arena, const Expr *expr);

/* A usage error, followed by `source` with a caret under `place`. */
#define fail_at(err, source, place, ...) \
    (error_set_at(err, source, place, __VA_ARGS__), MPIMR_ERROR_USAGE)
#define fail_expr(err, expr, ...) fail_at(err, (expr)->source, (expr)->place, __VA_ARGS__)
void error_set_at(Error *err, const char *source, const char *place, const char *format, ...)
    PRINTF_LIKE(4, 5);
