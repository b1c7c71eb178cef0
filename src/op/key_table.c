/* Each column has a dictionary. With several columns, their ids are packed into tuples and those
 * are numbered in turn; a tuple after the first starts with the id of the one before it. */
#include "op/key_table.h"

#include "op/keys/dictionary.h"

#include <stdlib.h>

enum { TUPLE_IDS = 2 * KEY_WORDS_MAX, TUPLE_STEP = TUPLE_IDS - 1 };

struct KeyTable {
    uint32_t column_count;
    uint32_t tuple_count;
    Dictionary *columns;
    WordTable *tuples;
    Vector *keys;
    const Vector **key_list;
    DictionaryScratch scratch;
    uint32_t parts[TUPLE_IDS][BATCH_ROWS + VECTOR_PAD];
};

/* Part p > 0 of tuple t is column t * TUPLE_STEP + p. */
static uint32_t part_count(const KeyTable *table, uint32_t tuple) {
    return (uint32_t)min_u64(TUPLE_IDS, table->column_count - tuple * TUPLE_STEP);
}

Status key_table_create(Runtime *runtime, const Field *fields, uint32_t count, KeyTable **table,
                        Error *err) {
    KeyTable *const made = *table = calloc(1, sizeof *made);
    if (!made || !(made->columns = calloc(count, sizeof *made->columns)) ||
        !(made->tuples = calloc(count / TUPLE_STEP + 1, sizeof *made->tuples)) ||
        !(made->keys = calloc(count, sizeof *made->keys)) ||
        !(made->key_list = calloc(count, sizeof *made->key_list))) {
        key_table_free(made);
        *table = NULL;
        return fail_memory(err);
    }
    made->column_count = count;
    made->tuple_count = (count + TUPLE_STEP - 2) / TUPLE_STEP;
    Status status = OK;
    for (uint32_t c = 0; c < count && status == OK; c++) {
        made->key_list[c] = &made->keys[c];
        status = dictionary_init(&made->columns[c], runtime->isa, field_holds_text(&fields[c]),
                                 &made->scratch, err);
    }
    for (uint32_t t = 0; t < made->tuple_count && status == OK; t++) {
        const uint32_t parts = part_count(made, t);
        status = word_table_init(&made->tuples[t], runtime->isa,
                                 parts > 4 ? KEY_WORDS_MAX : (parts + 1) / 2, err);
    }
    if (status != OK) {
        key_table_free(made);
        *table = NULL;
    }
    return status;
}

void key_table_free(KeyTable *table) {
    if (!table) {
        return;
    }
    for (uint32_t c = 0; c < table->column_count; c++) {
        dictionary_free(&table->columns[c]);
        vector_free(&table->keys[c]);
    }
    for (uint32_t t = 0; t < table->tuple_count; t++) {
        word_table_free(&table->tuples[t]);
    }
    free(table->columns);
    free(table->tuples);
    free(table->keys);
    free((void *)table->key_list);
    free(table);
}

void key_table_clear(KeyTable *table) {
    for (uint32_t c = 0; c < table->column_count; c++) {
        dictionary_clear(&table->columns[c]);
    }
    for (uint32_t t = 0; t < table->tuple_count; t++) {
        word_table_clear(&table->tuples[t]);
    }
}

/* A part that is KEY_ABSENT makes a tuple that was never inserted. */
static Status look_up(KeyTable *table, Batch keys, bool inserts, uint32_t *ids, Error *err) {
    if (!keys.rows) {
        return OK;
    }
    TRY(dictionary_look_up(&table->columns[0], keys.columns[0], inserts, ids, err));
    for (uint32_t t = 0; t < table->tuple_count; t++) {
        WordTable *const tuples = &table->tuples[t];
        const uint32_t count = part_count(table, t);
        const uint32_t *parts[TUPLE_IDS] = {ids};
        for (uint32_t p = 1; p < TUPLE_IDS; p++) {
            const uint32_t c = t * TUPLE_STEP + p;
            parts[p] = p < count ? table->parts[p] : ids;
            if (p < count) {
                TRY(dictionary_look_up(&table->columns[c], keys.columns[c], inserts,
                                       table->parts[p], err));
            }
        }
        for (size_t word = 0; word < tuples->index.width; word++) {
            tuples->kernels->pair_ids(parts[2 * word], parts[2 * word + 1], keys.rows,
                                      tuples->index.width, table->scratch.keys + word);
        }
        TRY(word_table_look_up(tuples, table->scratch.keys, keys.rows, inserts, ids, err));
    }
    return OK;
}

Status key_table_insert(KeyTable *table, Batch keys, uint32_t *ids, Error *err) {
    return look_up(table, keys, true, ids, err);
}

Status key_table_find(KeyTable *table, Batch keys, uint32_t *ids, Error *err) {
    return look_up(table, keys, false, ids, err);
}

uint32_t key_table_size(const KeyTable *table) {
    return table->tuple_count ? table->tuples[table->tuple_count - 1].size
                              : table->columns[0].table.size;
}

uint64_t key_table_bytes(const KeyTable *table) {
    uint64_t bytes = 0;
    for (uint32_t c = 0; c < table->column_count; c++) {
        bytes += dictionary_bytes(&table->columns[c]);
    }
    for (uint32_t t = 0; t < table->tuple_count; t++) {
        bytes += word_table_bytes(&table->tuples[t]);
    }
    return bytes;
}

Status key_table_keys(KeyTable *table, const uint32_t *ids, uint32_t count, Batch *keys,
                      Error *err) {
    for (uint32_t t = table->tuple_count; t--; ids = table->parts[0]) {
        const WordTable *const tuples = &table->tuples[t];
        for (uint32_t p = part_count(table, t); p--;) {
            for (uint32_t i = 0; i < count; i++) {
                const uint64_t word =
                    tuples->keys.words[(size_t)ids[i] * tuples->index.width + p / 2];
                table->parts[p][i] = (uint32_t)(word >> p % 2 * 32);
            }
            const uint32_t c = t * TUPLE_STEP + p;
            if (p) {
                TRY(dictionary_values(&table->columns[c], table->parts[p], count, &table->keys[c],
                                      err));
            }
        }
    }
    *keys = (Batch){table->key_list, count};
    return dictionary_values(&table->columns[0], ids, count, &table->keys[0], err);
}
