/* Values as bytes that memcmp puts in order. No encoding is a prefix of another, so keys of several
 * columns are joined by writing one after the other. Equal values give equal bytes whatever their
 * storage: numbers follow number_compare(). Missing, NaN and empty text come last in either
 * direction. */
#pragma once

#include "op/row_bytes.h"

enum { SORT_KEY_NUMBER_ROOM = 32 };

/* Start `keys` with room for the batch's columns and `extra` bytes a row, add
 * each column, then call row_bytes_end(). */
Status sort_keys_begin(RowBytes *keys, Batch batch, uint32_t columns, size_t extra, Error *err);
void sort_keys_add(RowBytes *keys, const Vector *vector, bool descending);

/* The value that a key starts with, or false if it is missing. Of text, ordered_prefix(). */
bool sort_key_read_number(const char *key, bool descending, Number *value);
bool sort_key_read_prefix(const char *key, bool descending, UInt128 *prefix);

/* From the first four bytes of a number's key: the highest place (see ordered_real()) that the key
 * may hold. A key that descends holds the place of the negated number. */
static inline int64_t sort_key_highest_place(uint32_t head) {
    const uint64_t rest = head & 1 ? UINT64_C(1) << 32 | UINT32_MAX : 0;
    return (int64_t)(((uint64_t)head << 32 | rest) ^ UINT64_C(1) << 63);
}
