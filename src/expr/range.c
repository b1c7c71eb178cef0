/* Interval arithmetic. Rounding keeps order, so the ends need no margin: each is what the step
 * itself would give for some ends of its arguments. */
#include "expr/program.h"

#include <math.h>

static const Range UNKNOWN = {NAN, NAN};

static Range range_of(const Step *step) {
    if (!step_is_constant(step)) {
        return step->range;
    }
    const double value = number_to_double(step->constant.number);
    return step->type == TYPE_TEXT || !isfinite(value) ? UNKNOWN : (Range){value, value};
}

static Range spanning(double a, double b, double c, double d) {
    return (Range){fmin(fmin(a, b), fmin(c, d)), fmax(fmax(a, b), fmax(c, d))};
}

static Range combine(ExprKind kind, Range a, Range b) {
    switch (kind) {
    case EXPR_ADD:
        return (Range){a.low + b.low, a.high + b.high};
    case EXPR_SUBTRACT:
        return (Range){a.low - b.high, a.high - b.low};
    case EXPR_MULTIPLY:
        return spanning(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
    case EXPR_DIVIDE:
        return b.low > 0 || b.high < 0
                   ? spanning(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high)
                   : UNKNOWN;
    case EXPR_SQRT:
        return (Range){sqrt(fmax(a.low, 0)), sqrt(fmax(a.high, 0))};
    case EXPR_ABS:
        return (Range){fmax(0, fmax(a.low, -a.high)), fmax(-a.low, a.high)};
    case EXPR_LESS:
        return (Range){a.high < b.low, a.low < b.high};
    case EXPR_LESS_EQUAL:
        return (Range){a.high <= b.low, a.low <= b.high};
    case EXPR_AND:
        return (Range){fmin(a.low, b.low), fmin(a.high, b.high)};
    case EXPR_OR:
        return (Range){fmax(a.low, b.low), fmax(a.high, b.high)};
    case EXPR_NOT:
        return (Range){1 - a.high, 1 - a.low};
    default:
        return UNKNOWN;
    }
}

Range program_range(Program *program, const Range *slots) {
    for (Step *step = program->first; step; step = step->next) {
        Step *const *const sides = step->arguments;
        if (!type_is_float(step->type) && step->type != TYPE_BOOL) {
            return UNKNOWN;
        }
        if (step->function == run_input) {
            step->range = slots[step->slot];
        } else {
            const Range a = range_of(sides[0]);
            const Range b = sides[1] ? range_of(sides[1]) : a;
            step->range = isnan(a.low) || isnan(b.low) ? UNKNOWN : combine(step->kind, a, b);
        }
        if (!isfinite(step->range.low) || !isfinite(step->range.high)) {
            return UNKNOWN;
        }
    }
    return range_of(program->result);
}
