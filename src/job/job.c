/* Describing a job, and reading what its last run left. */
#include "job/job.h"

#include <stdlib.h>

mpimr_job *mpimr_job_create(const char *command) {
    mpimr_job *const job = calloc(1, sizeof *job);
    if (job) {
        job->mistake.status = options_init(&job->options, command, &job->mistake);
    }
    return job;
}

void mpimr_job_set(mpimr_job *job, const char *option, const char *value) {
    if (job && job->mistake.status == OK) {
        job->mistake.status = options_set(&job->options, option, value, &job->mistake);
    }
}

void mpimr_job_add_input(mpimr_job *job, const char *path) {
    if (job && job->mistake.status == OK) {
        job->mistake.status = options_add_path(&job->options, path, &job->mistake);
    }
}

void mpimr_job_set_array(mpimr_job *job, const char *name, mpimr_array array) {
    if (job && job->mistake.status == OK) {
        job->mistake.status = options_set_array(&job->options, name, array, &job->mistake);
    }
}

void mpimr_job_set_mapreduce(mpimr_job *job, const mpimr_mapreduce *mapreduce) {
    if (job && mapreduce) {
        job->options.mapreduce = *mapreduce;
    }
}

void mpimr_job_share_result(mpimr_job *job) {
    if (job) {
        job->options.output.everywhere = true;
    }
}

const mpimr_table *mpimr_job_result(const mpimr_job *job) {
    return job ? job->result : NULL;
}

void mpimr_job_on_progress(mpimr_job *job, mpimr_progress_function *function, void *context) {
    if (job) {
        job->on_progress = function;
        job->progress_context = context;
    }
}

const char *mpimr_job_report(mpimr_job *job, mpimr_report report) {
    return job && (uint32_t)report < REPORTS ? buffer_string(&job->reports[report]) : "";
}

mpimr_status mpimr_job_explain_crash(const mpimr_job *job, mpimr_error *error) {
    const char *const path = job && job->running ? job->running->hdf5_input : NULL;
    return path ? fail_data(error, "%s: the HDF5 library crashed on it; it is probably damaged",
                            path)
                : OK;
}

void job_forget_last_run(mpimr_job *job) {
    for (size_t i = 0; i < REPORTS; i++) {
        buffer_free(&job->reports[i]);
    }
    output_table_free(job->result);
    job->result = NULL;
}

void mpimr_job_free(mpimr_job *job) {
    if (job) {
        job_forget_last_run(job);
        options_free(&job->options);
        free(job);
    }
}
