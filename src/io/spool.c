#include "io/spool.h"

#include "base/memory.h"
#include "base/random.h"
#include "io/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { PAGE_BYTES = SPOOL_PAGE_BYTES, PAGE_ROOM = PAGE_BYTES - READ_PAD, SLAB_BYTES = 2 << 20 };

/* Pages are reused, never returned, so each is faulted in once. All spools share one spill file. */
typedef struct SpoolPool {
    Buffer slabs;    /* char * */
    char *free_page; /* each free page starts with the address of the next */
    size_t slab_used;
    uint64_t bytes_held;
    int fd;
    uint64_t file_size;
} SpoolPool;

typedef struct Block {
    char *data; /* NULL once spilled or taken */
    size_t size;
    size_t room; /* more than PAGE_ROOM for a block that is not a page */
    uint64_t offset;
} Block;

struct Spool {
    Runtime *runtime;
    Buffer blocks; /* Block: the closed ones */
    Block open;
    uint64_t size;
    size_t next_block;
    Block lent; /* memory to give up at the next read */
};

static bool add_slab(SpoolPool *pool) {
    char *const slab = buffer_room(&pool->slabs, sizeof slab) ? memory_map(SLAB_BYTES) : NULL;
    if (slab) {
        buffer_append(&pool->slabs, (const void *)&slab, sizeof slab);
        pool->slab_used = 0;
    }
    return slab != NULL;
}

static char *take_page(SpoolPool *pool) {
    char *page = pool->free_page;
    if (page) {
        memcpy((void *)&pool->free_page, page, sizeof page);
    } else if (pool->slab_used < SLAB_BYTES || add_slab(pool)) {
        memcpy((void *)&page, pool->slabs.data + pool->slabs.size - sizeof page, sizeof page);
        page += pool->slab_used;
        pool->slab_used += PAGE_BYTES;
    }
    return page;
}

static Status allocate(SpoolPool *pool, size_t size, Block *block, Error *err) {
    char *const data = size > PAGE_ROOM ? malloc(size + READ_PAD) : take_page(pool);
    if (!data) {
        return fail_memory(err);
    }
    *block = (Block){.data = data, .room = max_u64(size, PAGE_ROOM)};
    pool->bytes_held += block->room;
    return OK;
}

static void release(SpoolPool *pool, Block *block) {
    if (!block->data) {
        return;
    }
    if (block->room > PAGE_ROOM) {
        free(block->data);
    } else {
        memcpy(block->data, (const void *)&pool->free_page, sizeof pool->free_page);
        pool->free_page = block->data;
    }
    pool->bytes_held -= block->room;
    block->data = NULL;
}

void spool_pool_free(Runtime *runtime) {
    SpoolPool *const pool = runtime->spool_pool;
    if (!pool) {
        return;
    }
    for (size_t i = 0; i < pool->slabs.size / sizeof(char *); i++) {
        memory_unmap(((char **)pool->slabs.data)[i], SLAB_BYTES);
    }
    if (pool->fd >= 0) {
        close(pool->fd);
    }
    buffer_free(&pool->slabs);
    free(pool);
    runtime->spool_pool = NULL;
}

Status spool_create(Runtime *runtime, Spool **spool, Error *err) {
    if (!runtime->spool_pool && (runtime->spool_pool = malloc(sizeof(SpoolPool)))) {
        *runtime->spool_pool = (SpoolPool){.slab_used = SLAB_BYTES, .fd = -1};
    }
    *spool = runtime->spool_pool ? calloc(1, sizeof **spool) : NULL;
    if (!*spool) {
        return fail_memory(err);
    }
    (*spool)->runtime = runtime;
    return OK;
}

void spool_free(Spool *spool) {
    if (!spool) {
        return;
    }
    SpoolPool *const pool = spool->runtime->spool_pool;
    for (size_t i = 0; i < spool->blocks.size / sizeof(Block); i++) {
        release(pool, (Block *)spool->blocks.data + i);
    }
    release(pool, &spool->open);
    release(pool, &spool->lent);
    buffer_free(&spool->blocks);
    free(spool);
}

static Status spill(Runtime *runtime, Block *block, Error *err) {
    SpoolPool *const pool = runtime->spool_pool;
    if (pool->fd < 0) {
        TRY(file_open_scratch(runtime->spill_folder, &pool->fd, err));
    }
    block->offset = pool->file_size;
    TRY(file_write_at(pool->fd, runtime->spill_folder, (Text){block->data, block->size},
                      block->offset, err));
    pool->file_size += block->size;
    runtime->counters.spill_bytes += block->size;
    release(pool, block);
    return OK;
}

Status spool_close(Spool *spool, Error *err) {
    Runtime *const runtime = spool->runtime;
    if (!spool->open.size) {
        release(runtime->spool_pool, &spool->open);
    } else {
        if (!buffer_room(&spool->blocks, sizeof(Block))) {
            return fail_memory(err);
        }
        if (runtime->spool_pool->bytes_held > runtime->memory_budget / 2) {
            TRY(spill(runtime, &spool->open, err));
        }
        buffer_append(&spool->blocks, &spool->open, sizeof(Block));
    }
    spool->open = (Block){0};
    return OK;
}

Status spool_reserve(Spool *spool, size_t size, char **room, Error *err) {
    if (!spool->open.data || size > spool->open.room - spool->open.size) {
        TRY(spool_close(spool, err));
        TRY(allocate(spool->runtime->spool_pool, size, &spool->open, err));
    }
    *room = spool->open.data + spool->open.size;
    return OK;
}

void spool_commit(Spool *spool, size_t used) {
    spool->open.size += used;
    spool->size += used;
}

size_t spool_room(const Spool *spool) {
    return spool->open.room - spool->open.size;
}

void spool_scramble(Spool *spool, uint64_t seed) {
    Block *const blocks = (Block *)spool->blocks.data;
    for (size_t left = spool->blocks.size / sizeof(Block); left > 1; left--) {
        Block *const chosen = &blocks[random_next(&seed) % left];
        const Block last = blocks[left - 1];
        blocks[left - 1] = *chosen;
        *chosen = last;
    }
}

Status spool_write(Spool *spool, Text bytes, Error *err) {
    for (size_t done = 0; done < bytes.size;) {
        char *room = NULL;
        TRY(spool_reserve(spool, 1, &room, err));
        const size_t size = min_u64(bytes.size - done, spool->open.room - spool->open.size);
        memcpy(room, bytes.data + done, size);
        spool_commit(spool, size);
        done += size;
    }
    return OK;
}

uint64_t spool_size(const Spool *spool) {
    return spool->size;
}

static Status next_block(Spool *spool, bool give_up, Text *text, Error *err) {
    SpoolPool *const pool = spool->runtime->spool_pool;
    release(pool, &spool->lent);
    if (spool->open.data) {
        TRY(spool_close(spool, err));
    }
    if (spool->next_block == spool->blocks.size / sizeof(Block)) {
        *text = (Text){0};
        return OK;
    }
    Block *const block = (Block *)spool->blocks.data + spool->next_block++;
    *text = (Text){block->data, block->size};
    if (!block->data) {
        TRY(allocate(pool, block->size, &spool->lent, err));
        text->data = spool->lent.data;
        return file_read_at(pool->fd, spool->runtime->spill_folder, spool->lent.data, block->size,
                            block->offset, err);
    }
    if (give_up) {
        spool->lent = *block;
        block->data = NULL;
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
