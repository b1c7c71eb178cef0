#include "expr/step.h"

#include <math.h>

Status step_broadcast(Step *step, uint32_t rows, Error *err) {
    const Constant *const constant = &step->constant;
    const Number number = constant->number;
    const bool is_narrow = number.scale <= 18 && number.coefficient == (int64_t)number.coefficient;
    const Storage storage = step->type == TYPE_TEXT                       ? STORE_TEXT
                            : number.is_real || type_is_float(step->type) ? STORE_REAL
                            : is_narrow                                   ? STORE_INT
                                                                          : STORE_NUMBER;
    Vector *const out = &step->out;
    TRY(vector_prepare(out, storage, rows, err));
    out->scale = storage == STORE_INT ? number.scale : 0;
    for (uint32_t row = 0; row < rows; row++) {
        if (constant->is_missing) {
            vector_set_missing(out, row);
        } else if (storage == STORE_TEXT) {
            out->texts[row] = constant->text.data;
            out->sizes[row] = (uint32_t)constant->text.size;
        } else if (storage == STORE_REAL) {
            out->reals[row] = number.real;
        } else if (storage == STORE_INT) {
            out->ints[row] = (int64_t)number.coefficient;
        } else {
            out->numbers[row] = number;
        }
    }
    step->value = out;
    return OK;
}

void step_free_vectors(Step *step) {
    vector_free(&step->out);
    vector_free(&step->scaled);
    vector_free(&step->reals);
    step->value = NULL;
}

Status step_prepare(Step *step, const Run *run, Storage storage) {
    step->value = &step->out;
    return vector_prepare(&step->out, storage, run->rows, run->err);
}

static void merge_masks(Step *step, const Run *run) {
    for (uint32_t i = 0; i < MAX_STEP_ARGUMENTS && step->arguments[i]; i++) {
        const uint8_t *const missing = step_argument(step, i)->missing;
        if (missing) {
            run->kernels->merge_masks(vector_mask(&step->out), missing, run->rows);
        }
    }
}

Status step_prepare_masked(Step *step, const Run *run, Storage storage) {
    TRY(step_prepare(step, run, storage));
    merge_masks(step, run);
    for (uint32_t row = 0; step->out.missing && row < run->rows; row++) {
        if (step->out.missing[row]) {
            vector_set_missing(&step->out, row);
        }
    }
    return OK;
}

void step_mark_nan(Step *step, const Run *run) {
    uint8_t *restrict const missing = vector_mask(&step->out);
    const double *const reals = step->out.reals;
    for (uint32_t row = 0, rows = run->rows; row < rows; row++) {
        missing[row] |= reals[row] != reals[row];
    }
}

void step_settle_mask(Step *step, const Run *run) {
    if (step->out.missing && !memchr(step->out.missing, 1, run->rows)) {
        step->out.missing = NULL;
    }
}

void step_clear_missing(Step *step, const Run *run) {
    step_settle_mask(step, run);
    if (step->out.missing) {
        run->kernels->clear_values(step->out.ints, step->out.missing, run->rows);
    }
}

void step_inherit_missing(Step *step, const Run *run) {
    merge_masks(step, run);
    step_clear_missing(step, run);
}

const uint8_t *mask_or_zeros(const Vector *vector) {
    static const uint8_t ZEROS[BATCH_ROWS] = {0};
    return vector->missing ? vector->missing : ZEROS;
}

static uint32_t rows_to_convert(const Step *step, const Run *run) {
    return step_is_constant(step) ? step->value->rows : run->rows;
}

