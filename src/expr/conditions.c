/* Compiling comparisons, logic, and the functions that choose among their arguments. */
#include "expr/compiler.h"

#include <math.h>

/* Up to here, one vector comparison for each member is faster than a hash table. */
enum { SHORT_LIST = 6 };

/* Beside a binary float, any other number is first rounded to that float's type. */
static Status add_comparison(Compiler *compiler, ExprKind kind, Step *a, Step *b, Step **step) {
    if (type_is_float(a->type)) {
        TRY(convert_to_float(compiler, a->type, &b));
    } else if (type_is_float(b->type)) {
        TRY(convert_to_float(compiler, b->type, &a));
    }
    if (kind == EXPR_GREATER || kind == EXPR_GREATER_EQUAL) {
        const ExprKind turned = kind == EXPR_GREATER ? EXPR_LESS : EXPR_LESS_EQUAL;
        return add_operation(compiler, run_compare, turned, TYPE_BOOL, b, a, step);
    }
    return add_operation(compiler, run_compare, kind, TYPE_BOOL, a, b, step);
}

/* Joins `more` to `*step`, which is NULL before the first. */
static Status add_connection(Compiler *compiler, ExprKind kind, Step *more, Step **step) {
    if (!*step) {
        *step = more;
        return OK;
    }
    return add_operation(compiler, run_connect, kind, TYPE_BOOL, *step, more, step);
}

/* Moves to the front the members that a set of `subject`'s values can hold. */
static Status gather_constants(Compiler *compiler, const Step *subject, Step **members,
                               uint32_t count, uint32_t *constants) {
    for (uint32_t i = 0; i < count; i++) {
        Step *member = members[i];
        if (!step_is_constant(member) || member->constant.is_missing ||
            isnan(member->constant.number.real) ||
            (type_is_float(member->type) && !type_is_float(subject->type))) {
            continue;
        }
        if (type_is_float(subject->type)) {
            TRY(convert_to_float(compiler, subject->type, &member));
        }
        members[i] = members[*constants];
        members[(*constants)++] = member;
    }
    return OK;
}

static Status add_membership(Compiler *compiler, Step *subject, Step **members, uint32_t count,
                             Step **step) {
    uint32_t in_set = 0;
    TRY(gather_constants(compiler, subject, members, count, &in_set));
    *step = NULL;
    if (in_set > SHORT_LIST) {
        const Step model = {.function = run_in,
                            .type = TYPE_BOOL,
                            .arguments = {subject},
                            .members = members_create(&compiler->program->arena, members, in_set)};
        TRY(model.members ? program_add_step(compiler->program, &model, step, compiler->err)
                          : fail_memory(compiler->err));
    }
    for (uint32_t i = *step ? in_set : 0; i < count; i++) {
        Step *is_equal = NULL;
        TRY(add_comparison(compiler, EXPR_EQUAL, subject, members[i], &is_equal));
        TRY(add_connection(compiler, EXPR_OR, is_equal, step));
    }
    return OK;
}

Status compile_comparison(Compiler *compiler, const Expr *expr, Step **step) {
    const ExprKind kind = expr->kind;
    const bool is_match = kind == EXPR_EQUAL || kind == EXPR_NOT_EQUAL || kind == EXPR_IN;
    Step **sides = NULL;
    TRY(compile_alike(compiler, expr->arguments, expr->count, is_match ? TO_MATCH : TO_ORDER,
                      READ_VALUE, &sides));
    if (kind == EXPR_IN) {
        return add_membership(compiler, sides[0], sides + 1, expr->count - 1, step);
    }
    if (kind == EXPR_BETWEEN) {
        Step *is_below_top = NULL;
        TRY(add_comparison(compiler, EXPR_GREATER_EQUAL, sides[0], sides[1], step));
        TRY(add_comparison(compiler, EXPR_LESS_EQUAL, sides[0], sides[2], &is_below_top));
        return add_connection(compiler, EXPR_AND, is_below_top, step);
    }
    return add_comparison(compiler, kind, sides[0], sides[1], step);
}

