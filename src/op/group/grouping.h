/* The grouper's state and steps, for the files that make it up. */
#pragma once

#include "op/group/merger.h"
#include "op/group/results.h"
#include "op/group_order.h"

/* count_distinct of a text column. */
typedef struct Distinct {
    uint32_t column;
    Total *counts;
    GroupSpec spec;
    Grouper *pairs;
} Distinct;

struct Grouper {
    Runtime *runtime;
    const GroupSpec *spec;
    uint64_t share;
    Arena arena;
    States states;
    Distinct *distincts;
    uint32_t distinct_count;
    uint64_t *has_exact_keys; /* by key column */

    KeyTable *table; /* NULL without keys */
    uint64_t trial_groups;
    uint64_t trial_rows, trial_hits;
    uint32_t failed_trials;
    uint32_t bypass_rows; /* until the next trial */
    GroupOrder *order;
    RowCodec *codec;
    Spool *state_spool, *run_spool;

    bool has_no_giants; /* its maker knows that every group is small */
    Giants giants;
    Merger merger;
    Results results;
    Vector *outputs;
    const Vector **columns;

    uint32_t ids[BATCH_ROWS + VECTOR_PAD];
    PartialReader reader;
    Record records[BATCH_ROWS];
};

/* Its tables stay within `share` bytes. */
Status grouping_create(Runtime *runtime, const GroupSpec *spec, uint64_t share, Grouper **grouper,
                       Error *err);
/* Makes new groups as needed. Without keys, `*ids` is NULL. */
Status grouping_find_groups(Grouper *grouper, Batch keys, const uint32_t **ids, Error *err);
Status grouping_flush(Grouper *grouper, Error *err);
Status grouping_flush_if_due(Grouper *grouper, Error *err);
