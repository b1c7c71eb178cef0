#include "comm/comm.h"
#include "kernel/isa.h"
#include "op/random_columns.h"
#include "op/ranker.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_KEYS = 3, MOST_COLUMNS = 1 + MOST_KEYS, ROUNDS = 500 };

/* Column 0 is the group, which the job may leave unused. The payload is the row's number. */
typedef struct Job {
    uint32_t rows;
    Kind kinds[MOST_COLUMNS];
    const Value *columns[MOST_COLUMNS];
    RankKey keys[MOST_KEYS];
    Field group, payload;
    RankSpec spec;
    Arena arena;
} Job;

static void make_job(Job *job, uint64_t *seed) {
    job->group = (Field){.type = kind_is_text(job->kinds[0]) ? TYPE_TEXT : TYPE_NUMBER};
    job->payload = (Field){.type = TYPE_INT64};
    job->spec.groups = &job->group;
    job->spec.keys = job->keys;
    job->spec.payload = &job->payload;
    job->spec.payload_count = 1;
    for (uint32_t column = 0; column <= job->spec.key_count; column++) {
        job->columns[column] = random_column(job->kinds[column], job->rows, seed, &job->arena);
    }
    for (uint32_t key = 0; key < job->spec.key_count; key++) {
        job->keys[key].is_text = kind_is_text(job->kinds[1 + key]);
    }
}

static int compare_groups(const Job *job, uint32_t a, uint32_t b) {
    return job->spec.group_count ? compare_values(job->columns[0] + a, job->columns[0] + b, false)
                                 : 0;
}

static int compare_ranks(const Job *job, uint32_t a, uint32_t b) {
    int order = compare_groups(job, a, b);
    for (uint32_t key = 0; !order && key < job->spec.key_count; key++) {
        const Value *const column = job->columns[1 + key];
        order = compare_values(column + a, column + b, job->keys[key].descending);
    }
    return order;
}

static int compare_rows(const void *a, const void *b, void *job) {
    const int order = compare_ranks(job, *(const uint32_t *)a, *(const uint32_t *)b);
    return order ? order : *(const uint32_t *)a < *(const uint32_t *)b ? -1 : 1;
}

static uint32_t expect(Job *job, uint32_t *rows) {
    for (uint32_t row = 0; row < job->rows; row++) {
        rows[row] = row;
    }
    qsort_r(rows, job->rows, sizeof *rows, compare_rows, job);
    uint32_t count = 0;
    uint64_t in_group = 0;
    for (uint32_t i = 0; i < job->rows; i++) {
        in_group = count && !compare_groups(job, rows[count - 1], rows[i]) ? in_group : 0;
        const bool is_tie = count && !compare_ranks(job, rows[count - 1], rows[i]);
        if (is_tie && job->spec.ties
                ? true
                : in_group < job->spec.limit && !(is_tie && job->spec.distinct)) {
            rows[count++] = rows[i];
            in_group++;
        }
    }
    return count;
}

/* As a reader does, it leaves out a row that the ranker's bound says must lose. */
static bool is_cut_off(const Job *job, const Ranker *ranker, uint32_t row) {
    Value bound = {0};
    return ranker_bound(ranker, &bound.number) &&
           compare_values(job->columns[1] + row, &bound, job->keys[0].descending) > 0;
}

/* Returns for how many rows the ranker asked. */
static uint64_t offer_slice(const Job *job, Ranker *ranker, uint64_t seed) {
    const Runtime *const runtime = unit_runtime();
    Error err;
    Vector vectors[MOST_COLUMNS + 1] = {0};
    const Vector *const columns[] = {vectors, vectors + 1, vectors + 2, vectors + 3, vectors + 4};
    uint64_t asked = 0;
    const uint32_t end = job->rows * (uint32_t)(runtime->rank + 1) / (uint32_t)runtime->ranks;
    for (uint32_t row = job->rows * (uint32_t)runtime->rank / (uint32_t)runtime->ranks;
         row < end;) {
        if (is_cut_off(job, ranker, row)) {
            row++;
            continue;
        }
        const uint32_t size = (uint32_t)min_u64(1 + unit_random(&seed) % 1500, end - row);
        for (uint32_t column = 0; column <= job->spec.key_count; column++) {
            fill_vector(&vectors[column], job->kinds[column], job->columns[column] + row, size,
                        unit_random(&seed) % 8 == 0);
        }
        const uint32_t *wanted = NULL;
        uint32_t count = 0;
        ASSERT_OK(ranker_offer(ranker, (Batch){columns, size}, (Batch){columns + 1, size}, row,
                               &wanted, &count, &err));
        ASSERT_OK(vector_prepare(&vectors[MOST_COLUMNS], STORE_INT, count, &err));
        for (uint32_t i = 0; i < count; i++) {
            vectors[MOST_COLUMNS].ints[i] =
                i && wanted[i] <= wanted[i - 1] ? -1 : (int64_t)row + wanted[i];
        }
        if (count) {
            ASSERT_OK(ranker_keep(ranker, (Batch){columns + MOST_COLUMNS, count}, &err));
        }
        asked += count;
        row += size;
    }
    for (size_t i = 0; i < COUNT_OF(vectors); i++) {
        vector_free(&vectors[i]);
    }
    return asked;
}

