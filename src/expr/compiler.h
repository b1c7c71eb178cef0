/* What the parts of the compiler share. */
#pragma once

#include "expr/program.h"

typedef struct Compiler {
    Program *program;
    const Scope *scope;
    Error *err;
} Compiler;

/* compile.c */

/* With READ_NUMBER, READ_DATE or READ_TEXT, the step is of that kind. */
Status compile_as(Compiler *compiler, const Expr *expr, Reading reading, Step **step);
/* Converts `*step`, which was compiled from `expr`, to suit a reading. */
Status convert_step(Compiler *compiler, const Expr *expr, Reading reading, Step **step);
/* To TYPE_NUMBER, TYPE_DATE or TYPE_BOOL. */
Status convert_from_text(Compiler *compiler, const Expr *expr, Type type, Step **step);
/* `b` may be NULL. */
Status add_operation(Compiler *compiler, StepFunction *function, ExprKind kind, Type type, Step *a,
                     Step *b, Step **step);
Status add_number(Compiler *compiler, Number number, Step **step);
Status add_missing(Compiler *compiler, Type type, Step **step);
/* Rounds `*step` to a float type, unless it has one. */
Status convert_to_float(Compiler *compiler, Type type, Step **step);

/* unify.c */

/* Why several expressions need a common type. */
typedef enum Purpose { TO_MATCH, TO_ORDER, TO_SUBTRACT, TO_CHOOSE } Purpose;

/* Compiles them all to text, all to dates, or all to numbers and booleans. `outer` is how a chosen
 * one will be read. The steps live in the program's arena. */
Status compile_alike(Compiler *compiler, const Expr *const *exprs, uint32_t count, Purpose purpose,
                     Reading outer, Step ***steps);
/* Gives such steps one type, so that any of them can be the result. */
Status convert_to_one_type(Compiler *compiler, Step **steps, uint32_t count);

/* conditions.c */

/* A boolean step, from a boolean, a number, or text that spells one. */
Status compile_condition(Compiler *compiler, const Expr *expr, Step **step);
/* = != < <= > >=, between and in. */
Status compile_comparison(Compiler *compiler, const Expr *expr, Step **step);
Status compile_is_null(Compiler *compiler, const Expr *subject, Step **step);
/* and, or and not. */
Status compile_logic(Compiler *compiler, const Expr *expr, Step **step);
/* Makes `*step` missing wherever the condition is true. */
Status add_missing_where(Compiler *compiler, Step *condition, Step **step);
/* if, coalesce, nullif, least and greatest. */
Status compile_choice(Compiler *compiler, const Expr *expr, Reading reading, Step **step);
