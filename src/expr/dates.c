/* year, month, day and hour. */
#include "base/date.h"
#include "expr/step.h"

Status run_date_part(Step *step, const Run *run) {
    const Vector *const in = step_argument(step, 0);
    const ExprKind kind = step->kind;
    TRY(step_prepare(step, run, STORE_INT));
    for (uint32_t row = 0; row < run->rows; row++) {
        const Civil civil = date_to_civil(vector_number(in, row));
        step->out.ints[row] = kind == EXPR_YEAR    ? civil.year
                              : kind == EXPR_MONTH ? civil.month
                              : kind == EXPR_DAY   ? civil.day
                                                   : civil.hour;
    }
    step_inherit_missing(step, run);
    return OK;
}
