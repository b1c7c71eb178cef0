#include "op/shortlist.h"

#include "base/ordered.h"
#include "comm/comm.h"
#include "op/list_reduce.h"
#include "op/sampler.h"

#include <math.h>

enum { LARGEST_SORTED = 16 << 20, PIVOT_SAMPLES = 8 << 10, SAMPLES_PER_ROOT = 8 };
/* With more records than this, passes against a sampled pivot cost less than a sort. */
enum { MOST_SORTED = 4 << 10 };
/* How many standard deviations a sampled pivot is taken past the k-th record. */
enum { PIVOT_MARGIN = 4 };

void shortlist_free(Shortlist *shortlist) {
    pile_clear(&shortlist->pile);
    buffer_free(&shortlist->bound);
    buffer_free(&shortlist->pivot);
    record_list_free(&shortlist->list);
}

/* With ties, no position may come after that of a bound or pivot. */
static Status set_last_key(const Shortlist *shortlist, Buffer *last, Text key, Error *err) {
    last->size = 0;
    buffer_append(last, key.data, key.size);
    if (shortlist->spec->ties && last->size >= POSITION_BYTES) {
        memset(last->data + last->size - POSITION_BYTES, 0xff, POSITION_BYTES);
    }
    return buffer_check(last, err);
}

uint32_t shortlist_admit(Shortlist *shortlist, const Text *keys, uint32_t count,
                         uint32_t *restrict passed) {
    const Text bound = buffer_text(&shortlist->bound);
    const Text values = ranked_values(shortlist->spec, bound);
    const bool do_ties_pass = shortlist->spec->ties;
    bool is_beaten = false;
    uint32_t passing = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Text own = ranked_values(shortlist->spec, keys[i]);
        const bool is_tie = do_ties_pass && padded_texts_equal(own, values);
        const bool beats = !is_tie && padded_text_precedes(keys[i], bound);
        is_beaten |= beats;
        passed[passing] = i;
        passing += is_tie | beats;
    }
    shortlist->is_bound_beaten |= is_beaten;
    return passing;
}

static bool can_be_sorted(const Shortlist *shortlist) {
    const Pile *const pile = &shortlist->pile;
    return pile->bytes + pile->count * RECORD_LIST_OVERHEAD <=
           min_u64(runtime_share(pile->runtime) / 2, LARGEST_SORTED);
}

/* Leaves exactly the winners, in order. */
static Status prune_by_sorting(Shortlist *shortlist, Error *err) {
    RecordList *const list = &shortlist->list;
    TRY(pile_load(&shortlist->pile, &list->packed, err));
    TRY(record_list_sort(list, shortlist->pile.runtime->isa, err));
    Cut cut = {.spec = shortlist->spec};
    Text last = {0};
    for (uint32_t place = 0; place < list->count && !cut_is_over(&cut); place++) {
        const Record record = record_list_at(list, place);
        if (cut_keeps(&cut, record.key)) {
            last = record.key;
            TRY(pile_copy(&shortlist->pile, record, err));
        }
    }
    return shortlist->pile.count >= shortlist->spec->limit
               ? set_last_key(shortlist, &shortlist->bound, last, err)
               : OK;
}

/* An empty pivot is none, and counts nothing. */
static Status count_up_to_pivot(Pile *pile, Text pivot, uint64_t *count, Error *err) {
    for (bool more = pivot.size; more;) {
        Text block = {0};
        TRY(pile_read(pile, &block, err));
        more = block.size;
        uint64_t reaching = 0;
        while (block.size) {
            reaching += !padded_text_precedes(pivot, record_take(&block).key);
        }
        *count += reaching;
    }
    return OK;
}

/* A key that very likely comes a little after the k-th, or nothing. */
static Status pick_pivot(const Shortlist *shortlist, Sampler *sampler, Buffer *pivot, Error *err) {
    RecordList *const samples = &sampler->samples;
    TRY(record_list_sort(samples, shortlist->pile.runtime->isa, err));
    const double limit = (double)shortlist->spec->limit;
    const double stride = (double)sampler_weight(sampler) / fmax(samples->count, 1);
    const double wanted = limit + PIVOT_MARGIN * (sqrt(limit * fmax(stride - 1, 0)) + stride - 1);
    double passed = 0;
    for (uint32_t place = 0; place < samples->count; place++) {
        const Record sample = record_list_at(samples, place);
        passed += (double)sample_weight(sample);
        if (passed >= wanted) {
            return set_last_key(shortlist, pivot, sample.key, err);
        }
    }
    return OK;
}

static uint32_t keep_up_to_pivot(const void *pivot, Record *records, uint32_t count) {
    const Text last = buffer_text(pivot);
    bool stays[RECORD_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        stays[i] = !padded_text_precedes(last, records[i].key);
    }
    return records_keep(records, records, stays, count);
}

