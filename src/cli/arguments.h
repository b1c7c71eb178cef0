/* The command line as a job. */
#pragma once

#include "mpimr.h"

#include <stdbool.h>

typedef struct Arguments {
    const char *command; /* NULL if there is none */
    mpimr_job *job;
    bool wants_help, wants_version;
    bool is_quiet;
    bool is_parallel; /* more ranks would make the command faster */
} Arguments;

/* A mistake stays in the job, which reports it when run. */
Arguments arguments_parse(int argc, char **argv);
