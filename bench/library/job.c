/* usage: job COMMAND [OPTION | INPUT]...
 * One job, as a user's program runs it: through the shared library, and with a plain MPI_Init. */
#include "cli/arguments.h"

#include <stdio.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    mpimr_job *const job = arguments_parse(argc, argv).job;
    mpimr_error error;
    const mpimr_status status = mpimr_job_run(job, MPI_COMM_WORLD, &error);
    if (status != MPIMR_OK) {
        fprintf(stderr, "job: %s\n", error.message);
    }
    mpimr_job_free(job);
    MPI_Finalize();
    return (int)status;
}
