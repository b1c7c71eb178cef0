/* Finds, from a sample of hashes, the keys of a join that would overload the rank they hash to. */
#pragma once

#include "base/runtime.h"

enum { HOT_KEY_SAMPLES = 512 };

/* Every `1 << shift`-th row, give or take, of one side on one rank. */
typedef struct KeySample {
    uint64_t rows;
    uint64_t next_row;
    uint32_t shift;
    uint32_t count;
    uint64_t hashes[HOT_KEY_SAMPLES];
} KeySample;

/* Zero-initialise it. */
typedef struct HotKeys {
    KeySample sides[2];
    Buffer hot; /* uint64_t, rising: a hash whose lowest bit is replaced by its heavier side */
} HotKeys;

/* Counts a row of side 0 or 1, and says whether its hash should be added. */
static inline bool hot_keys_wants(HotKeys *keys, uint32_t side) {
    return keys->sides[side].rows++ == keys->sides[side].next_row;
}

void hot_keys_add(HotKeys *keys, uint32_t side, uint64_t hash);
/* Collective. */
Status hot_keys_settle(HotKeys *keys, Runtime *runtime, Status so_far, Error *err);
bool hot_keys_find(const HotKeys *keys, uint64_t hash, uint32_t *side);
void hot_keys_free(HotKeys *keys); /* it is then as new */
