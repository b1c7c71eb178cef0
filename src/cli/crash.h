/* A last word when the HDF5 library crashes on a damaged file. */
#pragma once

#include "mpimr.h"

/* From now on, a crash while the job is in that library ends the process with a message that names
 * the file. Any other crash goes where it went before, so call this after MPI_Init(). */
void crash_watch(const mpimr_job *job);
void crash_stop_watching(void);
