#include "io/spool.h"

#include "base/random.h"
#include "io/spool_pool.h"

#include <stdlib.h>

struct Spool {
    Runtime *runtime;
    Buffer blocks; /* SpoolBlock: the closed ones */
    SpoolBlock open;
    uint64_t size;
    size_t next_block;
    SpoolBlock lent; /* memory to give up at the next read */
};

static SpoolBlock *closed_blocks(const Spool *spool) {
    return (SpoolBlock *)spool->blocks.data;
}

static size_t closed_count(const Spool *spool) {
    return BUFFER_COUNT(&spool->blocks, SpoolBlock);
}

Status spool_create(Runtime *runtime, Spool **spool, Error *err) {
    *spool = NULL;
    TRY(spool_pool_create(runtime, err));
    if (!(*spool = calloc(1, sizeof **spool))) {
        return fail_memory(err);
    }
    (*spool)->runtime = runtime;
    return OK;
}

void spool_free(Spool *spool) {
    if (!spool) {
        return;
    }
    for (size_t i = 0; i < closed_count(spool); i++) {
        spool_block_free(spool->runtime, &closed_blocks(spool)[i]);
    }
    spool_block_free(spool->runtime, &spool->open);
    spool_block_free(spool->runtime, &spool->lent);
    buffer_free(&spool->blocks);
    free(spool);
}

static Status close_block(Spool *spool, bool may_spill, Error *err) {
    if (!spool->open.size) {
        spool_block_free(spool->runtime, &spool->open);
        return OK;
    }
    if (!buffer_room(&spool->blocks, sizeof spool->open)) {
        return fail_memory(err);
    }
    if (may_spill && spool_pool_is_full(spool->runtime)) {
        TRY(spool_block_spill(spool->runtime, &spool->open, err));
    }
    buffer_append(&spool->blocks, &spool->open, sizeof spool->open);
    spool->open = (SpoolBlock){0};
    return OK;
}

Status spool_close(Spool *spool, Error *err) {
    return close_block(spool, true, err);
}

size_t spool_room(const Spool *spool) {
    return spool->open.room - spool->open.size;
}

Status spool_reserve(Spool *spool, size_t size, char **room, Error *err) {
    if (!spool->open.data || size > spool_room(spool)) {
        TRY(spool_close(spool, err));
        TRY(spool_block_create(spool->runtime, size, &spool->open, err));
    }
    *room = spool->open.data + spool->open.size;
    return OK;
}

void spool_commit(Spool *spool, size_t used) {
    spool->open.size += used;
    spool->size += used;
}

Status spool_write(Spool *spool, Text bytes, Error *err) {
    for (size_t done = 0; done < bytes.size;) {
        char *room = NULL;
        TRY(spool_reserve(spool, 1, &room, err));
        const size_t size = min_u64(bytes.size - done, spool_room(spool));
        memcpy(room, bytes.data + done, size);
        spool_commit(spool, size);
        done += size;
    }
    return OK;
}

uint64_t spool_size(const Spool *spool) {
    return spool->size;
}

void spool_scramble(Spool *spool, uint64_t seed) {
    SpoolBlock *const blocks = closed_blocks(spool);
    for (size_t left = closed_count(spool); left > 1; left--) {
        SpoolBlock *const chosen = &blocks[random_below(random_at(seed, left), left)];
        const SpoolBlock last = blocks[left - 1];
        blocks[left - 1] = *chosen;
        *chosen = last;
    }
}

static Status next_block(Spool *spool, bool give_up, Text *text, Error *err) {
    *text = (Text){0};
    spool_block_free(spool->runtime, &spool->lent);
    TRY(close_block(spool, false, err));
    if (spool->next_block == closed_count(spool)) {
        return OK;
    }
    SpoolBlock *const block = &closed_blocks(spool)[spool->next_block++];
    if (block->is_spilled) {
        TRY(spool_block_load(spool->runtime, block, &spool->lent, err));
    }
    *text = (Text){block->is_spilled ? spool->lent.data : block->data, block->size};
    if (give_up && block->is_spilled) {
        spool_block_free(spool->runtime, block);
    } else if (give_up) {
        spool->lent = *block;
        *block = (SpoolBlock){0};
    }
    return OK;
}

Status spool_take(Spool *spool, Text *block, Error *err) {
    return next_block(spool, true, block, err);
}

Status spool_read(Spool *spool, Text *block, Error *err) {
    return next_block(spool, false, block, err);
}

void spool_rewind(Spool *spool) {
    spool->next_block = 0;
}
