#include "op/group/distinct.h"

#include "comm/comm.h"
#include "op/group/grouping.h"
#include "op/group/selection.h"
#include "op/group/summing.h"
#include "op/keys/word_table.h"

Status distinct_plan_texts(Grouper *grouper, Error *err) {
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
        keys[spec->key_count] = (Field){.name = "", .type = TYPE_TEXT};
        distinct->spec = (GroupSpec){.keys = keys, .key_count = spec->key_count + 1};
        TRY(grouping_create(grouper->runtime, &distinct->spec, grouper->share, &distinct->pairs,
                            err));
    }
    return OK;
}

Status distinct_add_texts(Grouper *grouper, Batch keys, Batch values, Error *err) {
    const uint32_t key_count = grouper->spec->key_count;
    for (uint32_t i = 0; i < grouper->distinct_count; i++) {
        for (uint32_t c = 0; c < key_count; c++) {
            grouper->columns[c] = keys.columns[c];
        }
        grouper->columns[key_count] = values.columns[grouper->distincts[i].column];
        TRY(grouper_add(grouper->distincts[i].pairs, (Batch){grouper->columns, keys.rows}, values,
                        err));
    }
    return OK;
}

static Status count_pairs(Grouper *grouper, const Distinct *distinct, Error *err) {
    for (;;) {
        Batch pairs;
        const uint32_t *ids = NULL;
        TRY(grouper_next(distinct->pairs, &pairs, err));
        if (!pairs.rows) {
            return OK;
        }
        TRY(grouping_find_groups(grouper, pairs, &ids, err));
        sum_presence(distinct->counts, ids, pairs.columns[grouper->spec->key_count], false);
        TRY(total_check(distinct->counts, err));
        TRY(grouping_flush_if_due(grouper, err));
    }
}

Status distinct_count_texts(Grouper *grouper, Status so_far, Error *err) {
    for (uint32_t i = 0; i < grouper->distinct_count; i++) {
        Distinct *const distinct = &grouper->distincts[i];
        TRY(grouper_finish(distinct->pairs, so_far, err));
        so_far = count_pairs(grouper, distinct, err);
        grouper_free(distinct->pairs);
        distinct->pairs = NULL;
    }
    return so_far;
}

/* Each set of a giant is cut into parts of an ordinary group's size. A part's key is its set, and
 * its number in the low half. */
typedef struct Parts {
    Giants *giants;
    Grouper *grouper;
    KeyIndex hashing; /* the same on all ranks */
    Vector keys, values;
} Parts;

static const Bag *bag_of(const Giants *giants, uint64_t set) {
    return &giants->states->bags[set % giants->states->bag_count].bag;
}

static Status deal_run(Parts *parts, const RunHead *head, Error *err) {
    const Giants *const giants = parts->giants;
    const uint64_t *const codes = (const uint64_t *)run_codes(head);
    const uint64_t bytes = giants->sizes.words[head->set] * head->width * sizeof *codes;
    const uint64_t part_count = min_u64(2 * bytes / giants->bytes + 1, UINT32_MAX);
    TRY(vector_prepare(&parts->keys, STORE_INT, head->count, err));
    for (size_t i = 0; i < head->count; i++) {
        const uint32_t hash =
            head->width == 1
                ? key_home(&parts->hashing, codes + i, 1)
                : key_home(&parts->hashing, codes + i * CODE_WIDE_WORDS, CODE_WIDE_WORDS);
        parts->keys.ints[i] = (int64_t)(head->set << 32 | hash * part_count >> 32);
    }
    TRY(codes_decode(bag_of(giants, head->set)->coder.coding, run_codes(head), NULL, head->count,
                     &parts->values, err));
    const Vector *const columns[] = {&parts->keys, &parts->values};
    return grouper_add(parts->grouper, (Batch){columns, head->count},
                       (Batch){columns + 1, head->count}, err);
}

static Status deal_runs(Parts *parts, Error *err) {
    Spool *const runs = parts->giants->runs;
    spool_rewind(runs);
    for (Text block = {0};;) {
        TRY(block.size ? OK : spool_take(runs, &block, err));
        if (!block.size) {
            return OK;
        }
        const RunHead *const head = run_take(&block);
        TRY(bag_is_set(bag_of(parts->giants, head->set)) ? deal_run(parts, head, err) : OK);
    }
}

/* Leaves sizes that add up over the ranks. */
static Status add_up_parts(const Parts *parts, Error *err) {
    Giants *const giants = parts->giants;
    for (uint64_t set = 0; set < giants_set_count(giants); set++) {
        if (bag_is_set(bag_of(giants, set)) || giants->runtime->rank) {
            giants->sizes.words[set] = 0;
        }
    }
    Batch counts;
    do {
        TRY(grouper_next(parts->grouper, &counts, err));
        for (uint32_t row = 0; row < counts.rows; row++) {
            giants->sizes.ints[counts.columns[0]->ints[row] >> 32] += counts.columns[1]->ints[row];
        }
    } while (counts.rows);
    return OK;
}

static Status count_parts(Parts *parts, Error *err) {
    static const Field KEY = {.name = "", .type = TYPE_INT64};
    static const Type VALUE = TYPE_NUMBER;
    static const Aggregate COUNT = {.kind = AGGREGATE_COUNT_DISTINCT};
    static const GroupSpec SPEC = {&KEY, 1, &VALUE, 1, &COUNT, 1};
    Runtime *const runtime = parts->giants->runtime;
    Status status = random_salt(parts->hashing.salt, sizeof parts->hashing.salt, err);
    comm_combine(runtime, COMBINE_SUM, parts->hashing.salt, COUNT_OF(parts->hashing.salt));
    status = status == OK ? grouper_create(runtime, &SPEC, &parts->grouper, err) : status;
    TRY(comm_agree(runtime, status, err));
    parts->grouper->has_no_giants = true;
    TRY(grouper_finish(parts->grouper, deal_runs(parts, err), err));
    TRY(comm_agree(runtime, add_up_parts(parts, err), err));
    comm_combine(runtime, COMBINE_SUM, parts->giants->sizes.words, giants_set_count(parts->giants));
    return OK;
}

Status distinct_count_giants(Giants *giants, Error *err) {
    bool has_sets = false;
    for (uint64_t set = 0; set < giants_set_count(giants); set++) {
        has_sets |= bag_is_set(bag_of(giants, set)) && giants->sizes.words[set];
    }
    Parts parts = {.giants = giants};
    const Status status = has_sets ? count_parts(&parts, err) : OK;
    grouper_free(parts.grouper);
    vector_free(&parts.keys);
    vector_free(&parts.values);
    spool_free(giants->runs);
    giants->runs = NULL;
    return status;
}
