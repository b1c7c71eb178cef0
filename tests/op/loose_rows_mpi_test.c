/* Tables of many small groups give the same results whether or not their rows may be left loose.
 * grouper_mpi_test.c holds the other way to rational arithmetic. */
#include "base/format.h"
#include "base/random.h"
#include "comm/comm.h"
#include "kernel/isa.h"
#include "op/group/grouping.h"
#include "op/group/spelled.h"
#include "op/number_families.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { KEYS = 2, COLUMNS = KEYS + 2, ROWS = 50000 };

typedef enum KeyShape {
    CLOSE_INTEGERS,
    ALL_BITS,
    UNSIGNED,
    FRACTIONS,
    SCALES_BY_RANK,
    DIGITS,
    TWO_COLUMNS,
    /* These cannot stay words. */
    TOO_MANY_BITS,
    LATE_WORD,
    KINDS_BY_RANK,
    KEY_SHAPE_COUNT
} KeyShape;

typedef struct Case {
    KeyShape shape;
    Family family;
    uint32_t rows; /* on each rank */
    uint64_t key_count;
    bool is_skewed, has_gaps, starts_unique;
    uint32_t first_aggregate, aggregate_count;
} Case;

static const Aggregate AGGREGATES[] = {
    {.kind = AGGREGATE_ROWS},
    {.kind = AGGREGATE_SUM, .text = "sum(x)"},
    {.kind = AGGREGATE_VAR},
    {.kind = AGGREGATE_MIN},
    {.kind = AGGREGATE_CORR, .arguments = {0, 1}},
    {.kind = AGGREGATE_QUANTILE, .fraction = {.coefficient = 5, .scale = 1}},
    {.kind = AGGREGATE_COUNT_DISTINCT, .arguments = {1}}};

enum { WITHOUT_BAGS = 5 };

static Number key_number(KeyShape shape, uint64_t key, uint32_t column, int32_t rank) {
    const uint64_t hash = key ? random_at(0, key) : 0;
    switch (shape) {
    case ALL_BITS:
    case TOO_MANY_BITS:
        return number_exact(key == 2 ? INT64_MAX : key == 3 ? -INT64_MAX : (int64_t)hash, 0);
    case UNSIGNED:
        return number_exact(key == 2 ? UINT64_MAX : rank ? hash : hash / 2, 0);
    case FRACTIONS:
        return number_real(key == 2 ? -0.0 : key == 3 ? NAN : key ? ((double)key - 999) / 8 : 0);
    case SCALES_BY_RANK:
        return number_exact((Int128)key - 999, rank % 3);
    case KINDS_BY_RANK:
        return rank ? number_real((double)key / 2) : number_exact(key, 0);
    case TWO_COLUMNS:
        return number_exact((Int128)(column ? key % 1000 : key / 1000) - 7, 0);
    default:
        return number_exact(shape == CLOSE_INTEGERS ? (Int128)key - 999 : key << key % 3 * 12, 0);
    }
}

static bool has_text_keys(KeyShape shape) {
    return shape == DIGITS || shape == LATE_WORD;
}

static void fill_batch(Case test, uint32_t first, uint32_t count, uint64_t *seed, Vector *vectors) {
    Error err;
    for (uint32_t c = 0; c < COLUMNS; c++) {
        ASSERT_OK(vector_prepare(&vectors[c], STORE_NUMBER, count, &err));
    }
    for (uint32_t i = 0; i < count; i++) {
        const bool is_frequent = test.is_skewed && first > test.rows / 8 && i % 2;
        const uint64_t usual = test.starts_unique && first < test.key_count
                                   ? first + i
                                   : unit_random(seed) % test.key_count;
        const uint64_t key = is_frequent ? 1 : i % 1024 == 0 ? i / 1024 : usual;
        for (uint32_t c = 0; c < COLUMNS; c++) {
            vectors[c].numbers[i] =
                c < KEYS ? key_number(test.shape, key, c, unit_runtime()->rank)
                         : random_number(c == KEYS ? test.family : SMALL_INTEGERS, seed);
            if (test.has_gaps && unit_random(seed) % (c < KEYS ? 999 : 5) == 0) {
                vector_set_missing(&vectors[c], i);
            }
        }
    }
    for (uint32_t c = 0; c < COLUMNS; c++) {
        vector_narrow(&vectors[c]);
    }
}

