/* The grouper's state and steps, for the files that make it up. */
#pragma once

#include "op/group/loose_rows.h"
#include "op/group/merger.h"
#include "op/group/pace.h"
#include "op/group/results.h"
#include "op/group/word_merger.h"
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
    Pace pace;
    GroupOrder *order;
    RowCodec *codec;
    Spool *state_spool, *run_spool;
    uint64_t partial_count;

    RowWords *words; /* made when first needed */
    LooseRows loose;

    bool has_no_giants; /* its maker knows that every group is small */
    Giants giants;
    Merger merger;
    WordMerger *word_merger; /* in its place, if loose rows were shuffled */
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

/* intake.c */
Status intake_add(Grouper *grouper, Batch keys, Batch values, Error *err);
/* Also sends the loose rows so far the ordinary way. */
Status intake_stop_loosening(Grouper *grouper, Error *err);
Status grouping_need_words(Grouper *grouper, Error *err);
/* Makes new groups as needed. Without keys, `*ids` is NULL. */
Status grouping_find_groups(Grouper *grouper, Batch keys, const uint32_t **ids, Error *err);
Status grouping_flush(Grouper *grouper, Error *err);
Status grouping_flush_if_due(Grouper *grouper, Error *err);

/* finish.c */
uint64_t grouping_batch_bytes(const Grouper *grouper);
PartialReader *grouping_start_reading(Grouper *grouper, Spool *spool, bool takes);

/* word_shuffle.c; both are collective. Preparing leaves a word merger if that way is worth taking.
 */
Status word_shuffle_prepare(Grouper *grouper, Error *err);
Status word_shuffle_run(Grouper *grouper, Error *err);
