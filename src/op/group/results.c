#include "op/group/results.h"

#include "op/group/estimate.h"
#include "op/group/quantile.h"
#include "op/group/statistics.h"

#include <math.h>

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

static void list_counts(const Sources *sources, uint32_t groups, int64_t *counts) {
    const Total *const counted = sources->distinct ? sources->distinct : sources->rows;
    for (uint32_t id = 0; id < groups; id++) {
        counts[id] = total_count(counted, id);
    }
    for (uint32_t id = 0; sources->missing && id < groups; id++) {
        counts[id] -= total_count(sources->missing, id);
    }
}

static Status compute_counts(const Sources *sources, uint32_t groups, Vector *out, Error *err) {
    TRY(vector_prepare(out, STORE_INT, groups, err));
    list_counts(sources, groups, out->ints);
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

static bool statistic_of(Workspace *work, AggregateKind kind, const Sources *sources, uint32_t id,
                         int64_t count, double *result) {
    const Moments x = {sources->sums[0], sources->squares[0]};
    if (kind == AGGREGATE_CORR) {
        return statistic_correlation(work, x, (Moments){sources->sums[1], sources->squares[1]},
                                     sources->products, id, count, result);
    }
    *result = kind == AGGREGATE_SUM || kind == AGGREGATE_AVG
                  ? statistic_mean(work, x.sum, id, count)
                  : statistic_spread(work, x, id, count, kind == AGGREGATE_STDDEV);
    return true;
}

/* Estimates settle nearly all groups, and the rest are worked out exactly. A sum of doubles counts
 * as the mean of one. */
static Status compute_reals(Results *results, AggregateKind kind, const Sources *sources,
                            Vector *out, Error *err) {
    const uint32_t groups = results->states->groups;
    const Total *const x = sources->sums[0];
    const Total *const y = kind == AGGREGATE_CORR ? sources->sums[1] : x;
    int64_t counts[BATCH_ROWS];
    if (kind == AGGREGATE_SUM) {
        for (uint32_t id = 0; id < groups; id++) {
            counts[id] = total_marks(x, id) != 0;
        }
    } else {
        list_counts(sources, groups, counts);
    }
    TRY(vector_prepare(out, STORE_REAL, groups, err));
    estimate_statistic(results->isa, kind, sources, counts, groups, out->reals);
    const int64_t fewest = kind == AGGREGATE_SUM || kind == AGGREGATE_AVG ? 1 : 2;
    for (uint32_t id = 0; id < groups; id++) {
        const bool is_settled =
            !isnan(out->reals[id]) && !((total_marks(x, id) | total_marks(y, id)) & MARK_NAN);
        if (counts[id] < fewest || !(is_settled || statistic_of(&results->work, kind, sources, id,
                                                                counts[id], &out->reals[id]))) {
            vector_set_missing(out, id);
        }
    }
    return OK;
}

/* Whether the groups that have values all have these marks among those in `mask`. */
static bool are_all_marked(const Total *sum, uint8_t mask, uint8_t marks) {
    bool all = true;
    for (uint32_t id = 0; id < sum->groups; id++) {
        const uint8_t own = total_marks(sum, id);
        all &= (own == 0) | ((own & mask) == marks);
    }
    return all;
}

/* The usual case: exact values of one scale whose sums fit 64 bits. */
static bool has_plain_sums(const Total *sum) {
    return sum->plane_count == 1 && !sum->planes->level &&
           sum->planes->scale < (int32_t)COUNT_OF(POWERS_OF_TEN) &&
           are_all_marked(sum, MARK_REAL, 0);
}

static Status compute_sums(Results *results, const Aggregate *aggregate, const Sources *sources,
                           Vector *out, Error *err) {
    const Total *const sum = sources->sums[0];
    if (are_all_marked(sum, MARK_REAL, MARK_REAL)) {
        return compute_reals(results, AGGREGATE_SUM, sources, out, err);
    }
    const bool are_plain = has_plain_sums(sum);
    TRY(vector_prepare(out, are_plain ? STORE_INT : STORE_NUMBER, sum->groups, err));
    if (are_plain) {
        out->scale = sum->planes->scale;
        memcpy(out->ints, sum->planes->limbs.ints, out->rows * sizeof *out->ints);
    }
    for (uint32_t id = 0; id < sum->groups; id++) {
        if (!total_marks(sum, id)) {
            vector_set_missing(out, id);
        } else if (!are_plain && !statistic_sum(&results->work, sum, id, &out->numbers[id])) {
            return fail_data(err, "%s: a total has more than %d digits (avg has no such limit)",
                             aggregate->text, NUMBER_DIGITS);
        }
    }
    vector_narrow(out);
    return OK;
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
        return compute_sums(results, asked, sources, out, err);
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
        return compute_reals(results, asked->kind, sources, out, err);
    }
}
