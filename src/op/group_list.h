/* The rows that may be among the first k of their groups. They wait here until the order of groups
 * is known, and are pruned whenever they have doubled. */
#pragma once

#include "op/group_bounds.h"
#include "op/sorter.h"

typedef struct GroupList GroupList;

/* `bounds` outlive the list. */
Status group_list_create(Runtime *runtime, const RankSpec *spec, const GroupBounds *bounds,
                         GroupList **list, Error *err);
void group_list_free(GroupList *list); /* NULL is fine */

/* Each row has its group, the group's id among the bounds, a padded sort key that ends in its
 * position, and padded payload. */
Status group_list_add(GroupList *list, Batch groups, const uint32_t *ids, const Text *keys,
                      const Text *payload, Error *err);
/* Collective, but for its status: moves the rows into the sorter as ranked records (see cut.h). */
Status group_list_drain(GroupList *list, Sorter *sorter, Error *err);
