#include "support/unit.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, ROOM = 256 * PAGE, K = 37 };

static const size_t WIDTHS[] = {1, 2, 4, 8, 1, 2, 4, 8, 4, 8};

static long double element(mpimr_array array, size_t index) {
    union {
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
        uint64_t u64;
        float f32;
        double f64;
    } bits = {.u64 = 0};
    memcpy(&bits, (const char *)array.data + index * array.stride, WIDTHS[array.type]);
    const long double values[] = {bits.i8,  bits.i16, bits.i32, bits.i64, bits.u64,
                                  bits.u64, bits.u64, bits.u64, bits.f32, bits.f64};
    return values[array.type];
}

/* Random bytes that end where the memory does, so that reading past them is caught. */
static mpimr_array random_array(char *room, mpimr_type type, uint64_t seed) {
    const size_t stride = WIDTHS[type] + (seed % 2 ? 0 : 5);
    const size_t count = unit_random(&seed) % (seed % 3 ? 20000 : 20);
    char *const data = room + ROOM - (count ? (count - 1) * stride + WIDTHS[type] : 0);
    for (char *at = data; at < room + ROOM; at++) {
        *at = (char)unit_random(&seed);
    }
    return (mpimr_array){type, data, count, stride};
}

typedef struct Entry {
    long double badness;
    int64_t rank;
    uint64_t index;
} Entry;

static void expect_best(char *room, mpimr_type type, uint64_t seed, int sign, Entry best[K + 1]) {
    size_t count = 0;
    for (size_t i = 0; i <= K; i++) {
        best[i] = (Entry){.rank = -1};
    }
    for (int32_t rank = 0; rank < unit_runtime()->ranks; rank++) {
        const mpimr_array array = random_array(room, type, seed + (uint64_t)rank);
        for (size_t i = 0; i < array.count; i++) {
            const Entry entry = {sign * element(array, i), rank, i};
            size_t place = count;
            for (; place && best[place - 1].badness > entry.badness; place--) {
                best[place] = best[place - 1];
            }
            if (!isnan(entry.badness)) {
                best[place] = entry;
                count += count < K;
            }
        }
    }
}

static void check_job(mpimr_array array, mpimr_order order, const Entry *best) {
    Error err;
    mpimr_job *const job = mpimr_job_create("topn");
    mpimr_job_set_array(job, "x", array);
    mpimr_job_set(job, "k", "37");
    mpimr_job_set(job, "by", order == MPIMR_LARGEST ? "x" : "x:asc");
    mpimr_job_set(job, "select", "_rank,_index,x");
    mpimr_job_share_result(job);
    ASSERT_OK(mpimr_job_run(job, MPI_COMM_WORLD, &err));
    const mpimr_table *const table = mpimr_job_result(job);
    CU_ASSERT_EQUAL(table->columns[2].values.type, array.type);
    for (size_t i = 0; i < K && best[i].rank >= 0; i++) {
        CU_ASSERT(i < table->rows &&
                  ((const int64_t *)table->columns[0].values.data)[i] == best[i].rank &&
                  ((const uint64_t *)table->columns[1].values.data)[i] == best[i].index);
    }
    mpimr_job_free(job);
}

