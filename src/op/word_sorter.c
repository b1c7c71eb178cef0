/* Rows for other ranks wait in a pile, as records whose key is the rank and whose value is rows. */
#include "op/word_sorter.h"

#include "base/ordered.h"
#include "comm/comm.h"
#include "op/buckets.h"
#include "op/shuffle.h"

#include <stdlib.h>

enum { STRIP_WORDS = 4096, PARCEL_BYTES = 4000 }; /* a spool's page holds many parcels */

/* Each count must wait for the last one to be stored, so with few ranks each gets several tallies.
 */
enum { MOST_TALLIES = 64 };

struct WordSorter {
    Runtime *runtime;
    uint32_t width;
    uint32_t tally_bits;
    Owners owners;
    Pile leaving;
    Buckets *buckets;

    Pile in_order; /* the rest of a bucket that has one key */
    Buffer loaded;
    Buffer work;

    uint64_t strip[STRIP_WORDS + READ_PAD / sizeof(uint64_t)]; /* rows, by owner */
    uint32_t ends[];                                           /* of the rows there, by tally */
};

static size_t row_bytes(const WordSorter *sorter) {
    return sorter->width * sizeof(uint64_t);
}

Status word_sorter_create(Runtime *runtime, uint32_t width, WordSorter **sorter, Error *err) {
    WordSorter *const made = *sorter = calloc(
        1, sizeof *made + max_u64((uint64_t)runtime->ranks, MOST_TALLIES) * sizeof *made->ends);
    if (!made) {
        return fail_memory(err);
    }
    made->runtime = made->leaving.runtime = made->in_order.runtime = runtime;
    made->width = width;
    while ((int64_t)runtime->ranks << (made->tally_bits + 1) <= MOST_TALLIES) {
        made->tally_bits++;
    }
    made->owners = owners_start(runtime, NULL, NULL);
    return OK;
}

void word_sorter_free(WordSorter *sorter) {
    if (sorter) {
        owners_free(&sorter->owners);
        pile_clear(&sorter->leaving);
        buckets_free(sorter->buckets);
        pile_clear(&sorter->in_order);
        buffer_free(&sorter->loaded);
        buffer_free(&sorter->work);
        free(sorter);
    }
}

void word_sorter_expect(WordSorter *sorter, uint64_t key, uint64_t rows) {
    char bytes[sizeof key];
    store_ordered(bytes, key);
    owners_expect(&sorter->owners, (Text){bytes, sizeof bytes},
                  rows * row_weight(row_bytes(sorter)));
}

Status word_sorter_find_heavy_key(WordSorter *sorter, uint64_t most_rows, bool *is_found,
                                  Error *err) {
    return owners_find_heavy_key(&sorter->owners, most_rows * row_weight(row_bytes(sorter)),
                                 is_found, err);
}

Status word_sorter_plan(WordSorter *sorter, Error *err) {
    TRY(owners_count(&sorter->owners, OK, err));
    TRY(owners_plan(&sorter->owners, err));
    const Status status = buckets_create(sorter->runtime, &sorter->owners.sampler,
                                         row_bytes(sorter), &sorter->buckets, err);
    return comm_agree(sorter->runtime, status, err);
}

int32_t word_sorter_route(void *sorter, Text key) {
    uint32_t rank = 0;
    owners_find(&((const WordSorter *)sorter)->owners, &(Record){.key = key}, 1, &rank);
    return (int32_t)rank;
}

/* Turns `places` from each row's owner into its place among the rows in the order of owners. */
static void arrange(WordSorter *sorter, uint32_t *restrict places, uint32_t count) {
    uint32_t *restrict const ends = sorter->ends;
    const uint32_t bits = sorter->tally_bits;
    const size_t tallies = (size_t)sorter->runtime->ranks << bits;
    memset(ends, 0, tallies * sizeof *ends);
    for (uint32_t i = 0; i < count; i++) {
        places[i] = places[i] << bits | (i & ((1U << bits) - 1));
    }
    uint32_t earlier[STRIP_WORDS];
    for (uint32_t i = 0; i < count; i++) {
        earlier[i] = ++ends[places[i]];
    }
    for (size_t tally = 1; tally < tallies; tally++) {
        ends[tally] += ends[tally - 1];
    }
    for (uint32_t i = 0; i < count; i++) {
        places[i] = ends[places[i]] - earlier[i];
    }
}