static void add_rows(Grouper *grouper, Case test) {
    Error err;
    Vector vectors[COLUMNS + 1] = {0};
    Vector *const texts = &vectors[COLUMNS];
    const Vector *const columns[] = {has_text_keys(test.shape) ? texts : vectors, vectors + 1,
                                     vectors + 2, vectors + 3};
    uint64_t seed = (uint64_t)unit_runtime()->rank;
    for (uint32_t first = 0, count = 0; first < test.rows; first += count) {
        count = (uint32_t)min_u64(test.rows - first, 1 + unit_random(&seed) % BATCH_ROWS);
        fill_batch(test, first, count, &seed, vectors);
        ASSERT_OK(has_text_keys(test.shape) ? vector_format(texts, vectors, TYPE_INT64, &err) : OK);
        if (test.shape == LATE_WORD && first + count == test.rows && !unit_runtime()->rank) {
            ASSERT_OK(vector_copy_text(texts, count - 1, text_of("007"), &err));
        }
        ASSERT_OK(
            grouper_add(grouper, (Batch){columns, count}, (Batch){columns + KEYS, count}, &err));
    }
    for (size_t c = 0; c < COUNT_OF(vectors); c++) {
        vector_free(&vectors[c]);
    }
}

static uint64_t hash_cell(const Vector *vector, uint32_t row, uint64_t seed) {
    char printed[FORMAT_ROOM];
    Text text = {printed, 0};
    if (vector->storage == STORE_TEXT) {
        text = vector_text(vector, row);
    } else if (!vector_is_missing(vector, row)) {
        text.size =
            (size_t)(format_value(printed, vector_number(vector, row), TYPE_NUMBER) - printed);
    }
    return XXH3_64bits_withSeed(text.data, text.size, seed);
}

/* Of all ranks' groups in order, as they would be printed. */
static uint64_t checksum(Grouper *grouper, uint32_t width) {
    Error err;
    Buffer hashes = {0};
    for (Batch groups = {.rows = 1}; groups.rows;) {
        ASSERT_OK(grouper_next(grouper, &groups, &err));
        for (uint32_t row = 0; row < groups.rows; row++) {
            uint64_t hash = 0;
            for (uint32_t c = 0; c < width; c++) {
                hash = hash_cell(groups.columns[c], row, hash);
            }
            BUFFER_PUSH(&hashes, hash);
        }
    }
    uint64_t before = BUFFER_COUNT(&hashes, uint64_t);
    comm_sum_before(unit_runtime(), &before, 1);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < BUFFER_COUNT(&hashes, uint64_t); i++) {
        sum += random_at(BUFFER_ITEMS(&hashes, uint64_t)[i], before + i);
    }
    buffer_free(&hashes);
    return comm_sum(unit_runtime(), sum);
}

typedef struct Outcome {
    uint64_t checksum;
    uint64_t loose_rows; /* on all ranks, after the last was added */
    bool has_loosened, used_words;
} Outcome;

static Outcome group(Case test, bool may_loosen) {
    static const Type VALUES[] = {TYPE_NUMBER, TYPE_NUMBER};
    const Field keys[] = {
        {.name = "a", .type = has_text_keys(test.shape) ? TYPE_TEXT : TYPE_NUMBER},
        {.name = "b", .type = TYPE_NUMBER}};
    const uint32_t key_count = test.shape == TWO_COLUMNS || test.shape == TOO_MANY_BITS ? 2 : 1;
    const GroupSpec spec = {
        keys, key_count, VALUES, 2, AGGREGATES + test.first_aggregate, test.aggregate_count};
    Error err;
    Grouper *grouper = NULL;
    ASSERT_OK(grouper_create(unit_runtime(), &spec, &grouper, &err));
    ASSERT_OK(may_loosen ? OK : intake_stop_loosening(grouper, &err));
    add_rows(grouper, test);
    Outcome outcome = {.loose_rows = comm_sum(unit_runtime(), grouper->loose.count),
                       .has_loosened = grouper->words != NULL};
    ASSERT_OK(grouper_finish(grouper, OK, &err));
    outcome.used_words = grouper->word_merger != NULL;
    outcome.checksum = checksum(grouper, key_count + spec.aggregate_count);
    grouper_free(grouper);
    return outcome;
}

static Outcome compare_both_ways(Case test) {
    const Outcome loose = group(test, true);
    CU_ASSERT(loose.has_loosened);
    CU_ASSERT_EQUAL(loose.checksum, group(test, false).checksum);
    return loose;
}

