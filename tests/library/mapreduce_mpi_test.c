#include "comm/comm.h"
#include "support/unit.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { TASKS = 60000, KEY_BYTES = 19 };

typedef struct Trial {
    uint32_t keys;
    bool has_only_long_keys; /* which hardly repeat, so that pairs go past the table */
    uint64_t failing_task;
    uint64_t hooks; /* one digit for each, in the order called */
    uint64_t rows;
} Trial;

/* Half of all tasks share the empty key. Many of the others' keys differ only in zeros at the end.
 */
static size_t key_of(const Trial *trial, uint64_t number, char key[KEY_BYTES]) {
    const uint64_t bits = unit_random(&number);
    const uint64_t code = (bits >> 8) % trial->keys;
    for (size_t i = 0; i < KEY_BYTES; i++) {
        key[i] = (char)(i % 8 ? 0 : code / KEY_BYTES >> i / 8 * 5 << 3);
    }
    return trial->has_only_long_keys ? KEY_BYTES : bits & 1 ? 0 : 1 + code % KEY_BYTES;
}

static void map_number(mpimr_task *task, uint64_t number, void *context) {
    const Trial *const trial = context;
    char key[KEY_BYTES];
    const size_t size = key_of(trial, number, key);
    mpimr_emit(task, key, size, &number, sizeof number);
    if (number == trial->failing_task) {
        mpimr_fail(task, "unlucky");
    }
}

static void join_values(mpimr_task *task, mpimr_bytes key, mpimr_values *values, void *context) {
    (void)context;
    Buffer joined = {0};
    for (mpimr_bytes value; mpimr_next_value(values, &value);) {
        buffer_append(&joined, value.data, value.size);
    }
    mpimr_emit(task, key.data, key.size, joined.data, joined.size);
    buffer_free(&joined);
}

static void note_setup(mpimr_task *task, void *context) {
    (void)task;
    ((Trial *)context)->hooks = 10 * ((Trial *)context)->hooks + 1;
}

static void note_cleanup(mpimr_task *task, void *context) {
    (void)task;
    ((Trial *)context)->hooks = 10 * ((Trial *)context)->hooks + 2;
}

static mpimr_job *make_job(Trial *trial, bool combines) {
    unit_runtime();
    mpimr_job *const job = mpimr_job_create("mapreduce");
    mpimr_job_set_mapreduce(
        job, &(mpimr_mapreduce){trial, .map_task = map_number, .tasks = TASKS,
                                .combine = combines ? join_values : NULL, .reduce = join_values,
                                .map_setup = note_setup, .map_cleanup = note_cleanup,
                                .reduce_setup = note_setup, .reduce_cleanup = note_cleanup});
    mpimr_job_share_result(job);
    return job;
}

static void check_result(const Trial *trial, const mpimr_table *table) {
    const mpimr_bytes *const keys = table->columns[0].values.data;
    const mpimr_bytes *const values = table->columns[1].values.data;
    size_t total = 0;
    bool is_right = true;
    for (size_t row = 0; row < table->rows; row++) {
        const Text key = {keys[row].data, keys[row].size};
        is_right &= !row || text_compare((Text){keys[row - 1].data, keys[row - 1].size}, key) < 0;
        for (size_t at = 0; at < values[row].size; at += sizeof(uint64_t), total++) {
            const uint64_t number = load_u64(values[row].data + at);
            char own[KEY_BYTES];
            const size_t size = key_of(trial, number, own);
            is_right &= text_equal(key, (Text){own, size});
            is_right &= !at || load_u64(values[row].data + at - sizeof number) < number;
        }
    }
    CU_ASSERT(is_right);
    CU_ASSERT_EQUAL(total, TASKS);
}

static void keys_come_sorted_and_values_in_order(void) {
    Error err;
    for (uint32_t variant = 0; variant < 9; variant++) {
        Trial trial = {.keys = variant & 1 ? 100 : 200000,
                       .has_only_long_keys = variant == 8,
                       .failing_task = TASKS};
        mpimr_job *const job = make_job(&trial, variant & 2);
        mpimr_job_set(job, "memory", variant >= 4 ? "1M" : "1G");
        ASSERT_OK(mpimr_job_run(job, MPI_COMM_WORLD, &err));
        check_result(&trial, mpimr_job_result(job));
        CU_ASSERT_EQUAL(trial.hooks, 1212);
        mpimr_job_free(job);
    }
}

static void a_failing_callback_fails_all_ranks_and_still_cleans_up(void) {
    Error err;
    Trial trial = {.keys = 10, .failing_task = TASKS - 5};
    mpimr_job *const job = make_job(&trial, false);
    CU_ASSERT_EQUAL(mpimr_job_run(job, MPI_COMM_WORLD, &err), MPIMR_ERROR_DATA);
    CU_ASSERT_STRING_EQUAL(err.message, "unlucky");
    CU_ASSERT_EQUAL(trial.hooks, 12);
    mpimr_job_free(job);
}

static void count_row(mpimr_task *task, const mpimr_bytes *cells, size_t count, void *context) {
    ((Trial *)context)->rows++;
    mpimr_emit(task, cells[count - 1].data, cells[count - 1].size, "x", 1);
}

static void a_mapper_sees_no_row_of_a_wrong_guess(void) {
    Error err;
    Runtime *const runtime = unit_runtime();
    Buffer path = {0};
    buffer_printf(&path, "%s/quoted.csv", unit_folder());
    FILE *const file = fopen(buffer_string(&path), "w");
    CU_ASSERT_PTR_NOT_NULL_FATAL(file);
    for (int32_t i = 0; i < 400000; i++) {
        fputs(i == 0 ? "note,v\n" : i == 2000 ? "\"" : i == 399000 ? "\",2\n" : "a,1\n", file);
    }
    CU_ASSERT_EQUAL(fclose(file), 0);
    ASSERT_OK(comm_broadcast(runtime, OK, &path, &err));
    Trial trial = {0};
    mpimr_job *const job = mpimr_job_create("mapreduce");
    mpimr_job_set_mapreduce(
        job, &(mpimr_mapreduce){&trial, .map_row = count_row, .reduce = join_values});
    mpimr_job_add_input(job, buffer_string(&path));
    ASSERT_OK(mpimr_job_run(job, MPI_COMM_WORLD, &err));
    CU_ASSERT_EQUAL(comm_sum(runtime, trial.rows), 1999 + 1 + 999);
    CU_ASSERT_EQUAL(comm_sum(runtime, mpimr_job_result(job)->rows), 2);
    mpimr_job_free(job);
    buffer_free(&path);
}

UNIT_MAIN(TEST(keys_come_sorted_and_values_in_order),
          TEST(a_failing_callback_fails_all_ranks_and_still_cleans_up),
          TEST(a_mapper_sees_no_row_of_a_wrong_guess))
