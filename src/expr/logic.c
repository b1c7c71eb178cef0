/* Three-valued logic, and choosing between two values. */
#include "expr/step.h"

Status run_connect(Step *step, const Run *run) {
    const Vector *const a = step_argument(step, 0);
    const Vector *const b = step_argument(step, 1);
    const bool either = step->kind == EXPR_OR;
    TRY(step_prepare(step, run, STORE_INT));
    run->kernels->connect(either, step->out.ints, a->ints, b->ints, run->rows);
    if (a->missing || b->missing) {
        run->kernels->connect_masks(either, vector_mask(&step->out), a->ints, mask_or_zeros(a),
                                    b->ints, mask_or_zeros(b), run->rows);
        step_settle_mask(step, run);
    }
    return OK;
}

Status run_not(Step *step, const Run *run) {
    uint8_t is_false[BATCH_ROWS];
    TRY(step_prepare(step, run, STORE_INT));
    run->kernels->mark_zeros(is_false, step_argument(step, 0)->ints, UINT64_MAX, run->rows);
    run->kernels->widen_mask(step->out.ints, is_false, run->rows);
    step_inherit_missing(step, run);
    return OK;
}

Status run_is_null(Step *step, const Run *run) {
    TRY(step_prepare(step, run, STORE_INT));
    run->kernels->widen_mask(step->out.ints, mask_or_zeros(step_argument(step, 0)), run->rows);
    return OK;
}

/* Takes `second` in the marked rows, and `first` in the others. */
static Status choose(Step *step, const Run *run, const uint8_t *mask, Step *first, Step *second) {
    const Vector *const a = first->value;
    const Vector *const b = second->value;
    const ElementwiseKernels *const kernels = run->kernels;
    Vector *const out = &step->out;
    AlignedInts ints;
    TRY(step_align(first, second, run, &ints));
    if (ints.a) {
        TRY(step_prepare(step, run, STORE_INT));
        kernels->select_values(out->ints, mask, ints.a, ints.b, run->rows);
        out->scale = ints.scale;
    } else if (a->storage == b->storage && (a->storage == STORE_REAL || a->storage == STORE_TEXT)) {
        TRY(step_prepare(step, run, a->storage));
        kernels->select_values(out->ints, mask, a->ints, b->ints, run->rows);
        if (a->storage == STORE_TEXT) {
            kernels->select_sizes(out->sizes, mask, a->sizes, b->sizes, run->rows);
        }
    } else {
        TRY(step_prepare(step, run, STORE_NUMBER));
        for (uint32_t row = 0; row < run->rows; row++) {
            const Vector *const from = mask[row] ? b : a;
            out->numbers[row] =
                vector_is_missing(from, row) ? number_exact(0, 0) : vector_number(from, row);
        }
    }
    if (a->missing || b->missing) {
        kernels->select_masks(vector_mask(out), mask, mask_or_zeros(a), mask_or_zeros(b),
                              run->rows);
        step_settle_mask(step, run);
    }
    vector_narrow(out);
    return OK;
}

Status run_if(Step *step, const Run *run) {
    uint8_t is_not_true[BATCH_ROWS];
    run->kernels->mark_zeros(is_not_true, step_argument(step, 0)->ints, UINT64_MAX, run->rows);
    return choose(step, run, is_not_true, step->arguments[1], step->arguments[2]);
}

Status run_coalesce(Step *step, const Run *run) {
    const Vector *const first = step_argument(step, 0);
    if (!first->missing) {
        step->value = first;
        return OK;
    }
    return choose(step, run, first->missing, step->arguments[0], step->arguments[1]);
}
