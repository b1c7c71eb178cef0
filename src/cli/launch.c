#include "cli/launch.h"

#include <fcntl.h>
#include <inttypes.h>
#include <mpi.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

static int64_t variable(const char *name, int64_t otherwise) {
    const char *const value = getenv(name);
    return value && *value ? strtoll(value, NULL, 10) : otherwise;
}

Launch launch_inspect(void) {
    if (getenv("OMPI_COMM_WORLD_SIZE")) {
        const int64_t copies = variable("OMPI_COMM_WORLD_SIZE", 1);
        return (Launch){copies, variable("OMPI_COMM_WORLD_RANK", 0), .is_wired = true,
                        .is_one_node = variable("OMPI_COMM_WORLD_LOCAL_SIZE", 0) == copies};
    }
    /* srun --pty runs one shell, whatever the step's size. */
    const bool is_step = getenv("SLURM_STEP_NUM_TASKS") && !getenv("SLURM_PTY_PORT");
    if (getenv("PMI_SIZE")) {
        return (Launch){variable("PMI_SIZE", 1), variable("PMI_RANK", 0), .is_wired = true,
                        .is_from_srun = is_step && !getenv("MPI_LOCALNRANKS")};
    }
    const bool is_wired = getenv("PMIX_RANK") || getenv("PMI_RANK");
    if (is_step) {
        return (Launch){variable("SLURM_STEP_NUM_TASKS", 1), variable("SLURM_PROCID", 0),
                        .is_from_srun = true, .is_wired = is_wired,
                        .is_one_node = variable("SLURM_STEP_NUM_NODES", 0) == 1};
    }
    return (Launch){1, variable("PMIX_RANK", variable("PMI_RANK", 0)), .is_wired = is_wired,
                    .is_one_node = !is_wired,
                    .idle_tasks = is_wired ? 0 : variable("SLURM_NTASKS", 1) - 1};
}

static void adjust_environment(const Launch *launch) {
    if (!launch->is_wired) {
        /* Open MPI would take these to mean that Slurm has wired it up, and abort when it has not.
         * Started alone, it can instead be told apart from a proper launch by launch_check(). */
        unsetenv("SLURM_STEP_ID");
        unsetenv("SLURM_STEPID");
        unsetenv("SLURM_NODELIST");
        unsetenv("SLURM_JOBID");
        setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
        /* Lone processes would all share one session folder, and remove it under each other. */
        setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
        /* Loading hwloc's plug-ins for GPUs and XML would double the time of a small job. */
        setenv("HWLOC_PLUGINS_PATH", "", 0);
        /* So would reading the PCI bus, which is slow on a virtual machine. */
        setenv("HWLOC_COMPONENTS", "-linuxpci", 0);
    }
    /* Probing for fabrics is most of the start-up time, and one node needs none. */
    if ((launch->is_one_node || !launch->is_wired) && !getenv("OMPI_MCA_mtl")) {
        setenv("OMPI_MCA_pml", "ob1", 0);
    }
    /* Otherwise the launcher first builds a shared-memory store of the job's details, in files. */
    if (launch->is_one_node && launch->is_wired) {
        setenv("PMIX_MCA_gds", "hash", 0);
    }
    /* Only this reaches the files that HDF5 opens itself, behind links and virtual datasets. */
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
}

/* mpirun gives each rank a pseudo-terminal that changes no byte, but still stops to look at every
 * tab and line end. A real terminal does change some, and is left alone. */
static void skip_output_processing(void) {
    struct termios terminal;
    if (tcgetattr(STDOUT_FILENO, &terminal) == 0 && terminal.c_oflag == OPOST) {
        terminal.c_oflag = 0;
        tcsetattr(STDOUT_FILENO, TCSANOW, &terminal);
    }
}

void launch_start_mpi(const Launch *launch) {
    enum { DESCRIPTORS = 64 };
    adjust_environment(launch);
    if (launch->is_wired) {
        skip_output_processing();
    }
    bool was_open[DESCRIPTORS];
    for (int fd = 0; fd < DESCRIPTORS; fd++) {
        was_open[fd] = fcntl(fd, F_GETFD) >= 0;
    }
    MPI_Init(NULL, NULL);
    /* PMIx leaves Nagle's algorithm on in its connection to the launcher, which stalls MPI_Finalize
     * for a delayed acknowledgement: 40 ms. On anything but a TCP socket this does nothing. */
    for (int fd = 0; launch->is_one_node && fd < DESCRIPTORS; fd++) {
        if (!was_open[fd]) {
            setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        }
    }
}

bool launch_check(const Launch *launch, int ranks) {
    if (ranks > 1 || launch->copies <= 1) {
        return true;
    }
    if (launch->copy == 0) {
        fprintf(stderr,
                "mpimr: %" PRId64 " copies were started, but each is alone and would do the "
                "whole job; %s\n",
                launch->copies,
                launch->is_from_srun
                    ? "launch with `srun --mpi=pmix mpimr ...`, or with `mpirun mpimr ...`"
                    : "launch with the mpirun of the MPI that mpimr was built with");
    }
    return false;
}
