/* Every message between ranks goes through here. All functions are collective.
 *
 * The rule that keeps a failure from hanging the job: a collective function returns the same status
 * on every rank, so local work that can fail is followed by comm_agree() before the next message.
 * Functions here that take `so_far` do that agreeing themselves. */
#pragma once

#include "base/runtime.h"

/* Sets the runtime's comm, rank and ranks from a duplicate of `parent`, an MPI_Comm by address. */
Status comm_open(Runtime *runtime, const void *parent, Error *err);
void comm_close(Runtime *runtime);
/* How many nodes there are, and how many ranks share this one. Not collective. */
int32_t comm_nodes(const Runtime *runtime);
int32_t comm_node_ranks(const Runtime *runtime);

/* OK if `so_far` is OK on all ranks; else the lowest failing rank's error, on all ranks. */
Status comm_first_error(Runtime *runtime, Status so_far, Error *err);

/* The same, spelled so that static analysis sees that a local failure never comes back as OK. */
static inline Status comm_agree(Runtime *runtime, Status so_far, Error *err) {
    const Status agreed = comm_first_error(runtime, so_far, err);
    return agreed != OK ? agreed : so_far;
}

typedef enum Combine { COMBINE_SUM, COMBINE_MIN, COMBINE_MAX, COMBINE_OR } Combine;

/* Replaces each of `values` by its combination over all ranks. */
void comm_combine(Runtime *runtime, Combine how, uint64_t *values, size_t count);
uint64_t comm_sum(Runtime *runtime, uint64_t value);
uint64_t comm_max(Runtime *runtime, uint64_t value);
/* Replaces each of `values` by its sum over the lower ranks. */
void comm_sum_before(Runtime *runtime, uint64_t *values, size_t count);

/* `all` has room for `size` bytes from each rank. */
void comm_share(Runtime *runtime, const void *mine, size_t size, void *all);
/* Replaces every other rank's `bytes` by rank 0's. */
Status comm_broadcast(Runtime *runtime, Status so_far, Buffer *bytes, Error *err);
/* Replaces `all` by every rank's bytes, joined in rank order: on rank 0 alone, or on every rank.
 * For results under 2 GiB. */
Status comm_gather(Runtime *runtime, Status so_far, Text mine, Buffer *all, Error *err);
Status comm_gather_all(Runtime *runtime, Status so_far, Text mine, Buffer *all, Error *err);

/* The same in place: `all` has room for every rank's bytes, and has this rank's where they belong.
 */
Status comm_complete(Runtime *runtime, Status so_far, char *all, size_t my_size, Error *err);

/* Merges `from` into `into`. It must be associative and commutative, and cannot fail. */
typedef void MergeFunction(const void *from, void *into, void *context);
/* MPI_Reduce of one element of `size` bytes (under 2 GiB) with a user operator. The result replaces
 * rank 0's `element`. */
void comm_reduce(Runtime *runtime, void *element, size_t size, MergeFunction *merge, void *context);

/* Such an element and its operator, made once for many reductions. It must not move. */
typedef struct Reduction {
    MPI_Datatype type;
    MPI_Op op;
    int key;
    MergeFunction *merge;
    void *context;
} Reduction;

/* Not collective. */
void comm_reduction_create(Reduction *reduction, size_t size, MergeFunction *merge, void *context);
void comm_reduction_free(Reduction *reduction);
/* MPI_Allreduce, in place. */
void comm_reduce_all(Runtime *runtime, const Reduction *reduction, void *element);

/* One round of a shuffle, by MPI_Alltoallv. `outgoing` holds sizes[0] bytes for rank 0, then
 * sizes[1] for rank 1, and so on; `incoming` is replaced by what arrives, in rank order. The caller
 * bounds a round so that no rank sends or receives 2 GiB. `*more` says on the way in whether this
 * rank needs another round, and on the way out whether any does. */
Status comm_exchange(Runtime *runtime, Status so_far, const char *outgoing, const uint64_t *sizes,
                     Buffer *incoming, bool *more, Error *err);

/* Passes each rank's blocks (under 2 GiB each) to `consume` on rank 0, in rank order, one block at
 * a time. `produce` gives an empty block at its end. */
typedef Status ProduceFunction(void *context, Text *block, Error *err);
typedef Status ConsumeFunction(void *context, Text block, Error *err);
Status comm_funnel(Runtime *runtime, Status so_far, ProduceFunction *produce,
                   ConsumeFunction *consume, void *context, Error *err);
