#include "job/mapreduce/collector.h"

#include "job/mapreduce/shuffle_key.h"
#include "job/rows.h"
#include "op/key_table.h"
#include "op/outbox.h"

#include <stdlib.h>

enum {
    STAGED_KEY_BYTES = 64 << 10,
    FIRST_LIMIT = 16 << 20,
    LAST_LIMIT = 1 << 30,
    LOOK_AHEAD = 16,
    RECORD_VALUE_BYTES = 16 << 10,
    /* When keys hardly repeat, this many times the pairs just seen go straight to the sorter. */
    BYPASS_FACTOR = 16
};

/* Values in the order emitted, with their keys' ids. */
typedef struct Log {
    Buffer ids; /* uint32_t */
    Buffer values;
} Log;

struct Collector {
    const mpimr_mapreduce *callbacks;
    size_t limit; /* of the log and the table together; it grows while combining pays */
    size_t budget;
    uint64_t position;
    uint64_t bypassing; /* pairs still to go */

    /* The keys of the last values, not yet looked up. */
    Buffer key_bytes;
    uint32_t key_sizes[BATCH_ROWS + VECTOR_PAD];
    const char *key_texts[BATCH_ROWS + VECTOR_PAD];
    uint32_t staged;

    KeyTable *table;
    Log log;
    Buffer runs;     /* the log's values by key */
    Buffer run_ends; /* uint32_t per key */
    Text combined_key;
    uint32_t combined_id;
    Outbox outbox;
};

static const Field KEY = {.name = "key", .type = TYPE_TEXT};

Status collector_create(Runtime *runtime, const mpimr_mapreduce *callbacks, Sorter *sorter,
                        Collector **collector, Error *err) {
    Collector *const self = *collector = calloc(1, sizeof *self);
    if (!self) {
        return fail_memory(err);
    }
    self->callbacks = callbacks;
    self->budget = min_u64(runtime_share(runtime) / 3, LAST_LIMIT);
    self->limit = min_u64(self->budget, FIRST_LIMIT);
    self->position = row_position(runtime, 0);
    self->outbox.sorter = sorter;
    return key_table_create(runtime, &KEY, 1, &self->table, err);
}

void collector_free(Collector *self) {
    if (!self) {
        return;
    }
    Buffer *const buffers[] = {&self->key_bytes, &self->log.ids,  &self->log.values,
                               &self->runs,      &self->run_ends, &self->outbox.bytes};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffer_free(buffers[i]);
    }
    key_table_free(self->table);
    free(self);
}

/* Starts a record in the outbox, to whose bytes the caller appends `size` bytes of values. */
static inline bool start_record(Collector *self, Text key, size_t size) {
    const size_t key_size = shuffle_key_size(key.size);
    char *const room = buffer_room(&self->outbox.bytes, key_size + size);
    if (room) {
        shuffle_key_write(room, key, self->position++);
        self->outbox.bytes.size += key_size;
    }
    return room;
}

static Status send_record(Collector *self, Text key, Text values, Error *err) {
    if (!start_record(self, key, values.size)) {
        return fail_memory(err);
    }
    buffer_append(&self->outbox.bytes, values.data, values.size);
    return outbox_count(&self->outbox, shuffle_key_size(key.size), values.size, err);
}

static Status send_pair(Collector *self, Text key, Text value, Error *err) {
    const size_t size = value_packed_size(value.size);
    if (!start_record(self, key, size)) {
        return fail_memory(err);
    }
    value_append(&self->outbox.bytes, value);
    return outbox_count(&self->outbox, shuffle_key_size(key.size), size, err);
}

static Status send_run(Collector *self, Text key, Text run, Error *err) {
    while (run.size > RECORD_VALUE_BYTES) {
        const char *const start = run.data;
        while (run.data - start < RECORD_VALUE_BYTES) {
            value_take(&run);
        }
        TRY(send_record(self, key, (Text){start, (size_t)(run.data - start)}, err));
    }
    return run.size ? send_record(self, key, run, err) : OK;
}