Status step_reals(Step *step, const Run *run, const double **reals) {
    const Vector *const from = step->value;
    Vector *const to = &step->reals;
    if (from->storage != STORE_REAL && !(step_is_constant(step) && to->rows)) {
        TRY(vector_prepare(to, STORE_REAL, rows_to_convert(step, run), run->err));
        step->magnitude =
            from->storage == STORE_INT
                ? run->kernels->ints_to_reals(to->reals, from->ints,
                                              (double)POWERS_OF_TEN[from->scale], to->rows)
                : UINT64_MAX;
        for (uint32_t row = 0; step->magnitude >= CONVERTIBLE_MAGNITUDE && row < to->rows; row++) {
            to->reals[row] = number_to_double(vector_number(from, row));
        }
    }
    *reals = from->storage == STORE_REAL ? from->reals : to->reals;
    return OK;
}

/* `ints` is NULL if some value would overflow. */
static Status ints_at_scale(Step *step, const Run *run, int32_t scale, const int64_t **ints) {
    const Vector *const from = step->value;
    Vector *const to = &step->scaled;
    if (from->scale != scale && !(step_is_constant(step) && to->scale == scale)) {
        TRY(vector_prepare(to, STORE_INT, rows_to_convert(step, run), run->err));
        const int64_t factor = POWERS_OF_TEN[scale - from->scale];
        to->scale = run->kernels->scale_ints(to->ints, from->ints, factor, to->rows) ? scale : 0;
    }
    *ints = from->scale == scale ? from->ints : to->scale == scale ? to->ints : NULL;
    return OK;
}

Status step_align(Step *a, Step *b, const Run *run, AlignedInts *aligned) {
    *aligned = (AlignedInts){0};
    if (a->value->storage != STORE_INT || b->value->storage != STORE_INT) {
        return OK;
    }
    AlignedInts both = {.scale =
                            a->value->scale > b->value->scale ? a->value->scale : b->value->scale};
    TRY(ints_at_scale(a, run, both.scale, &both.a));
    TRY(ints_at_scale(b, run, both.scale, &both.b));
    if (both.a && both.b) {
        *aligned = both;
    }
    return OK;
}

Status step_map_values(Step *step, const Run *run, ValueFunction *function) {
    const bool is_float = type_is_float(step->type);
    TRY(step_prepare_masked(step, run, is_float ? STORE_REAL : STORE_NUMBER));
    const Vector *const a = step_argument(step, 0);
    const Vector *const b = step->arguments[1] ? step_argument(step, 1) : NULL;
    Vector *const out = &step->out;
    for (uint32_t row = 0; row < run->rows; row++) {
        Number result;
        if (vector_is_missing(out, row)) {
            continue;
        }
        if (!function(step->kind, vector_number(a, row),
                      b ? vector_number(b, row) : number_exact(0, 0), &result)) {
            vector_set_missing(out, row);
        } else if (is_float) {
            out->reals[row] = number_to_double(result);
        } else {
            out->numbers[row] = result;
        }
    }
    vector_narrow(out);
    return OK;
}

bool number_as_decimal(Number number, Number *decimal) {
    const double size = fabs(number.real);
    if (!number.is_real || size == 0) {
        *decimal = number.is_real ? number_exact(0, 0) : number;
        return true;
    }
    if (!(size <= 1e38)) { /* that double lies just below 10^38 */
        return false;
    }
    if (size == floor(size)) {
        *decimal = number_exact((Int128)number.real, 0);
        return true;
    }
    uint64_t digits = 0;
    int32_t exponent = 0;
    real_shortest(number.real, &digits, &exponent);
    *decimal = number_exact(number.real < 0 ? -(Int128)digits : (Int128)digits, -exponent);
    return -exponent <= NUMBER_DIGITS;
}

bool number_as_count(Number number, int64_t *count) {
    const int64_t limit = INT64_C(1) << 40;
    if (number.is_real) {
        *count = (int64_t)fmax(fmin(number.real, (double)limit), (double)-limit);
        return number.real == floor(number.real);
    }
    const Number whole = number.scale ? number_reduce(number) : number;
    *count = whole.coefficient > limit    ? limit
             : whole.coefficient < -limit ? -limit
                                          : (int64_t)whole.coefficient;
    return whole.scale == 0;
}
