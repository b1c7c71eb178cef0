/* Drops rows whose group and keys were seen lately, which makes --distinct cheap when values
 * repeat. It forgets when its table is full, so some repeats get through. */
#pragma once

#include "op/ranker.h"

typedef struct Repeats Repeats;

Status repeats_create(Runtime *runtime, const RankSpec *spec, Repeats **repeats, Error *err);
void repeats_free(Repeats *repeats); /* NULL is fine */

/* `keyed` has the group columns and then the keys, of the `*count` rows in `rows`. Thins `rows`. */
Status repeats_drop(Repeats *repeats, Batch keyed, uint32_t *rows, uint32_t *count, Error *err);
