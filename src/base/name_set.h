/* Hands out column names, each once. The names must outlive the set. */
#pragma once

#include "base/arena.h"

typedef struct NameSet {
    Arena *arena;
    struct TakenName *slots;
    size_t slot_count;
} NameSet;

/* For up to `most` names. It lives in `arena`. */
Status name_set_init(NameSet *set, Arena *arena, size_t most, Error *err);
/* False if the name was taken already. */
bool name_set_take(NameSet *set, const char *name);
/* Takes the first that is free of NAME, NAME_2, NAME_3, ... NULL when memory runs out, or for a
 * NULL name. */
const char *name_set_take_variant(NameSet *set, const char *name);
