/* What the callbacks of a custom MapReduce see. */
#pragma once

#include "base/vector.h"
#include "op/sorter.h"

/* A failure goes into the task. */
typedef void EmitFunction(mpimr_task *task, Text key, Text value);

struct mpimr_task {
    EmitFunction *emit;
    void *target;
    Status status; /* the first failure, after which pairs are dropped */
    Error *err;
    Text padded; /* the line or first cell being mapped, past whose end one may read */
};

/* A run of values: each has its size in one byte, or in four after LONG_VALUE. */
enum { LONG_VALUE = 255, LONG_VALUE_HEAD = 5 };

static inline size_t value_packed_size(size_t size) {
    return size + (size < LONG_VALUE ? 1 : LONG_VALUE_HEAD);
}

/* Most keys and values are a few bytes, for which a call of memcpy costs more than the copy. */
static inline void copy_bytes(char *restrict to, Text from) {
    const size_t size = from.size;
    if (size > 16) {
        memcpy(to, from.data, size);
    } else if (size >= 8) {
        memcpy(to, from.data, 8);
        memcpy(to + size - 8, from.data + size - 8, 8);
    } else if (size >= 4) {
        memcpy(to, from.data, 4);
        memcpy(to + size - 4, from.data + size - 4, 4);
    } else if (size) {
        to[0] = from.data[0];
        to[size / 2] = from.data[size / 2];
        to[size - 1] = from.data[size - 1];
    }
}

static inline void value_append(Buffer *run, Text value) {
    const size_t size = value_packed_size(value.size);
    char *const room = buffer_room(run, size);
    if (room) {
        *room = (char)min_u64(value.size, LONG_VALUE);
        memcpy(room + 1, &(uint32_t){(uint32_t)value.size}, sizeof(uint32_t));
        copy_bytes(room + size - value.size, value);
        run->size += size;
    }
}

static inline Text value_take(Text *run) {
    uint32_t size = (uint8_t)run->data[0];
    if (size == LONG_VALUE) {
        memcpy(&size, run->data + 1, sizeof size);
    }
    const size_t packed = value_packed_size(size);
    *run = (Text){run->data + packed, run->size - packed};
    return (Text){run->data - size, size};
}

struct mpimr_values {
    Text run;
    /* Sets the key's next run, if it has one. NULL when there is just the one. */
    bool (*refill)(mpimr_values *values);
};
