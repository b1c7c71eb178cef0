#include "comm/communicator.h"

#include "base/clock.h"

#include <stdlib.h>

static void count_nodes(Runtime *runtime) {
    Comm *const comm = runtime->comm;
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(comm_for_call(runtime), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    int place = 0;
    MPI_Comm_rank(node, &place);
    MPI_Comm_size(node, &comm->node_ranks);
    MPI_Comm_free(&node);
    comm->nodes = (int32_t)comm_sum(runtime, place == 0);
}

/* MPI would end the program at each of these. */
static Status check_parent(MPI_Comm parent, Error *err) {
    int has_started = 0;
    int has_ended = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!has_started || has_ended) {
        return fail_usage(err, "MPI is not running; call this between MPI_Init and MPI_Finalize");
    }
    int joins_two_groups = 0;
    if (parent != MPI_COMM_NULL) {
        MPI_Comm_test_inter(parent, &joins_two_groups);
    }
    return parent == MPI_COMM_NULL || joins_two_groups
               ? fail_usage(err, "the communicator is MPI_COMM_NULL or an intercommunicator")
               : OK;
}

Status comm_open(Runtime *runtime, const void *parent, Error *err) {
    TRY(check_parent(*(const MPI_Comm *)parent, err));
    Comm first = {0};
    if (MPI_Comm_dup(*(const MPI_Comm *)parent, &first.ranks) != MPI_SUCCESS) {
        return fail_data(err, "cannot duplicate the MPI communicator");
    }
    /* MPI leaves its state undefined after a failed call, so there is nothing to go on with. */
    MPI_Comm_set_errhandler(first.ranks, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(first.ranks, &runtime->rank);
    MPI_Comm_size(first.ranks, &runtime->ranks);
    const size_t ranks = (size_t)runtime->ranks;
    Comm *const comm = malloc(sizeof *comm + 4 * ranks * sizeof(int));
    runtime->comm = &first;
    const Status status = comm_agree(runtime, comm ? OK : fail_memory(err), err);
    if (status != OK) {
        free(comm);
        MPI_Comm_free(&first.ranks);
        runtime->comm = NULL;
        return status;
    }
    int *const arrays = (int *)(comm + 1);
    *comm = (Comm){.ranks = first.ranks,
                   .send_counts = arrays,
                   .send_offsets = arrays + ranks,
                   .receive_counts = arrays + 2 * ranks,
                   .receive_offsets = arrays + 3 * ranks};
    runtime->comm = comm;
    count_nodes(runtime);
    return OK;
}

void comm_close(Runtime *runtime) {
    if (runtime->comm) {
        MPI_Comm_free(&runtime->comm->ranks);
        free(runtime->comm);
        runtime->comm = NULL;
    }
}

int32_t comm_nodes(const Runtime *runtime) {
    return runtime->comm->nodes;
}

int32_t comm_node_ranks(const Runtime *runtime) {
    return runtime->comm->node_ranks;
}

void comm_wait_gently(MPI_Request *requests, int count) {
    static const double SPIN_SECONDS = 0.002;
    const double since = clock_seconds();
    for (int done = 0; done < count;) {
        int is_done = 0;
        MPI_Test(&requests[done], &is_done, MPI_STATUS_IGNORE);
        done += is_done;
        if (!is_done && clock_seconds() - since > SPIN_SECONDS) {
            nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        }
    }
}

Status comm_first_error(Runtime *runtime, Status so_far, Error *err) {
    int first = so_far == OK ? runtime->ranks : runtime->rank;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm_for_call(runtime));
    if (first == runtime->ranks) {
        return OK;
    }
    err->status = so_far;
    MPI_Bcast(err, sizeof *err, MPI_BYTE, first, comm_for_call(runtime));
    return err->status;
}

/* Some MPI libraries order MPI_UINT64_T as if it were signed, so order it as signed on purpose. */
static void flip_signs(uint64_t *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        values[i] ^= UINT64_C(1) << 63;
    }
}

void comm_combine(Runtime *runtime, Combine how, uint64_t *values, size_t count) {
    const MPI_Op operators[] = {MPI_SUM, MPI_MIN, MPI_MAX, MPI_BOR};
    const bool orders = how == COMBINE_MIN || how == COMBINE_MAX;
    flip_signs(values, orders ? count : 0);
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, orders ? MPI_INT64_T : MPI_UINT64_T,
                  operators[how], comm_for_call(runtime));
    flip_signs(values, orders ? count : 0);
}

uint64_t comm_sum(Runtime *runtime, uint64_t value) {
    comm_combine(runtime, COMBINE_SUM, &value, 1);
    return value;
}

uint64_t comm_max(Runtime *runtime, uint64_t value) {
    comm_combine(runtime, COMBINE_MAX, &value, 1);
    return value;
}

void comm_sum_before(Runtime *runtime, uint64_t *values, size_t count) {
    MPI_Exscan(MPI_IN_PLACE, values, (int)count, MPI_UINT64_T, MPI_SUM, comm_for_call(runtime));
    if (runtime->rank == 0 && count) {
        memset(values, 0, count * sizeof *values);
    }
}

void comm_share(Runtime *runtime, const void *mine, size_t size, void *all) {
    MPI_Allgather(mine, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, comm_for_call(runtime));
}
