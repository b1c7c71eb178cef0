/* The state that the files of this folder share. */
#pragma once

#include "comm/comm.h"

#include <mpi.h>

enum { TAG_GO = 1, TAG_BLOCK, TAG_ASK, TAG_HEAD };

typedef struct Comm {
    MPI_Comm ranks;
    int32_t nodes;
    int32_t node_ranks;
    /* One entry per rank each, made once so that no collective can fail for want of them. */
    int *send_counts, *send_offsets, *receive_counts, *receive_offsets;
} Comm;

/* MPI_Waitall would spin, taking the core from a rank that shares it or from the writer of a pipe.
 */
void comm_wait_gently(MPI_Request *requests, int count);

/* The communicator for one more collective call, which it counts. */
static inline MPI_Comm comm_for_call(Runtime *runtime) {
    runtime->counters.messages++;
    return runtime->comm->ranks;
}
