/* What every mode of scan needs to tell whole rows. */
#pragma once

#include "kernel/chunk.h"
#include "kernel/scan.h"

CHUNK_INLINE uint32_t trait_if_not_ascii(Chunk merged) {
    return chunk_between(merged, (char)0x80, (char)0xff) ? TRAIT_NON_ASCII : 0;
}

static inline uint32_t within_bounds(const Scan *scan, size_t rows) {
    rows = min_u64(rows, scan->most_rows);
    while (rows && scan->ends[rows * scan->cells - 1] >= scan->to) {
        rows--;
    }
    return (uint32_t)rows;
}

/* Among the marks that are counted, every period-th must be a row's end, and no other. */
typedef struct Rhythm {
    uint64_t period, pattern, until_row_end;
} Rhythm;

CHUNK_INLINE Rhythm rhythm_of(uint64_t period) {
    return (Rhythm){period, bits_every(period), period - 1};
}

/* Takes a bit for each of the next `count` marks, set for a row's end. Returns the wrong ones. */
CHUNK_INLINE uint64_t rhythm_take(Rhythm *rhythm, uint64_t row_ends, uint32_t count) {
    const uint64_t until = rhythm->until_row_end;
    const uint64_t due = (rhythm->pattern & -(uint64_t)(until < 64)) << until % 64;
    rhythm->until_row_end += bits_count(row_ends) * rhythm->period - count;
    return row_ends ^ bits_below(due, count);
}
