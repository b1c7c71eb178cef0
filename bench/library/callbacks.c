/* usage: callbacks words FILE OUTPUT | callbacks graph EDGES OUTPUT */
#include "workload.h"

#include <mpimr.h>
#include <stdlib.h>

static void map_words(mpimr_task *task, mpimr_bytes line, void *context) {
    (void)context;
    const uint64_t one = 1;
    for (const char *word = NULL, *after = line.data;
         next_word(&word, &after, line.data + line.size);) {
        mpimr_emit(task, word, (size_t)(after - word), &one, sizeof one);
    }
}

static uint64_t total_of(mpimr_values *values, uint64_t *count) {
    uint64_t total = 0;
    for (mpimr_bytes value; mpimr_next_value(values, &value); ++*count) {
        total += number_at(value.data);
    }
    return total;
}

static void combine_words(mpimr_task *task, mpimr_bytes word, mpimr_values *counts, void *context) {
    (void)context;
    const uint64_t total = total_of(counts, &(uint64_t){0});
    mpimr_emit(task, word.data, word.size, &total, sizeof total);
}

static void reduce_words(mpimr_task *task, mpimr_bytes word, mpimr_values *counts, void *context) {
    (void)context;
    char total[LONGEST_NUMBER];
    mpimr_emit(task, word.data, word.size, total, spell(total, total_of(counts, &(uint64_t){0})));
}

static void map_edges(mpimr_task *task, uint64_t number, void *edges) {
    for (uint64_t edge = number * EDGES_PER_TASK; edge < (number + 1) * EDGES_PER_TASK; edge++) {
        const uint64_t target = edge_target(edge, *(const uint64_t *)edges);
        mpimr_emit(task, &target, sizeof target, &edge, sizeof edge);
    }
}

static void reduce_edges(mpimr_task *task, mpimr_bytes target, mpimr_values *edges, void *context) {
    (void)context;
    uint64_t count = 0;
    const uint64_t total = total_of(edges, &count);
    if (count >= POPULAR) {
        char key[LONGEST_NUMBER];
        char value[LONGEST_NUMBER];
        mpimr_emit(task, key, spell(key, number_at(target.data)), value, spell(value, total));
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (argc != 4) {
        return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    uint64_t edges = strtoull(argv[2], NULL, 10);
    mpimr_mapreduce steps = {.context = &edges,
                             .map_task = map_edges,
                             .tasks = edges / EDGES_PER_TASK,
                             .reduce = reduce_edges};
    mpimr_job *const job = mpimr_job_create("mapreduce");
    if (strcmp(argv[1], "words") == 0) {
        steps = (mpimr_mapreduce){
            .map_line = map_words, .combine = combine_words, .reduce = reduce_words};
        mpimr_job_add_input(job, argv[2]);
    }
    mpimr_job_set_mapreduce(job, &steps);
    mpimr_job_set(job, "output", argv[3]);
    mpimr_error error;
    const mpimr_status status = mpimr_job_run(job, MPI_COMM_WORLD, &error);
    if (status != MPIMR_OK) {
        fprintf(stderr, "%s\n", error.message);
    }
    mpimr_job_free(job);
    MPI_Finalize();
    return (int)status;
}
