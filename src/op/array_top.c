/* The best k elements lie in the k blocks with the best peaks. So one pass with no branch finds the
 * peaks, at the speed of memory whatever the order of the values, and few blocks are read again. */
#include "op/array_top.h"

#include <math.h>
#include <stdlib.h>

enum { SCORES_AT_ONCE = 2048, DIGIT_BITS = 8, SMALLEST_BLOCK = 8 };

struct ArrayTop {
    const PeakKernels *kernels;
    size_t k;
    int64_t floor; /* a lower score cannot win */
    size_t count;
    Candidate *candidates; /* by rising index */
    Candidate *blocks;
    uint64_t *scratch;
    int64_t scores[SCORES_AT_ONCE];
};

static size_t most_held(size_t k) {
    return 2 * k + SCORES_AT_ONCE;
}

ArrayTop *array_top_create(Isa isa, size_t k) {
    const size_t room = most_held(k) + SCORES_AT_ONCE;
    ArrayTop *const top =
        malloc(sizeof *top + (room + k) * sizeof(Candidate) + room * sizeof(uint64_t));
    if (top) {
        top->kernels = peak_kernels(isa);
        top->k = k;
        top->candidates = (Candidate *)(top + 1);
        top->blocks = top->candidates + room;
        top->scratch = (uint64_t *)(top->blocks + k);
    }
    return top;
}

void array_top_free(ArrayTop *top) {
    free(top);
}

/* The `*place`-th highest of `values`, which it scrambles. `*place` becomes how many of the values
 * equal to that one are needed to reach it. Each round keeps the values with one leading digit. */
static uint64_t select_highest(uint64_t *values, size_t count, size_t *place) {
    for (;;) {
        uint64_t low = UINT64_MAX;
        uint64_t high = 0;
        for (size_t i = 0; i < count; i++) {
            low = min_u64(low, values[i]);
            high = max_u64(high, values[i]);
        }
        if (low == high) {
            return low;
        }
        const uint64_t shift =
            max_u64(64 - (uint64_t)__builtin_clzll(high - low), DIGIT_BITS) - DIGIT_BITS;
        uint32_t sizes[1 << DIGIT_BITS] = {0};
        for (size_t i = 0; i < count; i++) {
            sizes[(values[i] - low) >> shift]++;
        }
        uint64_t digit = (high - low) >> shift;
        while (sizes[digit] < *place) {
            *place -= sizes[digit--];
        }
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            const uint64_t value = values[kept] = values[i];
            kept += (value - low) >> shift == digit;
        }
        count = kept;
    }
}

/* Leaves at most k candidates. If that many, the floor becomes the lowest of their scores. */
static void keep_best(ArrayTop *top) {
    const size_t count = top->count;
    if (count < top->k) {
        return;
    }
    const uint64_t sign = (uint64_t)INT64_MIN;
    Candidate *const candidates = top->candidates;
    for (size_t i = 0; i < count; i++) {
        top->scratch[i] = (uint64_t)candidates[i].score ^ sign;
    }
    size_t ties_wanted = top->k;
    const int64_t floor = (int64_t)(select_highest(top->scratch, count, &ties_wanted) ^ sign);
    for (size_t i = 0, kept = 0, ties = 0; i < count; i++) {
        const Candidate candidate = candidates[kept] = candidates[i];
        ties += candidate.score == floor;
        kept += (size_t)(candidate.score > floor) |
                ((size_t)(candidate.score == floor) & (size_t)(ties <= ties_wanted));
    }
    top->count = top->k;
    top->floor = floor;
}

/* Offers the blocks of `size` elements numbered from `first` up to `end`. */
static void offer(ArrayTop *top, Contest contest, size_t size, size_t first, size_t end) {
    for (; first < end; first += SCORES_AT_ONCE) {
        const size_t count = min_u64(end - first, SCORES_AT_ONCE);
        Contest part = contest;
        part.elements.bytes += first * size * part.elements.stride;
        top->kernels->peaks(part, size, count, top->scores);
        Candidate *next = top->candidates + top->count;
        const int64_t floor = top->floor;
        for (size_t i = 0; i < count; i++) {
            *next = (Candidate){top->scores[i], first + i};
            next += top->scores[i] >= floor;
        }
        top->count = (size_t)(next - top->candidates);
        if (top->count >= most_held(top->k)) {
            keep_best(top);
        }
    }
}

/* This size makes the blocks about as many as the elements that are read again. */
static size_t block_size(size_t count, size_t k) {
    const uint64_t ideal = (uint64_t)sqrt(2.0 * (double)count / (double)k);
    return ideal < SMALLEST_BLOCK ? 1 : (size_t)1 << (63 - __builtin_clzll(ideal));
}

static int compare_candidates(const void *left, const void *right) {
    const Candidate *const a = left;
    const Candidate *const b = right;
    return a->score != b->score ? (a->score > b->score ? -1 : 1) : (a->index < b->index ? -1 : 1);
}

size_t array_top_find(ArrayTop *top, Contest contest, size_t count, const Candidate **best) {
    top->floor = lowest_score(contest.type);
    top->count = 0;
    const size_t size = block_size(count, top->k);
    const size_t blocks = size > 1 ? count / size / PEAK_STREAMS * PEAK_STREAMS : 0;
    offer(top, contest, size, 0, blocks);
    keep_best(top);
    const size_t chosen = top->count;
    memcpy(top->blocks, top->candidates, chosen * sizeof *top->blocks);
    top->count = 0;
    for (const Candidate *block = top->blocks; block < top->blocks + chosen; block++) {
        offer(top, contest, 1, block->index * size, (block->index + 1) * size);
    }
    offer(top, contest, 1, blocks * size, count);
    keep_best(top);
    qsort(top->candidates, top->count, sizeof *top->candidates, compare_candidates);
    *best = top->candidates;
    return top->count;
}