typedef struct Outcome {
    bool is_right;
    uint64_t asked, given; /* on this rank */
} Outcome;

static Outcome run(Job job, uint64_t seed) {
    Runtime *const runtime = unit_runtime();
    Error err;
    make_job(&job, &seed);
    Ranker *ranker = NULL;
    ASSERT_OK(ranker_create(runtime, &job.spec, &ranker, &err));
    Outcome outcome = {.asked = offer_slice(&job, ranker, seed)};
    ASSERT_OK(ranker_finish(ranker, OK, &err));
    Buffer mine = {0};
    for (Batch batch = {.rows = 1}; batch.rows;) {
        ASSERT_OK(ranker_next(ranker, &batch, &err));
        for (uint32_t i = 0; i < batch.rows; i++) {
            buffer_append(&mine, &(uint32_t){(uint32_t)batch.columns[0]->ints[i]}, sizeof i);
        }
        outcome.given += batch.rows;
    }
    Buffer all = {0};
    ASSERT_OK(comm_gather(runtime, OK, buffer_text(&mine), &all, &err));
    uint32_t *const rows = arena_array(&job.arena, job.rows, sizeof *rows);
    outcome.is_right =
        runtime->rank ||
        text_equal(buffer_text(&all), (Text){(char *)rows, expect(&job, rows) * sizeof *rows});
    ranker_free(ranker);
    buffer_free(&mine);
    buffer_free(&all);
    arena_free(&job.arena);
    return outcome;
}

static Job random_job(uint64_t *seed) {
    static const uint64_t LIMITS[] = {0, 1, 1, 2, 3, 10, 10, 40, 300, 2100, 100000, NO_LIMIT};
    Job job = {.rows = (uint32_t)(unit_random(seed) % (unit_random(seed) % 5 ? 9000 : 12))};
    for (uint32_t column = 0; column < MOST_COLUMNS; column++) {
        job.kinds[column] = (Kind)(unit_random(seed) % KIND_COUNT);
    }
    for (uint32_t key = 0; key < MOST_KEYS; key++) {
        job.keys[key].descending = unit_random(seed) % 2;
    }
    const uint64_t mode = unit_random(seed) % 3;
    job.spec = (RankSpec){.ties = mode == 1, .distinct = mode == 2};
    job.spec.group_count = unit_random(seed) % 3 == 0;
    job.spec.key_count = unit_random(seed) % 2 ? 1 : 2 + unit_random(seed) % 2;
    job.spec.limit = LIMITS[unit_random(seed) % COUNT_OF(LIMITS)];
    return job;
}

static void agrees_with_qsort(void) {
    static const uint64_t BUDGETS[] = {32 << 10, 1 << 20, 256 << 20, 256 << 20};
    Runtime *const runtime = unit_runtime();
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round;
        const Isa isa = (Isa)(unit_random(&seed) % ISA_COUNT);
        runtime->isa = isa_is_supported(isa) ? isa : ISA_PORTABLE;
        runtime->memory_budget = BUDGETS[unit_random(&seed) % COUNT_OF(BUDGETS)];
        if (!run(random_job(&seed), round).is_right) {
            fprintf(stderr, "wrong in round %d\n", (int)round);
            CU_FAIL("a wrong result");
        }
    }
}

static void losers_are_not_asked_for(void) {
    static const Kind KINDS[] = {KIND_FEW_INTS, KIND_RISING,         KIND_DECIMALS,
                                 KIND_REALS,    KIND_MOSTLY_MISSING, KIND_LONG_TEXT};
    for (size_t i = 0; i < 2 * COUNT_OF(KINDS); i++) {
        const Outcome outcome = run((Job){.rows = 40000,
                                          .kinds = {KIND_FEW_INTS, KINDS[i / 2]},
                                          .keys = {{.descending = true}},
                                          .spec = {.key_count = 1, .limit = 3, .distinct = i % 2}},
                                    i);
        CU_ASSERT(outcome.is_right && outcome.asked < 4000);
    }
}

static void giant_groups_and_long_lists_are_spread(void) {
    Runtime *const runtime = unit_runtime();
    runtime->memory_budget = 512 << 10;
    for (uint32_t groups = 0; groups <= 1; groups++) {
        const Job job = {.rows = 30000,
                         .kinds = {KIND_MOSTLY_MISSING, KIND_FEW_INTS},
                         .spec = {.group_count = groups, .key_count = 1, .limit = 20000}};
        const Outcome outcome = run(job, 1);
        CU_ASSERT(outcome.is_right && outcome.given < 2 * 20000 / (uint64_t)runtime->ranks);
    }
}

UNIT_MAIN(TEST(agrees_with_qsort), TEST(losers_are_not_asked_for),
          TEST(giant_groups_and_long_lists_are_spread))