static void every_type_ranks_exactly(void) {
    Error err;
    const int32_t rank = unit_runtime()->rank;
    char *const room =
        mmap(NULL, ROOM + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CU_ASSERT_FATAL(room != MAP_FAILED && mprotect(room + ROOM, PAGE, PROT_NONE) == 0);
    for (uint64_t seed = 0; seed < 40; seed++) {
        const mpimr_type type = (mpimr_type)(seed / 4);
        const mpimr_order order = seed & 2 ? MPIMR_LARGEST : MPIMR_SMALLEST;
        Entry best[K + 1];
        expect_best(room, type, seed, order == MPIMR_LARGEST ? -1 : 1, best);
        const mpimr_array array = random_array(room, type, seed + (uint64_t)rank);
        mpimr_top *top = NULL;
        ASSERT_OK(mpimr_top_create(MPI_COMM_WORLD, K, order, &top, &err));
        mpimr_hit hits[K];
        mpimr_hit mine[K];
        ASSERT_OK(mpimr_top_run(top, array, hits, &err));
        ASSERT_OK(mpimr_top_local(top, array, mine, &err));
        MPI_Allreduce(MPI_IN_PLACE, mine, 1, mpimr_top_datatype(top), mpimr_top_op(top),
                      MPI_COMM_WORLD);
        for (size_t i = 0; i < K; i++) {
            CU_ASSERT(hits[i].rank == best[i].rank && hits[i].index == best[i].index);
            CU_ASSERT(fabs(hits[i].value) == fabs((double)best[i].badness));
            CU_ASSERT(mine[i].rank == best[i].rank && mine[i].index == best[i].index);
        }
        mpimr_top_free(top);
        check_job(array, order, best);
    }
    munmap(room, ROOM + PAGE);
}

static void a_job_runs_again_on_a_part_of_the_ranks(void) {
    Error err;
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, unit_runtime()->rank % 2, 0, &half);
    int ranks = 0;
    MPI_Comm_size(half, &ranks);
    const mpimr_bytes kinds[] = {{"gas", 3}, {"star", 4}, {"gas", 3}, {NULL, 0}};
    double masses[] = {1e100, 2, -1e100, NAN};
    mpimr_job *const job = mpimr_job_create("groupby");
    mpimr_job_set(job, "group", "kind");
    mpimr_job_set(job, "agg", "sum(mass) as total");
    mpimr_job_share_result(job);
    mpimr_job_set_array(job, "kind", (mpimr_array){MPIMR_TEXT, kinds, 4, 0});
    for (int32_t step = 1; step <= 2; step++) {
        masses[1] = 0.25 * step;
        mpimr_job_set_array(job, "mass", (mpimr_array){MPIMR_FLOAT64, masses, 4, 0});
        ASSERT_OK(mpimr_job_run(job, half, &err));
        const mpimr_table *const table = mpimr_job_result(job);
        CU_ASSERT_FATAL(table->rows == 3 && table->columns[1].values.type == MPIMR_FLOAT64);
        const double *const totals = table->columns[1].values.data;
        CU_ASSERT_STRING_EQUAL(((const mpimr_bytes *)table->columns[0].values.data)[1].data,
                               "star");
        CU_ASSERT(totals[0] == 0 && totals[1] == masses[1] * ranks && table->columns[1].missing[2]);
    }
    mpimr_job_free(job);
    MPI_Comm_free(&half);
}

static void a_mistake_on_one_rank_comes_back_on_all(void) {
    Error err;
    const bool is_last = unit_runtime()->rank == unit_runtime()->ranks - 1;
    const int32_t values[] = {1, 2};
    mpimr_job *const job = mpimr_job_create("convert");
    mpimr_job_set_array(job, "a", (mpimr_array){MPIMR_INT32, values, 2, 0});
    mpimr_job_set_array(job, "b", (mpimr_array){MPIMR_INT32, values, 2 - is_last, 0});
    CU_ASSERT_EQUAL(mpimr_job_run(job, MPI_COMM_WORLD, &err), MPIMR_ERROR_USAGE);
    CU_ASSERT_STRING_EQUAL(err.message, "array b has 1 elements, but a has 2");
    CU_ASSERT_PTR_NULL(mpimr_job_result(job));
    CU_ASSERT_EQUAL(mpimr_job_run(is_last ? NULL : job, MPI_COMM_WORLD, &err), MPIMR_ERROR_DATA);
    CU_ASSERT_STRING_EQUAL(err.message, "out of memory");
    mpimr_job_free(job);
}

