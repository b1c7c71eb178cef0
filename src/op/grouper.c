/* Making and freeing a grouper. Its local half is in group/intake.c, and the rest in finish.c. */
#include "op/group/distinct.h"
#include "op/group/grouping.h"
#include "op/keys/word_table.h"

#include <stdlib.h>

static size_t most_columns(const GroupSpec *spec) {
    return spec->key_count + max_u64(spec->aggregate_count, spec->value_count) + 1;
}

static Status set_up(Grouper *grouper, Error *err) {
    Runtime *const runtime = grouper->runtime;
    const GroupSpec *const spec = grouper->spec;
    Arena *const arena = &grouper->arena;
    const size_t most = most_columns(spec);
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
        TRY(states_resize(&grouper->states, 1, err));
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
    made->pace = pace_start(row_words_suit(spec));
    made->giants.states = made->results.states = made->merger.states = &made->states;
    made->results.isa = runtime->isa;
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
    for (size_t c = 0; grouper->outputs && c < most_columns(grouper->spec); c++) {
        vector_free(&grouper->outputs[c]);
    }
    states_free(&grouper->states);
    key_table_free(grouper->table);
    group_order_free(grouper->order);
    row_codec_free(grouper->codec);
    spool_free(grouper->state_spool);
    spool_free(grouper->run_spool);
    loose_rows_clear(&grouper->loose);
    row_words_free(grouper->words);
    word_merger_free(grouper->word_merger);
    giants_free(&grouper->giants);
    sorter_free(grouper->merger.sorter);
    merger_free(&grouper->merger);
    workspace_free(&grouper->results.work);
    arena_free(&grouper->arena);
    free(grouper);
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
        if (!field_holds_text(&spec->keys[c]) && !grouper->has_exact_keys[c]) {
            grouper->has_exact_keys[c] = has_exact_value(keys.columns[c]);
        }
    }
    TRY(distinct_add_texts(grouper, keys, values, err));
    if (grouper->distinct_count && grouper->distinct_count == spec->aggregate_count) {
        return OK;
    }
    return intake_add(grouper, keys, values, err);
}
