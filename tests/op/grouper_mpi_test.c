/* Random tables against rational arithmetic. Every rank makes the whole table, adds its slice in
 * random batches and storages, and checks the groups that it ends up with. */
#include "comm/comm.h"
#include "kernel/isa.h"
#include "op/grouper.h"
#include "op/number_families.h"

#include <gmp.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS_MAX = 12000, COLUMNS = 5, KEYS = 2, TEXT_ROOM = 48 + READ_PAD };
enum { KEY_NUMBER, KEY_TEXT, X, Y, WORD };

typedef struct Row {
    Number numbers[COLUMNS];
    bool missing[COLUMNS];
    char texts[2][TEXT_ROOM];
} Row;

static Row table[ROWS_MAX];

static const char *text_at(const Row *row, uint32_t column) {
    return row->texts[column == WORD];
}

static void fill_table(uint32_t rows, uint64_t *seed) {
    static const uint64_t KEY_COUNTS[] = {1, 3, 40, 2000};
    const Family families[] = {unit_random(seed) % FAMILY_COUNT, unit_random(seed) % FAMILY_COUNT};
    const uint64_t key_count = KEY_COUNTS[unit_random(seed) % COUNT_OF(KEY_COUNTS)];
    const uint64_t gaps = unit_random(seed) % 3 ? unit_random(seed) % 5 * 20 : 0;
    const bool is_skewed = unit_random(seed) % 2;
    for (Row *row = table; row < table + rows; row++) {
        const uint64_t key = is_skewed && unit_random(seed) % 2 ? 0 : unit_random(seed) % key_count;
        *row = (Row){.numbers = {[KEY_NUMBER] = number_exact((Int128)(key / 2) * 10 - 70, 1),
                                 [X] = random_number(families[0], seed),
                                 [Y] = random_number(families[1], seed)},
                     .missing = {[KEY_NUMBER] = key / 2 == 5}};
        snprintf(row->texts[0], TEXT_ROOM, "k%0*d", (int)(key % 2 * key % 40), 0);
        snprintf(row->texts[1], TEXT_ROOM, "w%0*d", (int)(unit_random(seed) % 2 * 40),
                 (int)(unit_random(seed) % 300));
        for (uint32_t c = X; c < COLUMNS; c++) {
            row->missing[c] = unit_random(seed) % 100 < gaps;
        }
    }
}

static void load_column(const Row *rows, uint32_t count, uint32_t column, bool narrows,
                        Vector *out) {
    Error err;
    const bool is_text = column == KEY_TEXT || column == WORD;
    ASSERT_OK(vector_prepare(out, is_text ? STORE_TEXT : STORE_NUMBER, count, &err));
    for (uint32_t i = 0; i < count; i++) {
        if (rows[i].missing[column]) {
            vector_set_missing(out, i);
        } else if (is_text) {
            out->texts[i] = text_at(&rows[i], column);
            out->sizes[i] = (uint32_t)strlen(out->texts[i]);
        } else {
            out->numbers[i] =
                narrows ? number_reduce(rows[i].numbers[column]) : rows[i].numbers[column];
        }
    }
    if (narrows) {
        vector_narrow(out);
    }
}

static void add_slice(Grouper *grouper, const Runtime *runtime, uint32_t rows, uint64_t seed) {
    Error err;
    Vector vectors[COLUMNS] = {0};
    const Vector *const columns[] = {vectors, vectors + 1, vectors + 2, vectors + 3, vectors + 4};
    const uint32_t end = rows * (uint32_t)(runtime->rank + 1) / (uint32_t)runtime->ranks;
    for (uint32_t row = rows * (uint32_t)runtime->rank / (uint32_t)runtime->ranks; row < end;) {
        const uint64_t most = unit_random(&seed) % 2 ? BATCH_ROWS : 5;
        const uint32_t count = (uint32_t)min_u64(end - row, 1 + unit_random(&seed) % most);
        for (uint32_t c = 0; c < COLUMNS; c++) {
            load_column(table + row, count, c, unit_random(&seed) % 8, &vectors[c]);
        }
        ASSERT_OK(
            grouper_add(grouper, (Batch){columns, count}, (Batch){columns + KEYS, count}, &err));
        row += count;
    }
    for (uint32_t c = 0; c < COLUMNS; c++) {
        vector_free(&vectors[c]);
    }
}

