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

/* ---- Data ---- */

typedef enum mpimr_type {
    MPIMR_INT8,
    MPIMR_INT16,
    MPIMR_INT32,
    MPIMR_INT64,
    MPIMR_UINT8,
    MPIMR_UINT16,
    MPIMR_UINT32,
    MPIMR_UINT64,
    MPIMR_FLOAT32,
    MPIMR_FLOAT64,
    MPIMR_TEXT /* each element is an mpimr_bytes */
} mpimr_type;

typedef struct mpimr_bytes {
    const char *data;
    size_t size;
} mpimr_bytes;

/* One rank's part of a distributed array. In the caller's arrays, NaN and empty text are missing.
 */
typedef struct mpimr_array {
    mpimr_type type;
    const void *data;
    size_t count;
    size_t stride; /* bytes from one element to the next; 0 when they lie side by side */
} mpimr_array;

typedef struct mpimr_column {
    const char *name;
    mpimr_array values;     /* side by side; a NUL follows each text */
    const uint8_t *missing; /* 1 for each missing row; NULL if none is */
} mpimr_column;

typedef struct mpimr_table {
    size_t rows;
    size_t column_count;
    const mpimr_column *columns;
} mpimr_table;

/* ---- Jobs ---- */

/* A job is one command line: a command, its options and its inputs. Every rank describes the same
 * job. A mistake in the description, or a lack of memory, is kept for mpimr_job_run() to report, so
 * the calls before it need no checks and take a NULL job. Strings are copied. */
typedef struct mpimr_job mpimr_job;

/* Not collective. `command` is topn, groupby, sort, convert, info, gen or mapreduce. */
MPIMR_API mpimr_job *mpimr_job_create(const char *command);
/* Not collective. `option` is a name without its dashes; `value` is NULL for a flag. */
MPIMR_API void mpimr_job_set(mpimr_job *job, const char *option, const char *value);
/* Not collective. A file, folder or glob; for gen, the table's name. */
MPIMR_API void mpimr_job_add_input(mpimr_job *job, const char *path);
/* Not collective. In place of files, makes `array` a column, or replaces the column of that name.
 * It is read where it lies, during each run. _rank and _index then tell where a row is from. */
MPIMR_API void mpimr_job_set_array(mpimr_job *job, const char *name, mpimr_array array);
/* Not collective. Has mpimr_job_result() give the whole result on every rank. */
MPIMR_API void mpimr_job_share_result(mpimr_job *job);
/* Collective. Gives the same status and error on every rank. A job can be run again. */
MPIMR_API mpimr_status mpimr_job_run(mpimr_job *job, MPI_Comm comm, mpimr_error *error);
/* Not collective. For a job with no "output" option: this rank's rows of the result, which follow
 * those of the lower ranks. They last until the next run. NULL unless the last run succeeded. */
MPIMR_API const mpimr_table *mpimr_job_result(const mpimr_job *job);
/* Not collective. */
MPIMR_API void mpimr_job_free(mpimr_job *job);

typedef enum mpimr_report {
    MPIMR_REPORT_NOTICES, /* what the user should know, such as how many rows were skipped */
    MPIMR_REPORT_STATS,   /* counters and phase times */
    MPIMR_REPORT_INFO     /* what the info command found */
} mpimr_report;

/* Not collective. Lines of text from the last run, on rank 0; "" on other ranks. */
MPIMR_API const char *mpimr_job_report(mpimr_job *job, mpimr_report report);

/* Not collective, and meant for a signal handler: the HDF5 library can crash on a damaged file. If
 * the running job is in that library, gives an error that names the input; else MPIMR_OK. */
MPIMR_API mpimr_status mpimr_job_explain_crash(const mpimr_job *job, mpimr_error *error);

