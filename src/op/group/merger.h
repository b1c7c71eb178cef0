/* Merges the sorted partial results that a rank has received, a batch of whole groups at a time. */
#pragma once

#include "op/group/partials.h"
#include "op/sorter.h"

/* Set the first four members and zero the rest to start. */
typedef struct Merger {
    Sorter *sorter;
    States *states;
    RowCodec *codec;
    uint64_t batch_bytes; /* a batch ends once its states are this large */

    const Record *records; /* not merged yet */
    uint32_t record_count;
    Buffer last_key; /* the open group's sort key, kept when the sorter moves on */
    uint32_t groups;
    Buffer keys;
    size_t key_starts[BATCH_ROWS];
    uint32_t ids[BATCH_ROWS];
    const char *cursors[BATCH_ROWS];
} Merger;

void merger_free(Merger *merger);
/* Fills the states with the next groups, none at the end. */
Status merger_next(Merger *merger, Batch *keys, Error *err);
