/* A join whose right side every rank holds whole. */
#pragma once

#include "io/spool.h"
#include "op/join_pairs.h"

typedef struct HashJoin HashJoin;

/* Collective. Empties `right`, this rank's RightRow records. `keys` outlive the join. */
Status hash_join_create(Runtime *runtime, const Field *keys, uint32_t key_count, Spool *right,
                        HashJoin **join, Error *err);
void hash_join_free(HashJoin *join); /* NULL is fine */

/* Looks up the keys of the pairs' left rows. */
Status hash_join_probe(HashJoin *join, Batch keys, Error *err);
void hash_join_next(const HashJoin *join, Pairs *pairs);
