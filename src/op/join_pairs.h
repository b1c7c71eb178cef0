/* What both ways of joining share. */
#pragma once

#include "base/vector.h"

#include <math.h>

/* Walks the left rows of one batch, giving each once per match. */
typedef struct Pairs {
    const char *no_match; /* the payload for a row with no match; NULL to drop such rows */
    uint32_t left[BATCH_ROWS];
    uint32_t left_count;
    uint32_t next_left;
    uint32_t given; /* matches of that row given so far */

    /* The pairs of the last step. */
    uint32_t rows[BATCH_ROWS + VECTOR_PAD];
    const char *payloads[BATCH_ROWS + VECTOR_PAD];
    uint32_t count;
} Pairs;

/* Missing keys match nothing. */
static inline bool join_key_is_missing(Batch keys, uint32_t key_count, uint32_t row) {
    for (uint32_t i = 0; i < key_count; i++) {
        const Vector *const key = keys.columns[i];
        if (vector_is_missing(key, row) ||
            (key->storage == STORE_TEXT ? !key->sizes[row] : isnan(vector_number(key, row).real))) {
            return true;
        }
    }
    return false;
}

/* A right row as both joins take it: this head, its keys and then its payload, by RowCodec. */
typedef struct RightRow {
    uint32_t key_size;
    uint32_t payload_size;
} RightRow;

/* Takes up to BATCH_ROWS right rows off the front of `rows`, and gives how many. */
static inline uint32_t right_rows_take(Text *rows, const char **keys, Text *payloads) {
    uint32_t count = 0;
    for (; count < BATCH_ROWS && rows->size; count++) {
        RightRow head;
        memcpy(&head, rows->data, sizeof head);
        keys[count] = rows->data + sizeof head;
        payloads[count] = (Text){keys[count] + head.key_size, head.payload_size};
        const size_t size = sizeof head + head.key_size + head.payload_size;
        *rows = (Text){rows->data + size, rows->size - size};
    }
    return count;
}
