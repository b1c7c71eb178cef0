#include "op/pile.h"

static void commit(Pile *pile) {
    if (pile->spool) {
        spool_commit(pile->spool, pile->bytes - spool_size(pile->spool));
    }
    pile->left = 0;
}

Status pile_grow(Pile *pile, size_t size, Error *err) {
    if (size > RECORD_MAX_BYTES) {
        return fail_data(err, "a row and its keys take more than 1 GiB, too much to sort");
    }
    if (!pile->spool) {
        TRY(spool_create(pile->runtime, &pile->spool, err));
    }
    commit(pile);
    TRY(spool_reserve(pile->spool, size, &pile->next, err));
    pile->left = spool_room(pile->spool);
    return OK;
}

Status pile_close(Pile *pile, Error *err) {
    commit(pile);
    return pile->spool ? spool_close(pile->spool, err) : OK;
}

Status pile_take(Pile *pile, Text *block, Error *err) {
    commit(pile);
    *block = (Text){0};
    return pile->spool ? spool_take(pile->spool, block, err) : OK;
}

Status pile_read(Pile *pile, Text *block, Error *err) {
    commit(pile);
    *block = (Text){0};
    if (pile->spool) {
        TRY(spool_read(pile->spool, block, err));
        if (!block->size) {
            spool_rewind(pile->spool);
        }
    }
    return OK;
}

Status pile_load(Pile *pile, Buffer *packed, Error *err) {
    packed->size = 0;
    if (!buffer_room(packed, pile->bytes)) {
        return fail_memory(err);
    }
    while (packed->size < pile->bytes) {
        Text block = {0};
        TRY(pile_take(pile, &block, err));
        buffer_append(packed, block.data, block.size);
    }
    pile_clear(pile);
    return OK;
}

void pile_clear(Pile *pile) {
    spool_free(pile->spool);
    *pile = (Pile){.runtime = pile->runtime};
}

Status pile_take_records(Pile *pile, Text *unread, Record *records, uint32_t *count, Error *err) {
    if (!unread->size) {
        TRY(pile_take(pile, unread, err));
    }
    *count = records_take(unread, records, RECORD_BATCH);
    return OK;
}

static Status move_records(Pile *from, Pile *to, RecordFilter *filter, const void *context,
                           Error *err) {
    Record records[RECORD_BATCH];
    Text unread = {0};
    for (uint32_t taken = 1; taken;) {
        TRY(pile_take_records(from, &unread, records, &taken, err));
        const uint32_t count = filter ? filter(context, records, taken) : taken;
        for (uint32_t i = 0; i < count; i++) {
            TRY(pile_copy(to, records[i], err));
        }
    }
    return OK;
}

Status pile_filter(Pile *pile, RecordFilter *filter, const void *context, Error *err) {
    Pile old = *pile;
    *pile = (Pile){.runtime = old.runtime};
    const Status status = move_records(&old, pile, filter, context, err);
    pile_clear(&old);
    return status;
}
