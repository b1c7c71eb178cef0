/* Partial results as records in spools. Each has a group's key, and then either the group's states
 * or a run of the values in one of its bags. */
#pragma once

#include "io/spool.h"
#include "op/group/states.h"
#include "op/row_codec.h"

enum { PARTIAL_RUN_BYTES = 8000 }; /* several fit a spool's page */

/* A record starts with twice its key's size, plus one for a run: in a byte, or in four after this.
 */
enum { PARTIAL_LONG_HEAD = 255 };

static inline uint32_t partial_head(Text record) {
    const uint8_t first = (uint8_t)*record.data;
    return first == PARTIAL_LONG_HEAD ? (uint32_t)load_u64(record.data + 1) : first;
}

static inline bool partial_is_run(Text record) {
    return partial_head(record) % 2;
}

/* As the row codec has it. The states follow. */
static inline Text partial_key(Text record) {
    const size_t head_size = (uint8_t)*record.data == PARTIAL_LONG_HEAD ? 1 + sizeof(uint32_t) : 1;
    return (Text){record.data + head_size, partial_head(record) / 2};
}

typedef struct Run {
    uint32_t bag;
    Coding coding;
    Text codes;
} Run;

void partial_run(Text record, Run *run);

static inline uint32_t run_count(const Run *run) {
    return (uint32_t)(run->codes.size / sizeof(int64_t)) / coding_width(run->coding);
}

/* The records of the groups from `first` on, whose bags have been arranged. */
Status partials_write(const States *states, uint32_t first, const Text *keys, uint32_t count,
                      Spool *state_spool, Spool *run_spool, Error *err);

/* Set the first three members and zero the rest to start. */
typedef struct PartialReader {
    Spool *spool;
    RowCodec *codec;
    bool takes; /* frees the spool as it goes */
    Text block;
    uint32_t count;
    Batch keys;
    Text records[BATCH_ROWS];
} PartialReader;

/* The next records, none at the end, and their keys. */
Status partials_read(PartialReader *reader, Error *err);
