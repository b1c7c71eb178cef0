/* Numbers the distinct keys of rows 0, 1, 2, ... in order of first appearance. Local to a rank.
 *
 * Text is equal by its bytes and numbers by value, whatever their storage. A missing value, NaN and
 * empty text are all the one missing key. */
#pragma once

#include "base/runtime.h"
#include "base/vector.h"

#define KEY_ABSENT UINT32_MAX

typedef struct KeyTable KeyTable;

/* `fields`, at least one, outlive the table. */
Status key_table_create(Runtime *runtime, const Field *fields, uint32_t count, KeyTable **table,
                        Error *err);
void key_table_free(KeyTable *table); /* NULL is fine */
void key_table_clear(KeyTable *table);

/* Both fill `ids`, which has room for BATCH_ROWS + VECTOR_PAD. Finding gives KEY_ABSENT for a key
 * that was never inserted. */
Status key_table_insert(KeyTable *table, Batch keys, uint32_t *ids, Error *err);
Status key_table_find(KeyTable *table, Batch keys, uint32_t *ids, Error *err);

uint32_t key_table_size(const KeyTable *table);
uint64_t key_table_bytes(const KeyTable *table);
/* The keys with these ids, at most BATCH_ROWS. */
Status key_table_keys(KeyTable *table, const uint32_t *ids, uint32_t count, Batch *keys,
                      Error *err);
