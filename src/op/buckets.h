/* Cuts what one rank must sort, however much, into ranges of keys that can be sorted in cache. The
 * ranges may spill, and one that turns out too large is dealt again when its turn comes. */
#pragma once

#include "op/pile.h"
#include "op/sampler.h"

typedef struct Buckets Buckets;

/* They take rows of `row_bytes` that start with a word as their key, or for 0, records. `sampler`
 * describes those to come, by row_weight() or record_weight(). It may be empty, and is freed. */
Status buckets_create(Runtime *runtime, Sampler *sampler, size_t row_bytes, Buckets **buckets,
                      Error *err);
void buckets_free(Buckets *buckets); /* NULL is fine */

/* About the memory that a row takes while it is sorted. */
static inline uint64_t row_weight(size_t row_bytes) {
    return row_bytes + RADIX_ROW_OVERHEAD;
}

/* At most RECORD_BATCH records that were taken from padded, packed ones. */
Status buckets_add_records(Buckets *buckets, const Record *records, uint32_t count, Error *err);
Status buckets_add_rows(Buckets *buckets, Text padded_rows, Error *err);

/* Replaces `*pile` by the next range, which is empty only at the end. One that `*is_in_order`
 * already may be of any size. Adding ends at the first call. */
Status buckets_next(Buckets *buckets, Pile *pile, bool *is_in_order, Error *err);
