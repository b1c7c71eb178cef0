/* Bytes that wait until their place in the output is known: written once, then read once, in order.
 *
 * Unlike a spool it keeps only a few megabytes in memory, whatever the budget. The rest lies beside
 * the output, in nameless files that are given up as they are read, so that the disk never holds
 * much more than the result. */
#pragma once

#include "output/target.h"

typedef struct Backlog {
    Runtime *runtime;
    const Target *target;
    Buffer head;     /* the first bytes */
    Buffer segments; /* the files with the rest */
    uint64_t size;   /* all bytes written */
    uint64_t read;
    size_t read_segment;
} Backlog;

static inline Backlog backlog_for(Runtime *runtime, const Target *target) {
    return (Backlog){.runtime = runtime, .target = target};
}

static inline uint64_t backlog_left(const Backlog *backlog) {
    return backlog->size - backlog->read;
}

Status backlog_write(Backlog *backlog, Text bytes, Error *err);
/* Replaces `into` by the next `size` bytes, or by as many as are left. */
Status backlog_read(Backlog *backlog, size_t size, Buffer *into, Error *err);

/* Runs of bytes that are read back whole, one at a time. An empty one means the end. */
Status backlog_write_record(Backlog *backlog, Text record, Error *err);
Status backlog_read_record(Backlog *backlog, Buffer *record, Error *err);

/* Collective, for TARGET_MEMORY: replaces the bytes by those of all ranks, in rank order. */
Status backlog_share(Backlog *backlog, Status so_far, Error *err);

/* Frees all it holds. It can then be written again. */
void backlog_clear(Backlog *backlog);
