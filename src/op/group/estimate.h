/* The statistics of many groups at once, as far as the estimate kernels can vouch for them. */
#pragma once

#include "op/group/states.h"

/* Gives each of at most BATCH_ROWS groups the double that statistics.h would, or else NaN. `kind`
 * is a sum of doubles, a mean, a spread or a correlation. Marks are ignored. */
void estimate_statistic(Isa isa, AggregateKind kind, const Sources *sources, const int64_t *counts,
                        uint32_t groups, double *results);