static void set_rational(mpq_t out, Number number) {
    if (number.is_real) {
        mpq_set_d(out, number.real);
        return;
    }
    mpz_set_si(mpq_numref(out), (long)(number.coefficient >> 64));
    mpz_mul_2exp(mpq_numref(out), mpq_numref(out), 64);
    mpz_add_ui(mpq_numref(out), mpq_numref(out), (uint64_t)number.coefficient);
    mpz_ui_pow_ui(mpq_denref(out), 10, (unsigned long)number.scale);
    mpq_canonicalize(out);
}

/* GMP truncates, so the answer is that double or the next one out. */
static double nearest_double(const mpq_t value) {
    const double inner = mpq_get_d(value);
    const double outer = nextafter(inner, mpq_sgn(value) < 0 ? -INFINITY : INFINITY);
    if (isinf(outer)) {
        return outer;
    }
    mpq_t middle, other;
    mpq_inits(middle, other, NULL);
    mpq_set_d(middle, inner);
    mpq_set_d(other, outer);
    mpq_add(middle, middle, other);
    mpq_div_2exp(middle, middle, 1);
    const int side = mpq_sgn(value) < 0 ? mpq_cmp(middle, value) : mpq_cmp(value, middle);
    mpq_clears(middle, other, NULL);
    return side > 0 || (side == 0 && load_u64(&inner) % 2) ? outer : inner;
}

static double approximate_root(const mpq_t value) {
    mpf_t root;
    mpf_init2(root, 128);
    mpf_set_q(root, value);
    mpf_sqrt(root, root);
    const double result = mpf_get_d(root);
    mpf_clear(root);
    return result;
}

typedef struct Group {
    const Row *rows;
    uint32_t count;
    Batch results; /* without the keys */
    uint32_t at;
} Group;

static bool expect_present(Group group, uint32_t column, bool is_present, Number *got) {
    const Vector *const vector = group.results.columns[column];
    CU_ASSERT_EQUAL(vector_is_missing(vector, group.at), !is_present);
    *got = vector_number(vector, group.at);
    return is_present;
}

static void expect_value(Number got, const mpq_t value, bool is_real) {
    mpq_t exact;
    mpq_init(exact);
    CU_ASSERT_EQUAL(got.is_real, is_real);
    if (got.is_real) {
        CU_ASSERT_EQUAL(got.real, nearest_double(value));
    } else {
        set_rational(exact, got);
        CU_ASSERT(mpq_equal(exact, value));
    }
    mpq_clear(exact);
}

static void expect_count(Group group, uint32_t column, uint32_t count) {
    CU_ASSERT_EQUAL(group.results.columns[column]->ints[group.at], count);
}

enum {
    ROWS,
    COUNT,
    SUM,
    AVG,
    VAR,
    STDDEV,
    CORR,
    MIN,
    MAX,
    MEDIAN,
    QUANTILE,
    DISTINCT,
    LEAST_WORD,
    WORDS
};

static const Aggregate AGGREGATES[] = {
    [ROWS] = {.kind = AGGREGATE_ROWS},
    [COUNT] = {.kind = AGGREGATE_COUNT},
    [SUM] = {.kind = AGGREGATE_SUM, .text = "sum(x)"},
    [AVG] = {.kind = AGGREGATE_AVG},
    [VAR] = {.kind = AGGREGATE_VAR},
    [STDDEV] = {.kind = AGGREGATE_STDDEV},
    [CORR] = {.kind = AGGREGATE_CORR, .arguments = {0, 1}},
    [MIN] = {.kind = AGGREGATE_MIN},
    [MAX] = {.kind = AGGREGATE_MAX},
    [MEDIAN] = {.kind = AGGREGATE_QUANTILE, .fraction = {.coefficient = 5, .scale = 1}},
    [QUANTILE] = {.kind = AGGREGATE_QUANTILE, .fraction = {.coefficient = 93, .scale = 2}},
    [DISTINCT] = {.kind = AGGREGATE_COUNT_DISTINCT},
    [LEAST_WORD] = {.kind = AGGREGATE_MIN, .arguments = {2}},
    [WORDS] = {.kind = AGGREGATE_COUNT_DISTINCT, .arguments = {2}}};

