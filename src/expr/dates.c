/* year, month, day and hour. */
#include "base/date.h"
#include "expr/step.h"

/* The calendar is consulted once for each day from 1900 to 2079, and for every row outside. */
enum { FIRST_KEPT_DAY = -25567, KEPT_DAYS = 1 << 16, SECONDS_PER_HOUR = 3600 };

static int32_t part_of(ExprKind kind, Number seconds) {
    const Civil civil = date_to_civil(seconds);
    return kind == EXPR_YEAR    ? civil.year
           : kind == EXPR_MONTH ? civil.month
           : kind == EXPR_DAY   ? civil.day
                                : civil.hour;
}

static inline int64_t divide_down(int64_t value, int64_t unit) {
    return value / unit - (value % unit < 0);
}

static void find_parts(ExprKind kind, const Vector *in, uint16_t *kept, Vector *out) {
    const int64_t unit = POWERS_OF_TEN[in->scale];
    const bool is_whole = in->scale == 0;
    for (uint32_t row = 0; row < out->rows; row++) {
        const int64_t seconds = is_whole ? in->ints[row] : divide_down(in->ints[row], unit);
        const uint64_t since = (uint64_t)seconds - (uint64_t)FIRST_KEPT_DAY * SECONDS_PER_DAY;
        const uint64_t day = since / SECONDS_PER_DAY;
        if (day >= KEPT_DAYS) {
            out->ints[row] = part_of(kind, number_exact(seconds, 0));
        } else if (kind == EXPR_HOUR) {
            out->ints[row] = (int64_t)(since % SECONDS_PER_DAY / SECONDS_PER_HOUR);
        } else {
            if (!kept[day]) {
                kept[day] = (uint16_t)part_of(kind, number_exact(seconds, 0));
            }
            out->ints[row] = kept[day];
        }
    }
}

Status run_date_part(Step *step, const Run *run) {
    const Vector *const in = step_argument(step, 0);
    TRY(step_prepare(step, run, STORE_INT));
    if (in->storage == STORE_INT && !step_is_constant(step->arguments[0])) {
        if (!step->kept_parts &&
            !(step->kept_parts = arena_array(run->arena, KEPT_DAYS, sizeof *step->kept_parts))) {
            return fail_memory(run->err);
        }
        find_parts(step->kind, in, step->kept_parts, &step->out);
    } else {
        for (uint32_t row = 0; row < run->rows; row++) {
            step->out.ints[row] = part_of(step->kind, vector_number(in, row));
        }
    }
    step_inherit_missing(step, run);
    return OK;
}
