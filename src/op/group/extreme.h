/* The least or greatest value of each group. */
#pragma once

#include "op/keys/codes.h"

/* Set the first three members and zero the rest to start. */
typedef struct Extreme {
    Coder coder;
    bool is_text;
    bool is_least;
    uint32_t groups;
    Slab best;  /* by group: a code, or a Text that is NULL for none */
    Arena heap; /* the texts, and those that they replaced */
    uint64_t heap_bytes;
} Extreme;

void extreme_free(Extreme *extreme);
void extreme_clear(Extreme *extreme); /* to no groups */
Status extreme_resize(Extreme *extreme, uint32_t groups, Error *err);
uint64_t extreme_bytes(const Extreme *extreme);

/* Row i is of group ids[i], or of group 0 when `ids` is NULL. */
Status extreme_add(Extreme *extreme, const uint32_t *ids, const Vector *values, Error *err);
/* Of all groups, which are at most BATCH_ROWS. */
Status extreme_results(const Extreme *extreme, Vector *out, Error *err);

/* One group's value as bytes. */
size_t extreme_export_room(const Extreme *extreme, uint32_t id);
char *extreme_export(const Extreme *extreme, uint32_t id, char *out);
/* Adds the value at each of `cursors` and moves it on. */
Status extreme_merge(Extreme *extreme, const uint32_t *ids, const char **cursors, uint32_t count,
                     Vector *scratch, Error *err);
