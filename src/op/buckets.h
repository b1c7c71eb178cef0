/* Sorts one rank's records, however many: they are dealt into ranges of keys, which may spill, and
 * each range is sorted in cache when its turn comes, or dealt again if it is too large. */
#pragma once

#include "op/pile.h"
#include "op/sampler.h"

typedef struct Buckets Buckets;

/* `sampler` describes the records to come, by record_weight(). It may be empty. */
Status buckets_create(Runtime *runtime, Sampler *sampler, Buckets **buckets, Error *err);
void buckets_free(Buckets *buckets); /* NULL is fine */

/* At most RECORD_BATCH records that were taken from padded, packed ones. */
Status buckets_add(Buckets *buckets, const Record *records, uint32_t count, Error *err);
/* The next records in order, and none at the end. Adding ends at the first call. */
Status buckets_next(Buckets *buckets, const Record **records, uint32_t *count, Error *err);
