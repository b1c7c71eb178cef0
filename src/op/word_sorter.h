/* The sorter's counterpart for rows of a few 64-bit words, the first of which is the key. Such rows
 * move in blocks and compare in one step, which makes them several times faster than records. */
#pragma once

#include "op/owners.h"

enum { WORD_ROW_WIDEST = 64 };

typedef struct WordSorter WordSorter;

/* Rows with equal keys meet on one rank, in no fixed order. */
Status word_sorter_create(Runtime *runtime, uint32_t width, WordSorter **sorter, Error *err);
void word_sorter_free(WordSorter *sorter); /* NULL is fine */

/* First comes a sample: this key stands for so many rows. */
void word_sorter_expect(WordSorter *sorter, uint64_t key, uint64_t rows);
/* Collective: whether, by the sample, one key has more than `most_rows`. */
Status word_sorter_find_heavy_key(WordSorter *sorter, uint64_t most_rows, bool *is_found,
                                  Error *err);
/* Collective. */
Status word_sorter_plan(WordSorter *sorter, Error *err);
/* After planning, a RouteFunction for a key that store_ordered() wrote. */
int32_t word_sorter_route(void *sorter, Text key);

/* Local: `count` words from each of the columns. */
Status word_sorter_add(WordSorter *sorter, const uint64_t *const *columns, uint32_t count,
                       Error *err);
/* Collective: the shuffle, in bounded rounds. */
Status word_sorter_finish(WordSorter *sorter, Status so_far, Error *err);

/* Rising keys, and where to find the rest of each one's row. */
typedef struct WordRows {
    const uint64_t *keys;
    const uint32_t *order;
    uint32_t count;
    const char *rows;
    size_t row_bytes;
} WordRows;

/* Local: the next rows of this rank, none at the end. They are valid until the next call. */
Status word_sorter_next(WordSorter *sorter, WordRows *rows, Error *err);

static inline uint64_t word_rows_at(const WordRows *rows, uint32_t place, uint32_t column) {
    return load_u64(rows->rows + rows->order[place] * rows->row_bytes + column * sizeof(uint64_t));
}
