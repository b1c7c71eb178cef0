/* = != < and <=, between two texts or two numbers. The compiler turns > and >= around. */
#include "expr/step.h"

#include <math.h>

/* A decimal of fewer than 16 digits is the shortest form of its nearest double, so the two order
 * alike against any double. */
#define SURVIVES_A_DOUBLE UINT64_C(1000000000000000)

static Relation relation_of(ExprKind kind) {
    return kind == EXPR_EQUAL       ? IS_EQUAL
           : kind == EXPR_NOT_EQUAL ? IS_NOT_EQUAL
           : kind == EXPR_LESS      ? IS_LESS
                                    : IS_LESS_EQUAL;
}

static inline bool holds(Relation relation, int order) {
    static const uint8_t ORDERS[] = {
        [IS_EQUAL] = 2, [IS_NOT_EQUAL] = 5, [IS_LESS] = 1, [IS_LESS_EQUAL] = 3};
    return ORDERS[relation] >> ((order >= 0) + (order > 0)) & 1;
}

/* The first eight bytes of a padded text, in an integer that orders as they do. */
static inline uint64_t head_of(Text text) {
    const uint64_t head = __builtin_bswap64(load_u64(text.data));
    return text.size < sizeof head ? head & ~(UINT64_MAX >> (8 * text.size)) : head;
}

static void compare_texts(Step *step, const Run *run, Relation relation) {
    const bool is_turned = step_is_constant(step->arguments[0]);
    const Step *const other = step->arguments[!is_turned];
    int64_t *const out = step->out.ints;
    if (relation <= IS_NOT_EQUAL && step_is_constant(other)) {
        const Vector *const texts = step_argument(step, is_turned);
        run->kernels->match_texts(out, texts->texts, texts->sizes, vector_text(other->value, 0),
                                  relation == IS_NOT_EQUAL, run->rows);
        return;
    }
    for (uint32_t row = 0; row < run->rows; row++) {
        const Text a = vector_text(step_argument(step, 0), row);
        const Text b = vector_text(step_argument(step, 1), row);
        const int order = (head_of(a) > head_of(b)) - (head_of(a) < head_of(b));
        out[row] = holds(relation, order ? order : text_compare(a, b));
    }
}

/* `reals` is NULL if doubles would not compare as the values do. */
static Status faithful_reals(Step *step, const Run *run, const double **reals) {
    *reals = NULL;
    if (step->value->storage != STORE_NUMBER) {
        TRY(step_reals(step, run, reals));
    }
    if (step->value->storage == STORE_INT && step->magnitude >= SURVIVES_A_DOUBLE) {
        *reals = NULL;
    }
    return OK;
}

static Status compare_numbers(Step *step, const Run *run, Relation relation) {
    int64_t *const out = step->out.ints;
    AlignedInts ints;
    TRY(step_align(step->arguments[0], step->arguments[1], run, &ints));
    if (ints.a) {
        run->kernels->compare_ints(relation, out, ints.a, ints.b, run->rows);
        return OK;
    }
    const double *reals[2];
    TRY(faithful_reals(step->arguments[0], run, &reals[0]));
    TRY(faithful_reals(step->arguments[1], run, &reals[1]));
    if (reals[0] && reals[1]) {
        run->kernels->compare_reals(relation, out, reals[0], reals[1], run->rows);
        return OK;
    }
    for (uint32_t row = 0; row < run->rows; row++) {
        const Number a = vector_number(step_argument(step, 0), row);
        const Number b = vector_number(step_argument(step, 1), row);
        const bool has_nan = (a.is_real && isnan(a.real)) || (b.is_real && isnan(b.real));
        out[row] = has_nan ? relation == IS_NOT_EQUAL : holds(relation, number_compare(a, b));
    }
    return OK;
}

Status run_compare(Step *step, const Run *run) {
    TRY(step_prepare(step, run, STORE_INT));
    if (step->arguments[0]->type == TYPE_TEXT) {
        compare_texts(step, run, relation_of(step->kind));
    } else {
        TRY(compare_numbers(step, run, relation_of(step->kind)));
    }
    step_inherit_missing(step, run);
    return OK;
}
