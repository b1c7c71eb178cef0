#include "job/mapreduce/collector.h"

#include "job/rows.h"
#include "op/key_table.h"
#include "op/outbox.h"

#include <stdlib.h>

enum {
    STAGED_KEY_BYTES = 64 << 10,
    LARGEST_LOG = 16 << 20,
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
    size_t limit; /* of the log and the table together */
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
    Buffer record_key;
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
    self->limit = min_u64(runtime_share(runtime) / 3, LARGEST_LOG);
    self->position = row_position(runtime, 0);
    self->outbox.sorter = sorter;
    return key_table_create(runtime, &KEY, 1, &self->table, err);
}

void collector_free(Collector *self) {
    if (!self) {
        return;
    }
    Buffer *const buffers[] = {&self->key_bytes, &self->log.ids,    &self->log.values,  &self->runs,
                               &self->run_ends,  &self->record_key, &self->outbox.bytes};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffer_free(buffers[i]);
    }
    key_table_free(self->table);
    free(self);
}

static Status send_record(Collector *self, Text key, Text values, Error *err) {
    self->record_key.size = 0;
    shuffle_key_append(&self->record_key, key, self->position++);
    TRY(buffer_check(&self->record_key, err));
    return outbox_add(&self->outbox, buffer_text(&self->record_key), (Text){0}, values, err);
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
    Text rest = buffer_text(&self->log.values);
    for (uint32_t i = 0; i < count; i++) {
        ends[ids[i]] += (uint32_t)value_packed_size(value_take(&rest).size);
    }
    for (uint32_t id = 0, start = 0; id < keys; id++) {
        const uint32_t size = ends[id];
        ends[id] = start;
        start += size;
    }
    rest = buffer_text(&self->log.values);
    for (uint32_t i = 0; i < count; i++) {
        const char *const start = rest.data;
        const size_t size = value_packed_size(value_take(&rest).size);
        copy_bytes(runs + ends[ids[i]], (Text){start, size});
        ends[ids[i]] += (uint32_t)size;
    }
    self->log.ids.size = 0;
    self->log.values.size = 0;
    return OK;
}

static Status emit_combined(void *target, Text key, Text value, Error *err) {
    Collector *const self = target;
    if (key.size != self->combined_key.size ||
        (key.data != self->combined_key.data && !text_equal(key, self->combined_key))) {
        return fail_usage(err, "the combiner emitted another key than the one it was given");
    }
    BUFFER_PUSH(&self->log.ids, self->combined_id);
    value_append(&self->log.values, value);
    return self->log.ids.failed || self->log.values.failed ? fail_memory(err) : OK;
}

static Status combine_run(Collector *self, uint32_t id, Text key, Text run, Error *err) {
    self->combined_key = key;
    self->combined_id = id;
    Text rest = run;
    const Text first = value_take(&rest);
    if (!rest.size) {
        return emit_combined(self, key, first, err);
    }
    mpimr_task task = {emit_combined, self, OK, err};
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
    if (!is_last && held_bytes(self) < self->limit / 4 * 3) {
        return OK;
    }
    TRY(visit_runs(self, false, err));
    self->bypassing = key_table_size(self->table) > pairs / 2 ? BYPASS_FACTOR * (uint64_t)pairs : 0;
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
    if (!self->bypassing) {
        const Vector keys = {STORE_TEXT, count, .texts = self->key_texts, .sizes = self->key_sizes};
        self->log.ids.size += count * sizeof *ids;
        return key_table_insert(self->table, (Batch){&(const Vector *){&keys}, count}, ids, err);
    }
    Text rest = buffer_text(&self->log.values);
    for (uint32_t i = 0; i < count; i++) {
        const char *const start = rest.data;
        const Text value = {start, value_packed_size(value_take(&rest).size)};
        TRY(send_record(self, (Text){self->key_texts[i], self->key_sizes[i]}, value, err));
    }
    self->log.values.size = 0;
    self->bypassing -= min_u64(self->bypassing, count);
    return OK;
}

Status collector_emit(void *target, Text key, Text value, Error *err) {
    Collector *const self = target;
    char *const room = buffer_room(&self->key_bytes, key.size);
    if (!room) {
        return fail_memory(err);
    }
    copy_bytes(room, key);
    self->key_bytes.size += key.size;
    self->key_sizes[self->staged++] = (uint32_t)key.size;
    value_append(&self->log.values, value);
    if (self->staged < BATCH_ROWS && self->key_bytes.size < STAGED_KEY_BYTES &&
        self->log.values.size < self->limit) {
        return OK;
    }
    TRY(take_staged(self, err));
    return !self->bypassing && held_bytes(self) >= self->limit ? shrink(self, false, err) : OK;
}

Status collector_finish(Collector *self, Error *err) {
    TRY(self->staged ? take_staged(self, err) : OK);
    TRY(shrink(self, true, err));
    return outbox_flush(&self->outbox, err);
}
