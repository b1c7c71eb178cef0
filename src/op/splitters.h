/* Rising keys that cut all keys into ranges: range i holds those from splitter i - 1 up to, but
 * without, splitter i. Zero-initialise it for one range. */
#pragma once

#include "base/number.h"
#include "op/sampler.h"

typedef struct Splitters {
    Buffer packed; /* records without values */
    uint32_t count;
    uint32_t levels;
    size_t shared; /* bytes with which all splitters begin */
    struct Splitter *keys;
    UInt128 *tree; /* the next 16 bytes of each, laid out as a heap */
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
Text splitters_key(const Splitters *splitters, uint32_t index);
bool splitters_hold_one_key(const Splitters *splitters, uint32_t range);
