/* Numbers keys of 1, 2 or 4 words in order of first appearance, by salted linear probing. */
#pragma once

#include "kernel/keys.h"
#include "op/key_table.h"
#include "op/keys/slab.h"

typedef struct WordTable {
    const KeyKernels *kernels;
    KeyIndex index;
    uint32_t size;
    uint32_t indexed; /* later keys get their slots at the next look-up */
    uint64_t slot_count;
    Slab keys; /* by id */
    Slab slots;
} WordTable;

/* Unpredictable bytes, at most 256, so that no input is slow every time. */
Status random_salt(void *salt, size_t size, Error *err);

Status word_table_init(WordTable *table, Isa isa, uint32_t width, Error *err);
void word_table_free(WordTable *table);
void word_table_clear(WordTable *table);
uint64_t word_table_bytes(const WordTable *table);
/* Call after rewriting `keys`. */
Status word_table_rebuild(WordTable *table, uint32_t width, Error *err);

/* Room for `more` keys. The caller may write new ones there, and count them into `size`. */
Status word_table_reserve(WordTable *table, uint32_t more, Error *err);

/* For at most BATCH_ROWS keys. Unless `inserts`, an unknown key gets KEY_ABSENT. */
Status word_table_look_up(WordTable *table, const uint64_t *keys, uint32_t count, bool inserts,
                          uint32_t *ids, Error *err);
