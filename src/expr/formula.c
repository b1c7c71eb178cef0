/* Arithmetic on doubles. A tree of + - and * over floats, with at most a square root on top, runs
 * as one kernel call, so that its inner values never leave the nearest cache. */
#include "expr/step.h"

typedef struct Formula {
    Term terms[MAX_TERMS];
    uint32_t count;
} Formula;

static bool is_float_arithmetic(const Step *step) {
    return step->function == run_arithmetic && type_is_float(step->type);
}

void formula_absorb_arguments(Step *step) {
    if (!is_float_arithmetic(step) && step->kind != EXPR_SQRT) {
        return;
    }
    for (uint32_t i = 0; i < MAX_STEP_ARGUMENTS && step->arguments[i]; i++) {
        Step *const inner = step->arguments[i];
        const uint32_t total = step->absorbed + inner->absorbed + 1;
        if (is_float_arithmetic(inner) && inner->users == 1 && !inner->is_absorbed &&
            total < MAX_TERMS) {
            inner->is_absorbed = true;
            step->absorbed = total;
        }
    }
}

static Status add_term(Formula *formula, Step *step, Vector *out, const Run *run);

static Status add_side(Formula *formula, Step *step, Vector *out, const Run *run, TermSide *side) {
    if (step->is_absorbed) {
        TRY(add_term(formula, step, out, run));
        side->term = formula->count - 1;
        return OK;
    }
    if (step->value->missing) {
        run->kernels->merge_masks(vector_mask(out), step->value->missing, run->rows);
    }
    return step_reals(step, run, &side->values);
}

static Status add_term(Formula *formula, Step *step, Vector *out, const Run *run) {
    Term term = {.operation = step_operation(step)};
    TRY(add_side(formula, step->arguments[0], out, run, &term.a));
    if (step->arguments[1] && step->arguments[1] != step->arguments[0]) {
        TRY(add_side(formula, step->arguments[1], out, run, &term.b));
    } else {
        term.b = term.a;
    }
    formula->terms[formula->count++] = term;
    return OK;
}

Status run_formula(Step *step, const Run *run) {
    Vector *const out = &step->out;
    Formula formula;
    formula.count = 0;
    TRY(step_prepare(step, run, STORE_REAL));
    TRY(add_term(&formula, step, out, run));
    const Term *const last = &formula.terms[formula.count - 1];
    if (run->kernels->evaluate(out->reals, formula.terms, formula.count, run->rows)) {
        step_mark_nan(step, run);
    }
    if (last->operation == DO_DIVIDE) {
        uint8_t is_zero[BATCH_ROWS];
        run->kernels->mark_zeros(is_zero, last->b.values, UINT64_MAX >> 1, run->rows);
        run->kernels->merge_masks(vector_mask(out), is_zero, run->rows);
    }
    step_clear_missing(step, run);
    return OK;
}
