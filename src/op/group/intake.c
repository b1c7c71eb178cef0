/* The local half of grouping. Rows are aggregated in a key table, which is flushed to spools of
 * partial results when it fills, or go past it as pace.h decides. */
#include "op/group/grouping.h"

/* Bags are flushed while they are still in the cache, unless their runs would be short. */
enum { BAG_WORDS = 1 << 19, BAG_RUN_VALUES = 64 };

static const uint32_t *list_ids(Grouper *grouper, uint32_t first, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        grouper->ids[i] = first + i;
    }
    return grouper->ids;
}

/* Spools the settled groups from `first` on, one for each row of `keys`. */
static Status write_groups(Grouper *grouper, uint32_t first, Batch keys, Error *err) {
    const Text no_key = {EMPTY_TEXT, 0};
    const Text *rows = &no_key;
    if (grouper->table) {
        group_order_observe(grouper->order, keys);
        TRY(row_codec_encode(grouper->codec, keys, &rows, err));
    }
    grouper->partial_count += keys.rows;
    return partials_write(&grouper->states, first, rows, keys.rows, grouper->state_spool,
                          grouper->run_spool, err);
}

Status grouping_flush(Grouper *grouper, Error *err) {
    States *const states = &grouper->states;
    TRY(states_settle(states, err));
    for (uint32_t first = 0; first < states->groups; first += BATCH_ROWS) {
        const uint32_t count = (uint32_t)min_u64(BATCH_ROWS, states->groups - first);
        Batch keys = {NULL, count};
        if (grouper->table) {
            TRY(key_table_keys(grouper->table, list_ids(grouper, first, count), count, &keys, err));
        }
        TRY(write_groups(grouper, first, keys, err));
    }
    states_clear(states);
    if (!grouper->table) {
        return states_resize(states, 1, err);
    }
    key_table_clear(grouper->table);
    return OK;
}

static uint64_t table_bytes(const Grouper *grouper) {
    return states_bytes(&grouper->states) + (grouper->table ? key_table_bytes(grouper->table) : 0);
}

/* The rest of the share is for arrays while they move. */
static uint64_t table_allowance(const Grouper *grouper) {
    return grouper->share / 4 * 3;
}

static bool is_full(const Grouper *grouper) {
    const States *const states = &grouper->states;
    for (uint32_t b = 0; b < states->bag_count; b++) {
        const Bag *const bag = &states->bags[b].bag;
        const uint64_t cached = BAG_WORDS / coding_width(bag->coder.coding);
        if (bag->count >=
            min_u64(BAG_VALUES_MAX, max_u64(cached, (uint64_t)BAG_RUN_VALUES * states->groups))) {
            return true;
        }
    }
    return table_bytes(grouper) > table_allowance(grouper);
}

Status grouping_flush_if_due(Grouper *grouper, Error *err) {
    return pace_judge(&grouper->pace, grouper->states.groups, is_full(grouper),
                      grouper->runtime->ranks)
               ? grouping_flush(grouper, err)
               : OK;
}

Status grouping_find_groups(Grouper *grouper, Batch keys, const uint32_t **ids, Error *err) {
    *ids = NULL;
    if (!grouper->table) {
        return OK;
    }
    TRY(key_table_insert(grouper->table, keys, grouper->ids, err));
    const uint32_t groups = key_table_size(grouper->table);
    pace_count_table_rows(&grouper->pace, keys.rows, groups - grouper->states.groups);
    *ids = grouper->ids;
    return states_resize(&grouper->states, groups, err);
}

/* Whether the table would give them back as they are. It respells doubles and empty text. */
static bool are_plain_keys(const Vector *keys) {
    bool has_empty_text = false;
    for (uint32_t row = 0; keys->storage == STORE_TEXT && row < keys->rows; row++) {
        has_empty_text |= !keys->sizes[row] & !vector_is_missing(keys, row);
    }
    return keys->storage == STORE_INT || (keys->storage == STORE_TEXT && !has_empty_text);
}

static bool may_bypass(const Grouper *grouper, Batch keys) {
    bool may = !grouper->states.groups;
    for (uint32_t c = 0; may && c < grouper->spec->key_count; c++) {
        may = are_plain_keys(keys.columns[c]);
    }
    return may;
}

