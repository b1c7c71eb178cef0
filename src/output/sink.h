/* Takes each rank's bytes and joins them, in rank order, in a stream, a file or a folder. */
#pragma once

#include "output/backlog.h"
#include "output/draft.h"

typedef struct Sink {
    Runtime *runtime;
    Target *target;
    Buffer pending;    /* writers append here, and then call sink_drain() */
    Buffer header;     /* rank 0's bytes for a folder's _header */
    bool needs_header; /* even an empty one, to show that the parts are TSV */
    bool may_stream;
    bool is_abandoned;
    Draft draft; /* rank 0's file, or this rank's part of a folder */
    uint64_t draft_size;
    uint64_t draft_read;
    Backlog backlog; /* what can go to neither the draft nor the stream yet */
} Sink;

static inline Sink sink_for(Runtime *runtime, Target *target) {
    return (Sink){.runtime = runtime, .target = target, .backlog = backlog_for(runtime, target)};
}

/* Passes pending bytes on, once there are enough for a large write. */
Status sink_drain(Sink *sink, Error *err);
/* Collective. */
Status sink_commit(Sink *sink, Status so_far, Error *err);
/* Drops all that was not committed. The sink can then be written again. */
void sink_clear(Sink *sink);
