/* A sample sort. Rank 0 picks the ranks' ranges from a few samples of each. Then all samples go to
 * the ranks that own them, so that a rank can deal records into its buckets as they arrive. */
#include "op/sorter.h"

#include "comm/comm.h"
#include "op/buckets.h"
#include "op/shuffle.h"
#include "op/splitters.h"

#include <stdlib.h>

/* With 64 samples a rank, not one rank in a billion gets twice its share. */
enum { SAMPLES_PER_RANK = 64, FEWEST_RANK_SAMPLES = 8 << 10, BUCKET_SAMPLES = 32 << 10 };
/* Less than this is not worth another rank. */
enum { RANK_WEIGHT = 1 << 20, FIRST_STRIDE = 256 };

/* A sample that is cut short can cost balance, but never order. */
enum { LONGEST_SAMPLE = 1 << 20 };

struct Sorter {
    Runtime *runtime;
    RouteFunction *route;
    void *context;
    size_t tail;
    Pile added;
    uint64_t weight;
    Sampler sampler; /* of the records added, and later of those that will arrive */
    Splitters owners;
    Buckets *buckets;
    uint64_t count;
};

static Sampler start_sampler(const Runtime *runtime) {
    const uint64_t for_ranks = 2 * (uint64_t)SAMPLES_PER_RANK * (uint64_t)runtime->ranks;
    return sampler_start(runtime, max_u64(BUCKET_SAMPLES, for_ranks), FIRST_STRIDE);
}

Status sorter_create(Runtime *runtime, RouteFunction *route, void *context, Sorter **sorter,
                     Error *err) {
    if (!(*sorter = malloc(sizeof **sorter))) {
        return fail_memory(err);
    }
    **sorter = (Sorter){.runtime = runtime,
                        .route = route,
                        .context = context,
                        .added = {.runtime = runtime},
                        .sampler = start_sampler(runtime)};
    return OK;
}

void sorter_free(Sorter *sorter) {
    if (sorter) {
        pile_clear(&sorter->added);
        sampler_free(&sorter->sampler);
        splitters_free(&sorter->owners);
        buckets_free(sorter->buckets);
        free(sorter);
    }
}

void sorter_keep_together(Sorter *sorter, size_t tail) {
    sorter->tail = tail;
}

Status sorter_add(Sorter *sorter, const Record *records, uint32_t count, Error *err) {
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t weight = record_weight(records[i]);
        TRY(pile_add(&sorter->added, records[i], err));
        sampler_offer(&sorter->sampler,
                      (Text){records[i].key.data, min_u64(records[i].key.size, LONGEST_SAMPLE)},
                      weight);
        sorter->weight += weight;
    }
    return OK;
}

static void route_records(void *context, const Record *records, uint32_t count, uint32_t *ranks) {
    const Sorter *const sorter = context;
    if (!sorter->route) {
        splitters_find(&sorter->owners, records, count, ranks);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        ranks[i] = (uint32_t)sorter->route(sorter->context, records[i].key);
    }
}

static Status receive_samples(void *context, const Record *samples, uint32_t count, Error *err) {
    Sorter *const sorter = context;
    for (uint32_t i = 0; i < count; i++) {
        sampler_offer(&sorter->sampler, samples[i].key, sample_weight(samples[i]));
    }
    return buffer_check(&sorter->sampler.samples.packed, err);
}

static Status receive_records(void *context, const Record *records, uint32_t count, Error *err) {
    Sorter *const sorter = context;
    sorter->count += count;
    return buckets_add(sorter->buckets, records, count, err);
}

static ShuffleHooks record_hooks(Sorter *sorter) {
    return (ShuffleHooks){route_records, receive_records, sorter};
}

static Status make_buckets(Sorter *sorter, Error *err) {
    const Status status = buckets_create(sorter->runtime, &sorter->sampler, &sorter->buckets, err);
    sampler_free(&sorter->sampler);
    return status;
}

