/* For each group, a bound past which a row cannot be among its first k. Groups that come after the
 * budget is used up get none, and all their rows pass. */
#pragma once

#include "op/key_table.h"
#include "op/ranker.h"
#include "op/record.h"

typedef struct GroupBounds GroupBounds;

Status group_bounds_create(Runtime *runtime, const RankSpec *spec, GroupBounds **bounds,
                           Error *err);
void group_bounds_free(GroupBounds *bounds); /* NULL is fine */

/* Fills `ids` as key_table_insert() does, with KEY_ABSENT for a group that has no bound. */
Status group_bounds_identify(GroupBounds *bounds, Batch groups, uint32_t *ids, Error *err);
/* Lists the rows whose raw first key does not already rule them out, and returns how many. */
uint32_t group_bounds_screen(const GroupBounds *bounds, const uint32_t *ids, Batch keys,
                             uint32_t *rows);
/* Counts in rows by their padded sort keys, which end in their positions. Lists the indexes of
 * those that may still win, rising, and returns how many there are. */
uint32_t group_bounds_offer(GroupBounds *bounds, const uint32_t *ids, const Text *keys,
                            uint32_t count, uint32_t *passed);
/* A RecordFilter for rows that were offered, whose values start with their ids. */
uint32_t group_bounds_filter(const void *bounds, Record *records, uint32_t count);