static Status sample(Shortlist *shortlist, Sampler *sampler, Error *err) {
    Pile *const pile = &shortlist->pile;
    const uint64_t stride = (uint64_t)sqrt((double)pile->count) / SAMPLES_PER_ROOT + 1;
    *sampler = sampler_start(pile->runtime, 2 * (uint64_t)PIVOT_SAMPLES, stride);
    return sampler_offer_pile(sampler, pile, false, err);
}

static Status prune_by_sample(Shortlist *shortlist, Sampler *sampler, Buffer *pivot, Error *err) {
    uint64_t count = 0;
    TRY(sample(shortlist, sampler, err));
    TRY(pick_pivot(shortlist, sampler, pivot, err));
    TRY(count_up_to_pivot(&shortlist->pile, buffer_text(pivot), &count, err));
    const bool is_safe = count >= shortlist->spec->limit;
    TRY(pile_filter(&shortlist->pile, is_safe ? keep_up_to_pivot : NULL, pivot, err));
    return is_safe ? set_last_key(shortlist, &shortlist->bound, buffer_text(pivot), err) : OK;
}

Status shortlist_prune(Shortlist *shortlist, Error *err) {
    Status status = OK;
    const bool is_long =
        shortlist->pile.count > MOST_SORTED && shortlist->spec->limit > MOST_SORTED / 2;
    if (can_be_sorted(shortlist) && (!is_long || shortlist->spec->distinct)) {
        status = prune_by_sorting(shortlist, err);
    } else if (!shortlist->spec->distinct) { /* a sample cannot tell how many values differ */
        Sampler sampler = {0};
        Buffer pivot = {0};
        record_list_free(&shortlist->list);
        status = prune_by_sample(shortlist, &sampler, &pivot, err);
        sampler_free(&sampler);
        buffer_free(&pivot);
    }
    shortlist->is_bound_beaten = false;
    shortlist->pruned_count = shortlist->pile.count;
    return status;
}

static Status agree_on_pivot(Shortlist *shortlist, uint64_t total, Buffer *pivot, Error *err) {
    Runtime *const runtime = shortlist->pile.runtime;
    Sampler mine = {0};
    Sampler all = {0};
    Status status = sample(shortlist, &mine, err);
    status = sampler_gather(runtime, status, &mine, total, PIVOT_SAMPLES, 0, &all, err);
    if (status == OK) {
        status = pick_pivot(shortlist, &all, pivot, err);
    }
    sampler_free(&mine);
    sampler_free(&all);
    return comm_broadcast(runtime, status, pivot, err);
}

/* Collective: finds a pivot that little more than k records of all ranks together reach. */
static Status find_common_pivot(Shortlist *shortlist, Error *err) {
    Runtime *const runtime = shortlist->pile.runtime;
    Buffer *const pivot = &shortlist->pivot;
    const uint64_t total = comm_sum(runtime, shortlist->pile.count);
    if (shortlist->spec->distinct || total - total / 4 <= shortlist->spec->limit) {
        return OK;
    }
    TRY(agree_on_pivot(shortlist, total, pivot, err));
    const bool do_all_reach = shortlist->bound.size &&
                              text_compare(buffer_text(&shortlist->bound), buffer_text(pivot)) <= 0;
    uint64_t count = do_all_reach ? shortlist->pile.count : 0;
    const Status status =
        do_all_reach ? OK : count_up_to_pivot(&shortlist->pile, buffer_text(pivot), &count, err);
    if (comm_sum(runtime, count) < shortlist->spec->limit || count == shortlist->pile.count) {
        pivot->size = 0;
    }
    return comm_agree(runtime, status, err);
}

Status shortlist_merge(Shortlist *shortlist, bool *is_final, Error *err) {
    *is_final = can_be_sorted(shortlist);
    const Status status = *is_final ? prune_by_sorting(shortlist, err) : OK;
    record_list_free(&shortlist->list);
    TRY(list_reduce(shortlist->pile.runtime, status, shortlist->spec, &shortlist->pile, is_final,
                    err));
    return *is_final ? OK : find_common_pivot(shortlist, err);
}

Status shortlist_drain(Shortlist *shortlist, Sorter *sorter, Error *err) {
    if (!shortlist->pivot.size) {
        return sorter_adopt(sorter, &shortlist->pile, err);
    }
    Record records[RECORD_BATCH];
    Text unread = {0};
    for (uint32_t taken = 1; taken;) {
        TRY(pile_take_records(&shortlist->pile, &unread, records, &taken, err));
        TRY(sorter_add(sorter, records, keep_up_to_pivot(&shortlist->pivot, records, taken), err));
    }
    return OK;
}