static Status send_later(WordSorter *sorter, int32_t rank, Text rows, Error *err) {
    const size_t most = PARCEL_BYTES / row_bytes(sorter) * row_bytes(sorter);
    for (size_t done = 0; done < rows.size; done += most) {
        const Text parcel = {rows.data + done, min_u64(most, rows.size - done)};
        TRY(pile_add(&sorter->leaving, (Record){{(const char *)&rank, sizeof rank}, parcel}, err));
    }
    return OK;
}

static Status add_strip(WordSorter *sorter, const uint64_t *const *columns, uint32_t first,
                        uint32_t count, Error *err) {
    const Runtime *const runtime = sorter->runtime;
    const size_t width = sorter->width;
    uint32_t places[STRIP_WORDS];
    splitters_find_words(&sorter->owners.ranges, (const char *)(columns[0] + first),
                         sizeof(uint64_t), count, places);
    arrange(sorter, places, count);
    for (size_t c = 0; c < width; c++) {
        const uint64_t *const words = columns[c] + first;
        for (size_t i = 0; i < count; i++) {
            sorter->strip[places[i] * width + c] = words[i];
        }
    }
    for (int32_t rank = 0; rank < runtime->ranks; rank++) {
        const size_t begin = rank ? sorter->ends[(rank << sorter->tally_bits) - 1] : 0;
        const Text rows = {(const char *)(sorter->strip + begin * width),
                           (sorter->ends[((rank + 1) << sorter->tally_bits) - 1] - begin) *
                               row_bytes(sorter)};
        if (rows.size) {
            TRY(rank == runtime->rank ? buckets_add_rows(sorter->buckets, rows, err)
                                      : send_later(sorter, rank, rows, err));
        }
    }
    return OK;
}

Status word_sorter_add(WordSorter *sorter, const uint64_t *const *columns, uint32_t count,
                       Error *err) {
    const uint32_t most = STRIP_WORDS / sorter->width;
    for (uint32_t first = 0; first < count; first += most) {
        TRY(add_strip(sorter, columns, first, (uint32_t)min_u64(most, count - first), err));
    }
    return OK;
}

static void route_parcels(void *context, const Record *parcels, uint32_t count, uint32_t *ranks) {
    (void)context;
    for (uint32_t i = 0; i < count; i++) {
        memcpy(&ranks[i], parcels[i].key.data, sizeof *ranks);
    }
}

static Status receive_parcels(void *context, const Record *parcels, uint32_t count, Error *err) {
    for (uint32_t i = 0; i < count; i++) {
        TRY(buckets_add_rows(context, parcels[i].value, err));
    }
    return OK;
}

Status word_sorter_finish(WordSorter *sorter, Status so_far, Error *err) {
    const ShuffleHooks hooks = {route_parcels, receive_parcels, sorter->buckets};
    return shuffle_pile(sorter->runtime, so_far, &sorter->leaving, hooks, err);
}

static Status next_block(WordSorter *sorter, Text *block, Error *err) {
    TRY(pile_take(&sorter->in_order, block, err));
    if (block->size) {
        return OK;
    }
    bool is_in_order = false;
    TRY(buckets_next(sorter->buckets, &sorter->in_order, &is_in_order, err));
    if (is_in_order) {
        return pile_take(&sorter->in_order, block, err);
    }
    TRY(pile_load(&sorter->in_order, &sorter->loaded, err));
    *block = buffer_text(&sorter->loaded);
    return OK;
}

Status word_sorter_next(WordSorter *sorter, WordRows *rows, Error *err) {
    Text block = {0};
    TRY(next_block(sorter, &block, err));
    const uint32_t count = (uint32_t)(block.size / row_bytes(sorter));
    uint64_t *const keys = (uint64_t *)buffer_room(&sorter->work, count * RADIX_ROW_OVERHEAD);
    if (!keys) {
        return fail_memory(err);
    }
    char *const scratch = (char *)(keys + count);
    uint32_t *const order = (uint32_t *)(scratch + (size_t)count * RADIX_ROW_SCRATCH);
    if (count) {
        radix_kernels(sorter->runtime->isa)
            ->sort_rows(block.data, row_bytes(sorter), count, keys, order, scratch);
    }
    *rows = (WordRows){keys, order, count, block.data, row_bytes(sorter)};
    return OK;
}