static Status bypass_table(Grouper *grouper, Batch keys, Batch values, Error *err) {
    States *const states = &grouper->states;
    TRY(states_resize(states, keys.rows, err));
    TRY(states_add(states, list_ids(grouper, 0, keys.rows), values, err));
    TRY(states_settle(states, err));
    TRY(write_groups(grouper, 0, keys, err));
    states_clear(states);
    return OK;
}

static Status add_to_table(Grouper *grouper, Batch keys, Batch values, Error *err) {
    const uint32_t *ids = NULL;
    TRY(grouping_find_groups(grouper, keys, &ids, err));
    TRY(states_add(&grouper->states, ids, values, err));
    return grouping_flush_if_due(grouper, err);
}

/* Adds the rows whose groups the table has, and lists the others. */
static Status add_known(Grouper *grouper, Batch keys, Batch values, uint32_t *others,
                        uint32_t *other_count, Error *err) {
    uint32_t *const ids = grouper->ids;
    TRY(key_table_find(grouper->table, keys, ids, err));
    uint32_t known[BATCH_ROWS];
    uint32_t count = 0;
    for (uint32_t row = 0; row < keys.rows; row++) {
        known[count] = others[row - count] = row;
        ids[count] = ids[row];
        count += ids[count] != KEY_ABSENT;
    }
    *other_count = keys.rows - count;
    for (uint32_t c = 0; c < grouper->spec->value_count; c++) {
        TRY(vector_gather(&grouper->outputs[c], values.columns[c], known, count, err));
        grouper->columns[c] = &grouper->outputs[c];
    }
    return count ? states_add(&grouper->states, ids, (Batch){grouper->columns, count}, err) : OK;
}

static bool belong_in_table(const Grouper *grouper) {
    const uint64_t groups = loose_rows_groups(&grouper->loose);
    const uint64_t group_bytes = table_bytes(grouper) / max_u64(grouper->states.groups, 1);
    return grouper->states.groups && pace_pays(grouper->loose.count, groups) &&
           (grouper->states.groups + groups) * group_bytes < table_allowance(grouper);
}

Status grouping_need_words(Grouper *grouper, Error *err) {
    return grouper->words
               ? OK
               : row_words_create(grouper->runtime->isa, grouper->spec, &grouper->words, err);
}

static Status add_without_loosening(Grouper *grouper, Batch keys, Batch values, Error *err) {
    if (!grouper->pace.bypass_rows || !may_bypass(grouper, keys)) {
        return add_to_table(grouper, keys, values, err);
    }
    pace_count_bypass_rows(&grouper->pace, keys.rows);
    return bypass_table(grouper, keys, values, err);
}

Status intake_stop_loosening(Grouper *grouper, Error *err) {
    pace_stop_loosening(&grouper->pace, grouper->states.groups);
    for (;;) {
        CodedRows coded;
        TRY(loose_rows_take(&grouper->loose, &coded, err));
        if (!coded.count) {
            return OK;
        }
        Batch keys;
        Batch values;
        TRY(row_words_decode(grouper->words, &coded, &keys, &values, err));
        TRY(add_without_loosening(grouper, keys, values, err));
    }
}

static Status add_loosely(Grouper *grouper, Batch keys, Batch values, Error *err) {
    CodedRows coded;
    TRY(grouping_need_words(grouper, err));
    TRY(row_words_encode(grouper->words, keys, &values, &coded, err));
    if (!coded.count) {
        TRY(intake_stop_loosening(grouper, err));
        return add_without_loosening(grouper, keys, values, err);
    }
    uint32_t others[BATCH_ROWS];
    uint32_t count = keys.rows;
    TRY(grouper->pace.has_frequent_keys ? add_known(grouper, keys, values, others, &count, err)
                                        : OK);
    TRY(loose_rows_add(&grouper->loose, grouper->runtime, grouper->spec->key_count, &coded,
                       count < keys.rows ? others : NULL, count, err));
    pace_count_bypass_rows(&grouper->pace, keys.rows);
    if (!grouper->pace.bypass_rows && belong_in_table(grouper)) {
        TRY(intake_stop_loosening(grouper, err));
        pace_resume_loosening(&grouper->pace);
    }
    return OK;
}

Status intake_add(Grouper *grouper, Batch keys, Batch values, Error *err) {
    return grouper->pace.may_loosen && grouper->pace.bypass_rows
               ? add_loosely(grouper, keys, values, err)
               : add_without_loosening(grouper, keys, values, err);
}
