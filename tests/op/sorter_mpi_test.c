#include "base/arena.h"
#include "base/ordered.h"
#include "base/vector.h"
#include "comm/comm.h"
#include "kernel/isa.h"
#include "op/sorter.h"
#include "support/unit.h"

#include <stdlib.h>

typedef enum Shape {
    RANDOM_BYTES,
    FEW_LETTERS, /* with zero bytes, so that keys tie, repeat and begin one another */
    LONG_START,
    ONE_KEY,
    RISING,
    RISING_ON_EACH_RANK,
    HUGE_RECORDS,
    SHAPE_COUNT
} Shape;

typedef struct Case {
    Shape shape;
    uint32_t count;
    uint64_t budget;
    bool is_routed;
} Case;

static size_t make_key(Case test, uint32_t index, uint64_t *seed, char *key) {
    if (test.shape == RISING || test.shape == RISING_ON_EACH_RANK) {
        const uint64_t ranks = test.shape == RISING ? 1 : (uint64_t)unit_runtime()->ranks;
        store_ordered(key, index * ranks % test.count);
        store_ordered(key + 8, index);
        return 16;
    }
    const size_t shared = test.shape == HUGE_RECORDS ? 70000 : test.shape == LONG_START ? 300 : 0;
    const size_t size = test.shape == ONE_KEY ? 0 : shared + unit_random(seed) % 45;
    const uint64_t letters = test.shape == RANDOM_BYTES ? 256 : 2;
    memset(key, 'x', shared);
    for (size_t i = shared; i < size; i++) {
        key[i] = (char)(test.shape == FEW_LETTERS && unit_random(seed) % 16
                            ? 0
                            : unit_random(seed) % letters);
    }
    return size;
}

/* The same on every rank. Each value starts with its record's index. */
static Record *make_records(Case test, Arena *arena) {
    static char key[80000];
    Record *const records = arena_array(arena, test.count, sizeof *records);
    uint64_t seed = test.count;
    for (uint32_t i = 0; i < test.count; i++) {
        const size_t key_size = make_key(test, i, &seed, key);
        const size_t size = sizeof i + unit_random(&seed) % (i % 50 ? 20 : 400);
        char *const value = memset(arena_bytes(arena, size), (int)i, size);
        memcpy(value, &i, sizeof i);
        records[i] =
            (Record){{arena_string(arena, (Text){key, key_size}), key_size}, {value, size}};
    }
    return records;
}

static int32_t route_by_size(void *context, Text key) {
    return (int32_t)(key.size % (size_t)((const Runtime *)context)->ranks);
}

static int compare_keys(const void *a, const void *b) {
    return text_compare(((const Record *)a)->key, ((const Record *)b)->key);
}

/* Compares the keys of the records that this rank got with the order of qsort. */
static uint64_t count_misplaced(Case test, const Record *records, const Buffer *indexes,
                                Arena *arena) {
    Runtime *const runtime = unit_runtime();
    Record *const sorted = arena_array(arena, test.count, sizeof *sorted);
    size_t count = 0;
    for (uint32_t i = 0; i < test.count; i++) {
        if (!test.is_routed || route_by_size(runtime, records[i].key) == runtime->rank) {
            sorted[count++] = records[i];
        }
    }
    qsort(sorted, count, sizeof *sorted, compare_keys);
    uint64_t before = test.is_routed ? 0 : BUFFER_COUNT(indexes, uint32_t);
    comm_sum_before(runtime, &before, 1);
    uint64_t misplaced = 0;
    for (uint32_t i = 0; i < BUFFER_COUNT(indexes, uint32_t); i++) {
        misplaced +=
            !text_equal(records[BUFFER_ITEMS(indexes, uint32_t)[i]].key, sorted[before + i].key);
    }
    return misplaced;
}

/* Returns how many records this rank got. */
static uint64_t check(Case test) {
    Runtime *const runtime = unit_runtime();
    Error err;
    runtime->memory_budget = test.budget;
    Arena arena = {0};
    const Record *const records = make_records(test, &arena);
    Sorter *sorter = NULL;
    ASSERT_OK(
        sorter_create(runtime, test.is_routed ? route_by_size : NULL, runtime, &sorter, &err));
    const uint32_t begin = test.count * (uint32_t)runtime->rank / (uint32_t)runtime->ranks;
    const uint32_t end = test.count * (uint32_t)(runtime->rank + 1) / (uint32_t)runtime->ranks;
    ASSERT_OK(sorter_finish(sorter, sorter_add(sorter, records + begin, end - begin, &err), &err));
    uint64_t *const times_seen = arena_array(&arena, test.count, sizeof *times_seen);
    Buffer indexes = {0};
    uint64_t wrong = 0;
    for (uint32_t count = 1; count;) {
        const Record *got = NULL;
        ASSERT_OK(sorter_next(sorter, &got, &count, &err));
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t index = (uint32_t)load_u64(got[i].value.data);
            times_seen[index]++;
            BUFFER_PUSH(&indexes, index);
            wrong += !text_equal(got[i].key, records[index].key) ||
                     !text_equal(got[i].value, records[index].value);
        }
    }
    comm_combine(runtime, COMBINE_SUM, times_seen, test.count);
    for (uint32_t i = 0; i < test.count; i++) {
        wrong += times_seen[i] != 1;
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT_EQUAL(count_misplaced(test, records, &indexes, &arena), 0);
    const uint64_t held = BUFFER_COUNT(&indexes, uint32_t);
    buffer_free(&indexes);
    sorter_free(sorter);
    arena_free(&arena);
    return held;
}

