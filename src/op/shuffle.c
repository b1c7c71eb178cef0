#include "op/shuffle.h"

#include "comm/comm.h"

#include <stdlib.h>

/* A round stays in cache while the ranks are few, and keeps its messages large when they are many.
 */
enum { CACHED_ROUND = 1 << 20, MESSAGE_BYTES = 256 << 10, LARGEST_ROUND = 128 << 20 };
enum { SMALLEST_ROUND = 4 << 10 };

/* A record that waits for its turn to leave. */
typedef struct Parcel {
    uint32_t rank;
    uint32_t size;
} Parcel;

typedef struct Shuffle {
    Runtime *runtime;
    Pile *pile;
    ShuffleHooks hooks;
    uint64_t round_bytes;
    Text unread;
    bool is_drained;
    Buffer parcels, staged, outgoing, incoming;
    uint64_t *sizes, *ahead, *offsets; /* for each rank */
} Shuffle;

Status shuffle_receive(ShuffleHooks hooks, Text packed, Error *err) {
    Record records[RECORD_BATCH];
    while (packed.size) {
        const uint32_t count = records_take(&packed, records, RECORD_BATCH);
        TRY(hooks.receive(hooks.context, records, count, err));
    }
    return OK;
}

/* Routes the next records, and receives at once those that stay. */
static Status stage_batch(Shuffle *shuffle, uint64_t *handled, Error *err) {
    Record records[RECORD_BATCH];

    uint32_t ranks[RECORD_BATCH];
    const size_t before = shuffle->unread.size;
    const uint32_t count = records_take(&shuffle->unread, records, RECORD_BATCH);
    *handled += before - shuffle->unread.size;
    shuffle->hooks.route(shuffle->hooks.context, records, count, ranks);
    char *out = buffer_room(&shuffle->staged, before - shuffle->unread.size);
    Parcel *const parcels = (Parcel *)buffer_room(&shuffle->parcels, count * sizeof *parcels);
    if (!out || !parcels) {
        return fail_memory(err);
    }
    const uint32_t self = (uint32_t)shuffle->runtime->rank;
    bool stays[RECORD_BATCH];
    uint32_t leaving[RECORD_BATCH];
    uint32_t leave_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        stays[i] = ranks[i] == self;
        leaving[leave_count] = i;
        leave_count += !stays[i];
    }
    for (uint32_t i = 0; i < leave_count; i++) {
        const Text packed = record_packed(records[leaving[i]]);
        out = put_padded_bytes(out, packed);
        parcels[i] = (Parcel){ranks[leaving[i]], (uint32_t)packed.size};
    }
    shuffle->staged.size = (size_t)(out - shuffle->staged.data);
    shuffle->parcels.size += leave_count * sizeof *parcels;
    return shuffle->hooks.receive(shuffle->hooks.context, records,
                                  records_keep(records, records, stays, count), err);
}

static Status stage(Shuffle *shuffle, Error *err) {
    for (uint64_t handled = shuffle->staged.size;;) {
        if (!shuffle->unread.size && !shuffle->is_drained) {
            TRY(pile_take(shuffle->pile, &shuffle->unread, err));
            shuffle->is_drained = !shuffle->unread.size;
        }
        if (shuffle->is_drained || handled >= shuffle->round_bytes) {
            return OK;
        }
        TRY(stage_batch(shuffle, &handled, err));
    }
}

/* A record leaves if it would start within the first two rounds' worth at its receiver. */
static inline bool claim_room(const Shuffle *shuffle, Parcel parcel) {
    const bool fits =
        shuffle->ahead[parcel.rank] + shuffle->sizes[parcel.rank] < 2 * shuffle->round_bytes;
    shuffle->sizes[parcel.rank] += fits ? parcel.size : 0;
    return fits;
}

