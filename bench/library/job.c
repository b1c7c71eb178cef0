/* usage: job COMMAND INPUT [OPTION VALUE]...
 * One job, as a user's program runs it through the shared library. */
#include <mpimr.h>
#include <stdio.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    mpimr_job *const job = mpimr_job_create(argv[1]);
    mpimr_job_add_input(job, argc > 2 ? argv[2] : NULL);
    for (int i = 3; i < argc; i += 2) {
        mpimr_job_set(job, argv[i], argv[i + 1]);
    }
    mpimr_error error;
    const mpimr_status status = mpimr_job_run(job, MPI_COMM_WORLD, &error);
    if (status != MPIMR_OK) {
        fprintf(stderr, "job: %s\n", error.message);
    }
    mpimr_job_free(job);
    MPI_Finalize();
    return (int)status;
}