typedef struct mpimr_progress {
    const char *phase;
    const char *unit; /* "B", "rows" or "tasks" */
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

/* ---- Custom MapReduce ---- */

/* What a callback emits to, and the values of one key. Both last only for that call. */
typedef struct mpimr_task mpimr_task;
typedef struct mpimr_values mpimr_values;

typedef void mpimr_hook(mpimr_task *task, void *context);
typedef void mpimr_reducer(mpimr_task *task, mpimr_bytes key, mpimr_values *values, void *context);

/* Set one of the three mappers, and `reduce`. The rest may be NULL. Every rank runs each set-up
 * hook once, and then its clean-up hook, also after a failure. Hooks may emit. No callback may call
 * a collective function, since ranks call them different numbers of times. */
typedef struct mpimr_mapreduce {
    void *context;
    /* Each line of the inputs, without its line end. */
    void (*map_line)(mpimr_task *task, mpimr_bytes line, void *context);
    /* Each row that the job's options keep: its "select" columns as text, empty where missing. */
    void (*map_row)(mpimr_task *task, const mpimr_bytes *cells, size_t count, void *context);
    /* Each number below `tasks`. Every rank gets a run of them, in rank order. */
    void (*map_task)(mpimr_task *task, uint64_t number, void *context);
    uint64_t tasks;
    /* Shrinks a run of one key's values before the shuffle, by emitting others under the same key.
     * It may be called any number of times, also on what it emitted. */
    mpimr_reducer *combine;
    /* Called once for each key, in byte order. What it emits are the result's rows, key and value.
     */
    mpimr_reducer *reduce;
    mpimr_hook *map_setup, *map_cleanup, *reduce_setup, *reduce_cleanup;
} mpimr_mapreduce;

/* Not collective. For a "mapreduce" job. The description is copied. */
MPIMR_API void mpimr_job_set_mapreduce(mpimr_job *job, const mpimr_mapreduce *mapreduce);
/* Not collective. Copies a pair, of at most 64 MiB. */
MPIMR_API void mpimr_emit(mpimr_task *task, const void *key, size_t key_size, const void *value,
                          size_t value_size);
/* Not collective. Gives the next value in input order and returns 1, or returns 0 at the end. The
 * value lasts until the next call, and may not be aligned. */
MPIMR_API int mpimr_next_value(mpimr_values *values, mpimr_bytes *value);
/* Not collective. Fails the job on all ranks with this message, once the callback returns. */
MPIMR_API void mpimr_fail(mpimr_task *task, const char *message);

/* ---- The top k of an array, for calling at every step of a simulation ---- */

typedef enum mpimr_order { MPIMR_LARGEST, MPIMR_SMALLEST } mpimr_order;

typedef struct mpimr_hit {
    uint64_t merit; /* higher is better: the value in a form that is exact for every type */
    double value;
    uint64_t index; /* in the owner's array */
    int64_t rank;   /* the owner; -1 in the places left over when there are fewer than k values */
} mpimr_hit;

typedef struct mpimr_top mpimr_top;

/* Collective. `k` is 1 to 1,000,000. */
MPIMR_API mpimr_status mpimr_top_create(MPI_Comm comm, size_t k, mpimr_order order, mpimr_top **top,
                                        mpimr_error *error);
/* Collective. Fills k `hits` on every rank, best first. Ties go to the lower rank, then the lower
 * index; NaN never counts. The array holds numbers, of the same type on all ranks. */
MPIMR_API mpimr_status mpimr_top_run(mpimr_top *top, mpimr_array array, mpimr_hit *hits,
                                     mpimr_error *error);
/* Not collective. The same for this rank's part alone. */
MPIMR_API mpimr_status mpimr_top_local(mpimr_top *top, mpimr_array array, mpimr_hit *hits,
                                       mpimr_error *error);
/* Not collective. For your own MPI_Reduce or MPI_Allreduce of what mpimr_top_local() gave: a list
 * of k hits as one element, and the operator that merges two. They last as long as `top`. */
MPIMR_API MPI_Datatype mpimr_top_datatype(const mpimr_top *top);
MPIMR_API MPI_Op mpimr_top_op(const mpimr_top *top);
/* Collective. NULL is fine. */
MPIMR_API void mpimr_top_free(mpimr_top *top);

#ifdef __cplusplus
}
#endif

#endif
