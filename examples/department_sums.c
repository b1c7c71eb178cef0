/* Salary per department, as one would write it for Hadoop:
 * mpirun -np 4 ./department_sums employees.csv out/ */
#include <inttypes.h>
#include <mpimr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void map(mpimr_task *task, const mpimr_bytes *cells, size_t count, void *context) {
    (void)count, (void)context;
    char digits[16];
    snprintf(digits, sizeof digits, "%.*s", (int)cells[1].size, cells[1].data);
    char *end = NULL;
    const int64_t salary = strtoll(digits, &end, 10);
    if ((size_t)(end - digits) != cells[1].size) {
        mpimr_fail(task, "the salary is not a whole number");
    }
    mpimr_emit(task, cells[0].data, cells[0].size, &salary, sizeof salary);
}

static void reduce(mpimr_task *task, mpimr_bytes department, mpimr_values *salaries,
                   void *context) {
    (void)context;
    int64_t total = 0;
    for (mpimr_bytes value; mpimr_next_value(salaries, &value);) {
        int64_t salary = 0;
        memcpy(&salary, value.data, sizeof salary);
        total += salary;
    }
    char text[24];
    const int size = snprintf(text, sizeof text, "%" PRId64, total);
    mpimr_emit(task, department.data, department.size, text, (size_t)size);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    mpimr_job *const job = mpimr_job_create("mapreduce");
    mpimr_job_set_mapreduce(job, &(mpimr_mapreduce){.map_row = map, .reduce = reduce});
    mpimr_job_set(job, "select", "deptno,sal");
    mpimr_job_add_input(job, argc > 1 ? argv[1] : NULL);
    mpimr_job_set(job, "output", argc > 2 ? argv[2] : "-");
    mpimr_error error;
    const mpimr_status status = mpimr_job_run(job, MPI_COMM_WORLD, &error);
    if (status != MPIMR_OK && rank == 0) {
        fprintf(stderr, "department_sums: %s\n", error.message);
    }
    mpimr_job_free(job);
    MPI_Finalize();
    return (int)status;
}