/* The packed size of the log's values if they all have the same, else 0. */
static size_t common_size(const Log *log) {
    const size_t count = log->ids.size / sizeof(uint32_t);
    const size_t size = count ? log->values.size / count : 0;
    if (!size || size > LONG_VALUE || size * count != log->values.size) {
        return 0;
    }
    uint32_t differences = 0;
    for (size_t at = 0; at < log->values.size; at += size) {
        differences |= (uint8_t)log->values.data[at] ^ (uint32_t)(size - 1);
    }
    return differences ? 0 : size;
}

/* With a `common` size, no value has to be read before the next can be found. */
static inline size_t size_at(const char *packed, size_t common) {
    return common ? common : value_packed_size(value_take(&(Text){packed, SIZE_MAX}).size);
}

/* A counting sort, which keeps each key's values in order. It empties the log. */
static Status sort_log(Collector *self, Error *err) {
    const uint32_t keys = key_table_size(self->table);
    const uint32_t count = BUFFER_COUNT(&self->log.ids, uint32_t);
    const uint32_t *const ids = BUFFER_ITEMS(&self->log.ids, uint32_t);
    uint32_t *const ends = (uint32_t *)buffer_room(&self->run_ends, keys * sizeof *ends);
    char *const runs = buffer_room(&self->runs, self->log.values.size);
    if (!ends || !runs) {
        return fail_memory(err);
    }
    memset(ends, 0, keys * sizeof *ends);
    const size_t common = common_size(&self->log);
    const char *at = self->log.values.data;
    for (uint32_t i = 0; i < count; i++) {
        const size_t size = size_at(at, common);
        ends[ids[i]] += (uint32_t)size;
        at += size;
    }
    for (uint32_t id = 0, start = 0; id < keys; id++) {
        const uint32_t size = ends[id];
        ends[id] = start;
        start += size;
    }
    at = self->log.values.data;
    for (uint32_t i = 0; i < count; i++) {
        if (i + 2 * LOOK_AHEAD < count) {
            __builtin_prefetch(&ends[ids[i + 2 * LOOK_AHEAD]]);
            __builtin_prefetch(runs + ends[ids[i + LOOK_AHEAD]], 1);
        }
        const size_t size = size_at(at, common);
        char *const to = runs + ends[ids[i]];
        ends[ids[i]] += (uint32_t)size;
        copy_bytes(to, (Text){at, size});
        at += size;
    }
    self->log.ids.size = 0;
    self->log.values.size = 0;
    return OK;
}

static inline Status log_combined(Collector *self, Text value, Error *err) {
    BUFFER_PUSH(&self->log.ids, self->combined_id);
    value_append(&self->log.values, value);
    return self->log.ids.failed || self->log.values.failed ? fail_memory(err) : OK;
}

static void emit_combined(mpimr_task *task, Text key, Text value) {
    Collector *const self = task->target;
    const bool is_same =
        key.size == self->combined_key.size &&
        (key.data == self->combined_key.data || text_equal(key, self->combined_key));
    task->status =
        is_same
            ? log_combined(self, value, task->err)
            : fail_usage(task->err, "the combiner emitted another key than the one it was given");
}

static Status combine_run(Collector *self, uint32_t id, Text key, Text run, Error *err) {
    self->combined_key = key;
    self->combined_id = id;
    Text rest = run;
    const Text first = value_take(&rest);
    if (!rest.size) {
        return log_combined(self, first, err);
    }
    mpimr_task task = {emit_combined, self, .err = err};
    self->callbacks->combine(&task, (mpimr_bytes){key.data, key.size}, &(mpimr_values){.run = run},
                             self->callbacks->context);
    return task.status;
}

