/* The ranked records (see cut.h) that may be among the first k of all. They pile up unsorted, and
 * are pruned whenever they have doubled. */
#pragma once

#include "op/cut.h"
#include "op/record_list.h"

typedef struct Shortlist {
    const RankSpec *spec;
    Pile pile; /* the owner adds to it */
    uint64_t pruned_count;
    Buffer bound;         /* a key that k records match or beat; empty while there is none */
    bool is_bound_beaten; /* by a record since the last pruning, and not just tied with */
    Buffer pivot;         /* after merging: records past this key lose, unless it is empty */
    RecordList list;
} Shortlist;

void shortlist_free(Shortlist *shortlist);

/* Lists the indexes of the padded keys that reach the bound, and returns how many there are. Their
 * positions come after those of all records so far. */
uint32_t shortlist_admit(Shortlist *shortlist, const Text *keys, uint32_t count, uint32_t *passed);

static inline bool shortlist_is_due(const Shortlist *shortlist) {
    return (shortlist->is_bound_beaten || !shortlist->bound.size) &&
           shortlist->pile.count / 2 >= max_u64(shortlist->spec->limit, shortlist->pruned_count);
}

Status shortlist_prune(Shortlist *shortlist, Error *err);

/* Collective. With `*is_final`, rank 0's pile holds the result, in order, and the others are empty.
 * Else the lists are too long for that: they must be drained, sorted and cut.
 */
Status shortlist_merge(Shortlist *shortlist, bool *is_final, Error *err);
Status shortlist_drain(Shortlist *shortlist, Sorter *sorter, Error *err);
