/* mpimr: MapReduce for tables on MPI. */
#ifndef MPIMR_H
#define MPIMR_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MPIMR_VERSION "0.1.0"
#define MPIMR_API __attribute__((visibility("default")))

/* The values are also the command's exit statuses. */
typedef enum mpimr_status {
    MPIMR_OK = 0,
    MPIMR_ERROR_DATA = 1, /* bad data, failed I/O or no memory */
    MPIMR_ERROR_USAGE = 2 /* the job must be asked for in another way */
} mpimr_status;

typedef struct mpimr_error {
    mpimr_status status;
    char message[2048]; /* valid UTF-8 with control characters escaped, but for line breaks */
} mpimr_error;

/* A job is one command line: a command, its options and its inputs. Every rank describes the same
 * job. A mistake in the description, or a lack of memory, is kept for mpimr_job_run() to report, so
 * the calls before it need no checks and take a NULL job. */
typedef struct mpimr_job mpimr_job;

/* Not collective. `command` is topn, groupby, sort, convert, info or gen. */
MPIMR_API mpimr_job *mpimr_job_create(const char *command);
/* Not collective. `option` is a long name without its dashes; `value` is NULL for a flag. */
MPIMR_API void mpimr_job_set(mpimr_job *job, const char *option, const char *value);
/* Not collective. A file, folder or glob; for gen, the table's name. */
MPIMR_API void mpimr_job_add_input(mpimr_job *job, const char *path);
/* Collective. Gives the same status and error on every rank. */
MPIMR_API mpimr_status mpimr_job_run(mpimr_job *job, MPI_Comm comm, mpimr_error *error);
/* Not collective. */
MPIMR_API void mpimr_job_free(mpimr_job *job);

typedef enum mpimr_report {
    MPIMR_REPORT_NOTICES, /* what the user should know, such as how many rows were skipped */
    MPIMR_REPORT_STATS,   /* counters and phase times */
    MPIMR_REPORT_INFO     /* what the info command found */
} mpimr_report;

/* Not collective. Lines of text from the last run, on rank 0; "" on other ranks. */
MPIMR_API const char *mpimr_job_report(mpimr_job *job, mpimr_report report);

typedef struct mpimr_progress {
    const char *phase;
    const char *unit; /* "B" or "rows" */
    uint64_t done;
    uint64_t total; /* 0 when unknown */
    double seconds; /* in this phase */
} mpimr_progress;

typedef void mpimr_progress_function(const mpimr_progress *progress, void *context);

/* Not collective. `function` is called on rank 0 a few times a second. */
MPIMR_API void mpimr_job_on_progress(mpimr_job *job, mpimr_progress_function *function,
                                     void *context);

typedef struct mpimr_option {
    const char *name;
    char letter;          /* of the short form, or 0 */
    const char *argument; /* how help shows its value; NULL for a flag */
    const char *commands; /* those that take it, with a space between */
    const char *topic;
    const char *help;
} mpimr_option;

/* Not collective. The options of mpimr_job_set(), from index 0; NULL past the last. */
MPIMR_API const mpimr_option *mpimr_option_at(size_t index);

#ifdef __cplusplus
}
#endif

#endif
