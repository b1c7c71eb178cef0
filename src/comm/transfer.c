/* Moving runs of bytes whose sizes the receivers do not know. */
#include "comm/communicator.h"

#include <limits.h>

static Status too_large(Error *err) {
    return fail_data(err, "more than 2 GiB would go to or from one rank in one message");
}

static Status resize(Buffer *buffer, uint64_t size, Error *err) {
    buffer->size = 0;
    if (!buffer_room(buffer, size)) {
        return fail_memory(err);
    }
    buffer->size = size;
    return OK;
}

/* Lays the counts end to end. */
static Status place(const int *counts, int *offsets, int32_t ranks, uint64_t *total, Error *err) {
    *total = 0;
    for (int32_t rank = 0; rank < ranks; rank++) {
        offsets[rank] = (int)*total;
        *total += (uint64_t)counts[rank];
        if (*total >= INT_MAX) {
            return too_large(err);
        }
    }
    return OK;
}

static Status make_receiving_room(const Runtime *runtime, Buffer *incoming, Error *err) {
    const Comm *const comm = runtime->comm;
    uint64_t total = 0;
    TRY(place(comm->receive_counts, comm->receive_offsets, runtime->ranks, &total, err));
    return resize(incoming, total, err);
}

static int clamp_count(uint64_t size) {
    return (int)min_u64(size, INT_MAX);
}

Status comm_broadcast(Runtime *runtime, Status so_far, Buffer *bytes, Error *err) {
    const bool is_root = runtime->rank == 0;
    uint64_t size = so_far == OK ? bytes->size : 0;
    MPI_Bcast(&size, 1, MPI_UINT64_T, 0, comm_for_call(runtime));
    if (so_far == OK) {
        so_far = is_root ? buffer_check(bytes, err) : resize(bytes, size, err);
    }
    TRY(comm_agree(runtime, so_far, err));
    for (uint64_t done = 0; done < size; done += INT_MAX) {
        MPI_Bcast(bytes->data + done, clamp_count(size - done), MPI_BYTE, 0,
                  comm_for_call(runtime));
    }
    return OK;
}

Status comm_gather(Runtime *runtime, Status so_far, Text mine, Buffer *all, Error *err) {
    const Comm *const comm = runtime->comm;
    const int size = so_far == OK ? clamp_count(mine.size) : 0;
    MPI_Gather(&size, 1, MPI_INT, comm->receive_counts, 1, MPI_INT, 0, comm_for_call(runtime));
    all->size = 0;
    if (so_far == OK && runtime->rank == 0) {
        so_far = make_receiving_room(runtime, all, err);
    }
    TRY(comm_agree(runtime, so_far, err));
    runtime->counters.shuffle_bytes += runtime->rank ? (uint64_t)size : 0;
    MPI_Gatherv(mine.data, size, MPI_BYTE, all->data, comm->receive_counts, comm->receive_offsets,
                MPI_BYTE, 0, comm_for_call(runtime));
    return OK;
}

Status comm_gather_all(Runtime *runtime, Status so_far, Text mine, Buffer *all, Error *err) {
    TRY(comm_gather(runtime, so_far, mine, all, err));
    return comm_broadcast(runtime, OK, all, err);
}

Status comm_complete(Runtime *runtime, Status so_far, char *all, size_t my_size, Error *err) {
    const Comm *const comm = runtime->comm;
    TRY(comm_agree(runtime, so_far, err));
    comm_share(runtime, &(int){clamp_count(my_size)}, sizeof(int), comm->receive_counts);
    uint64_t total = 0;
    TRY(place(comm->receive_counts, comm->receive_offsets, runtime->ranks, &total, err));
    runtime->counters.shuffle_bytes += total - my_size;
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, all, comm->receive_counts, comm->receive_offsets,
                   MPI_BYTE, comm_for_call(runtime));
    return OK;
}

