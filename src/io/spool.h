/* Bytes kept for later, in order: in memory while the budget allows, else in a spill file. */
#pragma once

#include "base/runtime.h"

/* The memory that a spool holds while it is added to or read. Small enough that a sort can fill
 * hundreds of spools at once under a small budget. */
enum { SPOOL_PAGE_BYTES = 64 << 10 };

typedef struct Spool Spool;

Status spool_create(Runtime *runtime, Spool **spool, Error *err);
void spool_free(Spool *spool); /* NULL is fine */
/* Call after the runtime's last spool is freed. */
void spool_pool_free(Runtime *runtime);

/* Room for `size` adjacent bytes, plus READ_PAD that may be scribbled on. spool_commit() then says
 * how many were used. What one commit adds is never split between blocks. */
Status spool_reserve(Spool *spool, size_t size, char **room, Error *err);
void spool_commit(Spool *spool, size_t used);
size_t spool_room(const Spool *spool); /* all that was reserved, which may be more than was asked */
/* Adds bytes that may be split between blocks anywhere. */
Status spool_write(Spool *spool, Text bytes, Error *err);
uint64_t spool_size(const Spool *spool); /* all bytes ever added */

/* Ends adding before the first read, so that the last block may spill. */
Status spool_close(Spool *spool, Error *err);
/* Before the first read: puts the closed blocks in a random order. */
void spool_scramble(Spool *spool, uint64_t seed);

/* The next block, valid until the next call; empty at the end. Adding ends at the first read.
 * spool_take() gives up each block's memory as it moves on. After spool_read(), spool_rewind()
 * starts again. */
Status spool_take(Spool *spool, Text *block, Error *err);
Status spool_read(Spool *spool, Text *block, Error *err);
void spool_rewind(Spool *spool);
