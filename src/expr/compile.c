/* A tree to steps: leaves, conversions, and the operations whose arguments are of fixed kinds. */
#include "base/date.h"
#include "expr/compiler.h"

#include <math.h>

typedef struct Signature {
    StepFunction *function;
    Type result; /* TYPE_NUMBER becomes TYPE_FLOAT64 where an operand is a float */
    Reading arguments[MAX_STEP_ARGUMENTS];
} Signature;

#define OF_NUMBERS(function, result) \
    {                                \
        function, result, {          \
            READ_NUMBER, READ_NUMBER \
        }                            \
    }

static const Signature SIGNATURES[EXPR_KIND_COUNT] = {
    [EXPR_ADD] = OF_NUMBERS(run_arithmetic, TYPE_NUMBER),
    [EXPR_MULTIPLY] = OF_NUMBERS(run_arithmetic, TYPE_NUMBER),
    [EXPR_DIVIDE] = OF_NUMBERS(run_divide, TYPE_FLOAT64),
    [EXPR_REMAINDER] = OF_NUMBERS(run_remainder, TYPE_NUMBER),
    [EXPR_ABS] = OF_NUMBERS(run_abs, TYPE_NUMBER),
    [EXPR_ROUND] = OF_NUMBERS(run_round, TYPE_NUMBER),
    [EXPR_FLOOR] = OF_NUMBERS(run_round, TYPE_NUMBER),
    [EXPR_CEIL] = OF_NUMBERS(run_round, TYPE_NUMBER),
    [EXPR_SQRT] = OF_NUMBERS(run_formula, TYPE_FLOAT64),
    [EXPR_POW] = OF_NUMBERS(run_real_function, TYPE_FLOAT64),
    [EXPR_EXP] = OF_NUMBERS(run_real_function, TYPE_FLOAT64),
    [EXPR_LN] = OF_NUMBERS(run_real_function, TYPE_FLOAT64),
    [EXPR_LOG10] = OF_NUMBERS(run_real_function, TYPE_FLOAT64),
    [EXPR_SIN] = OF_NUMBERS(run_real_function, TYPE_FLOAT64),
    [EXPR_COS] = OF_NUMBERS(run_real_function, TYPE_FLOAT64),
    [EXPR_TAN] = OF_NUMBERS(run_real_function, TYPE_FLOAT64),
    [EXPR_ATAN2] = OF_NUMBERS(run_real_function, TYPE_FLOAT64),
    [EXPR_LIKE] = {run_like, TYPE_BOOL, {READ_TEXT, READ_TEXT}},
    [EXPR_LOWER] = {run_change_case, TYPE_TEXT, {READ_TEXT}},
    [EXPR_UPPER] = {run_change_case, TYPE_TEXT, {READ_TEXT}},
    [EXPR_LENGTH] = {run_length, TYPE_INT64, {READ_TEXT}},
    [EXPR_SUBSTR] = {run_substr, TYPE_TEXT, {READ_TEXT, READ_NUMBER, READ_NUMBER}},
    [EXPR_SPLIT_PART] = {run_split_part, TYPE_TEXT, {READ_TEXT, READ_TEXT, READ_NUMBER}},
    [EXPR_YEAR] = {run_date_part, TYPE_INT64, {READ_DATE}},
    [EXPR_MONTH] = {run_date_part, TYPE_INT64, {READ_DATE}},
    [EXPR_DAY] = {run_date_part, TYPE_INT64, {READ_DATE}},
    [EXPR_HOUR] = {run_date_part, TYPE_INT64, {READ_DATE}},
};

Status add_operation(Compiler *compiler, StepFunction *function, ExprKind kind, Type type, Step *a,
                     Step *b, Step **step) {
    const Step model = {.function = function, .kind = kind, .type = type, .arguments = {a, b}};
    return program_add_step(compiler->program, &model, step, compiler->err);
}

static Status add_constant(Compiler *compiler, Type type, Constant constant, Step **step) {
    return program_add_constant(compiler->program, type, constant, step, compiler->err);
}

Status add_number(Compiler *compiler, Number number, Step **step) {
    return add_constant(compiler, TYPE_NUMBER, (Constant){.number = number}, step);
}

Status add_missing(Compiler *compiler, Type type, Step **step) {
    return add_constant(compiler, type, (Constant){.is_missing = true}, step);
}

Status convert_to_float(Compiler *compiler, Type type, Step **step) {
    return type_is_float((*step)->type)
               ? OK
               : add_operation(compiler, run_to_float, EXPR_NUMBER, type, *step, NULL, step);
}

