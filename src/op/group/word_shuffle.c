/* The shuffle of a grouper that has loose rows. They and the partial results go through a sorter
 * each, by the same words and to the same owners. */
#include "base/ordered.h"
#include "base/random.h"
#include "comm/comm.h"
#include "op/group/grouping.h"

#include <stdlib.h>

enum { ROWS_PER_SAMPLE = 256, MOST_SAMPLES = BATCH_ROWS / ROWS_PER_SAMPLE };
enum { BYTES_PER_VALUE = 128 }; /* in a bag, with room to spare */

typedef enum Walk { WALK_TO_SURVEY, WALK_TO_SAMPLE, WALK_TO_SEND } Walk;

static Status send_records(Grouper *grouper, const uint64_t *words, Error *err) {
    const PartialReader *const reader = &grouper->reader;
    char keys[BATCH_ROWS + VECTOR_PAD][sizeof *words];
    for (uint32_t i = 0; i < reader->count; i++) {
        store_ordered(keys[i], words[i]);
        grouper->records[i] = (Record){{keys[i], sizeof *keys}, reader->records[i]};
    }
    return sorter_add(grouper->word_merger->record_sorter, grouper->records, reader->count, err);
}

static void sample_records(Grouper *grouper, const uint64_t *words) {
    const PartialReader *const reader = &grouper->reader;
    for (uint32_t i = 0; i < reader->count; i++) {
        word_sorter_expect(grouper->word_merger->row_sorter, words[i],
                           reader->records[i].size / sizeof *words + 1);
    }
}

static Status walk_spool(Grouper *grouper, Spool *spool, Walk walk, Error *err) {
    PartialReader *const reader = grouping_start_reading(grouper, spool, walk == WALK_TO_SEND);
    for (;;) {
        TRY(partials_read(reader, err));
        if (!reader->count) {
            spool_rewind(spool);
            return OK;
        }
        CodedRows coded;
        const uint64_t *words = NULL;
        TRY(row_words_encode(grouper->words, reader->keys, NULL, &coded, err));
        TRY(walk == WALK_TO_SURVEY ? OK : row_words_pack(grouper->words, &coded, &words, err));
        if (walk == WALK_TO_SAMPLE) {
            sample_records(grouper, words);
        }
        TRY(walk == WALK_TO_SEND ? send_records(grouper, words, err) : OK);
    }
}

static Status walk_records(Grouper *grouper, Walk walk, Error *err) {
    row_words_restart(grouper->words);
    TRY(walk_spool(grouper, grouper->state_spool, walk, err));
    return walk_spool(grouper, grouper->run_spool, walk, err);
}

static Status sample_rows(Grouper *grouper, Error *err) {
    for (uint64_t draws = 0;;) {
        CodedRows coded;
        TRY(loose_rows_read(&grouper->loose, &coded, err));
        const uint32_t rows = coded.count;
        if (!rows) {
            return OK;
        }
        int64_t codes[WORD_ROW_WIDEST][MOST_SAMPLES];
        coded.count = (rows + ROWS_PER_SAMPLE - 1) / ROWS_PER_SAMPLE;
        coded.width = grouper->spec->key_count;
        for (uint32_t c = 0; c < coded.width; c++) {
            for (uint32_t i = 0; i < coded.count; i++) {
                codes[c][i] = coded.codes[c][random_below(random_at(0, draws + i), rows)];
            }
            coded.codes[c] = codes[c];
        }
        draws += coded.count;
        const uint64_t *words = NULL;
        TRY(row_words_pack(grouper->words, &coded, &words, err));
        for (uint32_t i = 0; i < coded.count; i++) {
            word_sorter_expect(grouper->word_merger->row_sorter, words[i], rows / coded.count);
        }
    }
}

static Status send_rows(Grouper *grouper, Error *err) {
    for (;;) {
        CodedRows coded;
        const uint64_t *columns[WORD_ROW_WIDEST];
        TRY(loose_rows_take(&grouper->loose, &coded, err));
        if (!coded.count) {
            return OK;
        }
        TRY(row_words_pack(grouper->words, &coded, columns, err));
        TRY(word_sorter_add(grouper->word_merger->row_sorter, columns, coded.count, err));
    }
}

static Status make_merger(Grouper *grouper, Error *err) {
    WordMerger *const merger = grouper->word_merger = calloc(1, sizeof *merger);
    if (!merger) {
        return fail_memory(err);
    }
    merger->states = &grouper->states;
    merger->words = grouper->words;
    merger->batch_bytes = grouping_batch_bytes(grouper);
    TRY(word_sorter_create(grouper->runtime, row_words_width(grouper->words), &merger->row_sorter,
                           err));
    TRY(sorter_create(grouper->runtime, word_sorter_route, merger->row_sorter,
                      &merger->record_sorter, err));
    TRY(walk_records(grouper, WALK_TO_SAMPLE, err));
    return sample_rows(grouper, err);
}

/* All of a group's values come to one rank here, so the other way must take any giants. */
static Status refuse_giants(Grouper *grouper, uint64_t loose_rows, Error *err) {
    Runtime *const runtime = grouper->runtime;
    const uint64_t fair =
        runtime->ranks > 1 ? loose_rows / (uint64_t)runtime->ranks / 2 : UINT64_MAX;
    uint64_t most = min_u64(grouper->share / BYTES_PER_VALUE, BAG_VALUES_MAX / 4);
    comm_combine(runtime, COMBINE_MIN, &most, 1);
    bool has_giant = false;
    TRY(word_sorter_find_heavy_key(grouper->word_merger->row_sorter, min_u64(most, fair) + 1,
                                   &has_giant, err));
    if (has_giant) {
        word_merger_free(grouper->word_merger);
        grouper->word_merger = NULL;
    }
    return OK;
}

Status word_shuffle_prepare(Grouper *grouper, Error *err) {
    Runtime *const runtime = grouper->runtime;
    uint64_t counts[] = {grouper->loose.count, grouper->partial_count};
    comm_combine(runtime, COMBINE_SUM, counts, COUNT_OF(counts));
    if (counts[0] <= counts[1]) {
        return OK;
    }
    Status status = grouping_need_words(grouper, err);
    status = status == OK ? walk_records(grouper, WALK_TO_SURVEY, err) : status;
    TRY(comm_agree(runtime, status, err));
    if (!row_words_agree(grouper->words, runtime)) {
        return OK;
    }
    TRY(comm_agree(runtime, make_merger(grouper, err), err));
    return grouper->states.bag_count ? refuse_giants(grouper, counts[0], err) : OK;
}

Status word_shuffle_run(Grouper *grouper, Error *err) {
    WordMerger *const merger = grouper->word_merger;
    TRY(word_sorter_plan(merger->row_sorter, err));
    TRY(word_sorter_finish(merger->row_sorter, send_rows(grouper, err), err));
    return sorter_finish(merger->record_sorter, walk_records(grouper, WALK_TO_SEND, err), err);
}
