#include "base/ordered.h"
#include "base/random.h"
#include "comm/comm.h"
#include "op/word_sorter.h"
#include "support/unit.h"

enum { ROWS = 20000 };

typedef enum Shape { SPREAD, FEW_SMALL, FEW_LARGE, BOTH_ENDS, CLUSTERS, RISING, SHAPE_COUNT } Shape;

static uint64_t key_of(Shape shape, uint64_t index) {
    const uint64_t bits = random_at(shape, index);
    const uint64_t keys[] = {[SPREAD] = bits,
                             [FEW_SMALL] = bits % 5 % 3,
                             [FEW_LARGE] = ~(bits % 5 % 3),
                             [BOTH_ENDS] = bits % 3 ? -(bits >> 63) : bits,
                             [CLUSTERS] = bits >> bits % 64,
                             [RISING] = index};
    return keys[shape];
}

/* Each row is a key and its index. */
static void add_rows(WordSorter *sorter, Shape shape, bool is_sampled) {
    static uint64_t keys[ROWS], indexes[ROWS];
    Error err;
    for (uint32_t i = 0; i < ROWS; i++) {
        indexes[i] = (uint64_t)unit_runtime()->rank * ROWS + i;
        keys[i] = key_of(shape, indexes[i]);
        if (is_sampled) {
            word_sorter_expect(sorter, keys[i], 1);
        }
    }
    ASSERT_OK(word_sorter_plan(sorter, &err));
    const Status status = word_sorter_add(sorter, (const uint64_t *[]){keys, indexes}, ROWS, &err);
    ASSERT_OK(word_sorter_finish(sorter, status, &err));
}

/* Returns how many rows this rank got. */
static uint64_t check(Shape shape, bool is_sampled) {
    Runtime *const runtime = unit_runtime();
    Error err;
    WordSorter *sorter = NULL;
    ASSERT_OK(word_sorter_create(runtime, 2, &sorter, &err));
    add_rows(sorter, shape, is_sampled);
    uint64_t held = 0;
    uint64_t wrong = 0;
    uint64_t balance = 0; /* of the indexes that came and went */
    uint64_t last = 0;
    for (WordRows rows = {.count = 1}; rows.count; held += rows.count) {
        ASSERT_OK(word_sorter_next(sorter, &rows, &err));
        for (uint32_t i = 0; i < rows.count; last = rows.keys[i++]) {
            char key[sizeof last + READ_PAD] = {0};
            store_ordered(key, rows.keys[i]);
            wrong += rows.keys[i] < last ||
                     rows.keys[i] != key_of(shape, word_rows_at(&rows, i, 1)) ||
                     word_sorter_route(sorter, (Text){key, sizeof last}) != runtime->rank;
            balance += random_at(0, word_rows_at(&rows, i, 1));
        }
    }
    for (uint64_t i = 0; i < ROWS; i++) {
        balance -= random_at(0, (uint64_t)runtime->rank * ROWS + i);
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT_EQUAL(comm_sum(runtime, balance), 0);
    word_sorter_free(sorter);
    return held;
}

static void rows_reach_their_owners_in_order(void) {
    static const uint64_t BUDGETS[] = {256 << 10, 256 << 20};
    for (uint32_t round = 0; round < 4 * SHAPE_COUNT; round++) {
        unit_runtime()->memory_budget = BUDGETS[round % 2];
        check((Shape)(round / 4), round % 4 < 2);
    }
    CU_ASSERT(comm_sum(unit_runtime(), unit_runtime()->counters.spill_bytes) > 0);
}

static void ranks_get_even_shares(void) {
    unit_runtime()->memory_budget = 4 << 20;
    CU_ASSERT(check(SPREAD, true) < ROWS * 3 / 2);
    CU_ASSERT(check(RISING, true) < ROWS * 3 / 2);
}

UNIT_MAIN(TEST(rows_reach_their_owners_in_order), TEST(ranks_get_even_shares))
