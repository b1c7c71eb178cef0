/* The local half of grouping: rows are aggregated in a key table, which is flushed to spools of
 * partial results whenever it fills or stops paying. The rest is in group/finish.c. */
#include "op/group/distinct.h"
#include "op/group/grouping.h"
#include "op/keys/word_table.h"

#include <stdlib.h>

enum {
    /* A table may double while at least one row in HIT_RATIO finds its group there. Once too few
     * do, most rows go past it, each as a group of its own. Between those stretches it gets a trial
     * that fits the cache, and now and then a longer one. */
    LONG_TRIAL_GROUPS = 1 << 18,
    SHORT_TRIAL_GROUPS = 1 << 13,
    SHORT_TRIALS = 64,
    BYPASS_ROWS = 16 * SHORT_TRIAL_GROUPS,
    HIT_RATIO = 128,
    /* Bags are flushed while they are still in the cache, unless their runs would be short. */
    BAG_VALUES = 1 << 19,
    BAG_RUN_VALUES = 64
};

static Status set_up(Grouper *grouper, Error *err) {
    Runtime *const runtime = grouper->runtime;
    const GroupSpec *const spec = grouper->spec;
    Arena *const arena = &grouper->arena;
    const size_t most = (size_t)spec->key_count + spec->aggregate_count + 1;
    if (!(grouper->distincts = arena_array(arena, most, sizeof *grouper->distincts)) ||
        !(grouper->has_exact_keys = arena_array(arena, most, sizeof *grouper->has_exact_keys)) ||
        !(grouper->columns = arena_array(arena, most, sizeof *grouper->columns)) ||
        !(grouper->outputs = arena_array(arena, most, sizeof *grouper->outputs))) {
        return fail_memory(err);
    }
    TRY(states_plan(&grouper->states, runtime->isa, spec, err));
    TRY(random_salt(&grouper->results.random, sizeof grouper->results.random, err));
    TRY(row_codec_create(spec->keys, spec->key_count, &grouper->codec, err));
    TRY(spool_create(runtime, &grouper->state_spool, err));
    TRY(spool_create(runtime, &grouper->run_spool, err));
    if (spec->key_count) {
        TRY(key_table_create(runtime, spec->keys, spec->key_count, &grouper->table, err));
        TRY(group_order_create(runtime, spec->keys, spec->key_count, &grouper->order, err));
    } else {
        TRY(states_grow(&grouper->states, 1, err));
    }
    return distinct_plan_texts(grouper, err);
}

Status grouping_create(Runtime *runtime, const GroupSpec *spec, uint64_t share, Grouper **grouper,
                       Error *err) {
    Grouper *const made = *grouper = calloc(1, sizeof *made);
    if (!made) {
        return fail_memory(err);
    }
    made->runtime = made->giants.runtime = runtime;
    made->spec = spec;
    made->share = share;
    made->trial_groups = LONG_TRIAL_GROUPS;
    made->giants.states = made->results.states = made->merger.states = &made->states;
    made->results.giants = &made->giants;
    workspace_init(&made->results.work);
    const Status status = set_up(made, err);
    if (status != OK) {
        grouper_free(made);
        *grouper = NULL;
    }
    return status;
}

Status grouper_create(Runtime *runtime, const GroupSpec *spec, Grouper **grouper, Error *err) {
    return grouping_create(runtime, spec, runtime_share(runtime), grouper, err);
}

void grouper_free(Grouper *grouper) {
    if (!grouper) {
        return;
    }
    for (uint32_t i = 0; i < grouper->distinct_count; i++) {
        grouper_free(grouper->distincts[i].pairs);
    }
    const uint32_t width = grouper->spec->key_count + grouper->spec->aggregate_count;
    for (uint32_t c = 0; grouper->outputs && c < width; c++) {
        vector_free(&grouper->outputs[c]);
    }
    states_free(&grouper->states);
    key_table_free(grouper->table);
    group_order_free(grouper->order);
    row_codec_free(grouper->codec);
    spool_free(grouper->state_spool);
    spool_free(grouper->run_spool);
    giants_free(&grouper->giants);
    sorter_free(grouper->merger.sorter);
    merger_free(&grouper->merger);
    workspace_free(&grouper->results.work);
    arena_free(&grouper->arena);
    free(grouper);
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
    grouper->trial_rows = grouper->trial_hits = 0;
    if (!grouper->table) {
        return states_grow(states, 1, err);
    }
    key_table_clear(grouper->table);
    return OK;
}

