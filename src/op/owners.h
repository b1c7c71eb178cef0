/* Plans a sample sort. Rank 0 picks the ranks' ranges from a few samples of each. Then all samples
 * go to the ranks that own them, so that a rank can deal what arrives straight into its buckets. */
#pragma once

#include "op/splitters.h"

/* Picks the rank for a key, in place of ranges. */
typedef int32_t RouteFunction(void *context, Text key);

typedef struct Owners {
    Runtime *runtime;
    RouteFunction *route; /* or NULL */
    void *context;
    size_t tail; /* keys that differ only in so many last bytes get one owner */
    uint64_t weight, total_weight;
    Sampler sampler; /* of this rank's keys, and after planning of those that will arrive */
    uint32_t count;  /* of the ranks that are worth using; 0 stands for 1 */
    Splitters ranges;
} Owners;

Owners owners_start(Runtime *runtime, RouteFunction *route, void *context);
void owners_free(Owners *owners);

/* A sample that is cut short can cost balance, but never order. */
enum { LONGEST_SAMPLE = 1 << 20 };

static inline void owners_expect(Owners *owners, Text key, uint64_t weight) {
    sampler_offer(&owners->sampler, (Text){key.data, min_u64(key.size, LONGEST_SAMPLE)}, weight);
    owners->weight += weight;
}

/* Collective, before planning: whether a single key seems to weigh more than `most`. */
Status owners_find_heavy_key(Owners *owners, uint64_t most, bool *is_found, Error *err);
/* Both are collective, and counting comes first. */
Status owners_count(Owners *owners, Status so_far, Error *err);
Status owners_plan(Owners *owners, Error *err);
/* The rank of each of at most RECORD_BATCH records. */
void owners_find(const Owners *owners, const Record *records, uint32_t count, uint32_t *ranks);
