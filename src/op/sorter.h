/* Sorts records of bytes across all ranks, within the memory budget. Afterwards each rank holds a
 * range of about equal size, in rank order; a small result lies on few ranks, and records that
 * came in order stay where they are. */
#pragma once

#include "op/owners.h"

typedef struct Sorter Sorter;

enum { POSITION_BYTES = sizeof(uint64_t) }; /* of a row's position at the end of a key */

/* Records with equal keys meet on one rank, in no fixed order: a key that ends in the row's
 * position makes the sort stable and lets equal values spread. `route` may be NULL. */
Status sorter_create(Runtime *runtime, RouteFunction *route, void *context, Sorter **sorter,
                     Error *err);
void sorter_free(Sorter *sorter); /* NULL is fine */

/* Before finishing: keys that differ only in their last `tail` bytes will lie on one rank. Without
 * its tail, no key may begin another. */
void sorter_keep_together(Sorter *sorter, size_t tail);

/* Local: it sends nothing. Keys and values are padded. */
Status sorter_add(Sorter *sorter, const Record *records, uint32_t count, Error *err);
/* The same for a whole pile, which it takes over. Nothing else may be added. */
Status sorter_adopt(Sorter *sorter, Pile *pile, Error *err);
/* Collective: the shuffle, in bounded rounds. */
Status sorter_finish(Sorter *sorter, Status so_far, Error *err);
/* Local: the next records of this rank in order, at most RECORD_BATCH and none at the end. They are
 * padded, and valid until the next call. */
Status sorter_next(Sorter *sorter, const Record **records, uint32_t *count, Error *err);
