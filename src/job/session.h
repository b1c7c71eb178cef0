/* Sets up and takes down the runtime of one job. */
#pragma once

#include "base/runtime.h"

/* Collective. A budget of 0 and a NULL folder are found from the machine. On failure too, the
 * runtime is then closed with session_close(). */
Status session_open(Runtime *runtime, MPI_Comm comm, Status so_far, uint64_t memory_budget,
                    const char *spill_folder, Error *err);
void session_close(Runtime *runtime);

/* Collective. Appends the notices of all ranks to rank 0's `lines`, each once. */
Status session_collect_notices(Runtime *runtime, Buffer *lines, Error *err);
