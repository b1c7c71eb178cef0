/* Finding one way to read the expressions that are compared with, or chosen among, each other. */
#include "base/format.h"
#include "expr/compiler.h"

/* What the expressions are, before the columns among them are read. */
typedef struct Census {
    bool has_date;
    bool has_number;        /* typed in or computed */
    bool has_bool;          /* or a boolean column */
    bool has_number_column; /* which is also the type of a column with no values */
    bool has_text;          /* computed, or a column */
    bool has_shown_numbers; /* a number column that showed some */
    uint32_t quoted;        /* text constants */
    uint32_t quoted_numbers, quoted_dates;
} Census;

static void count_quoted(Census *census, Text text) {
    Number value;
    census->quoted++;
    census->quoted_numbers += text_to_value(text, TYPE_NUMBER, &value);
    census->quoted_dates += text_to_value(text, TYPE_DATE, &value);
}

/* Compiles what is not a column, and leaves `*step` NULL for a column. */
static Status survey(Compiler *compiler, const Expr *expr, Census *census, Step **step) {
    const Scope *const scope = compiler->scope;
    const bool is_column = expr->kind == EXPR_COLUMN;
    OwnType own = {0};
    if (is_column) {
        TRY(scope->type_of(scope->context, expr->string, &own, compiler->err));
    } else {
        TRY(compile_as(compiler, expr, READ_VALUE, step));
        own.type = (*step)->type;
        if (expr->kind == EXPR_NULL) {
            return OK;
        }
        if (step_is_constant(*step) && own.type == TYPE_TEXT) {
            count_quoted(census, (*step)->constant.text);
            return OK;
        }
    }
    const Type type = own.type;
    census->has_date |= type == TYPE_DATE;
    census->has_bool |= type == TYPE_BOOL;
    census->has_text |= type == TYPE_TEXT;
    census->has_number |= type_is_number(type) && !is_column;
    census->has_number_column |= type_is_number(type) && is_column;
    census->has_shown_numbers |= type_is_number(type) && is_column && !own.is_default;
    return OK;
}

/* READ_VALUE if they are alike as they are, or there is text that must spell a boolean. */
static Reading reading_to_compare(const Census *census, Purpose purpose) {
    if (census->has_date) {
        return READ_DATE;
    }
    if (purpose == TO_SUBTRACT) {
        return census->quoted_dates ? READ_DATE : READ_NUMBER;
    }
    if (census->has_number) {
        return READ_NUMBER;
    }
    if (census->has_bool || (!census->has_text && !census->quoted)) {
        return READ_VALUE;
    }
    if (purpose == TO_MATCH || !census->has_number_column ||
        (census->has_text && !census->has_shown_numbers)) {
        return READ_TEXT;
    }
    if (census->quoted_numbers == census->quoted) {
        return READ_NUMBER;
    }
    return census->quoted_dates == census->quoted ? READ_DATE : READ_TEXT;
}

static Reading reading_to_choose(const Census *census, Reading outer) {
    const bool has_numbers = census->has_number || census->has_number_column || census->has_bool;
    if (outer == READ_DATE || (census->has_date && census->quoted_dates == census->quoted)) {
        return READ_DATE;
    }
    if (outer == READ_NUMBER && !census->has_date) {
        return READ_NUMBER;
    }
    if (census->quoted || (census->has_text && !census->has_number)) {
        return READ_TEXT;
    }
    return census->has_text && has_numbers ? READ_NUMBER : READ_VALUE;
}

/* Text that is ranked as text goes through READ_ORDERED, which refuses a doubtful column. */
static Status read_column(Compiler *compiler, const Expr *expr, Reading reading, Purpose purpose,
                          Reading outer, Step **step) {
    const Scope *const scope = compiler->scope;
    OwnType own = {0};
    TRY(scope->type_of(scope->context, expr->string, &own, compiler->err));
    const bool is_own = reading == READ_VALUE || (reading == READ_TEXT && own.type == TYPE_TEXT);
    const bool is_ordered = purpose == TO_ORDER || outer == READ_ORDERED;
    TRY(compile_as(compiler, expr, is_ordered && is_own ? READ_ORDERED : reading, step));
    if (purpose == TO_MATCH || reading != READ_TEXT || is_own) {
        return OK;
    }
    /* So that coalesce(comm, 'none') also replaces a marker such as NA, and < leaves it out. */
    Step *is_missing = NULL;
    TRY(compile_is_null(compiler, expr, &is_missing));
    return add_missing_where(compiler, is_missing, step);
}

static Status type_nulls(Compiler *compiler, const Expr *const *exprs, uint32_t count,
                         Step **steps) {
    uint32_t typed = 0;
    while (typed < count && exprs[typed]->kind == EXPR_NULL) {
        typed++;
    }
    for (uint32_t i = 0; typed < count && i < count; i++) {
        if (exprs[i]->kind == EXPR_NULL) {
            TRY(add_missing(compiler, steps[typed]->type, &steps[i]));
        }
    }
    return OK;
}

Status compile_alike(Compiler *compiler, const Expr *const *exprs, uint32_t count, Purpose purpose,
                     Reading outer, Step ***steps) {
    Step **const all = *steps = arena_array(&compiler->program->arena, count, sizeof *all);
    if (!all) {
        return fail_memory(compiler->err);
    }
    Census census = {0};
    for (uint32_t i = 0; i < count; i++) {
        TRY(survey(compiler, exprs[i], &census, &all[i]));
    }
    const Reading reading = purpose == TO_CHOOSE ? reading_to_choose(&census, outer)
                                                 : reading_to_compare(&census, purpose);
    for (uint32_t i = 0; i < count; i++) {
        TRY(all[i] ? convert_step(compiler, exprs[i], reading, &all[i])
                   : read_column(compiler, exprs[i], reading, purpose, outer, &all[i]));
        if (reading == READ_VALUE && all[i]->type == TYPE_TEXT) {
            TRY(convert_from_text(compiler, exprs[i], TYPE_BOOL, &all[i]));
        }
    }
    return type_nulls(compiler, exprs, count, all);
}

static bool prints_alike_as_float32(const Step *step) {
    if (!step_is_constant(step)) {
        return false;
    }
    char wide[FORMAT_ROOM];
    char narrow[FORMAT_ROOM];
    const char *const wide_end = format_double(wide, number_to_double(step->constant.number));
    const char *const narrow_end = format_float(narrow, number_to_float(step->constant.number));
    return text_equal((Text){wide, (size_t)(wide_end - wide)},
                      (Text){narrow, (size_t)(narrow_end - narrow)});
}

Status convert_to_one_type(Compiler *compiler, Step **steps, uint32_t count) {
    bool are_same = true;
    bool has_float = false;
    bool fit_float32 = true;
    for (uint32_t i = 0; i < count; i++) {
        const Type type = steps[i]->type;
        are_same &= type == steps[0]->type;
        has_float |= type_is_float(type);
        fit_float32 &= type_is_float(type) ? type == TYPE_FLOAT32
                                           : type != TYPE_TEXT && prints_alike_as_float32(steps[i]);
    }
    const Type common = !has_float ? TYPE_NUMBER : fit_float32 ? TYPE_FLOAT32 : TYPE_FLOAT64;
    for (uint32_t i = 0; !are_same && i < count; i++) {
        if (has_float) {
            TRY(convert_to_float(compiler, common, &steps[i]));
        }
        steps[i]->type = common;
    }
    return OK;
}
