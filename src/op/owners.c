#include "op/owners.h"

#include "comm/comm.h"
#include "op/shuffle.h"

/* With 64 samples a rank, not one rank in a billion gets twice its share. */
enum { SAMPLES_PER_RANK = 64, FEWEST_RANK_SAMPLES = 8 << 10, BUCKET_SAMPLES = 32 << 10 };
/* Less than this is not worth another rank. */
enum { RANK_WEIGHT = 1 << 20, FIRST_STRIDE = 256 };

static Sampler start_sampler(const Runtime *runtime) {
    const uint64_t for_ranks = 2 * (uint64_t)SAMPLES_PER_RANK * (uint64_t)runtime->ranks;
    return sampler_start(runtime, max_u64(BUCKET_SAMPLES, for_ranks), FIRST_STRIDE);
}

Owners owners_start(Runtime *runtime, RouteFunction *route, void *context) {
    return (Owners){
        .runtime = runtime, .route = route, .context = context, .sampler = start_sampler(runtime)};
}

void owners_free(Owners *owners) {
    sampler_free(&owners->sampler);
    splitters_free(&owners->ranges);
}

void owners_find(const Owners *owners, const Record *records, uint32_t count, uint32_t *ranks) {
    if (!owners->route) {
        splitters_find(&owners->ranges, records, count, ranks);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        ranks[i] = (uint32_t)owners->route(owners->context, records[i].key);
    }
}

static Status choose_ranges(Owners *owners, Error *err) {
    Runtime *const runtime = owners->runtime;
    Sampler all = {0};
    const uint64_t wanted =
        max_u64((uint64_t)SAMPLES_PER_RANK * owners->count, FEWEST_RANK_SAMPLES);
    Status status = sampler_gather(runtime, OK, &owners->sampler, owners->total_weight, wanted,
                                   owners->tail, &all, err);
    if (status == OK) {
        status = splitters_choose(&owners->ranges, &all, runtime->isa, owners->count, false, err);
    }
    sampler_free(&all);
    TRY(comm_broadcast(runtime, status, &owners->ranges.packed, err));
    return comm_agree(runtime, splitters_index(&owners->ranges, err), err);
}

static uint64_t heaviest_key(const RecordList *sorted) {
    uint64_t heaviest = 0;
    uint64_t weight = 0;
    for (uint32_t place = 0; place < sorted->count; place++) {
        const Record sample = record_list_at(sorted, place);
        const bool repeats = place && text_equal(sample.key, record_list_at(sorted, place - 1).key);
        weight = (repeats ? weight : 0) + sample_weight(sample);
        heaviest = max_u64(heaviest, weight);
    }
    return heaviest;
}

Status owners_find_heavy_key(Owners *owners, uint64_t most, bool *is_found, Error *err) {
    enum { SAMPLES_OF_HEAVY_KEY = 16, MOST_SAMPLES = 1 << 20 };
    Runtime *const runtime = owners->runtime;
    const uint64_t total_weight = comm_sum(runtime, owners->weight);
    const uint64_t wanted = min_u64(SAMPLES_OF_HEAVY_KEY * (total_weight / most + 1), MOST_SAMPLES);
    Sampler all = {0};
    Status status =
        sampler_gather(runtime, OK, &owners->sampler, total_weight, wanted, 0, &all, err);
    status = status == OK ? record_list_sort(&all.samples, runtime->isa, err) : status;
    *is_found = comm_max(runtime, heaviest_key(&all.samples) > most);
    sampler_free(&all);
    return comm_agree(runtime, status, err);
}

static void route_samples(void *context, const Record *samples, uint32_t count, uint32_t *ranks) {
    owners_find(context, samples, count, ranks);
}

static Status receive_samples(void *context, const Record *samples, uint32_t count, Error *err) {
    Owners *const owners = context;
    for (uint32_t i = 0; i < count; i++) {
        sampler_offer(&owners->sampler, samples[i].key, sample_weight(samples[i]));
    }
    return buffer_check(&owners->sampler.samples.packed, err);
}

static Status shuffle_samples(Owners *owners, Error *err) {
    Pile samples = {.runtime = owners->runtime};
    Status status = buffer_check(&owners->sampler.samples.packed, err);
    for (Text left = buffer_text(&owners->sampler.samples.packed); left.size && status == OK;) {
        status = pile_copy(&samples, record_take(&left), err);
    }
    sampler_free(&owners->sampler);
    owners->sampler = start_sampler(owners->runtime);
    const ShuffleHooks hooks = {route_samples, receive_samples, owners};
    return shuffle_pile(owners->runtime, status, &samples, hooks, err);
}

Status owners_count(Owners *owners, Status so_far, Error *err) {
    Runtime *const runtime = owners->runtime;
    TRY(comm_agree(runtime, so_far, err));
    /* Nodes may differ in memory, and all must take the same way. */
    uint64_t rank_weight = min_u64(RANK_WEIGHT, runtime_share(runtime) / 4 + 1);
    comm_combine(runtime, COMBINE_MIN, &rank_weight, 1);
    owners->total_weight = comm_sum(runtime, owners->weight);
    owners->count = (uint32_t)min_u64(owners->total_weight / rank_weight, (uint64_t)runtime->ranks);
    return OK;
}

Status owners_plan(Owners *owners, Error *err) {
    const Runtime *const runtime = owners->runtime;
    if (runtime->ranks == 1) {
        return OK;
    }
    if (!owners->route && owners->count > 1) {
        TRY(choose_ranges(owners, err));
    }
    /* Buckets that learn nothing beforehand take their own samples, which is cheap while small. */
    if (owners->count < (uint32_t)runtime->ranks) {
        sampler_free(&owners->sampler);
        return OK;
    }
    return shuffle_samples(owners, err);
}
