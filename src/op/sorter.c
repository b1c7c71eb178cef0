#include "op/sorter.h"

#include "comm/comm.h"
#include "op/buckets.h"
#include "op/order_watch.h"
#include "op/shuffle.h"

#include <stdlib.h>

struct Sorter {
    Runtime *runtime;
    Pile added;
    Owners owners;
    OrderWatch watch;
    Buckets *buckets; /* NULL if the records came in order */

    /* The bucket whose turn it is: sorted, or if it needs no sorting, still in its pile. */
    RecordList sorted;
    uint32_t sorted_given;
    Pile in_order;
    Text unread;
    Record records[RECORD_BATCH];
};

Status sorter_create(Runtime *runtime, RouteFunction *route, void *context, Sorter **sorter,
                     Error *err) {
    Sorter *const made = *sorter = calloc(1, sizeof *made);
    if (!made) {
        return fail_memory(err);
    }
    made->runtime = made->added.runtime = made->in_order.runtime = runtime;
    made->owners = owners_start(runtime, route, context);
    return OK;
}

void sorter_free(Sorter *sorter) {
    if (sorter) {
        pile_clear(&sorter->added);
        owners_free(&sorter->owners);
        order_watch_free(&sorter->watch);
        buckets_free(sorter->buckets);
        record_list_free(&sorter->sorted);
        pile_clear(&sorter->in_order);
        free(sorter);
    }
}

void sorter_keep_together(Sorter *sorter, size_t tail) {
    sorter->owners.tail = tail;
}

static void note_records(Sorter *sorter, const Record *records, uint32_t count) {
    order_watch_add(&sorter->watch, records, count);
    for (uint32_t i = 0; i < count; i++) {
        owners_expect(&sorter->owners, records[i].key, record_weight(records[i]));
    }
}

Status sorter_add(Sorter *sorter, const Record *records, uint32_t count, Error *err) {
    note_records(sorter, records, count);
    for (uint32_t i = 0; i < count; i++) {
        TRY(pile_add_padded(&sorter->added, records[i], err));
    }
    return OK;
}

Status sorter_adopt(Sorter *sorter, Pile *pile, Error *err) {
    sorter->added = *pile;
    *pile = (Pile){.runtime = sorter->runtime};
    for (;;) {
        Text block = {0};
        TRY(pile_read(&sorter->added, &block, err));
        if (!block.size) {
            return OK;
        }
        while (block.size) {
            note_records(sorter, sorter->records,
                         records_take(&block, sorter->records, RECORD_BATCH));
        }
    }
}

static void route_records(void *context, const Record *records, uint32_t count, uint32_t *ranks) {
    owners_find(&((const Sorter *)context)->owners, records, count, ranks);
}

static Status receive_records(void *context, const Record *records, uint32_t count, Error *err) {
    return buckets_add_records(((Sorter *)context)->buckets, records, count, err);
}

static Status keep_all(Sorter *sorter, ShuffleHooks hooks, Error *err) {
    for (;;) {
        Text block = {0};
        TRY(pile_take(&sorter->added, &block, err));
        if (!block.size) {
            return OK;
        }
        TRY(shuffle_receive(hooks, block, err));
    }
}

static Status gather_all(Sorter *sorter, Status so_far, ShuffleHooks hooks, Error *err) {
    Buffer mine = {0};
    Buffer all = {0};
    Status status = so_far == OK ? pile_load(&sorter->added, &mine, err) : so_far;
    status = comm_gather(sorter->runtime, status, buffer_text(&mine), &all, err);
    status = status == OK ? shuffle_receive(hooks, buffer_text(&all), err) : status;
    buffer_free(&mine);
    buffer_free(&all);
    return comm_agree(sorter->runtime, status, err);
}

Status sorter_finish(Sorter *sorter, Status so_far, Error *err) {
    Runtime *const runtime = sorter->runtime;
    Owners *const owners = &sorter->owners;
    TRY(owners_count(owners, so_far, err));
    bool is_in_order = false;
    if (!owners->route && owners->count == (uint32_t)runtime->ranks) {
        TRY(order_watch_agree(&sorter->watch, runtime, owners->tail, &is_in_order, err));
    }
    if (is_in_order) {
        sorter->in_order = sorter->added;
        sorter->added = (Pile){.runtime = runtime};
        return OK;
    }
    TRY(owners_plan(owners, err));
    const Status status = buckets_create(runtime, &owners->sampler, 0, &sorter->buckets, err);
    const ShuffleHooks hooks = {route_records, receive_records, sorter};
    if (runtime->ranks == 1) {
        return status == OK ? keep_all(sorter, hooks, err) : status;
    }
    return !owners->route && owners->count <= 1
               ? gather_all(sorter, status, hooks, err)
               : shuffle_pile(runtime, status, &sorter->added, hooks, err);
}

static uint32_t take_sorted(Sorter *sorter) {
    const uint32_t first = sorter->sorted_given;
    const uint32_t count = (uint32_t)min_u64(sorter->sorted.count - first, RECORD_BATCH);
    for (uint32_t i = 0; i < count; i++) {
        const Record record = sorter->records[i] = record_list_at(&sorter->sorted, first + i);
        __builtin_prefetch(record.value.data);
        __builtin_prefetch(record.value.data + record.value.size);
    }
    sorter->sorted_given += count;
    return count;
}

Status sorter_next(Sorter *sorter, const Record **records, uint32_t *count, Error *err) {
    *records = sorter->records;
    for (;;) {
        *count = take_sorted(sorter);
        if (!*count) {
            TRY(pile_take_records(&sorter->in_order, &sorter->unread, sorter->records, count, err));
        }
        if (*count || !sorter->buckets) {
            return OK;
        }
        bool is_in_order = false;
        TRY(buckets_next(sorter->buckets, &sorter->in_order, &is_in_order, err));
        if (!sorter->in_order.count) {
            return OK;
        }
        if (!is_in_order) {
            sorter->sorted_given = 0;
            TRY(pile_load(&sorter->in_order, &sorter->sorted.packed, err));
            TRY(record_list_sort(&sorter->sorted, sorter->runtime->isa, err));
        }
    }
}
