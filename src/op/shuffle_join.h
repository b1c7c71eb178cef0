/* A join of two sides of any size. The left rows' keys meet the right rows on the rank that each
 * key hashes to, and the matches go back to the left rows' ranks, sorted as a second scan needs
 * them. A key that is frequent on one side stays where it is there, and its other side goes to all.
 */
#pragma once

#include "io/spool.h"
#include "op/join_pairs.h"

typedef struct ShuffleJoin ShuffleJoin;

/* Local. A position's bits from `position_bits` up are its rank. `keys` outlive the join. */
Status shuffle_join_create(Runtime *runtime, const Field *keys, uint32_t key_count,
                           uint32_t position_bits, ShuffleJoin **join, Error *err);
void shuffle_join_free(ShuffleJoin *join); /* NULL is fine */

/* Local. Forgets the left rows added so far. */
Status shuffle_join_restart(ShuffleJoin *join, Error *err);
/* Local. Row i lies at first_position + places[i], or + i when `places` is NULL. */
Status shuffle_join_add_left(ShuffleJoin *join, Batch keys, uint64_t first_position,
                             const uint32_t *places, Error *err);
/* Collective. `right` holds this rank's RightRow records. */
Status shuffle_join_match(ShuffleJoin *join, Spool *right, Error *err);

/* Local, in rising order. The pairs' left rows lie at first_position + left[i]. */
Status shuffle_join_next(ShuffleJoin *join, uint64_t first_position, Pairs *pairs, Error *err);
