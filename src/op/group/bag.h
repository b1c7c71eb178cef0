/* All the values of one column, by group, for quantiles and for counting distinct numbers. */
#pragma once

#include "kernel/keys.h"
#include "op/keys/survey.h"

/* Set the coder and zero the rest to start. With a coder for keys, the bag is a set. */
typedef struct Bag {
    Coder coder;
    size_t count;
    Slab codes;   /* as they came */
    Slab ids;     /* their groups, if there are keys */
    Slab grouped; /* by group, after bag_arrange() or when merging */
    Slab ends;    /* where each group's run of those ends */
    Slab slots;   /* for finding repeats */
    uint64_t salt[KEY_WORDS_MAX];
    CodeSurvey survey; /* of everything that was ever arranged */
} Bag;

/* No group is arranged or merged with many more values, so a set can number them in 32 bits. */
enum { BAG_VALUES_MAX = 1 << 26 };

static inline bool bag_is_set(const Bag *bag) {
    return bag->coder.is_for_keys;
}

void bag_free(Bag *bag);
uint64_t bag_bytes(const Bag *bag);

/* Row i is of group ids[i], or of group 0 when `ids` is NULL. */
Status bag_add(Bag *bag, const uint32_t *ids, const Vector *values, Error *err);
Status bag_arrange(Bag *bag, uint32_t groups, Error *err);
/* Leaves each arranged or merged group with one of each value. */
Status bag_drop_repeats(Bag *bag, uint32_t groups, Error *err);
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
