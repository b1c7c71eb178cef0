/* Order and limit: the first k rows of all, or of each group, or every row sorted. */
#pragma once

#include "base/runtime.h"
#include "base/vector.h"

#define NO_LIMIT UINT64_MAX

typedef struct RankKey {
    bool is_text;
    bool descending;
} RankKey;

/* It and its arrays outlive the ranker. */
typedef struct RankSpec {
    const Field *groups;
    uint32_t group_count;
    const RankKey *keys; /* at least one */
    uint32_t key_count;
    const Field *payload; /* the columns that come out */
    uint32_t payload_count;
    uint64_t limit;
    bool ties;
    bool distinct;
} RankSpec;

typedef struct Ranker Ranker;

Status ranker_create(Runtime *runtime, const RankSpec *spec, Ranker **ranker, Error *err);
void ranker_free(Ranker *ranker); /* NULL is fine */

/* Local, in two steps, so that payload is read only for rows that may win. Offering lists those
 * rows, rising, in `*wanted`; if there are any, ranker_keep() follows with just their payload while
 * `groups` and `keys` are still valid.
 *
 * Row i has position first_position + i, and the lower position wins a tie. Positions rise from
 * call to call, and no two ranks share one. */
Status ranker_offer(Ranker *ranker, Batch groups, Batch keys, uint64_t first_position,
                    const uint32_t **wanted, uint32_t *wanted_count, Error *err);
Status ranker_keep(Ranker *ranker, Batch payload, Error *err);
/* True once rows whose first key, a number, is missing or strictly worse than `*bound` are sure to
 * lose. */
bool ranker_bound(const Ranker *ranker, Number *bound);

/* Collective. */
Status ranker_finish(Ranker *ranker, Status so_far, Error *err);
/* Local: this rank's part of the result, which follows the lower ranks' parts. No rows at the end.
 */
Status ranker_next(Ranker *ranker, Batch *payload, Error *err);
