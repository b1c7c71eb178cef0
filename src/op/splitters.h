/* Rising keys that cut all keys into ranges: range i holds those from splitter i - 1 up to, but
 * without, splitter i. Zero-initialise it for one range. */
#pragma once

#include "base/number.h"
#include "op/sampler.h"

typedef struct Splitters {
    Buffer packed; /* records without values */
    uint32_t count;
    size_t shared; /* bytes with which all splitters begin */
    struct Splitter *keys;
    UInt128 *prefixes; /* the next 16 bytes of each, and then as many again that are all ones */
    /* Cells of equal width lie over their first words. They narrow a search, often to one step. */
    uint32_t *cells; /* the first splitter that is not before each */
    uint32_t shift;  /* from a word, less the first, to its cell */
    uint32_t first_step;
} Splitters;

/* Fills `packed` for at most `ranges` ranges of about equal weight. With `isolate`, a key heavier
 * than that gets a range to itself; `ranges` must then be at least 3. */
Status splitters_choose(Splitters *splitters, Sampler *sampler, Isa isa, uint32_t ranges,
                        bool isolate, Error *err);
/* Makes `packed` ready for finding. */
Status splitters_index(Splitters *splitters, Error *err);
void splitters_free(Splitters *splitters);

/* The range of each of at most RECORD_BATCH records, whose keys are padded. */
void splitters_find(const Splitters *splitters, const Record *records, uint32_t count,
                    uint32_t *ranges);
/* The same for words that lie `stride` bytes apart. The samples were words by store_ordered(). */
void splitters_find_words(const Splitters *splitters, const char *words, size_t stride,
                          uint32_t count, uint32_t *ranges);
bool splitters_hold_one_key(const Splitters *splitters, uint32_t range);
