#include "op/group/merger.h"

#include "base/ordered.h"

void merger_free(Merger *merger) {
    buffer_free(&merger->last_key);
    buffer_free(&merger->keys);
}

static inline Status end_group(Merger *merger, Error *err) {
    for (uint32_t b = 0; b < merger->states->bag_count && merger->groups; b++) {
        TRY(bag_end_group(&merger->states->bags[b].bag, merger->groups - 1, err));
    }
    return OK;
}

static inline Status start_group(Merger *merger, Text key, Error *err) {
    TRY(end_group(merger, err));
    char *const room = buffer_room(&merger->keys, key.size);
    if (!room) {
        return fail_memory(err);
    }
    put_padded_bytes(room, key);
    merger->key_starts[merger->groups++] = merger->keys.size;
    merger->keys.size += key.size;
    return OK;
}

/* Takes the records at hand, up to the first of a group that the batch has no room for. */
static Status merge_records(Merger *merger, Error *err) {
    States *const states = merger->states;
    uint64_t bytes = states_bytes(states) + merger->keys.size;
    Text last_key = buffer_text(&merger->last_key);
    uint32_t state_count = 0;
    const Record *record = merger->records;
    for (const Record *const end = record + merger->record_count; record < end; record++) {
        const Text key = partial_key(record->value);
        if (!merger->groups || !padded_texts_equal(record->key, last_key)) {
            if (merger->groups == BATCH_ROWS || (merger->groups && bytes > merger->batch_bytes)) {
                break;
            }
            TRY(start_group(merger, key, err));
        }
        last_key = record->key;
        bytes += record->value.size;
        if (partial_is_run(record->value)) {
            Run run;
            partial_run(record->value, &run);
            TRY(bag_merge(&states->bags[run.bag].bag, run.coding, run.codes, err));
        } else {
            merger->ids[state_count] = merger->groups - 1;
            merger->cursors[state_count++] = key.data + key.size;
        }
    }
    merger->record_count -= (uint32_t)(record - merger->records);
    merger->records = record;
    if (!merger->record_count) {
        merger->last_key.size = 0;
        buffer_append(&merger->last_key, last_key.data, last_key.size);
    }
    TRY(buffer_check(&merger->last_key, err));
    TRY(states_resize(states, merger->groups, err));
    return state_count ? states_merge(states, merger->ids, merger->cursors, state_count, err) : OK;
}

Status merger_next(Merger *merger, Batch *keys, Error *err) {
    states_clear(merger->states);
    merger->groups = 0;
    merger->keys.size = 0;
    do {
        if (!merger->record_count) {
            TRY(sorter_next(merger->sorter, &merger->records, &merger->record_count, err));
        }
        if (!merger->record_count) {
            break;
        }
        TRY(merge_records(merger, err));
    } while (!merger->record_count);
    TRY(end_group(merger, err));
    for (uint32_t b = 0; b < merger->states->bag_count; b++) {
        Bag *const bag = &merger->states->bags[b].bag;
        TRY(bag_is_set(bag) ? bag_drop_repeats(bag, merger->groups, err) : OK);
    }
    for (uint32_t id = 0; id < merger->groups; id++) {
        merger->cursors[id] = merger->keys.data + merger->key_starts[id];
    }
    *keys = (Batch){0};
    return merger->groups
               ? row_codec_decode(merger->codec, merger->cursors, merger->groups, keys, err)
               : OK;
}