Status compile_condition(Compiler *compiler, const Expr *expr, Step **step) {
    TRY(compile_as(compiler, expr, READ_VALUE, step));
    const Type type = (*step)->type;
    if (type == TYPE_BOOL) {
        return OK;
    }
    if (type == TYPE_TEXT) {
        return convert_from_text(compiler, expr, TYPE_BOOL, step);
    }
    if (type == TYPE_DATE) {
        return fail_expr(compiler->err, expr, "%s is a date, where a condition is needed",
                         text_excerpt(text_of(expr->text)).text);
    }
    Step *zero = NULL;
    TRY(add_number(compiler, number_exact(0, 0), &zero));
    return add_comparison(compiler, EXPR_NOT_EQUAL, *step, zero, step);
}

Status compile_is_null(Compiler *compiler, const Expr *subject, Step **step) {
    TRY(compile_as(compiler, subject, READ_PRESENCE, step));
    return add_operation(compiler, run_is_null, EXPR_IS_NULL, TYPE_BOOL, *step, NULL, step);
}

Status compile_logic(Compiler *compiler, const Expr *expr, Step **step) {
    TRY(compile_condition(compiler, expr->arguments[0], step));
    if (expr->kind == EXPR_NOT) {
        return add_operation(compiler, run_not, expr->kind, TYPE_BOOL, *step, NULL, step);
    }
    Step *second = NULL;
    TRY(compile_condition(compiler, expr->arguments[1], &second));
    return add_connection(compiler, expr->kind, second, step);
}

static Status add_if(Compiler *compiler, Step *condition, Step *then, Step *otherwise,
                     Step **step) {
    const Step model = {
        .function = run_if, .type = then->type, .arguments = {condition, then, otherwise}};
    return program_add_step(compiler->program, &model, step, compiler->err);
}

Status add_missing_where(Compiler *compiler, Step *condition, Step **step) {
    Step *missing = NULL;
    TRY(add_missing(compiler, (*step)->type, &missing));
    return add_if(compiler, condition, missing, *step, step);
}

static Status compile_nullif(Compiler *compiler, const Expr *expr, Reading reading, Step **step) {
    Step **sides = NULL;
    Step *is_equal = NULL;
    TRY(compile_alike(compiler, expr->arguments, 2, TO_MATCH, READ_VALUE, &sides));
    TRY(add_comparison(compiler, EXPR_EQUAL, sides[0], sides[1], &is_equal));
    *step = sides[0];
    /* A number column that was matched as text must not go on to be ranked as text. */
    if (expr_column(expr->arguments[0]) && sides[0]->type == TYPE_TEXT) {
        const Reading own = reading == READ_PRESENCE ? READ_VALUE : reading;
        TRY(compile_as(compiler, expr->arguments[0], own, step));
    }
    return add_missing_where(compiler, is_equal, step);
}

Status compile_choice(Compiler *compiler, const Expr *expr, Reading reading, Step **step) {
    const ExprKind kind = expr->kind;
    if (kind == EXPR_NULLIF) {
        return compile_nullif(compiler, expr, reading, step);
    }
    const uint32_t skipped = kind == EXPR_IF;
    const uint32_t count = expr->count - skipped;
    const bool is_extreme = kind == EXPR_LEAST || kind == EXPR_GREATEST;
    Step **choices = NULL;
    Step *condition = NULL;
    TRY(compile_alike(compiler, expr->arguments + skipped, count, is_extreme ? TO_ORDER : TO_CHOOSE,
                      reading, &choices));
    TRY(convert_to_one_type(compiler, choices, count));
    if (kind == EXPR_IF) {
        TRY(compile_condition(compiler, expr->arguments[0], &condition));
        return add_if(compiler, condition, choices[0], choices[1], step);
    }
    *step = choices[0];
    for (uint32_t i = 1; i < count; i++) {
        if (is_extreme) {
            TRY(add_comparison(compiler, kind == EXPR_LEAST ? EXPR_LESS : EXPR_GREATER, choices[i],
                               *step, &condition));
            TRY(add_if(compiler, condition, choices[i], *step, step));
        }
        TRY(add_operation(compiler, run_coalesce, kind, choices[0]->type, *step, choices[i], step));
    }
    return OK;
}
