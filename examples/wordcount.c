/* Counts the words of the files given as arguments: mpirun -np 4 ./wordcount book.txt */
#include <inttypes.h>
#include <mpimr.h>
#include <stdio.h>
#include <string.h>

static void split(mpimr_task *task, mpimr_bytes line, void *context) {
    (void)context;
    const uint64_t one = 1;
    for (size_t start = 0, end = 0; start < line.size; start = ++end) {
        while (end < line.size && line.data[end] != ' ' && line.data[end] != '\t') {
            end++;
        }
        if (end > start) {
            mpimr_emit(task, line.data + start, end - start, &one, sizeof one);
        }
    }
}

static uint64_t add_up(mpimr_values *counts) {
    uint64_t total = 0;
    for (mpimr_bytes value; mpimr_next_value(counts, &value);) {
        uint64_t count = 0;
        memcpy(&count, value.data, sizeof count);
        total += count;
    }
    return total;
}

static void combine(mpimr_task *task, mpimr_bytes word, mpimr_values *counts, void *context) {
    (void)context;
    const uint64_t total = add_up(counts);
    mpimr_emit(task, word.data, word.size, &total, sizeof total);
}

static void reduce(mpimr_task *task, mpimr_bytes word, mpimr_values *counts, void *context) {
    (void)context;
    char total[24];
    const int size = snprintf(total, sizeof total, "%" PRIu64, add_up(counts));
    mpimr_emit(task, word.data, word.size, total, (size_t)size);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    mpimr_job *const job = mpimr_job_create("mapreduce");
    mpimr_job_set_mapreduce(
        job, &(mpimr_mapreduce){.map_line = split, .combine = combine, .reduce = reduce});
    mpimr_job_set(job, "output", "-");
    for (int i = 1; i < argc; i++) {
        mpimr_job_add_input(job, argv[i]);
    }
    mpimr_error error;
    const mpimr_status status = mpimr_job_run(job, MPI_COMM_WORLD, &error);
    if (status != MPIMR_OK && rank == 0) {
        fprintf(stderr, "wordcount: %s\n", error.message);
    }
    mpimr_job_free(job);
    MPI_Finalize();
    return (int)status;
}
