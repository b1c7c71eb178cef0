/* A waiting record's key is the row's sort key. Its value is the id, the group and the payload. */
#include "op/group_list.h"

#include "op/cut.h"
#include "op/group_order.h"
#include "op/row_codec.h"

#include <stdlib.h>

/* While most records lose, as on rising input, they are pruned before they leave the cache. Else
 * pruning less than WORTH_PRUNING saves too little. */
enum { CACHED_BYTES = 512 << 10, WORTH_PRUNING = 32 << 20 };

struct GroupList {
    const GroupBounds *bounds;
    GroupOrder *order;
    RowCodec *codec;
    Pile pile;
    uint64_t bounded_bytes; /* added since the last pruning, in groups with a bound */
    bool do_most_stay;      /* at the last pruning */
    Buffer keys;
};

Status group_list_create(Runtime *runtime, const RankSpec *spec, const GroupBounds *bounds,
                         GroupList **list, Error *err) {
    GroupList *const made = *list = calloc(1, sizeof *made);
    if (!made) {
        return fail_memory(err);
    }
    made->bounds = bounds;
    made->pile.runtime = runtime;
    TRY(group_order_create(runtime, spec->groups, spec->group_count, &made->order, err));
    return row_codec_create(spec->groups, spec->group_count, &made->codec, err);
}

void group_list_free(GroupList *list) {
    if (list) {
        group_order_free(list->order);
        row_codec_free(list->codec);
        pile_clear(&list->pile);
        buffer_free(&list->keys);
        free(list);
    }
}

Status group_list_add(GroupList *list, Batch groups, const uint32_t *ids, const Text *keys,
                      const Text *payload, Error *err) {
    const Text *encoded = NULL;
    group_order_observe(list->order, groups);
    TRY(row_codec_encode(list->codec, groups, &encoded, err));
    for (uint32_t i = 0; i < groups.rows; i++) {
        const size_t value_size = sizeof *ids + encoded[i].size + payload[i].size;
        const size_t size = record_packed_size(keys[i].size, value_size);
        char *out = NULL;
        TRY(pile_claim(&list->pile, size, &out, err));
        out = put_padded_bytes(record_pack_header(out, keys[i].size, value_size), keys[i]);
        out = put_bytes(out, (Text){(const char *)&ids[i], sizeof *ids});
        put_padded_bytes(put_padded_bytes(out, encoded[i]), payload[i]);
        list->bounded_bytes += ids[i] == KEY_ABSENT ? 0 : size;
    }
    const uint64_t worth = min_u64(list->do_most_stay ? WORTH_PRUNING : CACHED_BYTES,
                                   runtime_share(list->pile.runtime));
    if (list->bounded_bytes < max_u64(worth, list->pile.bytes / 2)) {
        return OK;
    }
    list->bounded_bytes = 0;
    const uint64_t before = list->pile.count;
    TRY(pile_filter(&list->pile, group_bounds_filter, list->bounds, err));
    list->do_most_stay = list->pile.count > before / 2;
    return OK;
}

static Status drain_records(GroupList *list, Record *records, uint32_t count, Sorter *sorter,
                            Error *err) {
    const char *cursors[RECORD_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        cursors[i] = records[i].value.data + sizeof(uint32_t);
    }
    Batch groups = {0};
    const Text *group_keys = NULL;
    TRY(row_codec_decode(list->codec, cursors, count, &groups, err));
    TRY(group_order_encode(list->order, groups, &group_keys, err));
    size_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += group_keys[i].size + records[i].key.size + GROUP_SIZE_BYTES;
    }
    char *out = buffer_room(&list->keys, total);
    if (!out) {
        return fail_memory(err);
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t group_size = (uint32_t)group_keys[i].size;
        const char *const key = out;
        const char *const end = records[i].value.data + records[i].value.size;
        out = put_padded_bytes(put_padded_bytes(out, group_keys[i]), records[i].key);
        out = put_bytes(out, (Text){(const char *)&group_size, sizeof group_size});
        records[i] = (Record){{key, (size_t)(out - key)}, {cursors[i], (size_t)(end - cursors[i])}};
    }
    return sorter_add(sorter, records, count, err);
}

Status group_list_drain(GroupList *list, Sorter *sorter, Error *err) {
    group_order_settle(list->order);
    Record records[RECORD_BATCH];
    Text unread = {0};
    for (uint32_t taken = 1; taken;) {
        TRY(pile_take_records(&list->pile, &unread, records, &taken, err));
        TRY(drain_records(list, records, group_bounds_filter(list->bounds, records, taken), sorter,
                          err));
    }
    return OK;
}
