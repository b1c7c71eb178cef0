/* Partial results as records in spools. Each has a group's key, and then either the group's states
 * or a run of the values in one of its bags. */
#pragma once

#include "io/spool.h"
#include "op/group/states.h"
#include "op/row_codec.h"

enum { PARTIAL_RUN_BYTES = 8000 }; /* several fit a spool's page */

typedef struct Partial {
    Text key; /* as the row codec has it */
    bool is_run;
    uint32_t bag;  /* of a run */
    Coding coding; /* of a run */
    Text payload;
} Partial;

static inline Partial partial_parse(Text record) {
    uint32_t head = 0;
    memcpy(&head, record.data, sizeof head);
    Partial partial = {.key = {record.data + sizeof head, head / 2}, .is_run = head % 2};
    const char *at = partial.key.data + partial.key.size;
    if (partial.is_run) {
        memcpy(&partial.bag, at, sizeof partial.bag);
        memcpy(&partial.coding, at + sizeof partial.bag, sizeof partial.coding);
        at += sizeof partial.bag + sizeof partial.coding;
    }
    partial.payload = (Text){at, (size_t)(record.data + record.size - at)};
    return partial;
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
