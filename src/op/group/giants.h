/* The groups that have too many values in bags to send to one rank. A sample finds them and their
 * values are set aside. Quantiles are then selected where the values lie, and every rank ends up
 * with the results. Which groups are taken for giants never changes a result. */
#pragma once

#include "op/group/exact.h"
#include "op/group/partials.h"
#include "op/key_table.h"

/* Set the first two members and zero the rest to start. */
typedef struct Giants {
    Runtime *runtime;
    const States *states; /* whose bags have agreed on their codings */
    uint64_t bytes;       /* about the most that any other group has */
    uint32_t count;
    KeyTable *table;
    Spool *runs; /* as selection.h has them */
    /* By set: that is, by giant and then by bag. */
    Slab sizes;
    Slab extents;
    /* By giant, then by aggregate. */
    Number *results;
} Giants;

void giants_free(Giants *giants);

/* Collective. It reads a spool of runs, and rewinds it. */
Status giants_choose(Giants *giants, PartialReader *runs, Error *err);
/* KEY_ABSENT for a group that is no giant. */
Status giants_find(Giants *giants, Batch keys, uint32_t *ids, Error *err);
Status giants_keep(Giants *giants, uint32_t id, const Run *run, Error *err);
/* Collective. */
Status giants_select(Giants *giants, Workspace *work, Status so_far, Error *err);

static inline size_t giants_set_count(const Giants *giants) {
    return (size_t)giants->count * giants->states->bag_count;
}

static inline uint64_t giants_size(const Giants *giants, uint32_t id, uint32_t bag) {
    return giants->sizes.words[(size_t)id * giants->states->bag_count + bag];
}

/* False if the giant has no value for that aggregate, a quantile. */
bool giants_result(const Giants *giants, uint32_t id, uint32_t aggregate, Number *result);
