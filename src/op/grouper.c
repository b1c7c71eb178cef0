/* Rows are aggregated in a key table, which is flushed to a spool of partial results whenever it
 * fills or stops paying. One distributed sort of those then brings each group's parts together and
 * puts the groups in order.
 *
 * count_distinct(x) is an inner grouper on the keys and x. It spreads even a single group over all
 * ranks, and its groups are counted like rows. */
#include "op/grouper.h"

#include "comm/comm.h"
#include "op/group/merger.h"
#include "op/group/results.h"
#include "op/group/summing.h"
#include "op/group_order.h"
#include "op/keys/word_table.h"

#include <stdlib.h>

enum {
    /* A table may double while at least one row in HIT_RATIO finds its group there. Once too few
     * do, it is kept small enough for the cache, and given a longer trial only now and then. */
    LONG_TRIAL_GROUPS = 1 << 18,
    SHORT_TRIAL_GROUPS = 1 << 13,
    SHORT_TRIALS = 1024,
    HIT_RATIO = 128,
    /* Bags are flushed while they are still in the cache, unless their runs would be short. */
    BAG_VALUES = 1 << 19,
    BAG_RUN_VALUES = 64,
    MERGE_BYTES = 1 << 20
};

typedef struct Distinct {
    uint32_t column;
    Total *counts;
    GroupSpec spec;
    Grouper *pairs;
} Distinct;

struct Grouper {
    Runtime *runtime;
    const GroupSpec *spec;
    uint64_t share;
    Arena arena;
    States states;
    Distinct *distincts;
    uint32_t distinct_count;
    uint64_t *has_exact_keys; /* by key column */

    KeyTable *table; /* NULL without keys */
    uint64_t trial_groups;
    uint64_t trial_rows, trial_hits;
    uint32_t failed_trials;
    GroupOrder *order;
    RowCodec *codec;
    Spool *state_spool, *run_spool;

    Giants giants;
    Merger merger;
    Results results;
    Vector *outputs;
    const Vector **columns;

    _Alignas(16) uint32_t ids[BATCH_ROWS + VECTOR_PAD];
    PartialReader reader;
    Record records[BATCH_ROWS];
};

static Status create(Runtime *runtime, const GroupSpec *spec, uint64_t share, Grouper **grouper,
                     Error *err);

static Status plan_distincts(Grouper *grouper, Error *err) {
    const GroupSpec *const spec = grouper->spec;
    for (uint32_t i = 0; i < grouper->states.total_count; i++) {
        TotalState *const state = grouper->states.totals[i];
        if (state->summand == SUMMAND_DISTINCT) {
            grouper->distincts[grouper->distinct_count++] =
                (Distinct){.column = state->columns[0], .counts = &state->total};
        }
    }
    grouper->share /= 1 + grouper->distinct_count;
    for (uint32_t i = 0; i < grouper->distinct_count; i++) {
        Distinct *const distinct = &grouper->distincts[i];
        Field *const keys = arena_array(&grouper->arena, spec->key_count + 1, sizeof *keys);
        if (!keys) {
            return fail_memory(err);
        }
        for (uint32_t c = 0; c < spec->key_count; c++) {
            keys[c] = spec->keys[c];
        }
        keys[spec->key_count] = (Field){.name = "", .type = spec->values[distinct->column]};
        distinct->spec = (GroupSpec){.keys = keys, .key_count = spec->key_count + 1};
        TRY(create(grouper->runtime, &distinct->spec, grouper->share, &distinct->pairs, err));
    }
    return OK;
}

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
    return plan_distincts(grouper, err);
}

