/* Gathers records that are made one at a time into batches for a sorter. */
#pragma once

#include "op/sorter.h"

enum { OUTBOX_BYTES = 1 << 16 };

/* Zero-initialise it and set `sorter`; free `bytes` at the end. */
typedef struct Outbox {
    Sorter *sorter;
    Buffer bytes;
    Record records[RECORD_BATCH];
    uint32_t count;
} Outbox;

Status outbox_flush(Outbox *outbox, Error *err);

/* Counts in the record whose key and value were just appended to `bytes`. */
static inline Status outbox_count(Outbox *outbox, size_t key_size, size_t value_size, Error *err) {
    outbox->records[outbox->count++] = (Record){{NULL, key_size}, {NULL, value_size}};
    const bool is_full = outbox->count == RECORD_BATCH || outbox->bytes.size >= OUTBOX_BYTES;
    return is_full ? outbox_flush(outbox, err) : OK;
}

/* The record's key is `key` and then `tail`. `key` and `value` are padded. */
static inline Status outbox_add(Outbox *outbox, Text key, Text tail, Text value, Error *err) {
    const size_t size = key.size + tail.size + value.size;
    char *const room = buffer_room(&outbox->bytes, size);
    if (!room) {
        return fail_memory(err);
    }
    put_padded_bytes(put_bytes(put_padded_bytes(room, key), tail), value);
    outbox->bytes.size += size;
    return outbox_count(outbox, key.size + tail.size, value.size, err);
}
