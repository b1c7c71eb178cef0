#include "op/order_watch.h"

#include "base/ordered.h"
#include "comm/comm.h"

enum { LONGEST_KEY = 4 << 10 }; /* two of each rank's are gathered */

void order_watch_free(OrderWatch *watch) {
    buffer_free(&watch->first);
    buffer_free(&watch->last);
}

static void keep_key(OrderWatch *watch, Buffer *kept, Text key) {
    kept->size = 0;
    buffer_append(kept, key.data, min_u64(key.size, LONGEST_KEY));
    watch->is_broken |= key.size > LONGEST_KEY || kept->failed;
}

void order_watch_add(OrderWatch *watch, const Record *records, uint32_t count) {
    if (watch->is_broken || !count) {
        return;
    }
    if (!watch->has_keys) {
        keep_key(watch, &watch->first, records->key);
    }
    Text before = watch->has_keys ? buffer_text(&watch->last) : records->key;
    watch->has_keys = true;
    for (uint32_t i = 0; i < count && !watch->is_broken; before = records[i++].key) {
        watch->is_broken = padded_text_precedes(records[i].key, before);
    }
    keep_key(watch, &watch->last, before);
}

static Text without_tail(const Buffer *key, size_t tail) {
    return (Text){key->data, key->size - min_u64(tail, key->size)};
}

/* Each record holds a rank's first key and its last. */
static bool follow_one_another(Text ends) {
    bool follow = true;
    for (Record before = {0}; ends.size && follow;) {
        const Record next = record_take(&ends);
        follow = !before.key.data || text_compare(before.value, next.key) < 0;
        before = next;
    }
    return follow;
}

Status order_watch_agree(OrderWatch *watch, Runtime *runtime, size_t tail, bool *is_in_order,
                         Error *err) {
    *is_in_order = false;
    if (comm_max(runtime, watch->is_broken)) {
        return OK;
    }
    Buffer mine = {0};
    Buffer all = {0};
    if (watch->has_keys) {
        record_append(
            &mine, (Record){without_tail(&watch->first, tail), without_tail(&watch->last, tail)});
    }
    const Status status =
        comm_gather(runtime, buffer_check(&mine, err), buffer_text(&mine), &all, err);
    *is_in_order = status == OK && !comm_max(runtime, !follow_one_another(buffer_text(&all)));
    buffer_free(&mine);
    buffer_free(&all);
    return status;
}
