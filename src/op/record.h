/* A key and a value, and their packed form in spools and messages: the two sizes, then the bytes.
 */
#pragma once

#include "base/buffer.h"

typedef struct Record {
    Text key; /* compared by text_compare() */
    Text value;
} Record;

/* Each size takes one byte, unless the first byte says that each takes four. */
enum { RECORD_LONG_MARK = 255, RECORD_SHORT_HEADER = 2, RECORD_LONG_HEADER = 9 };
enum { RECORD_MAX_BYTES = 1 << 30, RECORD_READ_AHEAD = 2048 };
/* Records are handled so many at a time, which keeps them in the nearest caches. */
enum { RECORD_BATCH = 512 };

static inline bool record_is_short(size_t key_size, size_t value_size) {
    return key_size < RECORD_LONG_MARK && value_size <= UINT8_MAX;
}

static inline size_t record_packed_size(size_t key_size, size_t value_size) {
    return (record_is_short(key_size, value_size) ? RECORD_SHORT_HEADER : RECORD_LONG_HEADER) +
           key_size + value_size;
}

/* Returns where the key goes. */
static inline char *record_pack_header(char *out, size_t key_size, size_t value_size) {
    if (record_is_short(key_size, value_size)) {
        out[0] = (char)key_size;
        out[1] = (char)value_size;
        return out + RECORD_SHORT_HEADER;
    }
    const uint32_t sizes[] = {(uint32_t)key_size, (uint32_t)value_size};
    out[0] = (char)RECORD_LONG_MARK;
    memcpy(out + 1, sizes, sizeof sizes);
    return out + RECORD_LONG_HEADER;
}

static inline char *put_bytes(char *out, Text bytes) {
    if (bytes.size) {
        memcpy(out, bytes.data, bytes.size);
    }
    return out + bytes.size;
}

/* The same for padded bytes and padded room, with no call for short ones. */
static inline char *put_padded_bytes(char *out, Text bytes) {
    enum { STEP = READ_PAD / 2, LONGEST = 8 * STEP };
    if (bytes.size > LONGEST) {
        return put_bytes(out, bytes);
    }
    size_t at = 0;
    do {
        memcpy(out + at, bytes.data + at, STEP);
        at += STEP;
    } while (at < bytes.size);
    return out + bytes.size;
}

/* Returns the end of what it wrote. */
static inline char *record_pack(char *out, Record record) {
    out = record_pack_header(out, record.key.size, record.value.size);
    return put_bytes(put_bytes(out, record.key), record.value);
}

static inline void record_append(Buffer *buffer, Record record) {
    char *const room = buffer_room(buffer, record_packed_size(record.key.size, record.value.size));
    if (room) {
        buffer->size += (size_t)(record_pack(room, record) - room);
    }
}

/* Takes the first record off some packed ones. */
static inline Record record_take(Text *packed) {
    /* Each size must arrive before the next record can be found, which starves the hardware's own
     * prefetching. */
    __builtin_prefetch(packed->data + RECORD_READ_AHEAD);
    __builtin_prefetch(packed->data + RECORD_READ_AHEAD + READ_PAD);
    size_t key_size = (uint8_t)packed->data[0];
    size_t value_size = (uint8_t)packed->data[1];
    size_t header = RECORD_SHORT_HEADER;
    if (__builtin_expect(key_size == RECORD_LONG_MARK, 0)) {
        const uint64_t sizes = load_u64(packed->data + 1);
        key_size = sizes & UINT32_MAX;
        value_size = sizes >> 32;
        header = RECORD_LONG_HEADER;
    }
    const char *const key = packed->data + header;
    packed->data = key + key_size + value_size;
    packed->size -= header + key_size + value_size;
    return (Record){{key, key_size}, {key + key_size, value_size}};
}

/* The packed bytes that a record was taken from. */
static inline Text record_packed(Record record) {
    const size_t size = record_packed_size(record.key.size, record.value.size);
    return (Text){record.value.data + record.value.size - size, size};
}

/* Takes up to `most` records, and returns how many. */
static inline uint32_t records_take(Text *packed, Record *records, uint32_t most) {
    Text left = *packed;
    uint32_t count = 0;
    while (count < most && left.size) {
        records[count++] = record_take(&left);
    }
    *packed = left;
    return count;
}

/* Copies the chosen records to `to`, which may be `from`, and returns how many there are. Choosing
 * in a loop of its own spares both loops a branch that cannot be predicted. */
static inline uint32_t records_keep(Record *to, const Record *from, const bool *is_chosen,
                                    uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        memmove(&to[kept], &from[i], sizeof *to);
        kept += is_chosen[i];
    }
    return kept;
}
