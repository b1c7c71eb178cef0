/* A shuffled record's key is the user's in pieces, and then the record's position. Each piece is
 * eight bytes, filled up with zeros, and a mark: how many of them count, or one more if another
 * piece follows. So keys sort as the user's do, and none begins another. */
#pragma once

#include "base/ordered.h"
#include "job/mapreduce/task.h"

enum { PIECE_BYTES = 8, MARKED_PIECE_BYTES = PIECE_BYTES + 1 };

static inline size_t shuffle_key_size(size_t key_size) {
    return (1 + (key_size - (key_size > 0)) / PIECE_BYTES) * MARKED_PIECE_BYTES + POSITION_BYTES;
}

static inline void shuffle_key_write(char *to, Text key, uint64_t position) {
    for (; key.size > PIECE_BYTES; to += MARKED_PIECE_BYTES) {
        memcpy(to, key.data, PIECE_BYTES);
        to[PIECE_BYTES] = PIECE_BYTES + 1;
        key = (Text){key.data + PIECE_BYTES, key.size - PIECE_BYTES};
    }
    memset(to, 0, PIECE_BYTES);
    copy_bytes(to, key);
    to[PIECE_BYTES] = (char)key.size;
    store_ordered(to + MARKED_PIECE_BYTES, position);
}

/* Writes the user's key into padded room as large as the record's, and returns its size. */
static inline size_t shuffle_key_read(char *to, const char *pieces) {
    for (size_t size = 0;; size += PIECE_BYTES, pieces += MARKED_PIECE_BYTES) {
        memcpy(to + size, pieces, PIECE_BYTES);
        if (pieces[PIECE_BYTES] <= PIECE_BYTES) {
            return size + (uint8_t)pieces[PIECE_BYTES];
        }
    }
}

/* Whether a record has the key that shuffle_key_read() gave. */
static inline bool shuffle_key_is(const char *pieces, Text key) {
    for (size_t at = 0;; at += PIECE_BYTES, pieces += MARKED_PIECE_BYTES) {
        const uint64_t mark = min_u64(key.size - at, PIECE_BYTES + 1);
        const uint64_t difference =
            (load_u64(pieces) ^ load_u64(key.data + at)) | ((uint8_t)pieces[PIECE_BYTES] ^ mark);
        if (difference || mark <= PIECE_BYTES) {
            return !difference;
        }
    }
}