static Status keep_all(Sorter *sorter, Error *err) {
    TRY(make_buckets(sorter, err));
    for (;;) {
        Text block = {0};
        TRY(pile_take(&sorter->added, &block, err));
        if (!block.size) {
            return OK;
        }
        TRY(shuffle_receive(record_hooks(sorter), block, err));
    }
}

static Status gather_all(Sorter *sorter, Error *err) {
    Buffer mine = {0};
    Buffer all = {0};
    Status status = pile_load(&sorter->added, &mine, err);
    status = comm_gather(sorter->runtime, status, buffer_text(&mine), &all, err);
    if (status == OK) {
        sampler_free(&sorter->sampler);
        status = make_buckets(sorter, err);
    }
    if (status == OK) {
        status = shuffle_receive(record_hooks(sorter), buffer_text(&all), err);
    }
    buffer_free(&mine);
    buffer_free(&all);
    return comm_agree(sorter->runtime, status, err);
}

static Status choose_owners(Sorter *sorter, uint64_t total_weight, uint32_t owners, Error *err) {
    Runtime *const runtime = sorter->runtime;
    Sampler all = {0};
    const uint64_t wanted = max_u64((uint64_t)SAMPLES_PER_RANK * owners, FEWEST_RANK_SAMPLES);
    Status status = sampler_gather(runtime, OK, &sorter->sampler, total_weight, wanted,
                                   sorter->tail, &all, err);
    if (status == OK) {
        status = splitters_choose(&sorter->owners, &all, runtime->isa, owners, false, err);
    }
    sampler_free(&all);
    TRY(comm_broadcast(runtime, status, &sorter->owners.packed, err));
    return comm_agree(runtime, splitters_index(&sorter->owners, err), err);
}

static Status shuffle_samples(Sorter *sorter, Error *err) {
    Pile samples = {.runtime = sorter->runtime};
    Status status = buffer_check(&sorter->sampler.samples.packed, err);
    for (Text left = buffer_text(&sorter->sampler.samples.packed); left.size && status == OK;) {
        status = pile_copy(&samples, record_take(&left), err);
    }
    sampler_free(&sorter->sampler);
    sorter->sampler = start_sampler(sorter->runtime);
    const ShuffleHooks hooks = {route_records, receive_samples, sorter};
    return shuffle_pile(sorter->runtime, status, &samples, hooks, err);
}

Status sorter_finish(Sorter *sorter, Status so_far, Error *err) {
    Runtime *const runtime = sorter->runtime;
    TRY(comm_agree(runtime, so_far, err));
    if (runtime->ranks == 1) {
        return keep_all(sorter, err);
    }
    /* Nodes may differ in memory, and all must take the same way. */
    uint64_t rank_weight = min_u64(RANK_WEIGHT, runtime_share(runtime) / 4 + 1);
    comm_combine(runtime, COMBINE_MIN, &rank_weight, 1);
    const uint64_t total_weight = comm_sum(runtime, sorter->weight);
    const uint32_t owners = (uint32_t)min_u64(total_weight / rank_weight, (uint64_t)runtime->ranks);
    if (!sorter->route) {
        if (owners <= 1) {
            return gather_all(sorter, err);
        }
        TRY(choose_owners(sorter, total_weight, owners, err));
    }
    /* Buckets that learn nothing beforehand take their own samples, which is cheap while small. */
    if (owners == (uint32_t)runtime->ranks) {
        TRY(shuffle_samples(sorter, err));
    } else {
        sampler_free(&sorter->sampler);
    }
    const Status status = make_buckets(sorter, err);
    return shuffle_pile(runtime, status, &sorter->added, record_hooks(sorter), err);
}

Status sorter_next(Sorter *sorter, const Record **records, uint32_t *count, Error *err) {
    return buckets_next(sorter->buckets, records, count, err);
}

uint64_t sorter_count(const Sorter *sorter) {
    return sorter->count;
}
