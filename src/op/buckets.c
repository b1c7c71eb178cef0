#include "op/buckets.h"

#include "base/ordered.h"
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
    size_t row_bytes;
    uint64_t heaviest; /* that is sorted in one piece */
    Buffer waiting;    /* Bucket: the last is the next in order */
    Splitters splitters;
    bool is_dealing; /* into the last splitters.count + 1 buckets */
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

static Status start_dealing(Buckets *buckets, Sampler *sampler, bool must_cut, Error *err) {
    Splitters *const splitters = &buckets->splitters;
    const uint64_t weight = sampler_weight(sampler);
    if (must_cut || weight > min_u64(IDEAL_WEIGHT, buckets->heaviest / 2)) {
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

Status buckets_create(Runtime *runtime, Sampler *sampler, size_t row_bytes, Buckets **buckets,
                      Error *err) {
    Buckets *const made = *buckets = calloc(1, sizeof *made);
    if (!made) {
        return fail_memory(err);
    }
    made->runtime = runtime;
    made->row_bytes = row_bytes;
    made->heaviest =
        min_u64(max_u64(runtime_share(runtime) / 4 * 3, LEAST_HEAVIEST_WEIGHT), HEAVIEST_WEIGHT);
    const Status status = start_dealing(made, sampler, false, err);
    sampler_free(sampler);
    return status;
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
    free(buckets);
}

/* The processor cannot follow so many streams by itself. */
static inline void fetch_room(const Pile *pile) {
    __builtin_prefetch(pile->next + CACHE_LINE, 1);
    __builtin_prefetch(pile->next + 2 * CACHE_LINE, 1);
}

Status buckets_add_records(Buckets *buckets, const Record *records, uint32_t count, Error *err) {
    uint32_t ranges[RECORD_BATCH];
    splitters_find(&buckets->splitters, records, count, ranges);
    Bucket *const first = waiting_end(buckets) - 1;
    for (uint32_t i = 0; i < count; i++) {
        Pile *const pile = &(first - ranges[i])->pile;
        TRY(pile_copy(pile, records[i], err));
        fetch_room(pile);
    }
    return OK;
}

Status buckets_add_rows(Buckets *buckets, Text padded_rows, Error *err) {
    const size_t size = buckets->row_bytes;
    const char *row = padded_rows.data;
    Bucket *const first = waiting_end(buckets) - 1;
    for (size_t left = padded_rows.size / size; left;) {
        uint32_t ranges[RECORD_BATCH];
        const uint32_t count = (uint32_t)min_u64(left, RECORD_BATCH);
        splitters_find_words(&buckets->splitters, row, size, count, ranges);
        for (uint32_t i = 0; i < count; i++, row += size) {
            Pile *const pile = &(first - ranges[i])->pile;
            char *room = NULL;
            TRY(pile_claim(pile, size, &room, err));
            put_padded_bytes(room, (Text){row, size});
            fetch_room(pile);
        }
        left -= count;
    }
    return OK;
}

static Status add_block(Buckets *buckets, Text block, Error *err) {
    if (buckets->row_bytes) {
        return buckets_add_rows(buckets, block, err);
    }
    while (block.size) {
        Record records[RECORD_BATCH];
        const uint32_t count = records_take(&block, records, RECORD_BATCH);
        TRY(buckets_add_records(buckets, records, count, err));
    }
    return OK;
}

static Status sample_rows(Sampler *sampler, Pile *pile, size_t row_bytes, Error *err) {
    for (Text block = {.size = 1}; block.size;) {
        TRY(pile_read(pile, &block, err));
        for (size_t at = 0; at < block.size; at += row_bytes) {
            char key[sizeof(uint64_t)];
            store_ordered(key, load_u64(block.data + at));
            sampler_offer(sampler, (Text){key, sizeof key}, row_weight(row_bytes));
        }
    }
    return OK;
}

/* The splitters are keys of the pile, and a lone one is isolated, so every range is smaller. */
static Status deal_again(Buckets *buckets, Pile *pile, uint64_t weight, Error *err) {
    enum { SAMPLES_PER_RANGE = 16 };
    const uint64_t samples = (uint64_t)range_count(buckets, weight) * SAMPLES_PER_RANGE;
    Sampler sampler = sampler_start(buckets->runtime, 2 * samples, weight / samples);
    Status status = buckets->row_bytes ? sample_rows(&sampler, pile, buckets->row_bytes, err)
                                       : sampler_offer_pile(&sampler, pile, true, err);
    status = status == OK ? start_dealing(buckets, &sampler, true, err) : status;
    sampler_free(&sampler);
    TRY(status);
    for (Text block = {.size = 1}; block.size;) {
        TRY(pile_take(pile, &block, err));
        TRY(add_block(buckets, block, err));
    }
    return stop_dealing(buckets, err);
}

Status buckets_next(Buckets *buckets, Pile *pile, bool *is_in_order, Error *err) {
    if (buckets->is_dealing) {
        TRY(stop_dealing(buckets, err));
    }
    const uint64_t overhead = buckets->row_bytes ? RADIX_ROW_OVERHEAD : RECORD_LIST_OVERHEAD;
    for (pile_clear(pile); buckets->waiting.size; pile_clear(pile)) {
        const Bucket bucket = waiting_end(buckets)[-1];
        buckets->waiting.size -= sizeof bucket;
        *pile = bucket.pile;
        *is_in_order = bucket.has_one_key || pile->count == 1;
        const uint64_t weight = pile->bytes + pile->count * overhead;
        if (weight > buckets->heaviest && !*is_in_order) {
            TRY(deal_again(buckets, pile, weight, err));
        } else if (pile->count) {
            break;
        }
    }
    return OK;
}
