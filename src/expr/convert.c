/* Steps that bring in a vector or change its type. */
#include "base/cell.h"
#include "expr/step.h"

#include <math.h>

static Status copy_truths(Step *step, const Run *run) {
    const Vector *const from = step->value;
    TRY(step_prepare(step, run, STORE_INT));
    step->out.missing = from->missing;
    for (uint32_t row = 0; row < run->rows; row++) {
        step->out.ints[row] = number_to_double(vector_number(from, row)) != 0;
    }
    return OK;
}

Status run_input(Step *step, const Run *run) {
    const Vector *const input = step->value = run->slots[step->slot];
    if (step->kind == EXPR_IS_NULL) { /* read for its presence, in any storage */
        return OK;
    }
    if (step->type == TYPE_BOOL && (input->storage != STORE_INT || input->scale != 0)) {
        return copy_truths(step, run);
    }
    if (type_is_float(step->type) && input->storage != STORE_REAL) {
        const double *reals = NULL;
        TRY(step_reals(step, run, &reals));
        step->reals.missing = input->missing;
        step->value = &step->reals;
    }
    return OK;
}

/* A number beyond float32's range stays as it is, so that it still differs from infinity. */
static bool round_to_float32(ExprKind kind, Number a, Number b, Number *result) {
    (void)kind, (void)b;
    const float rounded = number_to_float(a);
    *result = isinf(rounded) ? a : number_real(rounded);
    return true;
}

Status run_to_float(Step *step, const Run *run) {
    if (step->type == TYPE_FLOAT32) {
        return step_map_values(step, run, round_to_float32);
    }
    const double *reals = NULL;
    TRY(step_reals(step->arguments[0], run, &reals));
    TRY(step_prepare(step, run, STORE_REAL));
    step->out.reals = (double *)reals;
    step->out.missing = step_argument(step, 0)->missing;
    return OK;
}

Status run_to_text(Step *step, const Run *run) {
    Vector batch = *step_argument(step, 0);
    batch.rows = run->rows;
    step->value = &step->out;
    return vector_format(&step->out, &batch, step->arguments[0]->type, run->err);
}

Status run_from_text(Step *step, const Run *run) {
    TRY(step_prepare(step, run, STORE_NUMBER));
    const CellStyle plain = {0};
    const bool is_date = step->type == TYPE_DATE;
    for (uint32_t row = 0; row < run->rows; row++) {
        const Text text = text_trim(vector_text(step_argument(step, 0), row));
        Number *const number = &step->out.numbers[row];
        if (is_date ? cell_to_date(text, &plain, number) : cell_to_number(text, &plain, number)) {
            continue;
        }
        if (!cell_is_missing(text)) {
            return fail_data(run->err, "%s: \"%s\" is not a %s",
                             text_excerpt(text_of(step->expr->text)).text, text_excerpt(text).text,
                             type_name(step->type));
        }
        vector_set_missing(&step->out, row);
    }
    vector_narrow(&step->out);
    return OK;
}
