/* Columns of results from the merged states of at most BATCH_ROWS groups. */
#pragma once

#include "op/group/giants.h"

typedef struct Results {
    const States *states;
    const Giants *giants;
    uint32_t giant_ids[BATCH_ROWS + VECTOR_PAD]; /* by group, if there are bags */
    Isa isa;
    Workspace work;
    uint64_t random; /* for pivots */
} Results;

Status results_compute(Results *results, uint32_t aggregate, Vector *out, Error *err);