static void agrees_with_qsort(void) {
    static const uint64_t BUDGETS[] = {64 << 10, 1 << 20, 256 << 20};
    uint64_t seed = 1;
    for (uint32_t round = 0; round < 2 * SHAPE_COUNT * COUNT_OF(BUDGETS); round++) {
        const Shape shape = (Shape)(round % SHAPE_COUNT);
        const uint32_t most = shape == HUGE_RECORDS ? 60 : round % 2 ? 200 : 20000;
        const Isa isa = (Isa)(unit_random(&seed) % ISA_COUNT);
        unit_runtime()->isa = isa_is_supported(isa) ? isa : ISA_PORTABLE;
        check((Case){shape, (uint32_t)(unit_random(&seed) % most),
                     BUDGETS[round % COUNT_OF(BUDGETS)], unit_random(&seed) % 4 == 0});
    }
    CU_ASSERT(comm_sum(unit_runtime(), unit_runtime()->counters.spill_bytes) > 0);
}

static void ranks_get_even_shares(void) {
    static const Shape SHAPES[] = {RANDOM_BYTES, LONG_START, RISING, RISING_ON_EACH_RANK};
    const uint64_t ranks = (uint64_t)unit_runtime()->ranks;
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        CU_ASSERT(check((Case){SHAPES[i], 30000, 2 << 20, false}) < 2 * 30000 / ranks);
    }
}

static void records_in_order_stay_where_they_are(void) {
    const Counters *const counters = &unit_runtime()->counters;
    CU_ASSERT_EQUAL(check((Case){RISING, 42000, 2 << 20, false}),
                    42000 / (uint64_t)unit_runtime()->ranks);
    CU_ASSERT(counters->shuffle_bytes < 100);
    /* One key is in order too, but must meet on one rank. */
    CU_ASSERT_EQUAL(check((Case){ONE_KEY, 42000, 2 << 20, false}) % 42000, 0);
}

static void little_stays_on_one_rank(void) {
    CU_ASSERT_EQUAL(check((Case){RANDOM_BYTES, 0, 256 << 20, false}), 0);
    CU_ASSERT_EQUAL(check((Case){RANDOM_BYTES, 999, 256 << 20, false}),
                    unit_runtime()->rank ? 0 : 999);
}

static void keys_that_differ_in_their_tails_stay_together(void) {
    enum { HEADS = 10, EACH = 2000 };
    Runtime *const runtime = unit_runtime();
    Error err;
    runtime->memory_budget = 1 << 20;
    Sorter *sorter = NULL;
    ASSERT_OK(sorter_create(runtime, NULL, NULL, &sorter, &err));
    sorter_keep_together(sorter, sizeof(uint64_t));
    for (uint64_t i = 0, seed = (uint64_t)runtime->rank; i < (uint64_t)HEADS * EACH; i++) {
        const uint64_t key[2 + READ_PAD / sizeof i] = {i % HEADS, unit_random(&seed)};
        const Record record = {{(const char *)key, 2 * sizeof *key}, {EMPTY_TEXT, 0}};
        ASSERT_OK(sorter_add(sorter, &record, 1, &err));
    }
    ASSERT_OK(sorter_finish(sorter, OK, &err));
    uint64_t held = 0;
    for (uint32_t count = 1; count; held += count) {
        const Record *records = NULL;
        ASSERT_OK(sorter_next(sorter, &records, &count, &err));
    }
    const uint64_t per_head = EACH * (uint64_t)runtime->ranks;
    CU_ASSERT_EQUAL(held % per_head, 0);
    CU_ASSERT(runtime->ranks == 1 || held < HEADS * per_head);
    sorter_free(sorter);
}

/* The last rank can hold what it adds, but not what it is sent. */
static void a_failed_spill_ends_the_shuffle_on_all_ranks(void) {
    Runtime *const runtime = unit_runtime();
    Error err;
    Arena arena = {0};
    const bool is_last = runtime->rank == runtime->ranks - 1;
    runtime->memory_budget = 256 << 10;
    runtime->spill_folder =
        is_last ? arena_printf(&arena, "%s/none", unit_folder()) : unit_folder();
    const Case test = {.shape = RANDOM_BYTES, .count = 16000 * (uint32_t)runtime->ranks};
    Sorter *sorter = NULL;
    ASSERT_OK(sorter_create(runtime, NULL, NULL, &sorter, &err));
    const Status added =
        sorter_add(sorter, make_records(test, &arena), runtime->rank ? 0 : test.count, &err);
    CU_ASSERT_EQUAL(sorter_finish(sorter, added, &err), MPIMR_ERROR_DATA);
    CU_ASSERT_PTR_NOT_NULL(strstr(err.message, "--tmp"));
    sorter_free(sorter);
    arena_free(&arena);
}

UNIT_MAIN(TEST(agrees_with_qsort), TEST(ranks_get_even_shares),
          TEST(records_in_order_stay_where_they_are), TEST(little_stays_on_one_rank),
          TEST(keys_that_differ_in_their_tails_stay_together),
          TEST(a_failed_spill_ends_the_shuffle_on_all_ranks))
