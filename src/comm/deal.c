#include "comm/deal.h"

#include "comm/communicator.h"

/* Returns the rank that asked, or -1 if none has, or if it only came to say that it failed. */
static int hear(Dealer *dealer, bool waits) {
    MPI_Comm ranks = dealer->runtime->comm->ranks;
    int has_message = waits;
    /* Open MPI looks before it takes in what has arrived, so the first probe may miss it. */
    for (int probes = 0; !has_message && probes < 2; probes++) {
        MPI_Iprobe(MPI_ANY_SOURCE, TAG_ASK, ranks, &has_message, MPI_STATUS_IGNORE);
    }
    if (!has_message) {
        return -1;
    }
    int has_failed = 0;
    MPI_Status status;
    MPI_Recv(&has_failed, 1, MPI_INT, MPI_ANY_SOURCE, TAG_ASK, ranks, &status);
    dealer->gone += has_failed;
    dealer->has_failure |= has_failed;
    return has_failed ? -1 : status.MPI_SOURCE;
}

static void finish_sending(Dealer *dealer) {
    if (dealer->is_sending) {
        MPI_Wait(&dealer->sending, MPI_STATUS_IGNORE);
        dealer->is_sending = false;
    }
}

static void send(Dealer *dealer, int rank, const uint64_t head[DEAL_HEAD_WORDS], Text body) {
    Runtime *const runtime = dealer->runtime;
    MPI_Send(head, DEAL_HEAD_WORDS, MPI_UINT64_T, rank, TAG_HEAD, comm_for_call(runtime));
    finish_sending(dealer);
    memcpy(dealer->copy, body.data, body.size);
    MPI_Isend(dealer->copy, (int)body.size, MPI_BYTE, rank, TAG_BLOCK, comm_for_call(runtime),
              &dealer->sending);
    dealer->is_sending = true;
    runtime->counters.shuffle_bytes += body.size;
}

bool deal_give(Dealer *dealer, bool waits, const uint64_t head[DEAL_HEAD_WORDS], Text body) {
    const int rank = dealer->has_failure ? -1 : hear(dealer, waits);
    if (rank >= 0) {
        send(dealer, rank, head, body);
    }
    return rank >= 0;
}

void deal_end(Dealer *dealer) {
    while (dealer->gone < dealer->runtime->ranks - 1) {
        const int rank = hear(dealer, true);
        if (rank >= 0) {
            send(dealer, rank, (uint64_t[DEAL_HEAD_WORDS]){0}, text_of(""));
            dealer->gone++;
        }
    }
    finish_sending(dealer);
}

size_t deal_take(Runtime *runtime, uint64_t head[DEAL_HEAD_WORDS], char *body, size_t room) {
    MPI_Comm ranks = comm_for_call(runtime);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(head, DEAL_HEAD_WORDS, MPI_UINT64_T, 0, TAG_HEAD, ranks, &request);
    MPI_Send(&(int){0}, 1, MPI_INT, 0, TAG_ASK, ranks);
    comm_wait_gently(&request, 1);
    MPI_Status status;
    MPI_Recv(body, (int)room, MPI_BYTE, 0, TAG_BLOCK, ranks, &status);
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    return (size_t)size;
}

void deal_fail(Runtime *runtime) {
    MPI_Send(&(int){1}, 1, MPI_INT, 0, TAG_ASK, comm_for_call(runtime));
}