/* Over the rows where X and `other` are present: the sum of a, and n * sum(ab) - sum(a) * sum(b).
 */
static uint32_t comoment(Group group, uint32_t a, uint32_t b, uint32_t other, mpq_t sum,
                         mpq_t out) {
    mpq_t x, y, sum_b;
    mpq_inits(x, y, sum_b, NULL);
    mpq_set_ui(sum, 0, 1);
    mpq_set_ui(out, 0, 1);
    uint32_t count = 0;
    for (const Row *row = group.rows; row < group.rows + group.count; row++) {
        if (!row->missing[X] && !row->missing[other]) {
            count++;
            set_rational(x, row->numbers[a]);
            set_rational(y, row->numbers[b]);
            mpq_add(sum, sum, x);
            mpq_add(sum_b, sum_b, y);
            mpq_mul(x, x, y);
            mpq_add(out, out, x);
        }
    }
    mpq_set_ui(x, count, 1);
    mpq_mul(out, out, x);
    mpq_mul(x, sum, sum_b);
    mpq_sub(out, out, x);
    mpq_clears(x, y, sum_b, NULL);
    return count;
}

static void expect_close(double got, double expected) {
    CU_ASSERT(got == expected || fabs(got - expected) <= fabs(expected) * 0x1p-51 + 0x1p-1073);
}

static void check_moments(Group group, bool has_real) {
    mpq_t sum, spread, other, top;
    mpq_inits(sum, spread, other, top, NULL);
    Number got;
    const uint32_t count = comoment(group, X, X, X, sum, spread);
    if (expect_present(group, SUM, count > 0, &got)) {
        expect_value(got, sum, has_real);
    }
    if (expect_present(group, AVG, count > 0, &got)) {
        mpq_set_ui(other, count, 1);
        mpq_div(sum, sum, other);
        expect_value(got, sum, true);
    }
    if (expect_present(group, VAR, count > 1, &got)) {
        mpq_set_ui(other, (unsigned long)count * (count - 1), 1);
        mpq_div(spread, spread, other);
        expect_value(got, spread, true);
    }
    if (expect_present(group, STDDEV, count > 1, &got)) {
        expect_close(got.real, approximate_root(spread));
    }
    comoment(group, X, X, Y, sum, spread);
    comoment(group, Y, Y, Y, sum, other);
    comoment(group, X, Y, Y, sum, top);
    mpq_mul(spread, spread, other);
    if (expect_present(group, CORR, mpq_sgn(spread), &got)) {
        mpq_mul(other, top, top);
        mpq_div(other, other, spread);
        expect_close(got.real, mpq_sgn(top) * approximate_root(other));
    }
    mpq_clears(sum, spread, other, top, NULL);
}

/* Among equals, -0.0 is first and any other double last. */
static int tie_rank(Number number) {
    return !number.is_real ? 0 : number.real == 0 && signbit(number.real) ? -1 : 1;
}

static int compare_numbers(const void *a, const void *b) {
    const int order = number_compare(*(const Number *)a, *(const Number *)b);
    return order ? order : tie_rank(*(const Number *)a) - tie_rank(*(const Number *)b);
}

