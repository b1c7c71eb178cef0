/* Merges a rank's sorted loose rows and its sorted partial results, whose keys are the same words,
 * a batch of whole groups at a time. */
#pragma once

#include "op/group/partials.h"
#include "op/group/row_words.h"
#include "op/sorter.h"

/* Allocate it zeroed, and set the first five members. */
typedef struct WordMerger {
    WordSorter *row_sorter;
    Sorter *record_sorter;
    States *states;
    RowWords *words;
    uint64_t batch_bytes; /* a batch ends once its states are this large */

    /* Not merged yet. */
    WordRows rows;
    const Record *records;
    uint32_t record_count;

    uint32_t groups, most_groups;
    uint64_t keys[BATCH_ROWS];
    uint32_t row_ids[BATCH_ROWS + VECTOR_PAD];
    uint32_t record_ids[RECORD_BATCH];
    const char *cursors[RECORD_BATCH];
} WordMerger;

void word_merger_free(WordMerger *merger); /* with its sorters; NULL is fine */
/* Fills the states with the next groups, none at the end. */
Status word_merger_next(WordMerger *merger, Batch *keys, Error *err);