Status convert_from_text(Compiler *compiler, const Expr *expr, Type type, Step **step) {
    if (!step_is_constant(*step)) {
        const Step model = {
            .function = run_from_text, .type = type, .arguments = {*step}, .expr = expr};
        return program_add_step(compiler->program, &model, step, compiler->err);
    }
    Constant constant = (*step)->constant;
    if (!constant.is_missing && !text_to_value(constant.text, type, &constant.number)) {
        return fail_expr(compiler->err, expr, "'%s' is not a %s", text_excerpt(constant.text).text,
                         type == TYPE_DATE   ? "date, such as '2024-01-31'"
                         : type == TYPE_BOOL ? "condition"
                                             : "number");
    }
    return add_constant(compiler, type, constant, step);
}

Status convert_step(Compiler *compiler, const Expr *expr, Reading reading, Step **step) {
    const Type type = (*step)->type;
    const Type wanted = reading == READ_NUMBER ? TYPE_NUMBER
                        : reading == READ_DATE ? TYPE_DATE
                        : reading == READ_TEXT ? TYPE_TEXT
                                               : type;
    if (type == wanted || (wanted == TYPE_NUMBER && type_is_number(type))) {
        return OK;
    }
    if (step_is_constant(*step) && (*step)->constant.is_missing) {
        return add_missing(compiler, wanted, step);
    }
    if (wanted == TYPE_TEXT) {
        return add_operation(compiler, run_to_text, EXPR_TEXT, TYPE_TEXT, *step, NULL, step);
    }
    if (type == TYPE_TEXT) {
        return convert_from_text(compiler, expr, wanted, step);
    }
    if (wanted == TYPE_NUMBER && type == TYPE_BOOL) {
        (*step)->type = TYPE_NUMBER;
        return OK;
    }
    return fail_expr(compiler->err, expr, "%s is %s", text_excerpt(text_of(expr->text)).text,
                     wanted == TYPE_DATE
                         ? "not a date; a date stands in single quotes, as in '2024-01-31'"
                         : "a date, where a number is needed");
}

static Status compile_fraction(Compiler *compiler, const Expr *expr, Number *fraction) {
    Step *step = NULL;
    TRY(compile_as(compiler, expr, READ_NUMBER, &step));
    if (!step_is_constant(step) || step->constant.is_missing ||
        !number_as_decimal(step->constant.number, fraction) || fraction->coefficient < 0 ||
        number_compare(*fraction, number_exact(1, 0)) > 0) {
        return fail_expr(compiler->err, expr, "a quantile's fraction is a number from 0 to 1");
    }
    return OK;
}

static Status compile_aggregate(Compiler *compiler, const Expr *expr, Step **step) {
    const Scope *const scope = compiler->scope;
    if (!scope->aggregate) {
        return fail_expr(compiler->err, expr,
                         "%s() is an aggregate: it belongs in --agg or --having, and not inside "
                         "another aggregate",
                         expr->function->name);
    }
    AggregateCall call = {.kind = expr->count ? expr->function->aggregate : AGGREGATE_ROWS,
                          .call = expr,
                          .arguments = {expr->count ? expr->arguments[0] : NULL}};
    if (call.kind == AGGREGATE_CORR) {
        call.arguments[1] = expr->arguments[1];
    } else if (expr->count == 2) {
        TRY(compile_fraction(compiler, expr->arguments[1], &call.fraction));
    } else if (call.kind == AGGREGATE_QUANTILE) {
        call.fraction = number_exact(5, 1);
    }
    Operand operand;
    TRY(scope->aggregate(scope->context, &call, &operand, compiler->err));
    return program_add_input(compiler->program, operand, READ_VALUE, step, compiler->err);
}

static Status compile_column(Compiler *compiler, const Expr *expr, Reading reading, Step **step) {
    const Scope *const scope = compiler->scope;
    Operand operand;
    TRY(scope->column(scope->context, expr->string, reading, &operand, compiler->err));
    return program_add_input(compiler->program, operand, reading, step, compiler->err);
}

static Type arithmetic_type(const Step *a, const Step *b) {
    return type_is_float(a->type) || (b && type_is_float(b->type)) ? TYPE_FLOAT64 : TYPE_NUMBER;
}

static Status compile_negation(Compiler *compiler, const Expr *expr, Step **step) {
    Step *operand = NULL;
    Step *minus_one = NULL;
    TRY(compile_as(compiler, expr->arguments[0], READ_NUMBER, &operand));
    TRY(add_number(compiler, number_exact(-1, 0), &minus_one));
    const Type type = type_is_float(operand->type) ? operand->type : TYPE_NUMBER;
    return add_operation(compiler, run_arithmetic, EXPR_MULTIPLY, type, operand, minus_one, step);
}