static Status create(Runtime *runtime, const GroupSpec *spec, uint64_t share, Grouper **grouper,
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
    return create(runtime, spec, runtime_share(runtime), grouper, err);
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

static Status flush(Grouper *grouper, Error *err) {
    States *const states = &grouper->states;
    for (uint32_t b = 0; b < states->bag_count && states->groups; b++) {
        TRY(bag_arrange(&states->bags[b].bag, states->groups, err));
    }
    const Text no_key = {EMPTY_TEXT, 0};
    for (uint32_t first = 0; first < states->groups; first += BATCH_ROWS) {
        const uint32_t count = (uint32_t)min_u64(BATCH_ROWS, states->groups - first);
        const Text *rows = &no_key;
        if (grouper->table) {
            for (uint32_t i = 0; i < count; i++) {
                grouper->ids[i] = first + i;
            }
            Batch keys;
            TRY(key_table_keys(grouper->table, grouper->ids, count, &keys, err));
            group_order_observe(grouper->order, keys);
            TRY(row_codec_encode(grouper->codec, keys, &rows, err));
        }
        TRY(partials_write(states, first, rows, count, grouper->state_spool, grouper->run_spool,
                           err));
    }
    states_clear(states);
    grouper->trial_rows = grouper->trial_hits = 0;
    if (!grouper->table) {
        return states_grow(states, 1, err);
    }
    key_table_clear(grouper->table);
    return OK;
}

static bool has_stopped_paying(Grouper *grouper) {
    if (grouper->states.groups < grouper->trial_groups) {
        return false;
    }
    if (grouper->trial_hits * HIT_RATIO < grouper->trial_rows) {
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
            max_u64(BAG_VALUES, (uint64_t)BAG_RUN_VALUES * states->groups)) {
            return true;
        }
    }
    /* The rest is for arrays while they move. */
    return states_bytes(states) + (grouper->table ? key_table_bytes(grouper->table) : 0) >
           grouper->share / 4 * 3;
}

static Status flush_if_due(Grouper *grouper, Error *err) {
    return has_stopped_paying(grouper) || is_full(grouper) ? flush(grouper, err) : OK;
}

