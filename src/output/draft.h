/* A file that is being written. Where the file system allows, it has no name until it is whole, so
 * that a killed job leaves nothing behind. Zero-initialise it. */
#pragma once

#include "output/target.h"

typedef struct Draft {
    int fd;
    bool is_open;
    bool is_nameless;    /* `path` leads through /proc */
    bool owns_name;      /* this rank must remove `path` if the draft is given up */
    char path[PATH_MAX]; /* opens it */
} Draft;

Status draft_create(const Target *target, Draft *draft, Error *err);
/* Collective: opens rank 0's draft on every other rank that `joins`. */
Status draft_share(Runtime *runtime, const Target *target, Status so_far, bool joins, Draft *draft,
                   Error *err);
/* Sets space aside for bytes about to be written, which makes writing them cheaper. */
void draft_reserve(const Draft *draft, uint64_t offset, uint64_t size);
/* Collective: closes the draft on all ranks, and leaves rank 0's ready for target_publish(). */
Status draft_finish(Runtime *runtime, Target *target, Status so_far, Draft *draft, Error *err);
/* Closes it and moves it to `name` in `folder`. */
Status draft_move(const Target *target, Draft *draft, const char *folder, const char *name,
                  Error *err);
/* Removes whatever is left of it. */
void draft_discard(Draft *draft);
