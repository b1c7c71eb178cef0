/* Functions from doubles to doubles. Outside its domain each gives NaN, which becomes missing. */
#include "expr/step.h"

#include <math.h>

#define FILL(formula)                                \
    for (uint32_t row = 0; row < run->rows; row++) { \
        const double x = first[row];                 \
        out[row] = (formula);                        \
    }                                                \
    break

Status run_real_function(Step *step, const Run *run) {
    const double *first = NULL;
    TRY(step_reals(step->arguments[0], run, &first));
    const double *second = first;
    if (step->arguments[1]) {
        TRY(step_reals(step->arguments[1], run, &second));
    }
    TRY(step_prepare(step, run, STORE_REAL));
    double *const out = step->out.reals;
    switch (step->kind) {
    case EXPR_POW:
        FILL(x == 0 && second[row] < 0 ? NAN : pow(x, second[row]));
    case EXPR_ATAN2:
        FILL(atan2(x, second[row]));
    case EXPR_EXP:
        FILL(exp(x));
    case EXPR_LN:
        FILL(x > 0 ? log(x) : NAN);
    case EXPR_LOG10:
        FILL(x > 0 ? log10(x) : NAN);
    case EXPR_SIN:
        FILL(sin(x));
    case EXPR_COS:
        FILL(cos(x));
    default:
        FILL(tan(x));
    }
    step_mark_nan(step, run);
    step_inherit_missing(step, run);
    return OK;
}
