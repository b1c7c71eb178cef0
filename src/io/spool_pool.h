/* The memory and the one spill file that all spools of a rank share. */
#pragma once

#include "io/spool.h"

/* A page, or if one commit needs more than that, a block of its own size. */
typedef struct SpoolBlock {
    char *data; /* NULL when it is not in memory */
    size_t size;
    size_t room;
    uint64_t offset;
    bool is_in_slab;
    bool is_spilled;
} SpoolBlock;

Status spool_pool_create(Runtime *runtime, Error *err); /* unless there is one */
bool spool_pool_is_full(const Runtime *runtime);

/* An empty block in memory, with room for at least `size` bytes and READ_PAD. */
Status spool_block_create(Runtime *runtime, size_t size, SpoolBlock *block, Error *err);
Status spool_block_spill(Runtime *runtime, SpoolBlock *block, Error *err);
/* Reads a spilled block into a new one. */
Status spool_block_load(Runtime *runtime, const SpoolBlock *spilled, SpoolBlock *copy, Error *err);
/* Gives back its memory or its place in the file, and zeroes it. A zeroed one is fine. */
void spool_block_free(Runtime *runtime, SpoolBlock *block);
