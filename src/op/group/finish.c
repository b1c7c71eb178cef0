/* The collective half of grouping: one distributed sort of the partial results both brings each
 * group's parts together and puts the groups in order. */
#include "comm/comm.h"
#include "op/group/distinct.h"
#include "op/group/grouping.h"

enum { MERGE_BYTES = 1 << 20 }; /* of states in one batch of results, so that they stay in cache */

uint64_t grouping_batch_bytes(const Grouper *grouper) {
    return min_u64(MERGE_BYTES, grouper->share / 4);
}

PartialReader *grouping_start_reading(Grouper *grouper, Spool *spool, bool takes) {
    PartialReader *const reader = &grouper->reader;
    reader->spool = spool;
    reader->codec = grouper->codec;
    reader->takes = takes;
    reader->block = (Text){0};
    return reader;
}

/* The runs of giants stay behind. */
static Status feed_sorter(Grouper *grouper, Spool *spool, Error *err) {
    PartialReader *const reader = grouping_start_reading(grouper, spool, true);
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
                Run run;
                partial_run(reader->records[i], &run);
                TRY(giants_keep(&grouper->giants, grouper->ids[i], &run, err));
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
    if (states->bag_count && !grouper->has_no_giants) {
        TRY(giants_choose(&grouper->giants,
                          grouping_start_reading(grouper, grouper->run_spool, false), err));
    }
    merger->codec = grouper->codec;
    merger->batch_bytes = grouping_batch_bytes(grouper);
    Status status = sorter_create(grouper->runtime, NULL, NULL, &merger->sorter, err);
    status = status == OK ? feed_sorter(grouper, grouper->state_spool, err) : status;
    status = status == OK ? feed_sorter(grouper, grouper->run_spool, err) : status;
    TRY(giants_select(&grouper->giants, &grouper->results.work, status, err));
    TRY(distinct_count_giants(&grouper->giants, err));
    return sorter_finish(merger->sorter, OK, err);
}

static Status choose_shuffle(Grouper *grouper, Error *err) {
    TRY(word_shuffle_prepare(grouper, err));
    Status status = OK;
    if (grouper->loose.count && !grouper->word_merger) {
        status = intake_stop_loosening(grouper, err);
        status = status == OK ? grouping_flush(grouper, err) : status;
    }
    return comm_agree(grouper->runtime, status, err);
}

Status grouper_finish(Grouper *grouper, Status so_far, Error *err) {
    Runtime *const runtime = grouper->runtime;
    so_far = distinct_count_texts(grouper, so_far, err);
    TRY(comm_agree(runtime, so_far == OK ? grouping_flush(grouper, err) : so_far, err));
    TRY(row_words_suit(grouper->spec) ? choose_shuffle(grouper, err) : OK);
    key_table_free(grouper->table);
    grouper->table = NULL;
    states_shrink(&grouper->states);
    if (grouper->order) {
        group_order_settle(grouper->order);
        comm_combine(runtime, COMBINE_OR, grouper->has_exact_keys, grouper->spec->key_count);
    }
    return grouper->word_merger ? word_shuffle_run(grouper, err) : shuffle(grouper, err);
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
    TRY(grouper->word_merger ? word_merger_next(grouper->word_merger, &keys, err)
                             : merger_next(&grouper->merger, &keys, err));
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