static void keys_of_each_kind(void) {
    static const Family FAMILIES[] = {PLAIN_REALS, DECIMALS, FEW_EXPONENTS, SMALL_INTEGERS};
    Runtime *const runtime = unit_runtime();
    for (KeyShape shape = 0; shape < KEY_SHAPE_COUNT; shape++) {
        runtime->isa = isa_is_supported(shape % ISA_COUNT) ? shape % ISA_COUNT : ISA_PORTABLE;
        const Case test = {
            shape,   FAMILIES[shape % COUNT_OF(FAMILIES)], ROWS,
            4000000, .has_gaps = shape % 3 != 2,           .aggregate_count = WITHOUT_BAGS};
        CU_ASSERT_EQUAL(compare_both_ways(test).used_words,
                        shape < TOO_MANY_BITS || (shape == KINDS_BY_RANK && runtime->ranks == 1));
    }
}

static void values_wider_than_a_word(void) {
    static const Family FAMILIES[] = {LONG_DECIMALS, MIXED, LARGE_INTEGERS, HASHES};
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) {
        const Case test = {i ? CLOSE_INTEGERS : LATE_WORD,
                           FAMILIES[i],
                           ROWS,
                           4000000,
                           .has_gaps = i % 2,
                           .aggregate_count = 4};
        CU_ASSERT_EQUAL(compare_both_ways(test).used_words, i > 0);
    }
}

static void too_many_digits_cannot_be_spelled(void) {
    Error err;
    Vector values = {0};
    int64_t low = 0;
    int64_t high = 0;
    ASSERT_OK(vector_prepare(&values, STORE_NUMBER, 1, &err));
    values.numbers[0] = number_exact(-WIDE_POWERS_OF_TEN[36], 3);
    CU_ASSERT_FALSE(spell_numbers(&values, &low, &high));
    values.numbers[0].coefficient /= 10;
    CU_ASSERT(spell_numbers(&values, &low, &high));
    ASSERT_OK(spelled_numbers_read(&low, &high, 1, &values, &err));
    CU_ASSERT(values.numbers[0].coefficient == -WIDE_POWERS_OF_TEN[35] &&
              values.numbers[0].scale == 3);
    vector_free(&values);
}

static void quantiles_and_distinct_counts(void) {
    const Case test = {CLOSE_INTEGERS, DECIMALS,         ROWS,
                       2000000,        .has_gaps = true, .aggregate_count = COUNT_OF(AGGREGATES)};
    CU_ASSERT(compare_both_ways(test).used_words);
}

static void rows_spill_under_a_small_budget(void) {
    unit_runtime()->memory_budget = 8 << 20;
    const Case test = {ALL_BITS, PLAIN_REALS, 6 * ROWS, 200000, .aggregate_count = 2};
    CU_ASSERT(group(test, true).used_words);
    CU_ASSERT(unit_runtime()->counters.spill_bytes > 0);
    compare_both_ways(test);
}

/* The key turns up after the first rows are left loose. */
static void a_frequent_key_is_caught_by_the_table(void) {
    const Case test = {CLOSE_INTEGERS, PLAIN_REALS, 8 * ROWS, 9000000, true, .aggregate_count = 2};
    const Outcome outcome = compare_both_ways(test);
    CU_ASSERT(outcome.used_words);
    CU_ASSERT(outcome.loose_rows < test.rows * 3 / 4 * (uint64_t)unit_runtime()->ranks);
}

static void a_giant_takes_the_other_way(void) {
    unit_runtime()->memory_budget = 64 << 20;
    const Case test = {CLOSE_INTEGERS,
                       SMALL_INTEGERS,
                       7 * ROWS,
                       9000000,
                       true,
                       .first_aggregate = WITHOUT_BAGS,
                       .aggregate_count = 1};
    CU_ASSERT_FALSE(compare_both_ways(test).used_words);
}

static void rows_do_not_pile_up_once_their_groups_repeat(void) {
    const Case test = {CLOSE_INTEGERS, SMALL_INTEGERS,        8 * ROWS,
                       20000,          .starts_unique = true, .aggregate_count = 2};
    CU_ASSERT_EQUAL(compare_both_ways(test).loose_rows, 0);
}

UNIT_MAIN(TEST(keys_of_each_kind), TEST(values_wider_than_a_word),
          TEST(too_many_digits_cannot_be_spelled), TEST(quantiles_and_distinct_counts),
          TEST(rows_spill_under_a_small_budget), TEST(a_frequent_key_is_caught_by_the_table),
          TEST(a_giant_takes_the_other_way), TEST(rows_do_not_pile_up_once_their_groups_repeat))
