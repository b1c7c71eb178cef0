#include "job/mapreduce/reducer.h"

#include "job/mapreduce/shuffle_key.h"

enum { ROW_BYTES_HELD = 1 << 18 };

typedef struct Reducer {
    mpimr_values values; /* first, so that refill() can find the rest */
    mpimr_task task;
    Sorter *sorter;
    const Record *next;
    uint32_t left;
    bool is_exhausted;
    Buffer key;

    Output *output;
    bool needs_utf8;
    Vector columns[2];
    uint32_t rows;
    size_t row_bytes;
} Reducer;

static Status write_rows(Reducer *self, Error *err) {
    const uint32_t rows = self->rows;
    self->rows = 0;
    self->row_bytes = 0;
    self->columns[0].rows = rows;
    self->columns[1].rows = rows;
    const Vector *const columns[] = {&self->columns[0], &self->columns[1]};
    return rows ? output_add(self->output, (Batch){columns, rows}, err) : OK;
}

static Status add_row(Reducer *self, Text key, Text value, Error *err) {
    if (self->needs_utf8 && !(text_is_utf8(key) && text_is_utf8(value))) {
        return fail_data(err,
                         "the reducer emitted bytes that are not UTF-8, which this format needs");
    }
    for (size_t i = 0; !self->rows && i < COUNT_OF(self->columns); i++) {
        TRY(vector_prepare(&self->columns[i], STORE_TEXT, BATCH_ROWS, err));
    }
    TRY(vector_copy_text(&self->columns[0], self->rows, key, err));
    TRY(vector_copy_text(&self->columns[1], self->rows, value, err));
    self->row_bytes += key.size + value.size;
    return ++self->rows == BATCH_ROWS || self->row_bytes >= ROW_BYTES_HELD ? write_rows(self, err)
                                                                           : OK;
}

static void emit_row(mpimr_task *task, Text key, Text value) {
    task->status = add_row(task->target, key, value, task->err);
}

static inline bool has_record(Reducer *self) {
    if (!self->left && !self->is_exhausted && self->task.status == OK) {
        self->task.status = sorter_next(self->sorter, &self->next, &self->left, self->task.err);
        self->is_exhausted = !self->left;
    }
    return self->task.status == OK && self->left;
}

static inline bool refill(mpimr_values *values) {
    Reducer *const self = (Reducer *)values;
    if (!has_record(self) || !shuffle_key_is(self->next->key.data, buffer_text(&self->key))) {
        return false;
    }
    values->run = self->next++->value;
    self->left--;
    return true;
}

static void reduce_keys(Reducer *self, const mpimr_mapreduce *callbacks) {
    while (has_record(self)) {
        self->key.size = 0;
        char *const key = buffer_room(&self->key, self->next->key.size);
        if (!key) {
            self->task.status = fail_memory(self->task.err);
            return;
        }
        self->key.size = shuffle_key_read(key, self->next->key.data);
        self->values.run = self->next++->value;
        self->left--;
        callbacks->reduce(&self->task, (mpimr_bytes){key, self->key.size}, &self->values,
                          callbacks->context);
        /* The reducer need not have taken every value. */
        while (refill(&self->values)) {
        }
    }
}

Status reducer_run(const mpimr_mapreduce *callbacks, Sorter *sorter, Output *output,
                   bool needs_utf8, Error *err) {
    Reducer self = {.values.refill = refill,
                    .task = {emit_row, &self, .err = err},
                    .sorter = sorter,
                    .output = output,
                    .needs_utf8 = needs_utf8};
    if (callbacks->reduce_setup) {
        callbacks->reduce_setup(&self.task, callbacks->context);
    }
    reduce_keys(&self, callbacks);
    if (callbacks->reduce_cleanup) {
        callbacks->reduce_cleanup(&self.task, callbacks->context);
    }
    const Status status = self.task.status == OK ? write_rows(&self, err) : self.task.status;
    buffer_free(&self.key);
    vector_free(&self.columns[0]);
    vector_free(&self.columns[1]);
    return status;
}