static Status find_groups(Grouper *grouper, Batch keys, const uint32_t **ids, Error *err) {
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

Status grouper_add(Grouper *grouper, Batch keys, Batch values, Error *err) {
    const GroupSpec *const spec = grouper->spec;
    if (!keys.rows) {
        return OK;
    }
    for (uint32_t c = 0; c < spec->key_count; c++) {
        grouper->columns[c] = keys.columns[c];
        if (!field_holds_text(&spec->keys[c]) && !grouper->has_exact_keys[c]) {
            grouper->has_exact_keys[c] = has_exact_value(keys.columns[c]);
        }
    }
    for (uint32_t i = 0; i < grouper->distinct_count; i++) {
        grouper->columns[spec->key_count] = values.columns[grouper->distincts[i].column];
        TRY(grouper_add(grouper->distincts[i].pairs, (Batch){grouper->columns, keys.rows}, values,
                        err));
    }
    if (grouper->distinct_count && grouper->distinct_count == spec->aggregate_count) {
        return OK;
    }
    const uint32_t *ids = NULL;
    TRY(find_groups(grouper, keys, &ids, err));
    TRY(states_add(&grouper->states, ids, values, err));
    return flush_if_due(grouper, err);
}

static Status count_pairs(Grouper *grouper, const Distinct *distinct, Error *err) {
    for (;;) {
        Batch pairs;
        const uint32_t *ids = NULL;
        TRY(grouper_next(distinct->pairs, &pairs, err));
        if (!pairs.rows) {
            return OK;
        }
        TRY(find_groups(grouper, pairs, &ids, err));
        sum_presence(distinct->counts, ids, pairs.columns[grouper->spec->key_count], false);
        TRY(total_check(distinct->counts, err));
        TRY(flush_if_due(grouper, err));
    }
}

static PartialReader *start_reading(Grouper *grouper, Spool *spool, bool takes) {
    PartialReader *const reader = &grouper->reader;
    reader->spool = spool;
    reader->codec = grouper->codec;
    reader->takes = takes;
    reader->block = (Text){0};
    return reader;
}

/* The runs of giants stay behind. */
static Status feed_sorter(Grouper *grouper, Spool *spool, Error *err) {
    PartialReader *const reader = start_reading(grouper, spool, true);
    const bool may_have_giants = spool == grouper->run_spool && grouper->giants.count;
    for (;;) {
        TRY(partials_read(reader, err));
        if (!reader->count) {
            return OK;
        }
        const Text *keys = NULL;
        TRY(grouper->order ? group_order_encode(grouper->order, reader->keys, &keys, err) : OK);
        TRY(may_have_giants ? giants_find(&grouper->giants, reader->keys, grouper->ids, err) : OK);
        uint32_t count = 0;
        for (uint32_t i = 0; i < reader->count; i++) {
            if (may_have_giants && grouper->ids[i] != KEY_ABSENT) {
                TRY(giants_keep(&grouper->giants, grouper->ids[i],
                                partial_parse(reader->records[i]), err));
            } else {
                grouper->records[count++] =
                    (Record){keys ? keys[i] : (Text){EMPTY_TEXT, 0}, reader->records[i]};
            }
        }
        TRY(sorter_add(grouper->merger.sorter, grouper->records, count, err));
    }
}

static Status shuffle(Grouper *grouper, Error *err) {
    States *const states = &grouper->states;
    Merger *const merger = &grouper->merger;
    for (uint32_t b = 0; b < states->bag_count; b++) {
        bag_agree(&states->bags[b].bag, grouper->runtime);
    }
    if (states->bag_count) {
        TRY(giants_choose(&grouper->giants, start_reading(grouper, grouper->run_spool, false),
                          err));
    }
    merger->codec = grouper->codec;
    merger->batch_bytes = min_u64(MERGE_BYTES, grouper->share / 4);
    Status status = sorter_create(grouper->runtime, NULL, NULL, &merger->sorter, err);
    status = status == OK ? feed_sorter(grouper, grouper->state_spool, err) : status;
    status = status == OK ? feed_sorter(grouper, grouper->run_spool, err) : status;
    TRY(giants_select(&grouper->giants, &grouper->results.work, status, err));
    return sorter_finish(merger->sorter, OK, err);
}

Status grouper_finish(Grouper *grouper, Status so_far, Error *err) {
    Runtime *const runtime = grouper->runtime;
    for (uint32_t i = 0; i < grouper->distinct_count; i++) {
        Distinct *const distinct = &grouper->distincts[i];
        TRY(grouper_finish(distinct->pairs, so_far, err));
        so_far = count_pairs(grouper, distinct, err);
        grouper_free(distinct->pairs);
        distinct->pairs = NULL;
    }
    TRY(comm_agree(runtime, so_far == OK ? flush(grouper, err) : so_far, err));
    key_table_free(grouper->table);
    grouper->table = NULL;
    states_shrink(&grouper->states);
    if (grouper->order) {
        group_order_settle(grouper->order);
        comm_combine(runtime, COMBINE_OR, grouper->has_exact_keys, grouper->spec->key_count);
    }
    return shuffle(grouper, err);
}

/* One group's key may have come both as a double and as an exact number, which can print
 * differently. Whichever arrived first, a column that has any exact keys shows them exact. */
static Status prefer_exact(const Vector *keys, Vector *out, Error *err) {
    TRY(vector_prepare(out, STORE_NUMBER, keys->rows, err));
    for (uint32_t row = 0; row < keys->rows; row++) {
        if (vector_is_missing(keys, row)) {
            vector_set_missing(out, row);
        } else {
            out->numbers[row] = number_prefer_exact(vector_number(keys, row));
        }
    }
    vector_narrow(out);
    return OK;
}

Status grouper_next(Grouper *grouper, Batch *groups, Error *err) {
    const GroupSpec *const spec = grouper->spec;
    Batch keys;
    TRY(merger_next(&grouper->merger, &keys, err));
    *groups = (Batch){grouper->columns, keys.rows};
    if (!keys.rows) {
        return OK;
    }
    for (uint32_t c = 0; c < spec->key_count; c++) {
        grouper->columns[c] = keys.columns[c];
        if (grouper->has_exact_keys[c] && keys.columns[c]->storage != STORE_INT) {
            TRY(prefer_exact(keys.columns[c], &grouper->outputs[c], err));
            grouper->columns[c] = &grouper->outputs[c];
        }
    }
    if (grouper->states.bag_count) {
        TRY(giants_find(&grouper->giants, keys, grouper->results.giant_ids, err));
    }
    for (uint32_t a = 0; a < spec->aggregate_count; a++) {
        Vector *const out = &grouper->outputs[spec->key_count + a];
        TRY(results_compute(&grouper->results, a, out, err));
        grouper->columns[spec->key_count + a] = out;
    }
    return OK;
}
