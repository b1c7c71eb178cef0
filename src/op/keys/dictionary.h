/* Numbers the distinct values of one column in order of first appearance. */
#pragma once

#include "op/keys/codes.h"
#include "op/keys/word_table.h"

enum { DICTIONARY_SECRET_BYTES = 192 };

/* What a look-up works in; dictionaries can share one. */
typedef struct DictionaryScratch {
    uint64_t keys[BATCH_ROWS * KEY_WORDS_MAX];
    uint32_t misses[BATCH_ROWS + 1];
    uint32_t ids[BATCH_ROWS];
} DictionaryScratch;

typedef struct Dictionary {
    WordTable table;
    DictionaryScratch *scratch;
    bool is_text;

    /* Text too long for a key is known by its hash, and kept whole here. */
    Slab long_texts; /* by id */
    Arena heap;
    uint64_t heap_bytes;
    uint8_t secret[DICTIONARY_SECRET_BYTES];

    /* Integers that lie close together are also listed in an array, in front of the table. */
    Coder coder;
    IntRange extent;
    KeyRange range; /* unused while its span is 0 */
    Slab range_ids;
} Dictionary;

Status dictionary_init(Dictionary *dictionary, Isa isa, bool is_text, DictionaryScratch *scratch,
                       Error *err);
void dictionary_free(Dictionary *dictionary);
void dictionary_clear(Dictionary *dictionary);
uint64_t dictionary_bytes(const Dictionary *dictionary);

/* Unless `inserts`, an unknown value gets KEY_ABSENT. */
Status dictionary_look_up(Dictionary *dictionary, const Vector *values, bool inserts, uint32_t *ids,
                          Error *err);
/* Text is valid until the next look-up. */
Status dictionary_values(const Dictionary *dictionary, const uint32_t *ids, uint32_t count,
                         Vector *out, Error *err);
