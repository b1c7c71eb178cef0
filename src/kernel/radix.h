/* Sorting keys of bytes in cache. */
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

typedef struct RadixKernels {
    /* Sorts by key, in the order of text_compare(). Equal keys keep their order. */
    void (*sort)(const char *bytes, RecordSpan *spans, uint32_t count, void *scratch);
} RadixKernels;

KERNEL_DECLARE(RadixKernels, radix);
