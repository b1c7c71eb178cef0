#include "op/buckets.h"

#include "op/splitters.h"

#include <stdlib.h>

/* A range should fit the second-level cache, but one that fits the third is not dealt again. */
enum { IDEAL_WEIGHT = 512 << 10, HEAVIEST_WEIGHT = 16 << 20, LEAST_HEAVIEST_WEIGHT = 16 << 10 };
enum { FEWEST_RANGES = 4, MOST_RANGES = 2048, CACHE_LINE = 64 };

typedef struct Bucket {
    Pile pile;
    bool has_one_key;
} Bucket;

struct Buckets {
    Runtime *runtime;
    uint64_t heaviest; /* that is sorted in one piece */
    Buffer waiting;    /* Bucket: the last is the next in order */
    Splitters splitters;
    bool is_dealing; /* into the last splitters.count + 1 buckets */
    RecordList sorted;
    uint32_t sorted_given;
    Pile in_hand; /* being dealt again, or passed on as it is */
    Text unread;  /* of in_hand's block */
    Record records[RECORD_BATCH];
};

static Bucket *waiting_end(const Buckets *buckets) {
    return (Bucket *)(buckets->waiting.data + buckets->waiting.size);
}

static uint32_t range_count(const Buckets *buckets, uint64_t weight) {
    const uint64_t ideal = min_u64(IDEAL_WEIGHT, buckets->heaviest / 2);
    const uint64_t affordable = runtime_share(buckets->runtime) / SPOOL_PAGE_BYTES;
    return (uint32_t)max_u64(min_u64(weight / ideal, min_u64(affordable, MOST_RANGES)),
                             FEWEST_RANGES);
}

static Status start_dealing(Buckets *buckets, Sampler *sampler, Error *err) {
    Splitters *const splitters = &buckets->splitters;
    const uint64_t weight = sampler_weight(sampler);
    if (weight > min_u64(IDEAL_WEIGHT, buckets->heaviest / 2) || buckets->in_hand.count) {
        TRY(splitters_choose(splitters, sampler, buckets->runtime->isa,
                             range_count(buckets, weight), true, err));
        TRY(splitters_index(splitters, err));
    }
    for (uint32_t range = splitters->count + 1; range-- > 0;) {
        const Bucket bucket = {{.runtime = buckets->runtime},
                               splitters_hold_one_key(splitters, range)};
        buffer_append(&buckets->waiting, &bucket, sizeof bucket);
    }
    buckets->is_dealing = true;
    return buffer_check(&buckets->waiting, err);
}

static Status stop_dealing(Buckets *buckets, Error *err) {
    buckets->is_dealing = false;
    for (uint32_t range = 0; range <= buckets->splitters.count; range++) {
        TRY(pile_close(&(waiting_end(buckets) - 1 - range)->pile, err));
    }
    splitters_free(&buckets->splitters);
    return OK;
}

Status buckets_create(Runtime *runtime, Sampler *sampler, Buckets **buckets, Error *err) {
    Buckets *const made = *buckets = calloc(1, sizeof *made);
    if (!made) {
        return fail_memory(err);
    }
    made->runtime = runtime;
    made->heaviest =
        min_u64(max_u64(runtime_share(runtime) / 4 * 3, LEAST_HEAVIEST_WEIGHT), HEAVIEST_WEIGHT);
    return start_dealing(made, sampler, err);
}

void buckets_free(Buckets *buckets) {
    if (!buckets) {
        return;
    }
    for (; buckets->waiting.size; buckets->waiting.size -= sizeof(Bucket)) {
        pile_clear(&waiting_end(buckets)[-1].pile);
    }
    buffer_free(&buckets->waiting);
    splitters_free(&buckets->splitters);
    record_list_free(&buckets->sorted);
    pile_clear(&buckets->in_hand);
    free(buckets);
}

Status buckets_add(Buckets *buckets, const Record *records, uint32_t count, Error *err) {
    uint32_t ranges[RECORD_BATCH];
    splitters_find(&buckets->splitters, records, count, ranges);
    Bucket *const first = waiting_end(buckets) - 1;
    for (uint32_t i = 0; i < count; i++) {
        Pile *const pile = &(first - ranges[i])->pile;
        TRY(pile_copy(pile, records[i], err));
        /* The processor cannot follow so many streams by itself. */
        __builtin_prefetch(pile->next + CACHE_LINE, 1);
        __builtin_prefetch(pile->next + 2 * CACHE_LINE, 1);
    }
    return OK;
}

/* The next records of the pile in hand, which is cleared at its end. */
static Status take_from_hand(Buckets *buckets, uint32_t *count, Error *err) {
    TRY(pile_take_records(&buckets->in_hand, &buckets->unread, buckets->records, count, err));
    if (!*count) {
        pile_clear(&buckets->in_hand);
    }
    return OK;
}

/* The splitters are keys of the pile, and a lone one is isolated, so every range is smaller. */
static Status deal_again(Buckets *buckets, uint64_t weight, Error *err) {
    enum { SAMPLES_PER_RANGE = 16 };
    record_list_free(&buckets->sorted);
    const uint64_t samples = (uint64_t)range_count(buckets, weight) * SAMPLES_PER_RANGE;
    Sampler sampler = sampler_start(buckets->runtime, 2 * samples, weight / samples);
    Status status = sampler_offer_pile(&sampler, &buckets->in_hand, true, err);
    if (status == OK) {
        status = start_dealing(buckets, &sampler, err);
    }
    sampler_free(&sampler);
    TRY(status);
    while (buckets->in_hand.count) {
        uint32_t count = 0;
        TRY(take_from_hand(buckets, &count, err));
        TRY(buckets_add(buckets, buckets->records, count, err));
    }
    return stop_dealing(buckets, err);
}

static Status open_next_bucket(Buckets *buckets, Error *err) {
    const Bucket bucket = waiting_end(buckets)[-1];
    buckets->waiting.size -= sizeof bucket;
    buckets->in_hand = bucket.pile;
    buckets->sorted.count = buckets->sorted_given = 0;
    if (bucket.has_one_key || bucket.pile.count <= 1) {
        return OK;
    }
    const uint64_t weight = bucket.pile.bytes + bucket.pile.count * RECORD_LIST_OVERHEAD;
    if (weight > buckets->heaviest) {
        return deal_again(buckets, weight, err);
    }
    TRY(pile_load(&buckets->in_hand, &buckets->sorted.packed, err));
    return record_list_sort(&buckets->sorted, buckets->runtime->isa, err);
}

static uint32_t take_sorted(Buckets *buckets) {
    const uint32_t first = buckets->sorted_given;
    const uint32_t count = (uint32_t)min_u64(buckets->sorted.count - first, RECORD_BATCH);
    for (uint32_t i = 0; i < count; i++) {
        const Record record = buckets->records[i] = record_list_at(&buckets->sorted, first + i);
        __builtin_prefetch(record.value.data);
        __builtin_prefetch(record.value.data + record.value.size);
    }
    buckets->sorted_given += count;
    return count;
}

Status buckets_next(Buckets *buckets, const Record **records, uint32_t *count, Error *err) {
    if (buckets->is_dealing) {
        TRY(stop_dealing(buckets, err));
    }
    *records = buckets->records;
    for (;;) {
        *count = take_sorted(buckets);
        if (!*count) {
            TRY(take_from_hand(buckets, count, err));
        }
        if (*count || !buckets->waiting.size) {
            return OK;
        }
        TRY(open_next_bucket(buckets, err));
    }
}
