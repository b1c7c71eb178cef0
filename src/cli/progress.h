/* Shows on standard error how far a long job is. */
#pragma once

#include "mpimr.h"

#include <stdbool.h>
#include <time.h>

typedef struct ProgressDisplay {
    struct timespec started;
    double next_line; /* seconds from the start */
    bool draws_bar;
    bool has_bar;
} ProgressDisplay;

void progress_start(ProgressDisplay *display);
/* Its context is a ProgressDisplay. */
mpimr_progress_function progress_show;
void progress_clear(ProgressDisplay *display);
