/* What lies behind the public mpimr_job. */
#pragma once

#include "job/options.h"

enum { REPORTS = MPIMR_REPORT_INFO + 1 };

struct mpimr_job {
    Options options;
    Error mistake; /* the first one in describing the job */
    mpimr_progress_function *on_progress;
    void *progress_context;
    Buffer reports[REPORTS];
    const mpimr_table *result;
    const Runtime *volatile running;
};

void job_forget_last_run(mpimr_job *job);
