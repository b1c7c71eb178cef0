/* One group's results from its totals. Each depends only on the totals' values, never on how they
 * are spread over planes. */
#pragma once

#include "op/group/exact.h"
#include "op/group/total.h"

/* Of one column. */
typedef struct Moments {
    const Total *sum, *squares;
} Moments;

/* False for an exact total past 38 digits. */
bool statistic_sum(Workspace *work, const Total *sum, uint32_t id, Number *result);
double statistic_mean(Workspace *work, const Total *sum, uint32_t id, int64_t count);
/* The sample variance of at least two values, or its root. */
double statistic_spread(Workspace *work, Moments x, uint32_t id, int64_t count, bool takes_root);
/* False if either column is constant. */
bool statistic_correlation(Workspace *work, Moments x, Moments y, const Total *products,
                           uint32_t id, int64_t count, double *result);