Status comm_exchange(Runtime *runtime, Status so_far, const char *outgoing, const uint64_t *sizes,
                     Buffer *incoming, bool *more, Error *err) {
    const Comm *const comm = runtime->comm;
    for (int32_t rank = 0; rank < runtime->ranks; rank++) {
        comm->send_counts[rank] = so_far == OK ? clamp_count(sizes[rank]) : 0;
        if (rank != runtime->rank && comm->send_counts[rank]) {
            runtime->counters.shuffle_bytes += sizes[rank];
            runtime->counters.messages++;
        }
    }
    MPI_Alltoall(comm->send_counts, 1, MPI_INT, comm->receive_counts, 1, MPI_INT,
                 comm_for_call(runtime));
    uint64_t total = 0;
    if (so_far == OK) {
        so_far = place(comm->send_counts, comm->send_offsets, runtime->ranks, &total, err);
    }
    if (so_far == OK) {
        so_far = make_receiving_room(runtime, incoming, err);
    }
    uint64_t flags[] = {so_far != OK, *more};
    comm_combine(runtime, COMBINE_OR, flags, COUNT_OF(flags));
    if (flags[0]) {
        return comm_agree(runtime, so_far, err);
    }
    *more = flags[1];
    MPI_Alltoallv(total ? outgoing : "", comm->send_counts, comm->send_offsets, MPI_BYTE,
                  incoming->data, comm->receive_counts, comm->receive_offsets, MPI_BYTE,
                  comm_for_call(runtime));
    return OK;
}

/* A sender offers each block's size and waits for a yes, so that rank 0 can stop it cleanly and
 * never holds more than one block. A size of 0 ends its turn. */
static Status send_blocks(Runtime *runtime, ProduceFunction *produce, void *context, Error *err) {
    const MPI_Comm ranks = runtime->comm->ranks;
    for (;;) {
        Text block = {0};
        const Status status = produce(context, &block, err);
        const int size = status == OK ? clamp_count(block.size) : -1;
        int go = 0;
        MPI_Sendrecv(&size, 1, MPI_INT, 0, TAG_GO, &go, 1, MPI_INT, 0, TAG_GO, ranks,
                     MPI_STATUS_IGNORE);
        if (!go) {
            return status;
        }
        MPI_Send(block.data, size, MPI_BYTE, 0, TAG_BLOCK, comm_for_call(runtime));
    }
}

static Status receive_blocks(Runtime *runtime, Status status, ConsumeFunction *consume,
                             void *context, Error *err) {
    const MPI_Comm ranks = runtime->comm->ranks;
    Buffer block = {0};
    bool sender_failed = false;
    for (int32_t sender = 1; sender < runtime->ranks;) {
        int size = 0;
        MPI_Recv(&size, 1, MPI_INT, sender, TAG_GO, ranks, MPI_STATUS_IGNORE);
        sender_failed |= size < 0;
        if (status == OK && size > 0) {
            status = resize(&block, (uint64_t)size, err);
        }
        const int go = status == OK && size > 0 && !sender_failed;
        MPI_Send(&go, 1, MPI_INT, sender, TAG_GO, ranks);
        if (go) {
            MPI_Recv(block.data, size, MPI_BYTE, sender, TAG_BLOCK, ranks, MPI_STATUS_IGNORE);
            status = consume(context, buffer_text(&block), err);
        } else {
            sender++;
        }
    }
    buffer_free(&block);
    return status;
}

static Status pass_own_blocks(ProduceFunction *produce, ConsumeFunction *consume, void *context,
                              Error *err) {
    for (;;) {
        Text block = {0};
        TRY(produce(context, &block, err));
        if (!block.size) {
            return OK;
        }
        TRY(consume(context, block, err));
    }
}

Status comm_funnel(Runtime *runtime, Status so_far, ProduceFunction *produce,
                   ConsumeFunction *consume, void *context, Error *err) {
    TRY(comm_agree(runtime, so_far, err));
    const Status status =
        runtime->rank ? send_blocks(runtime, produce, context, err)
                      : receive_blocks(runtime, pass_own_blocks(produce, consume, context, err),
                                       consume, context, err);
    return comm_agree(runtime, status, err);
}
