/* Steps that bring in a vector or change its type. */
#include "base/cell.h"
#include "expr/step.h"

#include <float.h>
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

/* `wide` is the nearest double to the row's value. Rounding it again gives the nearest float32,
 * unless it lies halfway between two. A number beyond float32's range stays as it is, so that it
 * still differs from infinity. */
static inline double nearest_float32(const Vector *in, uint32_t row, double wide) {
    const bool may_be_halfway =
        (load_u64(&wide) & 0x1fffffff) == 0x10000000 || (wide != 0 && fabs(wide) < FLT_MIN);
    const float rounded = may_be_halfway ? number_to_float(vector_number(in, row)) : (float)wide;
    return isinf(rounded) ? wide : rounded;
}

Status run_to_float(Step *step, const Run *run) {
    const Vector *const in = step_argument(step, 0);
    const double *reals = NULL;
    TRY(step_reals(step->arguments[0], run, &reals));
    TRY(step_prepare(step, run, STORE_REAL));
    step->out.missing = in->missing;
    if (step->type == TYPE_FLOAT64) {
        step->out.reals = (double *)reals;
        return OK;
    }
    for (uint32_t row = 0; row < run->rows; row++) {
        step->out.reals[row] = nearest_float32(in, row, reals[row]);
    }
    return OK;
}

Status run_to_text(Step *step, const Run *run) {
    Vector batch = *step_argument(step, 0);
    batch.rows = run->rows;
    step->value = &step->out;
    return vector_format(&step->out, &batch, step->arguments[0]->type, run->err);
}

bool text_to_value(Text text, Type type, Number *value) {
    const Text cell = text_trim(text);
    if (type == TYPE_BOOL) {
        return cell_to_boolean(cell, value);
    }
    return (type == TYPE_DATE ? cell_to_date : cell_to_number)(cell, &(CellStyle){0}, value);
}

Status run_from_text(Step *step, const Run *run) {
    TRY(step_prepare(step, run, STORE_NUMBER));
    for (uint32_t row = 0; row < run->rows; row++) {
        const Text text = text_trim(vector_text(step_argument(step, 0), row));
        if (text_to_value(text, step->type, &step->out.numbers[row])) {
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
