#include "op/array_top.h"
#include "support/unit.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_VALUES = 60000, SHAPES = 6 };

typedef struct Entry {
    double badness;
    size_t index;
} Entry;

static double value_at(uint32_t shape, size_t index, uint64_t *seed) {
    const uint64_t bits = unit_random(seed);
    const double special[] = {
        0.0, -0.0, INFINITY, -INFINITY, NAN, -NAN, __builtin_nans("1"), -__builtin_nans("1")};
    const double values[SHAPES] = {(double)(int64_t)bits,
                                   (double)index,
                                   7,
                                   (double)(bits % 500),
                                   special[bits % COUNT_OF(special)],
                                   bits % 999 ? NAN : -INFINITY};
    return values[shape];
}

static int compare_entries(const void *left, const void *right) {
    const Entry *const a = left;
    const Entry *const b = right;
    return a->badness < b->badness || (a->badness == b->badness && a->index < b->index) ? -1 : 1;
}

static void it_gives_the_start_of_a_stable_sort(void) {
    static double values[MOST_VALUES];
    static Entry sorted[MOST_VALUES];
    static const size_t KS[] = {1, 10, 100, 1500, 9000};
    uint64_t seed = 1;
    for (uint32_t trial = 0; trial < SHAPES * COUNT_OF(KS) * 2; trial++) {
        const size_t k = KS[trial % COUNT_OF(KS)];
        const size_t count = MOST_VALUES - unit_random(&seed) % (trial % 7 ? 9000 : MOST_VALUES);
        const bool largest_wins = trial / SHAPES / COUNT_OF(KS);
        size_t present = 0;
        for (size_t i = 0; i < count; i++) {
            values[i] = value_at(trial % SHAPES, i, &seed);
            sorted[present] = (Entry){largest_wins ? -values[i] : values[i], i};
            present += !isnan(values[i]);
        }
        qsort(sorted, present, sizeof *sorted, compare_entries);
        ArrayTop *const top = array_top_create(ISA_PORTABLE, k);
        CU_ASSERT_PTR_NOT_NULL_FATAL(top);
        const Contest contest = {{(const char *)values, sizeof *values}, MACHINE_F64, largest_wins};
        const Candidate *best = NULL;
        const size_t found = array_top_find(top, contest, count, &best);
        bool is_right = found == min_u64(k, present);
        for (size_t i = 0; is_right && i < found; i++) {
            is_right = best[i].index == sorted[i].index;
        }
        CU_ASSERT(is_right);
        array_top_free(top);
    }
}

UNIT_MAIN(TEST(it_gives_the_start_of_a_stable_sort))
