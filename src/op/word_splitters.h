/* Splitters for keys that are words. A table on a key's leading bits narrows its search, mostly to
 * one step. Zero-initialise it. */
#pragma once

#include "op/splitters.h"

typedef struct WordSplitters {
    Buffer lasts; /* uint64_t: the last word of each range, and then some UINT64_MAX */
    Buffer cells; /* uint32_t: the first range that each cell of words reaches into */
    uint64_t low, high;
    uint32_t shift;      /* from a word less `low` to its cell */
    uint32_t first_step; /* of a binary search within any cell */
} WordSplitters;

/* `splitters` were chosen from words that store_ordered() wrote, and indexed. */
Status word_splitters_set(WordSplitters *words, const Splitters *splitters, Error *err);
void word_splitters_free(WordSplitters *words);

/* The range of each of `count` keys that lie `stride` bytes apart. */
void word_splitters_find(const WordSplitters *words, const char *keys, size_t stride,
                         uint32_t count, uint32_t *ranges);