static void ranks_that_ask_for_different_tops_are_refused(void) {
    Error err;
    const bool is_odd_one = unit_runtime()->rank == 1;
    const mpimr_status expected = unit_runtime()->ranks > 1 ? MPIMR_ERROR_USAGE : MPIMR_OK;
    mpimr_top *top = NULL;
    CU_ASSERT_EQUAL(mpimr_top_create(MPI_COMM_WORLD, 1 + is_odd_one, MPIMR_LARGEST, &top, &err),
                    expected);
    mpimr_top_free(top);
    ASSERT_OK(mpimr_top_create(MPI_COMM_WORLD, 1, MPIMR_LARGEST, &top, &err));
    mpimr_array array = {is_odd_one ? MPIMR_UINT32 : MPIMR_INT32, &(int32_t){5}, 1, 0};
    mpimr_hit hit;
    CU_ASSERT_EQUAL(mpimr_top_run(top, array, &hit, &err), expected);
    array = (mpimr_array){MPIMR_INT32, is_odd_one ? NULL : array.data, 1, 0};
    CU_ASSERT_EQUAL(mpimr_top_run(top, array, &hit, &err), expected);
    CU_ASSERT(expected == MPIMR_OK || strstr(err.message, "has no data"));
    mpimr_top_free(top);
}

static void a_null_communicator_is_an_error(void) {
    Error err;
    unit_runtime();
    mpimr_top *top = NULL;
    CU_ASSERT_EQUAL(mpimr_top_create(MPI_COMM_NULL, 1, MPIMR_LARGEST, &top, &err),
                    MPIMR_ERROR_USAGE);
    mpimr_job *const job = mpimr_job_create("gen");
    mpimr_job_add_input(job, "emp");
    CU_ASSERT_EQUAL(mpimr_job_run(job, MPI_COMM_NULL, &err), MPIMR_ERROR_USAGE);
    CU_ASSERT_PTR_NOT_NULL(strstr(err.message, "MPI_COMM_NULL"));
    mpimr_job_free(job);
}

typedef struct Particle {
    float y;
    int32_t tag;
    float x;
    float unused;
    double mass;
} Particle;

static double score(const Particle *particle) {
    return particle->mass * ((double)particle->x - particle->y);
}

/* Most rows are passed over by their stored values, right up to the end of the memory. */
static void a_formula_of_members_ranks_exactly(void) {
    enum { COUNT = ROOM / sizeof(Particle) };
    Error err;
    char *const room =
        mmap(NULL, ROOM + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CU_ASSERT_FATAL(room != MAP_FAILED && mprotect(room + ROOM, PAGE, PROT_NONE) == 0);
    Particle *const all = (Particle *)(room + ROOM) - COUNT;
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        const uint64_t bits = unit_random(&seed);
        all[i] = (Particle){(float)(bits & 0xffff), -1, (float)(bits >> 16 & 0xffff), NAN,
                            1 + 0x1p-40 * (double)(bits >> 32)};
    }
    for (int sign = -1; sign <= 1; sign += 2) {
        mpimr_job *const job = mpimr_job_create("topn");
        mpimr_job_set_array(job, "x", (mpimr_array){MPIMR_FLOAT32, &all->x, COUNT, sizeof *all});
        mpimr_job_set_array(job, "y", (mpimr_array){MPIMR_FLOAT32, &all->y, COUNT, sizeof *all});
        mpimr_job_set_array(job, "m", (mpimr_array){MPIMR_FLOAT64, &all->mass, COUNT, sizeof *all});
        mpimr_job_set(job, "let", "s = m * (x - y)");
        mpimr_job_set(job, "by", sign > 0 ? "s" : "s:asc");
        mpimr_job_set(job, "select", "_index");
        ASSERT_OK(mpimr_job_run(job, MPI_COMM_SELF, &err));
        const mpimr_table *const table = mpimr_job_result(job);
        const double last =
            score(&all[((const int64_t *)table->columns->values.data)[table->rows - 1]]);
        size_t as_good = 0;
        for (size_t i = 0; i < COUNT; i++) {
            as_good += sign * score(&all[i]) >= sign * last;
        }
        CU_ASSERT_EQUAL(as_good, 10);
        mpimr_job_free(job);
    }
    munmap(room, ROOM + PAGE);
}

UNIT_MAIN(TEST(a_null_communicator_is_an_error),
          TEST(ranks_that_ask_for_different_tops_are_refused), TEST(every_type_ranks_exactly),
          TEST(a_formula_of_members_ranks_exactly), TEST(a_job_runs_again_on_a_part_of_the_ranks),
          TEST(a_mistake_on_one_rank_comes_back_on_all))