/* Collective: sets how much of what is staged each rank takes in this round. */
static void agree_on_sizes(Shuffle *shuffle) {
    const size_t ranks = (size_t)shuffle->runtime->ranks;
    const Parcel *const parcels = (const Parcel *)shuffle->parcels.data;
    const size_t count = shuffle->parcels.size / sizeof *parcels;
    memset(shuffle->ahead, 0, ranks * sizeof(uint64_t));
    for (size_t i = 0; i < count; i++) {
        shuffle->ahead[parcels[i].rank] += parcels[i].size;
    }
    comm_sum_before(shuffle->runtime, shuffle->ahead, ranks);
    memset(shuffle->sizes, 0, ranks * sizeof(uint64_t));
    for (size_t i = 0; i < count; i++) {
        claim_room(shuffle, parcels[i]);
    }
}

/* Moves the records that leave into `outgoing`, by rank, and closes up the others. */
static Status load_outgoing(Shuffle *shuffle, Error *err) {
    uint64_t total = 0;
    for (int32_t rank = 0; rank < shuffle->runtime->ranks; rank++) {
        shuffle->offsets[rank] = total;
        total += shuffle->sizes[rank];
        shuffle->sizes[rank] = 0;
    }
    char *const outgoing = buffer_room(&shuffle->outgoing, total);
    if (!outgoing) {
        return fail_memory(err);
    }
    Parcel *const parcels = (Parcel *)shuffle->parcels.data;
    const size_t count = shuffle->parcels.size / sizeof *parcels;
    const char *from = shuffle->staged.data;
    size_t kept = 0;
    shuffle->staged.size = 0;
    for (size_t i = 0; i < count; i++) {
        const Parcel parcel = parcels[i];
        const uint64_t offset = shuffle->offsets[parcel.rank] + shuffle->sizes[parcel.rank];
        if (claim_room(shuffle, parcel)) {
            memcpy(outgoing + offset, from, parcel.size);
        } else {
            memmove(shuffle->staged.data + shuffle->staged.size, from, parcel.size);
            shuffle->staged.size += parcel.size;
            parcels[kept++] = parcel;
        }
        from += parcel.size;
    }
    shuffle->parcels.size = kept * sizeof *parcels;
    return OK;
}

static Status run_rounds(Shuffle *shuffle, Error *err) {
    Status status = OK;
    for (bool more = true; more;) {
        if (status == OK) {
            status = stage(shuffle, err);
        }
        agree_on_sizes(shuffle);
        if (status == OK) {
            status = load_outgoing(shuffle, err);
        }
        more = !shuffle->is_drained || shuffle->staged.size;
        TRY(comm_exchange(shuffle->runtime, status, shuffle->outgoing.data, shuffle->sizes,
                          &shuffle->incoming, &more, err));
        status = shuffle_receive(shuffle->hooks, buffer_text(&shuffle->incoming), err);
    }
    return comm_agree(shuffle->runtime, status, err);
}

Status shuffle_pile(Runtime *runtime, Status so_far, Pile *pile, ShuffleHooks hooks, Error *err) {
    const size_t ranks = (size_t)runtime->ranks;
    const uint64_t ideal = min_u64(max_u64(CACHED_ROUND, ranks * MESSAGE_BYTES), LARGEST_ROUND);
    Shuffle shuffle = {.runtime = runtime, .pile = pile, .hooks = hooks};
    shuffle.round_bytes = max_u64(min_u64(ideal, runtime_share(runtime) / 8), SMALLEST_ROUND);
    shuffle.sizes = calloc(3 * ranks, sizeof(uint64_t));
    if (so_far == OK) {
        so_far = shuffle.sizes ? pile_close(pile, err) : fail_memory(err);
    }
    Status status = comm_agree(runtime, so_far, err);
    if (status == OK) {
        shuffle.ahead = shuffle.sizes + ranks;
        shuffle.offsets = shuffle.ahead + ranks;
        /* Else ranks whose own records are in order would all send to the same rank at once. */
        if (pile->spool) {
            spool_scramble(pile->spool, (uint64_t)runtime->rank);
        }
        status = run_rounds(&shuffle, err);
    }
    pile_clear(pile);
    buffer_free(&shuffle.parcels);
    buffer_free(&shuffle.staged);
    buffer_free(&shuffle.outgoing);
    buffer_free(&shuffle.incoming);
    free(shuffle.sizes);
    return status;
}
