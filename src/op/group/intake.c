/* The local half of grouping. Rows are aggregated in a key table, which is flushed to spools of
 * partial results when it fills. While groups hardly repeat, most rows go past the table: as loose
 * rows if they can be words, and else each as a partial result of its own. */
#include "op/group/grouping.h"

enum {
    /* A table may double unless there seem to be more groups than both FEW_GROUPS and the rows so
     * far. Between the stretches that go past it, it gets a trial that fits the cache, and now and
     * then a longer one. */
    FEW_GROUPS = 1 << 21,
    LONG_TRIAL_GROUPS = 1 << 18,
    SHORT_TRIAL_GROUPS = 1 << 13,
    SHORT_TRIALS = 64,
    BYPASS_ROWS = 16 * SHORT_TRIAL_GROUPS,
    /* Loose rows are cheaper, so that a large table must have PAYING_ROWS to a group. */
    PAYING_ROWS = 6,
    FIRST_LOOSE_TRIAL_GROUPS = 1 << 14,
    LOOSE_TRIAL_GROUPS = 1 << 10,
    /* Bags are flushed while they are still in the cache, unless their runs would be short. */
    BAG_VALUES = 1 << 19,
    BAG_RUN_VALUES = 64
};

void intake_start(Grouper *grouper) {
    grouper->may_loosen = row_words_suit(grouper->spec);
    grouper->trial_groups = grouper->may_loosen ? FIRST_LOOSE_TRIAL_GROUPS : LONG_TRIAL_GROUPS;
}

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
    grouper->table_rows = grouper->trial_rows = grouper->trial_hits = 0;
    if (!grouper->table) {
        return states_resize(states, 1, err);
    }
    key_table_clear(grouper->table);
    return OK;
}

/* The share of rows that find their group tells how many groups there may be. */
static bool has_few_hits(const Grouper *grouper) {
    return (double)grouper->states.groups * (double)grouper->trial_rows >
           (double)grouper->trial_hits * (double)max_u64(grouper->rows, FEW_GROUPS);
}

static void start_trial(Grouper *grouper, uint64_t until_groups) {
    grouper->trial_groups = until_groups;
    grouper->trial_rows = grouper->trial_hits = 0;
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
        if (states->bags[b].bag.count >=
            min_u64(BAG_VALUES_MAX,
                    max_u64(BAG_VALUES, (uint64_t)BAG_RUN_VALUES * states->groups))) {
            return true;
        }
    }
    return table_bytes(grouper) > table_allowance(grouper);
}

/* The table stays, since the keys that it has are the likeliest to be frequent. */
static void judge_against_loose_rows(Grouper *grouper) {
    const uint64_t groups = grouper->states.groups;
    const bool is_small = groups < LONG_TRIAL_GROUPS && !grouper->failed_trials;
    if (is_small
            ? !has_few_hits(grouper)
            : (grouper->trial_rows - grouper->trial_hits) * PAYING_ROWS <= grouper->trial_rows) {
        start_trial(grouper, is_small ? 2 * groups : groups + LOOSE_TRIAL_GROUPS);
        return;
    }
    /* No key that could overload the rank that gets it may stay loose. */
    grouper->has_frequent_keys =
        grouper->trial_hits * 4 * (uint64_t)grouper->runtime->ranks >= grouper->trial_rows;
    grouper->failed_trials++;
    grouper->bypass_rows = BYPASS_ROWS;
    start_trial(grouper, groups + LOOSE_TRIAL_GROUPS);
}

static bool has_stopped_paying(Grouper *grouper) {
    if (grouper->states.groups < grouper->trial_groups) {
        return false;
    }
    if (grouper->may_loosen) {
        judge_against_loose_rows(grouper);
    } else if (!has_few_hits(grouper)) {
        start_trial(grouper, 2 * grouper->trial_groups);
    } else {
        grouper->trial_groups =
            ++grouper->failed_trials % SHORT_TRIALS ? SHORT_TRIAL_GROUPS : LONG_TRIAL_GROUPS;
        return true;
    }
    return false;
}

Status grouping_flush_if_due(Grouper *grouper, Error *err) {
    if (!has_stopped_paying(grouper) && !is_full(grouper)) {
        return OK;
    }
    if (grouper->may_loosen) {
        const bool has_paid = grouper->table_rows / PAYING_ROWS >= grouper->states.groups;
        grouper->failed_trials = !has_paid || grouper->loose.count;
        grouper->trial_groups =
            grouper->failed_trials ? LOOSE_TRIAL_GROUPS : FIRST_LOOSE_TRIAL_GROUPS;
    }
    grouper->bypass_rows = !grouper->may_loosen && has_few_hits(grouper) ? BYPASS_ROWS : 0;
    return grouping_flush(grouper, err);
}

Status grouping_find_groups(Grouper *grouper, Batch keys, const uint32_t **ids, Error *err) {
    *ids = NULL;
    if (!grouper->table) {
        return OK;
    }
    TRY(key_table_insert(grouper->table, keys, grouper->ids, err));
    const uint32_t groups = key_table_size(grouper->table);
    grouper->table_rows += keys.rows;
    grouper->trial_rows += keys.rows;
    grouper->trial_hits += keys.rows - (groups - grouper->states.groups);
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

/* True once the loose rows would have been better off in the table. */
static bool have_gathered(const Grouper *grouper) {
    const uint64_t groups = loose_rows_groups(&grouper->loose);
    const uint64_t group_bytes = table_bytes(grouper) / max_u64(grouper->states.groups, 1);
    return grouper->states.groups && grouper->loose.count / PAYING_ROWS >= groups &&
           (grouper->states.groups + groups) * group_bytes < table_allowance(grouper);
}

Status grouping_need_words(Grouper *grouper, Error *err) {
    return grouper->words
               ? OK
               : row_words_create(grouper->runtime->isa, grouper->spec, &grouper->words, err);
}

static Status add_without_loosening(Grouper *grouper, Batch keys, Batch values, Error *err) {
    if (!grouper->bypass_rows || !may_bypass(grouper, keys)) {
        return add_to_table(grouper, keys, values, err);
    }
    grouper->bypass_rows -= (uint32_t)min_u64(grouper->bypass_rows, keys.rows);
    return bypass_table(grouper, keys, values, err);
}

Status intake_stop_loosening(Grouper *grouper, Error *err) {
    grouper->may_loosen = false;
    grouper->bypass_rows = 0;
    start_trial(grouper, max_u64(2 * (uint64_t)grouper->states.groups, LONG_TRIAL_GROUPS));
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
    TRY(grouper->has_frequent_keys ? add_known(grouper, keys, values, others, &count, err) : OK);
    TRY(loose_rows_add(&grouper->loose, grouper->runtime, grouper->spec->key_count, &coded,
                       count < keys.rows ? others : NULL, count, err));
    grouper->bypass_rows -= (uint32_t)min_u64(grouper->bypass_rows, keys.rows);
    if (!grouper->bypass_rows && have_gathered(grouper)) {
        TRY(intake_stop_loosening(grouper, err));
        grouper->may_loosen = true;
        grouper->bypass_rows = 0;
    }
    return OK;
}

Status intake_add(Grouper *grouper, Batch keys, Batch values, Error *err) {
    grouper->rows += keys.rows;
    return grouper->may_loosen && grouper->bypass_rows
               ? add_loosely(grouper, keys, values, err)
               : add_without_loosening(grouper, keys, values, err);
}
