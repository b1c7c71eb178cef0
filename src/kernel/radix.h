/* Sorting keys of bytes, or of one word, in cache. */
#pragma once

#include "kernel/isa.h"

/* Where a record lies in a padded run of bytes. Its value follows its key. */
typedef struct RecordSpan {
    uint32_t key_at;
    uint32_t key_size;
    uint32_t value_size;
} RecordSpan;

/* Bytes of scratch memory, aligned to 8, that sorting needs for each record. */
enum { RADIX_SCRATCH = 28 };
/* The same for each row, and that with the results. */
enum { RADIX_ROW_SCRATCH = 16, RADIX_ROW_OVERHEAD = RADIX_ROW_SCRATCH + 12 };

typedef struct RadixKernels {
    /* Sorts by key, in the order of text_compare(). Equal keys keep their order. */
    void (*sort)(const char *bytes, RecordSpan *spans, uint32_t count, void *scratch);
    /* For rows that start with a word: those keys, rising, and the index of each one's row. */
    void (*sort_rows)(const char *rows, size_t row_bytes, uint32_t count, uint64_t *keys,
                      uint32_t *order, void *scratch);
} RadixKernels;

KERNEL_DECLARE(RadixKernels, radix);