/* The difference of two dates is in days. */
static Status compile_difference(Compiler *compiler, const Expr *expr, Step **step) {
    Step **sides = NULL;
    TRY(compile_alike(compiler, expr->arguments, 2, TO_SUBTRACT, READ_VALUE, &sides));
    Step *const a = sides[0];
    Step *b = sides[1];
    TRY(add_operation(compiler, run_arithmetic, EXPR_SUBTRACT, arithmetic_type(a, b), a, b, step));
    if (a->type != TYPE_DATE) {
        return OK;
    }
    TRY(add_number(compiler, number_exact(SECONDS_PER_DAY, 0), &b));
    return add_operation(compiler, run_divide, EXPR_DIVIDE, TYPE_FLOAT64, *step, b, step);
}

static bool is_two(const Step *step) {
    return step && step_is_constant(step) && number_to_double(step->constant.number) == 2;
}

static Status compile_call(Compiler *compiler, const Expr *expr, Step **step) {
    const Signature *const signature = &SIGNATURES[expr->kind];
    Step model = {.function = signature->function, .kind = expr->kind, .type = signature->result};
    TRY(compile_as(compiler, expr->arguments[0], signature->arguments[0], &model.arguments[0]));
    for (uint32_t i = 1; i < expr->count; i++) {
        TRY(compile_as(compiler, expr->arguments[i], signature->arguments[i], &model.arguments[i]));
    }
    Step *first = model.arguments[0];
    if (expr->kind == EXPR_POW && is_two(model.arguments[1])) {
        TRY(convert_to_float(compiler, TYPE_FLOAT64, &first));
        return add_operation(compiler, run_arithmetic, EXPR_MULTIPLY, TYPE_FLOAT64, first, first,
                             step);
    }
    if (expr->kind == EXPR_ABS && first->type == TYPE_FLOAT32) {
        model.type = TYPE_FLOAT32;
    } else if (model.type == TYPE_NUMBER) {
        model.type = arithmetic_type(first, expr->kind == EXPR_ROUND ? NULL : model.arguments[1]);
    }
    return program_add_step(compiler->program, &model, step, compiler->err);
}

static Status compile_node(Compiler *compiler, const Expr *expr, Reading reading, Step **step) {
    switch (expr->kind) {
    case EXPR_COLUMN:
        return compile_column(compiler, expr, reading, step);
    case EXPR_NUMBER:
        return add_number(compiler, expr->number, step);
    case EXPR_TEXT:
        return add_constant(compiler, TYPE_TEXT, (Constant){.text = text_of(expr->string)}, step);
    case EXPR_BOOL:
        return add_constant(compiler, TYPE_BOOL, (Constant){.number = expr->number}, step);
    case EXPR_NULL:
        return add_missing(compiler, TYPE_NUMBER, step);
    case EXPR_PI:
        return add_constant(compiler, TYPE_FLOAT64, (Constant){.number = number_real(M_PI)}, step);
    case EXPR_AGGREGATE:
        return compile_aggregate(compiler, expr, step);
    case EXPR_SUBTRACT:
        return compile_difference(compiler, expr, step);
    case EXPR_NEGATE:
        return compile_negation(compiler, expr, step);
    case EXPR_POSITIVE:
        return compile_as(compiler, expr->arguments[0], READ_NUMBER, step);
    case EXPR_EQUAL:
    case EXPR_NOT_EQUAL:
    case EXPR_LESS:
    case EXPR_LESS_EQUAL:
    case EXPR_GREATER:
    case EXPR_GREATER_EQUAL:
    case EXPR_BETWEEN:
    case EXPR_IN:
        return compile_comparison(compiler, expr, step);
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_NOT:
        return compile_logic(compiler, expr, step);
    case EXPR_IS_NULL:
        return compile_is_null(compiler, expr->arguments[0], step);
    case EXPR_IF:
    case EXPR_COALESCE:
    case EXPR_NULLIF:
    case EXPR_LEAST:
    case EXPR_GREATEST:
        return compile_choice(compiler, expr, reading, step);
    default:
        return compile_call(compiler, expr, step);
    }
}

Status compile_as(Compiler *compiler, const Expr *expr, Reading reading, Step **step) {
    TRY(compile_node(compiler, expr, reading, step));
    return convert_step(compiler, expr, reading, step);
}

Status expr_compile(Runtime *runtime, const Expr *expr, const Scope *scope, Reading reading,
                    Program **program, Error *err) {
    TRY(program_create(runtime->isa, program, err));
    Compiler compiler = {*program, scope, err};
    Step *result = NULL;
    Status status = compile_as(&compiler, expr, reading, &result);
    if (status == OK) {
        status = program_finish(*program, result, err);
    }
    if (status != OK) {
        program_free(*program);
        *program = NULL;
    }
    return status;
}