static void check_quantile(Group group, uint32_t column, const Number *sorted, uint32_t count) {
    Number got;
    if (!expect_present(group, column, count > 0, &got)) {
        return;
    }
    const Number fraction = AGGREGATES[column].fraction;
    const uint64_t one = (uint64_t)POWERS_OF_TEN[fraction.scale];
    const uint64_t position = (uint64_t)fraction.coefficient * (count - 1);
    const Number lower = sorted[position / one];
    const Number upper = sorted[(position + one - 1) / one];
    mpq_t value, start, weight;
    mpq_inits(value, start, weight, NULL);
    set_rational(value, upper);
    set_rational(start, lower);
    set_rational(weight, number_exact(position % one, fraction.scale));
    mpq_sub(value, value, start);
    mpq_mul(value, value, weight);
    mpq_add(value, value, start);
    expect_value(got, value, lower.is_real || upper.is_real);
    mpq_clears(value, start, weight, NULL);
}

static void check_numbers(Group group) {
    static Number sorted[ROWS_MAX];
    uint32_t count = 0;
    bool has_real = false;
    for (const Row *row = group.rows; row < group.rows + group.count; row++) {
        if (!row->missing[X]) {
            sorted[count++] = row->numbers[X];
            has_real |= row->numbers[X].is_real;
        }
    }
    qsort(sorted, count, sizeof *sorted, compare_numbers);
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < count; i++) {
        distinct += !i || number_compare(sorted[i - 1], sorted[i]);
    }
    expect_count(group, ROWS, group.count);
    expect_count(group, COUNT, count);
    expect_count(group, DISTINCT, distinct);
    for (uint32_t column = MIN; column <= MAX; column++) {
        Number got;
        if (expect_present(group, column, count > 0, &got)) {
            CU_ASSERT_EQUAL(compare_numbers(&got, &sorted[column == MIN ? 0 : count - 1]), 0);
        }
    }
    check_quantile(group, MEDIAN, sorted, count);
    check_quantile(group, QUANTILE, sorted, count);
    check_moments(group, has_real);
}

/* Within a group, rows are sorted by word, the missing ones last. */
static void check_words(Group group) {
    uint32_t distinct = 0;
    for (const Row *row = group.rows; row < group.rows + group.count && !row->missing[WORD];
         row++) {
        distinct += row == group.rows || strcmp(text_at(row - 1, WORD), text_at(row, WORD)) != 0;
    }
    expect_count(group, WORDS, distinct);
    const Vector *const least = group.results.columns[LEAST_WORD];
    CU_ASSERT(distinct
                  ? text_equal(vector_text(least, group.at), text_of(text_at(group.rows, WORD)))
                  : vector_is_missing(least, group.at));
}

static int compare_cells(const Row *a, const Row *b, uint32_t column) {
    if (a->missing[column] || b->missing[column]) {
        return a->missing[column] - b->missing[column];
    }
    return column == KEY_NUMBER ? number_compare(a->numbers[column], b->numbers[column])
                                : strcmp(text_at(a, column), text_at(b, column));
}

static int compare_keys(const Row *a, const Row *b, uint32_t key_count) {
    int order = 0;
    for (uint32_t c = 0; c < key_count && !order; c++) {
        order = compare_cells(a, b, c);
    }
    return order;
}

static int compare_rows(const void *a, const void *b, void *key_count) {
    const int order = compare_keys(a, b, *(const uint32_t *)key_count);
    return order ? order : compare_cells(a, b, WORD);
}

/* Moves to the group with the key of a row of results. */
static Group find_group(uint32_t rows, uint32_t key_count, Batch groups, uint32_t at,
                        uint32_t *next) {
    Row key = {0};
    if (key_count) {
        key.missing[KEY_NUMBER] = vector_is_missing(groups.columns[0], at);
        key.numbers[KEY_NUMBER] = vector_number(groups.columns[0], at);
    }
    if (key_count == KEYS) {
        memcpy(key.texts[0], groups.columns[1]->texts[at], groups.columns[1]->sizes[at]);
    }
    while (*next < rows && compare_keys(&table[*next], &key, key_count) < 0) {
        ++*next;
    }
    Group group = {table + *next, 0, {groups.columns + key_count, groups.rows}, at};
    for (; *next < rows && compare_keys(&table[*next], &key, key_count) == 0; ++*next) {
        group.count++;
    }
    return group;
}

