/* Sets up and takes down the runtime of one job. */
#pragma once

#include "base/runtime.h"

/* What is 0 or NULL is found from the machine. */
typedef struct Resources {
    uint64_t memory_budget;
    const char *spill_folder;
    uint64_t node_memory; /* kept once found, which takes a quarter of a small job's time */
} Resources;

/* Collective. On failure too, the runtime is then closed with session_close(). */
Status session_open(Runtime *runtime, MPI_Comm comm, Status so_far, Resources *resources,
                    Error *err);
void session_close(Runtime *runtime);

/* Collective. Appends the notices of all ranks to rank 0's `lines`, each once. */
Status session_collect_notices(Runtime *runtime, Buffer *lines, Error *err);
