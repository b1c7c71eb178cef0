/* The three best paid, by the classic pattern: each mapper keeps its own best and emits them when
 * it is done, and one reducer picks among those. mpirun -np 4 ./top_salaries employees.csv */
#include <mpimr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEPT = 3 };

typedef struct Earner {
    double salary;
    char name[64];
} Earner;

typedef struct Best {
    Earner earners[KEPT + 1];
    size_t count;
} Best;

/* Among equals, whoever came first stays first. */
static void consider(Best *best, const Earner *earner) {
    size_t place = best->count;
    for (; place > 0 && best->earners[place - 1].salary < earner->salary; place--) {
        best->earners[place] = best->earners[place - 1];
    }
    best->earners[place] = *earner;
    best->count += best->count < KEPT;
}

static void map(mpimr_task *task, const mpimr_bytes *cells, size_t count, void *context) {
    (void)task, (void)count;
    char salary[32];
    snprintf(salary, sizeof salary, "%.*s", (int)cells[1].size, cells[1].data);
    Earner earner = {.salary = strtod(salary, NULL)};
    snprintf(earner.name, sizeof earner.name, "%.*s", (int)cells[0].size, cells[0].data);
    consider(context, &earner);
}

static void emit_best(mpimr_task *task, void *context) {
    const Best *const best = context;
    for (size_t i = 0; i < best->count; i++) {
        mpimr_emit(task, "", 0, &best->earners[i], sizeof(Earner));
    }
}

static void reduce(mpimr_task *task, mpimr_bytes key, mpimr_values *candidates, void *context) {
    (void)key, (void)context;
    Best best = {0};
    for (mpimr_bytes value; mpimr_next_value(candidates, &value);) {
        Earner earner;
        memcpy(&earner, value.data, sizeof earner);
        consider(&best, &earner);
    }
    for (const Earner *earner = best.earners; earner < best.earners + best.count; earner++) {
        char salary[32];
        const int size = snprintf(salary, sizeof salary, "%.15g", earner->salary);
        mpimr_emit(task, earner->name, strlen(earner->name), salary, (size_t)size);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    Best best = {0};
    const mpimr_mapreduce steps = {
        .context = &best, .map_row = map, .map_cleanup = emit_best, .reduce = reduce};
    mpimr_job *const job = mpimr_job_create("mapreduce");
    mpimr_job_set_mapreduce(job, &steps);
    mpimr_job_set(job, "select", "ename,sal");
    mpimr_job_set(job, "where", "sal >= 0"); /* which also makes sure that it is a number */
    mpimr_job_set(job, "output", "-");
    mpimr_job_add_input(job, argc > 1 ? argv[1] : NULL);
    mpimr_error error;
    const mpimr_status status = mpimr_job_run(job, MPI_COMM_WORLD, &error);
    if (status != MPIMR_OK && rank == 0) {
        fprintf(stderr, "top_salaries: %s\n", error.message);
    }
    mpimr_job_free(job);
    MPI_Finalize();
    return (int)status;
}
