/* Packed records in memory, and their order by key. Zero-initialise it. */
#pragma once

#include "kernel/radix.h"
#include "op/record.h"

/* The memory that sorting takes for each record, beside the record. */
enum { RECORD_LIST_OVERHEAD = sizeof(RecordSpan) + RADIX_SCRATCH };

/* About the memory that a record takes while it is sorted. */
static inline uint64_t record_weight(Record record) {
    return record.key.size + record.value.size + RECORD_LIST_OVERHEAD;
}

typedef struct RecordList {
    Buffer packed; /* under 4 GiB; the owner fills it */
    Buffer spans;
    Buffer scratch;
    uint32_t count; /* after sorting */
} RecordList;

Status record_list_sort(RecordList *list, Isa isa, Error *err);
void record_list_free(RecordList *list);

static inline Record record_list_at(const RecordList *list, uint32_t place) {
    const RecordSpan span = ((const RecordSpan *)list->spans.data)[place];
    const char *const key = list->packed.data + span.key_at;
    return (Record){{key, span.key_size}, {key + span.key_size, span.value_size}};
}