static void check_groups(Grouper *grouper, Runtime *runtime, uint32_t rows, uint32_t key_count) {
    Error err;
    qsort_r(table, rows, sizeof *table, compare_rows, &key_count);
    uint64_t rows_seen = 0;
    uint64_t groups_seen = 0;
    uint32_t next = 0;
    for (Batch groups = {.rows = 1}; groups.rows;) {
        ASSERT_OK(grouper_next(grouper, &groups, &err));
        for (uint32_t at = 0; at < groups.rows; at++) {
            const Group group = find_group(rows, key_count, groups, at, &next);
            CU_ASSERT(group.count || !key_count);
            check_numbers(group);
            check_words(group);
            rows_seen += group.count;
            groups_seen++;
        }
    }
    uint64_t rows_before = rows_seen;
    comm_sum_before(runtime, &rows_before, 1);
    CU_ASSERT(!groups_seen || rows_before + rows_seen == next);
    CU_ASSERT_EQUAL(comm_sum(runtime, rows_seen), rows);
    CU_ASSERT(key_count || comm_sum(runtime, groups_seen) == 1);
}

static void random_tables_match_rational_arithmetic(void) {
    static const Field FIELDS[KEYS] = {{.name = "n", .type = TYPE_NUMBER}, {.name = "t"}};
    static const Type TYPES[] = {TYPE_NUMBER, TYPE_NUMBER, TYPE_TEXT};
    static const uint32_t ROW_COUNTS[] = {0, 2, 30, 700, 700, 3000, ROWS_MAX};
    static const uint64_t BUDGETS[] = {64 << 10, 1 << 20, 256 << 20};
    Runtime *const runtime = unit_runtime();
    Error err;
    const char *const asked = getenv("MPIMR_TEST_ROUNDS");
    const uint64_t rounds = asked ? strtoull(asked, NULL, 10) : runtime->ranks > 1 ? 20 : 80;
    for (uint64_t round = 0; round < rounds; round++) {
        uint64_t seed = round * 1000 + (uint64_t)runtime->ranks;
        const uint32_t rows = ROW_COUNTS[unit_random(&seed) % COUNT_OF(ROW_COUNTS)];
        const Isa isa = unit_random(&seed) % ISA_COUNT;
        runtime->isa = isa_is_supported(isa) ? isa : ISA_PORTABLE;
        runtime->memory_budget = BUDGETS[unit_random(&seed) % COUNT_OF(BUDGETS)];
        const GroupSpec spec = {FIELDS,     (uint32_t)(unit_random(&seed) % (KEYS + 1)),
                                TYPES,      COUNT_OF(TYPES),
                                AGGREGATES, COUNT_OF(AGGREGATES)};
        fill_table(rows, &seed);
        Grouper *grouper = NULL;
        ASSERT_OK(grouper_create(runtime, &spec, &grouper, &err));
        add_slice(grouper, runtime, rows, seed + (uint64_t)runtime->rank);
        ASSERT_OK(grouper_finish(grouper, OK, &err));
        check_groups(grouper, runtime, rows, spec.key_count);
        grouper_free(grouper);
    }
}

static void one_ranks_failure_reaches_all(void) {
    static const Type TYPES[] = {TYPE_NUMBER, TYPE_NUMBER, TYPE_TEXT};
    Runtime *const runtime = unit_runtime();
    Error err;
    const GroupSpec spec = {NULL, 0, TYPES, COUNT_OF(TYPES), AGGREGATES, COUNT_OF(AGGREGATES)};
    Grouper *grouper = NULL;
    ASSERT_OK(grouper_create(runtime, &spec, &grouper, &err));
    const Status mine = runtime->rank == runtime->ranks - 1 ? fail_data(&err, "bad row") : OK;
    CU_ASSERT_EQUAL(grouper_finish(grouper, mine, &err), MPIMR_ERROR_DATA);
    CU_ASSERT_STRING_EQUAL(err.message, "bad row");
    grouper_free(grouper);
}

UNIT_MAIN(TEST(random_tables_match_rational_arithmetic), TEST(one_ranks_failure_reaches_all))
