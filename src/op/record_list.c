#include "op/record_list.h"

enum { SPANS_AT_ONCE = 1024 };

static Status find_spans(RecordList *list, Error *err) {
    list->spans.size = 0;
    const char *const start = list->packed.data;
    for (Text left = buffer_text(&list->packed); left.size;) {
        RecordSpan *const spans =
            (RecordSpan *)buffer_room(&list->spans, SPANS_AT_ONCE * sizeof *spans);
        if (!spans) {
            return fail_memory(err);
        }
        size_t count = 0;
        for (; count < SPANS_AT_ONCE && left.size; count++) {
            const Record record = record_take(&left);
            spans[count] = (RecordSpan){(uint32_t)(record.key.data - start),
                                        (uint32_t)record.key.size, (uint32_t)record.value.size};
        }
        list->spans.size += count * sizeof *spans;
    }
    return OK;
}

Status record_list_sort(RecordList *list, Isa isa, Error *err) {
    list->count = 0;
    TRY(buffer_check(&list->packed, err));
    TRY(find_spans(list, err));
    const size_t count = list->spans.size / sizeof(RecordSpan);
    if (!buffer_room(&list->scratch, count * RADIX_SCRATCH)) {
        return fail_memory(err);
    }
    list->count = (uint32_t)count;
    if (count) {
        radix_kernels(isa)->sort(list->packed.data, (RecordSpan *)list->spans.data, list->count,
                                 list->scratch.data);
    }
    return OK;
}

void record_list_free(RecordList *list) {
    buffer_free(&list->packed);
    buffer_free(&list->spans);
    buffer_free(&list->scratch);
    list->count = 0;
}
