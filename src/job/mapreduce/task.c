#include "job/mapreduce/task.h"

#include "base/ordered.h"
#include "input/table.h"

enum { END = 0, ESCAPE = 1 };

void mpimr_emit(mpimr_task *task, const void *key, size_t key_size, const void *value,
                size_t value_size) {
    if (task->status != OK) {
        return;
    }
    task->status =
        key_size > MAX_ROW_BYTES || value_size > MAX_ROW_BYTES - key_size
            ? fail_data(task->err, "an emitted key and value pass the limit of 64 MiB")
            : task->emit(task->target, (Text){key, key_size}, (Text){value, value_size}, task->err);
}

int mpimr_next_value(mpimr_values *values, mpimr_bytes *value) {
    if (!values->run.size && !(values->refill && values->refill(values))) {
        return 0;
    }
    const Text text = value_take(&values->run);
    *value = (mpimr_bytes){text.data, text.size};
    return 1;
}

void mpimr_fail(mpimr_task *task, const char *message) {
    if (task->status == OK) {
        task->status = fail_data(task->err, "%s", message ? message : "a callback failed");
    }
}

static bool has_low_byte(Text padded) {
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    uint64_t found = 0;
    for (size_t at = 0; at < padded.size; at += sizeof found) {
        const uint64_t word = load_u64(padded.data + at);
        found |= (word - (ESCAPE + 1) * ones) & ~word & 0x80 * ones &
                 load_u64(leading_bytes_mask(padded.size - at));
    }
    return found;
}

void shuffle_key_append(Buffer *out, Text key, uint64_t position) {
    char *const room = buffer_room(out, 2 * key.size + 1 + POSITION_BYTES);
    if (!room) {
        return;
    }
    char *end = room;
    if (has_low_byte(key)) {
        for (size_t i = 0; i < key.size; i++) {
            const bool is_low = (uint8_t)key.data[i] <= ESCAPE;
            *end = ESCAPE;
            end += is_low;
            *end++ = (char)(key.data[i] + is_low);
        }
    } else {
        end = put_padded_bytes(room, key);
    }
    *end++ = END;
    store_ordered(end, position);
    out->size += (size_t)(end - room) + POSITION_BYTES;
}

Text shuffle_key_read(Text escaped, Buffer *room) {
    escaped.size--;
    char *const key = has_low_byte(escaped) ? buffer_room(room, escaped.size) : NULL;
    if (!key) {
        return escaped;
    }
    size_t size = 0;
    for (size_t i = 0; i < escaped.size; i++) {
        const bool is_low = escaped.data[i] == ESCAPE;
        i += is_low;
        key[size++] = (char)(escaped.data[i] - is_low);
    }
    return (Text){key, size};
}
