/* Pages of memory and of the file are both reused, since fresh ones cost more than filling them. */
#include "io/spool_pool.h"

#include "base/memory.h"
#include "io/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE_ROOM = SPOOL_PAGE_BYTES - READ_PAD, SLAB_BYTES = 2 << 20 };
enum { SLAB_PAGES = SLAB_BYTES / SPOOL_PAGE_BYTES };

/* A job that holds less is over sooner than a slab is cleared. */
enum { SMALL_JOB_BYTES = SLAB_BYTES / 4 };

typedef struct SpoolPool {
    Buffer slabs;      /* char * */
    Buffer free_pages; /* char *, with room for every page */
    size_t cold_count; /* so many of the first free pages are not resident */
    uint64_t bytes_held;
    int fd;
    uint64_t file_size;
    uint64_t spilled_count;
    Buffer free_offsets; /* uint64_t: of unused pages in the file */
} SpoolPool;

Status spool_pool_create(Runtime *runtime, Error *err) {
    if (!runtime->spool_pool && (runtime->spool_pool = malloc(sizeof(SpoolPool)))) {
        *runtime->spool_pool = (SpoolPool){.fd = -1};
    }
    return runtime->spool_pool ? OK : fail_memory(err);
}

static void close_file(SpoolPool *pool) {
    if (pool->fd >= 0) {
        close(pool->fd);
    }
    pool->fd = -1;
    pool->file_size = 0;
    buffer_free(&pool->free_offsets);
}

void spool_pool_free(Runtime *runtime) {
    SpoolPool *const pool = runtime->spool_pool;
    if (!pool) {
        return;
    }
    for (size_t i = 0; i < BUFFER_COUNT(&pool->slabs, char *); i++) {
        memory_unmap(((char **)pool->slabs.data)[i], SLAB_BYTES);
    }
    close_file(pool);
    buffer_free(&pool->slabs);
    buffer_free(&pool->free_pages);
    free(pool);
    runtime->spool_pool = NULL;
}

static uint64_t allowance(const Runtime *runtime) {
    return runtime->memory_budget / 2;
}

bool spool_pool_is_full(const Runtime *runtime) {
    return runtime->spool_pool->bytes_held > allowance(runtime);
}

/* Free pages stay resident as far as the allowance goes, and a slab's worth always does. */
static void return_surplus(const Runtime *runtime) {
    SpoolPool *const pool = runtime->spool_pool;
    const uint64_t unused = allowance(runtime) - min_u64(allowance(runtime), pool->bytes_held);
    const uint64_t warm = unused / SPOOL_PAGE_BYTES + SLAB_PAGES;
    while (BUFFER_COUNT(&pool->free_pages, char *) - pool->cold_count > warm) {
        madvise(((char **)pool->free_pages.data)[pool->cold_count++], SPOOL_PAGE_BYTES,
                MADV_DONTNEED);
    }
}

static bool add_slab(SpoolPool *pool) {
    const size_t all_pages = (BUFFER_COUNT(&pool->slabs, char *) + 1) * SLAB_PAGES;
    if (!buffer_room(&pool->slabs, sizeof(char *)) ||
        !buffer_room(&pool->free_pages, all_pages * sizeof(char *))) {
        return false;
    }
    char *const slab = memory_map(SLAB_BYTES);
    if (!slab) {
        return false;
    }
    buffer_append(&pool->slabs, (const void *)&slab, sizeof slab);
    for (size_t i = SLAB_PAGES; i-- > 0;) {
        const char *const page = slab + i * SPOOL_PAGE_BYTES;
        buffer_append(&pool->free_pages, (const void *)&page, sizeof page);
    }
    return true;
}

static char *take_page(SpoolPool *pool) {
    if (!pool->free_pages.size && !add_slab(pool)) {
        return NULL;
    }
    pool->free_pages.size -= sizeof(char *);
    const size_t last = BUFFER_COUNT(&pool->free_pages, char *);
    pool->cold_count = min_u64(pool->cold_count, last);
    return ((char **)pool->free_pages.data)[last];
}

static bool is_page(const SpoolBlock *block) {
    return block->room == PAGE_ROOM;
}

Status spool_block_create(Runtime *runtime, size_t size, SpoolBlock *block, Error *err) {
    SpoolPool *const pool = runtime->spool_pool;
    const size_t room = max_u64(size, PAGE_ROOM);
    const bool is_in_slab =
        room == PAGE_ROOM && (pool->slabs.size || pool->bytes_held >= SMALL_JOB_BYTES);
    char *const data = is_in_slab ? take_page(pool) : malloc(room + READ_PAD);
    if (!data) {
        return fail_memory(err);
    }
    *block = (SpoolBlock){.data = data, .room = room, .is_in_slab = is_in_slab};
    pool->bytes_held += block->room + READ_PAD;
    return_surplus(runtime);
    return OK;
}

static void release_memory(const Runtime *runtime, SpoolBlock *block) {
    SpoolPool *const pool = runtime->spool_pool;
    if (block->is_in_slab) {
        buffer_append(&pool->free_pages, (const void *)&block->data, sizeof block->data);
    } else {
        free(block->data);
    }
    pool->bytes_held -= block->room + READ_PAD;
    block->data = NULL;
    return_surplus(runtime);
}

static uint64_t file_bytes(const SpoolBlock *block) {
    return (block->size + SPOOL_PAGE_BYTES - 1) / SPOOL_PAGE_BYTES * SPOOL_PAGE_BYTES;
}

static uint64_t take_offset(SpoolPool *pool, const SpoolBlock *block) {
    if (is_page(block) && pool->free_offsets.size) {
        pool->free_offsets.size -= sizeof(uint64_t);
        return load_u64(pool->free_offsets.data + pool->free_offsets.size);
    }
    pool->file_size += file_bytes(block);
    return pool->file_size - file_bytes(block);
}

/* If this fails the space is merely not reused until the file is closed. */
static void release_offset(SpoolPool *pool, const SpoolBlock *block) {
    if (--pool->spilled_count == 0) {
        close_file(pool);
    } else if (is_page(block)) {
        buffer_append(&pool->free_offsets, &block->offset, sizeof block->offset);
    } else {
        fallocate(pool->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)block->offset,
                  (off_t)file_bytes(block));
    }
}

Status spool_block_spill(Runtime *runtime, SpoolBlock *block, Error *err) {
    SpoolPool *const pool = runtime->spool_pool;
    if (pool->fd < 0) {
        TRY(file_open_scratch(runtime->spill_folder, &pool->fd, err));
    }
    block->offset = take_offset(pool, block);
    TRY(file_write_at(pool->fd, runtime->spill_folder, (Text){block->data, block->size},
                      block->offset, err));
    block->is_spilled = true;
    pool->spilled_count++;
    runtime->counters.spill_bytes += block->size;
    release_memory(runtime, block);
    return OK;
}

Status spool_block_load(Runtime *runtime, const SpoolBlock *spilled, SpoolBlock *copy, Error *err) {
    TRY(spool_block_create(runtime, spilled->size, copy, err));
    copy->size = spilled->size;
    return file_read_at(runtime->spool_pool->fd, runtime->spill_folder, copy->data, copy->size,
                        spilled->offset, err);
}

void spool_block_free(Runtime *runtime, SpoolBlock *block) {
    if (block->data) {
        release_memory(runtime, block);
    } else if (block->is_spilled) {
        release_offset(runtime->spool_pool, block);
    }
    *block = (SpoolBlock){0};
}
