#include "op/group/results.h"

#include "op/group/quantile.h"
#include "op/group/statistics.h"

Type aggregate_type(AggregateKind kind, Type argument) {
    switch (kind) {
    case AGGREGATE_ROWS:
    case AGGREGATE_COUNT:
    case AGGREGATE_COUNT_DISTINCT:
        return TYPE_INT64;
    case AGGREGATE_MIN:
    case AGGREGATE_MAX:
        return argument;
    case AGGREGATE_SUM:
    case AGGREGATE_QUANTILE:
        return argument == TYPE_DATE     ? TYPE_DATE
               : type_is_float(argument) ? TYPE_FLOAT64
                                         : TYPE_NUMBER;
    default:
        return TYPE_FLOAT64;
    }
}

static int64_t count_of(const Sources *sources, uint32_t id) {
    if (sources->distinct) {
        return total_count(sources->distinct, id);
    }
    return total_count(sources->rows, id) -
           (sources->missing ? total_count(sources->missing, id) : 0);
}

static Status compute_counts(const Sources *sources, uint32_t groups, Vector *out, Error *err) {
    TRY(vector_prepare(out, STORE_INT, groups, err));
    for (uint32_t id = 0; id < groups; id++) {
        out->ints[id] = count_of(sources, id);
    }
    return OK;
}

static Status compute_set_sizes(const Results *results, uint32_t bag, Vector *out, Error *err) {
    TRY(vector_prepare(out, STORE_INT, results->states->groups, err));
    for (uint32_t id = 0; id < out->rows; id++) {
        const uint32_t giant = results->giant_ids[id];
        size_t count = 0;
        bag_group(&results->states->bags[bag].bag, id, &count);
        out->ints[id] =
            (int64_t)(giant == KEY_ABSENT ? count : giants_size(results->giants, giant, bag));
    }
    return OK;
}

/* The usual case: exact values of one scale whose sums fit 64 bits. */
static bool copy_plain_sums(const Total *sum, Vector *out) {
    const Plane *const plane = sum->planes;
    if (sum->plane_count != 1 || plane->level || plane->scale >= (int32_t)COUNT_OF(POWERS_OF_TEN)) {
        return false;
    }
    for (uint32_t id = 0; id < out->rows; id++) {
        if (total_marks(sum, id) != MARK_VALUE) {
            return false;
        }
    }
    out->scale = plane->scale;
    memcpy(out->ints, plane->limbs.ints, out->rows * sizeof *out->ints);
    return true;
}

static Status compute_sums(Workspace *work, const Aggregate *aggregate, const Total *sum,
                           Vector *out, Error *err) {
    TRY(vector_prepare(out, STORE_INT, sum->groups, err));
    if (copy_plain_sums(sum, out)) {
        return OK;
    }
    TRY(vector_prepare(out, STORE_NUMBER, sum->groups, err));
    for (uint32_t id = 0; id < sum->groups; id++) {
        if (!total_marks(sum, id)) {
            vector_set_missing(out, id);
        } else if (!statistic_sum(work, sum, id, &out->numbers[id])) {
            return fail_data(err, "%s: a total has more than %d digits (avg has no such limit)",
                             aggregate->text, NUMBER_DIGITS);
        }
    }
    vector_narrow(out);
    return OK;
}

static bool statistic_of(Workspace *work, AggregateKind kind, const Sources *sources, uint32_t id,
                         double *result) {
    const int64_t count = count_of(sources, id);
    const Moments x = {sources->sums[0], sources->squares[0]};
    if (count < (kind == AGGREGATE_AVG ? 1 : 2)) {
        return false;
    }
    if (kind == AGGREGATE_CORR) {
        return statistic_correlation(work, x, (Moments){sources->sums[1], sources->squares[1]},
                                     sources->products, id, count, result);
    }
    *result = kind == AGGREGATE_AVG
                  ? statistic_mean(work, x.sum, id, count)
                  : statistic_spread(work, x, id, count, kind == AGGREGATE_STDDEV);
    return true;
}

static bool quantile_of(Results *results, uint32_t aggregate, uint32_t id, Number *result) {
    if (results->giant_ids[id] != KEY_ABSENT) {
        return giants_result(results->giants, results->giant_ids[id], aggregate, result);
    }
    const States *const states = results->states;
    const BagState *const bag = &states->bags[states->sources[aggregate].bag];
    size_t count = 0;
    int64_t *const codes = bag_group(&bag->bag, id, &count);
    if (codes) {
        *result = quantile_of_codes(&results->work, bag->bag.coder.coding, codes, count,
                                    states->spec->aggregates[aggregate].fraction,
                                    states->spec->values[bag->column], &results->random);
    }
    return codes != NULL;
}

Status results_compute(Results *results, uint32_t aggregate, Vector *out, Error *err) {
    const Aggregate *const asked = &results->states->spec->aggregates[aggregate];
    const Sources *const sources = &results->states->sources[aggregate];
    const uint32_t groups = results->states->groups;
    switch (asked->kind) {
    case AGGREGATE_ROWS:
    case AGGREGATE_COUNT:
        return compute_counts(sources, groups, out, err);
    case AGGREGATE_COUNT_DISTINCT:
        return sources->distinct ? compute_counts(sources, groups, out, err)
                                 : compute_set_sizes(results, sources->bag, out, err);
    case AGGREGATE_MIN:
    case AGGREGATE_MAX:
        return extreme_results(sources->extreme, out, err);
    case AGGREGATE_SUM:
        return compute_sums(&results->work, asked, sources->sums[0], out, err);
    case AGGREGATE_QUANTILE:
        TRY(vector_prepare(out, STORE_NUMBER, groups, err));
        for (uint32_t id = 0; id < groups; id++) {
            if (!quantile_of(results, aggregate, id, &out->numbers[id])) {
                vector_set_missing(out, id);
            }
        }
        vector_narrow(out);
        return OK;
    default:
        TRY(vector_prepare(out, STORE_REAL, groups, err));
        for (uint32_t id = 0; id < groups; id++) {
            if (!statistic_of(&results->work, asked->kind, sources, id, &out->reals[id])) {
                vector_set_missing(out, id);
            }
        }
        return OK;
    }
}
