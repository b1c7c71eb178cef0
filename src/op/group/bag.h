/* All the values of one column, by group, for quantiles. */
#pragma once

#include "base/runtime.h"
#include "op/keys/codes.h"

/* Set the coder's kernels and zero the rest to start. */
typedef struct Bag {
    Coder coder;
    size_t count;
    Slab codes;   /* as they came */
    Slab ids;     /* their groups, if there are keys */
    Slab grouped; /* by group, after bag_arrange() or when merging */
    Slab ends;    /* where each group's run of those ends */
    /* Of everything that was ever arranged. */
    Coding seen;
    uint64_t bound; /* above the magnitude of every CODES_INT value */
} Bag;

void bag_free(Bag *bag);
uint64_t bag_bytes(const Bag *bag);

/* Row i is of group ids[i], or of group 0 when `ids` is NULL. */
Status bag_add(Bag *bag, const uint32_t *ids, const Vector *values, Error *err);
Status bag_arrange(Bag *bag, uint32_t groups, Error *err);
/* Collective: frees the values and takes a coding that holds those of all ranks. */
void bag_agree(Bag *bag, Runtime *runtime);

/* After agreeing, groups come in turn, each with any number of runs of codes. */
Status bag_merge(Bag *bag, Coding coding, Text codes, Error *err);
Status bag_end_group(Bag *bag, uint32_t id, Error *err);

static inline int64_t *bag_group(const Bag *bag, uint32_t id, size_t *count) {
    const size_t start = id ? bag->ends.words[id - 1] : 0;
    *count = bag->ends.words[id] - start;
    return *count ? bag->grouped.ints + start * coding_width(bag->coder.coding) : NULL;
}
