/* Slices kept, tightly packed, until it is known how their columns are stored. */
#pragma once

#include "output/backlog.h"
#include "output/slice.h"

typedef struct Stash {
    Backlog records; /* each holds whole slices */
    Buffer record;
    size_t taken; /* bytes of `record` already given back */
} Stash;

Status stash_put(Stash *stash, const Slice *slice, Error *err);
/* Ends putting. */
Status stash_close(Stash *stash, Error *err);
/* Gives back the next slice, or one of no rows at the end. */
Status stash_take(Stash *stash, Slice *slice, Error *err);
void stash_free(Stash *stash);
