#include "cli/arguments.h"
#include "cli/completion.h"
#include "cli/crash.h"
#include "cli/help.h"
#include "cli/launch.h"
#include "cli/man_page.h"
#include "cli/progress.h"

#include <errno.h>
#include <hdf5.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

static int finish_standard_output(void) {
    if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE) {
        return MPIMR_OK;
    }
    fprintf(stderr, "mpimr: standard output: cannot write: %s\n", strerror(errno));
    return MPIMR_ERROR_DATA;
}

static void print_notices(const char *lines) {
    while (*lines) {
        const size_t size = strcspn(lines, "\n");
        fprintf(stderr, "mpimr: %.*s\n", (int)size, lines);
        lines += size + (lines[size] != '\0');
    }
}

static int run(const Arguments *arguments, const Launch *launch) {
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (!launch_check(launch, ranks)) {
        return MPIMR_ERROR_USAGE;
    }
    if (launch->idle_tasks > 0 && ranks == 1 && arguments->is_parallel && !arguments->is_quiet) {
        fprintf(stderr,
                "mpimr: using 1 of the allocation's %" PRId64
                " tasks; `srun --mpi=pmix mpimr ...` or `mpirun mpimr ...` uses them all\n",
                launch->idle_tasks + 1);
    }
    ProgressDisplay display;
    progress_start(&display);
    mpimr_job_on_progress(arguments->job, progress_show, &display);
    mpimr_error error;
    crash_watch(arguments->job);
    const mpimr_status status = mpimr_job_run(arguments->job, MPI_COMM_WORLD, &error);
    crash_stop_watching();
    progress_clear(&display);
    if (status != MPIMR_OK) {
        if (rank == 0) {
            fprintf(stderr, "mpimr: %s\n", error.message);
        }
        /* After a damaged file, HDF5 1.10 would add complaints of its own as it shuts down. */
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
        return (int)status;
    }
    print_notices(mpimr_job_report(arguments->job, MPIMR_REPORT_NOTICES));
    fputs(mpimr_job_report(arguments->job, MPIMR_REPORT_STATS), stderr);
    fputs(mpimr_job_report(arguments->job, MPIMR_REPORT_INFO), stdout);
    return finish_standard_output();
}

static void print_help(FILE *out, const char *topic) {
    if (topic && strcmp(topic, "man-page") == 0) {
        man_page_print(out);
    } else if (topic && strcmp(topic, "bash-completion") == 0) {
        completion_print(out);
    } else {
        help_print(out, topic);
    }
}

/* Help needs no MPI, which login nodes may not allow. */
static int explain(const Arguments *arguments, const Launch *launch, bool is_asked) {
    if (launch->copy == 0 && arguments->wants_version) {
        puts("mpimr " MPIMR_VERSION);
    } else if (launch->copy == 0) {
        print_help(is_asked ? stdout : stderr, arguments->command);
    }
    return is_asked || launch->copy ? finish_standard_output() : MPIMR_ERROR_USAGE;
}

int main(int argc, char **argv) {
    /* A closed pipe and a file size limit then come back from write() as errors. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    const Launch launch = launch_inspect();
    const Arguments arguments = arguments_parse(argc, argv);
    const bool is_asked = arguments.wants_help || arguments.wants_version;
    int status = MPIMR_OK;
    if (is_asked || !arguments.command) {
        status = explain(&arguments, &launch, is_asked);
    } else {
        launch_start_mpi(&launch);
        status = run(&arguments, &launch);
        MPI_Finalize();
    }
    mpimr_job_free(arguments.job);
    return status;
}