/* Either combines each key's values back into the log, or sends them. */
static Status visit_runs(Collector *self, bool combines, Error *err) {
    TRY(sort_log(self, err));
    const uint32_t *const ends = BUFFER_ITEMS(&self->run_ends, uint32_t);
    const uint32_t total = key_table_size(self->table);
    for (uint32_t first = 0, start = 0; first < total; first += BATCH_ROWS) {
        uint32_t ids[BATCH_ROWS + VECTOR_PAD];
        const uint32_t count = (uint32_t)min_u64(BATCH_ROWS, total - first);
        for (uint32_t i = 0; i < count; i++) {
            ids[i] = first + i;
        }
        Batch keys;
        TRY(key_table_keys(self->table, ids, count, &keys, err));
        for (uint32_t i = 0; i < count; start = ends[first + i++]) {
            const Text key = vector_text(keys.columns[0], i);
            const Text run = {self->runs.data + start, ends[first + i] - start};
            if (run.size) {
                TRY(combines ? combine_run(self, first + i, key, run, err)
                             : send_run(self, key, run, err));
            }
        }
    }
    return OK;
}

static size_t held_bytes(const Collector *self) {
    return self->log.ids.size + self->log.values.size + key_table_bytes(self->table);
}

static Status shrink(Collector *self, bool is_last, Error *err) {
    const uint32_t pairs = BUFFER_COUNT(&self->log.ids, uint32_t);
    TRY(self->callbacks->combine ? visit_runs(self, true, err) : OK);
    if (BUFFER_COUNT(&self->log.ids, uint32_t) < pairs / 2) {
        /* Each round visits every key, so there must be room for several values of each. */
        const size_t wanted = held_bytes(self) / 2 * 3 + 2 * self->log.values.size;
        self->limit = min_u64(max_u64(self->limit, wanted), self->budget);
    }
    if (!is_last && held_bytes(self) < self->limit / 4 * 3) {
        return OK;
    }
    TRY(visit_runs(self, false, err));
    self->bypassing = key_table_size(self->table) > pairs / 2 ? BYPASS_FACTOR * (uint64_t)pairs : 0;
    self->limit = min_u64(self->limit, FIRST_LIMIT);
    key_table_clear(self->table);
    return OK;
}

static Status take_staged(Collector *self, Error *err) {
    const uint32_t count = self->staged;
    uint32_t *const ids =
        (uint32_t *)buffer_room(&self->log.ids, (BATCH_ROWS + VECTOR_PAD) * sizeof *ids);
    if (!ids || self->log.values.failed) {
        return fail_memory(err);
    }
    const char *at = self->key_bytes.data;
    for (uint32_t i = 0; i < count; at += self->key_sizes[i++]) {
        self->key_texts[i] = at;
    }
    self->staged = 0;
    self->key_bytes.size = 0;
    const Vector keys = {STORE_TEXT, count, .texts = self->key_texts, .sizes = self->key_sizes};
    self->log.ids.size += count * sizeof *ids;
    return key_table_insert(self->table, (Batch){&(const Vector *){&keys}, count}, ids, err);
}

__attribute__((noinline)) static Status end_batch(Collector *self, Error *err) {
    TRY(take_staged(self, err));
    return held_bytes(self) >= self->limit ? shrink(self, false, err) : OK;
}

void collector_emit(mpimr_task *task, Text key, Text value) {
    Collector *const self = task->target;
    if (self->bypassing) {
        self->bypassing--;
        task->status = send_pair(self, key, value, task->err);
        return;
    }
    char *const room = buffer_room(&self->key_bytes, key.size);
    if (!room) {
        task->status = fail_memory(task->err);
        return;
    }
    /* Keys differ in size, so an exact copy takes branches that cannot be predicted. */
    if ((uintptr_t)key.data - (uintptr_t)task->padded.data < task->padded.size) {
        put_padded_bytes(room, key);
    } else {
        copy_bytes(room, key);
    }
    self->key_bytes.size += key.size;
    self->key_sizes[self->staged++] = (uint32_t)key.size;
    value_append(&self->log.values, value);
    if (self->staged == BATCH_ROWS || self->key_bytes.size >= STAGED_KEY_BYTES ||
        self->log.values.size >= self->limit) {
        task->status = end_batch(self, task->err);
    }
}

Status collector_finish(Collector *self, Error *err) {
    TRY(self->staged ? take_staged(self, err) : OK);
    TRY(shrink(self, true, err));
    return outbox_flush(&self->outbox, err);
}
