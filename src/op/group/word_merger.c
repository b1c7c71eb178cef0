#include "op/group/word_merger.h"

#include "base/ordered.h"

#include <stdlib.h>

void word_merger_free(WordMerger *merger) {
    if (merger) {
        word_sorter_free(merger->row_sorter);
        sorter_free(merger->record_sorter);
        free(merger);
    }
}

/* Gives group ids to the keys up to `limit`, as long as the batch has room. Returns how many. */
static uint32_t number_keys(WordMerger *merger, const uint64_t *keys, uint32_t count,
                            uint64_t limit, uint32_t *restrict ids) {
    const uint32_t most_groups = merger->most_groups;
    uint32_t groups = merger->groups;
    uint64_t last = groups ? merger->keys[groups - 1] : count ? ~keys[0] : 0;
    uint32_t done = 0;
    for (; done < count && keys[done] <= limit; done++) {
        const uint32_t next = groups + (keys[done] != last);
        if (next > most_groups) {
            break;
        }
        groups = next;
        ids[done] = groups - 1;
        merger->keys[groups - 1] = last = keys[done];
    }
    merger->groups = groups;
    return done;
}

/* Numbers rows and records in the order of their keys, until the batch is full or either kind needs
 * more. A kind with none at hand has ended. */
static void number_both(WordMerger *merger, uint32_t *rows, uint32_t *records) {
    const uint32_t row_count = (uint32_t)min_u64(merger->rows.count, BATCH_ROWS);
    const uint64_t *const keys = merger->rows.keys;
    for (;;) {
        const uint64_t next =
            merger->record_count ? load_ordered(merger->records[*records].key.data) : UINT64_MAX;
        *rows +=
            number_keys(merger, keys + *rows, row_count - *rows, next, merger->row_ids + *rows);
        const bool is_records_turn = *rows < row_count ? keys[*rows] > next : !row_count;
        if (!merger->record_count || !is_records_turn ||
            !number_keys(merger, &next, 1, next, merger->record_ids + *records) ||
            ++*records == merger->record_count) {
            return;
        }
    }
}

static Status merge_rows(WordMerger *merger, uint32_t count, Error *err) {
    Batch values;
    TRY(row_words_unpack_values(merger->words, &merger->rows, count, &values, err));
    merger->rows.keys += count;
    merger->rows.order += count;
    merger->rows.count -= count;
    return states_add(merger->states, merger->row_ids, values, err);
}

static Status merge_run(States *states, uint32_t id, Text record, Error *err) {
    Run run;
    partial_run(record, &run);
    int64_t codes[PARTIAL_RUN_BYTES / sizeof(int64_t)];
    uint32_t ids[COUNT_OF(codes)];
    memcpy(codes, run.codes.data, run.codes.size);
    for (uint32_t i = 0; i < run_count(&run); i++) {
        ids[i] = id;
    }
    TRY(codes_decode(run.coding, codes, NULL, run_count(&run), &states->scratch, err));
    return bag_add(&states->bags[run.bag].bag, ids, &states->scratch, err);
}

static Status merge_records(WordMerger *merger, uint32_t count, Error *err) {
    uint32_t *const ids = merger->record_ids;
    uint32_t state_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Text record = merger->records[i].value;
        if (partial_is_run(record)) {
            TRY(merge_run(merger->states, ids[i], record, err));
        } else {
            ids[state_count] = ids[i];
            merger->cursors[state_count++] = partial_key(record).data + partial_key(record).size;
        }
    }
    merger->records += count;
    merger->record_count -= count;
    return states_merge(merger->states, ids, merger->cursors, state_count, err);
}

static Status merge_step(WordMerger *merger, bool *has_merged, Error *err) {
    TRY(merger->rows.count ? OK : word_sorter_next(merger->row_sorter, &merger->rows, err));
    TRY(merger->record_count
            ? OK
            : sorter_next(merger->record_sorter, &merger->records, &merger->record_count, err));
    uint32_t rows = 0;
    uint32_t records = 0;
    number_both(merger, &rows, &records);
    *has_merged = rows || records;
    TRY(rows ? merge_rows(merger, rows, err) : OK);
    return records ? merge_records(merger, records, err) : OK;
}

Status word_merger_next(WordMerger *merger, Batch *keys, Error *err) {
    states_clear(merger->states);
    merger->groups = 0;
    merger->most_groups = BATCH_ROWS;
    /* All at once, or the first few would be summed in the way that suits large groups. */
    TRY(states_resize(merger->states, BATCH_ROWS, err));
    for (bool has_merged = true; has_merged;) {
        TRY(merge_step(merger, &has_merged, err));
        if (merger->groups && states_bytes(merger->states) > merger->batch_bytes) {
            merger->most_groups = merger->groups;
        }
    }
    TRY(states_resize(merger->states, merger->groups, err));
    TRY(states_settle(merger->states, err));
    return row_words_unpack_keys(merger->words, merger->keys, merger->groups, keys, err);
}