static bool has_few_hits(const Grouper *grouper) {
    return grouper->trial_hits * HIT_RATIO < grouper->trial_rows;
}

static bool has_stopped_paying(Grouper *grouper) {
    if (grouper->states.groups < grouper->trial_groups) {
        return false;
    }
    if (has_few_hits(grouper)) {
        grouper->trial_groups =
            ++grouper->failed_trials % SHORT_TRIALS ? SHORT_TRIAL_GROUPS : LONG_TRIAL_GROUPS;
        return true;
    }
    grouper->trial_groups *= 2;
    grouper->trial_rows = grouper->trial_hits = 0;
    return false;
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
    /* The rest is for arrays while they move. */
    return states_bytes(states) + (grouper->table ? key_table_bytes(grouper->table) : 0) >
           grouper->share / 4 * 3;
}

Status grouping_flush_if_due(Grouper *grouper, Error *err) {
    if (!has_stopped_paying(grouper) && !is_full(grouper)) {
        return OK;
    }
    grouper->bypass_rows = has_few_hits(grouper) ? BYPASS_ROWS : 0;
    return grouping_flush(grouper, err);
}

Status grouping_find_groups(Grouper *grouper, Batch keys, const uint32_t **ids, Error *err) {
    *ids = NULL;
    if (!grouper->table) {
        return OK;
    }
    TRY(key_table_insert(grouper->table, keys, grouper->ids, err));
    const uint32_t groups = key_table_size(grouper->table);
    grouper->trial_rows += keys.rows;
    grouper->trial_hits += keys.rows - (groups - grouper->states.groups);
    *ids = grouper->ids;
    return states_grow(&grouper->states, groups, err);
}

static bool has_exact_value(const Vector *values) {
    for (uint32_t row = 0; values->storage != STORE_REAL && row < values->rows; row++) {
        if (!vector_is_missing(values, row) && !vector_number(values, row).is_real) {
            return true;
        }
    }
    return false;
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
    bool may = grouper->bypass_rows && !grouper->states.groups;
    for (uint32_t c = 0; may && c < grouper->spec->key_count; c++) {
        may = are_plain_keys(keys.columns[c]);
    }
    return may;
}

static Status bypass_table(Grouper *grouper, Batch keys, Batch values, Error *err) {
    States *const states = &grouper->states;
    grouper->bypass_rows -= (uint32_t)min_u64(grouper->bypass_rows, keys.rows);
    TRY(states_grow(states, keys.rows, err));
    TRY(states_add(states, list_ids(grouper, 0, keys.rows), values, err));
    TRY(states_settle(states, err));
    TRY(write_groups(grouper, 0, keys, err));
    states_clear(states);
    return OK;
}

Status grouper_add(Grouper *grouper, Batch keys, Batch values, Error *err) {
    const GroupSpec *const spec = grouper->spec;
    if (!keys.rows) {
        return OK;
    }
    for (uint32_t c = 0; c < spec->key_count; c++) {
        if (!field_holds_text(&spec->keys[c]) && !grouper->has_exact_keys[c]) {
            grouper->has_exact_keys[c] = has_exact_value(keys.columns[c]);
        }
    }
    TRY(distinct_add_texts(grouper, keys, values, err));
    if (grouper->distinct_count && grouper->distinct_count == spec->aggregate_count) {
        return OK;
    }
    if (may_bypass(grouper, keys)) {
        return bypass_table(grouper, keys, values, err);
    }
    const uint32_t *ids = NULL;
    TRY(grouping_find_groups(grouper, keys, &ids, err));
    TRY(states_add(&grouper->states, ids, values, err));
    return grouping_flush_if_due(grouper, err);
}
