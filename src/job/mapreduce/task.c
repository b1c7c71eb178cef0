#include "job/mapreduce/task.h"

#include "input/table.h"

void mpimr_emit(mpimr_task *task, const void *key, size_t key_size, const void *value,
                size_t value_size) {
    if (task->status != OK) {
        return;
    }
    if (key_size > MAX_ROW_BYTES || value_size > MAX_ROW_BYTES - key_size) {
        mpimr_fail(task, "an emitted key and value pass the limit of 64 MiB");
        return;
    }
    task->emit(task, (Text){key, key_size}, (Text){value, value_size});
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
