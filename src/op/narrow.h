/* Drops the rows that k others of the same batch beat. This is what keeps rising input fast, where
 * every row beats all earlier batches. */
#pragma once

#include "op/ranker.h"

static inline uint32_t list_all_rows(uint32_t *rows, uint32_t count) {
    for (uint32_t row = 0; row < count; row++) {
        rows[row] = row;
    }
    return count;
}

/* Thins the rising `rows`, and returns how many are left. Some losers may be among them. */
uint32_t narrow_rows(const RankSpec *spec, Isa isa, Batch keys, uint32_t *rows, uint32_t count);
