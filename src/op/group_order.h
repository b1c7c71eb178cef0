/* The order of groups: a text key column goes by value if all its keys are numbers, or all dates,
 * and else by bytes. That is known only when every rank has seen all its keys. */
#pragma once

#include "base/runtime.h"
#include "base/vector.h"

typedef struct GroupOrder GroupOrder;

/* `fields` outlive the order. */
Status group_order_create(Runtime *runtime, const Field *fields, uint32_t count, GroupOrder **order,
                          Error *err);
void group_order_free(GroupOrder *order); /* NULL is fine */

/* Every key must be observed on some rank; repeats do no harm. */
void group_order_observe(GroupOrder *order, Batch keys);
/* Collective. */
void group_order_settle(GroupOrder *order);

/* After settling: sort keys (see sort_key.h) that differ exactly where the groups do. `*encoded`
 * gets one per row, valid until the next call. */
Status group_order_encode(GroupOrder *order, Batch keys, const Text **encoded, Error *err);
