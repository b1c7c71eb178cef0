/* What the launcher's environment says about this process, read before MPI starts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Launch {
    int64_t copies;    /* how many the launcher started; 1 for a bare run */
    int64_t copy;      /* which of them this is */
    bool is_from_srun; /* and not from an mpirun within the step */
    bool is_wired;     /* the launcher set up what MPI needs to find the others */
    bool is_one_node;
    int64_t idle_tasks; /* of a Slurm allocation in which this is a bare run */
} Launch;

Launch launch_inspect(void);
/* MPI_Init(), made quick where that is safe. */
void launch_start_mpi(const Launch *launch);
/* After MPI_Init(): false, with a message from one copy, if the copies did not find each other. */
bool launch_check(const Launch *launch, int ranks);
