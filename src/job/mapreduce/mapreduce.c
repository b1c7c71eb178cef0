#include "job/mapreduce/mapreduce.h"

#include "comm/comm.h"
#include "comm/pulse.h"
#include "job/mapreduce/collector.h"
#include "job/mapreduce/reducer.h"
#include "job/mapreduce/shuffle_key.h"

typedef struct Mapper {
    const Plan *plan;
    const mpimr_mapreduce *callbacks;
    mpimr_task task;
    Error failure; /* the task's */
    Arena arena;
    Vector *printed; /* per column */
    const Vector **texts;
    mpimr_bytes *cells;
} Mapper;

static Status task_status(const Mapper *mapper, Error *err) {
    if (mapper->task.status != OK) {
        *err = mapper->failure;
    }
    return mapper->task.status;
}

static Status start_rows(void *context, Error *err) {
    Mapper *const mapper = context;
    const uint32_t count = slot_list_count(&mapper->plan->result.columns);
    mapper->printed = arena_array(&mapper->arena, count, sizeof *mapper->printed);
    mapper->texts = arena_array(&mapper->arena, count, sizeof *mapper->texts);
    mapper->cells = arena_array(&mapper->arena, count, sizeof *mapper->cells);
    return mapper->printed && mapper->texts && mapper->cells ? OK : fail_memory(err);
}

static Status map_rows(void *context, Rows *rows, Error *err) {
    Mapper *const mapper = context;
    const mpimr_mapreduce *const callbacks = mapper->callbacks;
    const SlotList *const columns = &mapper->plan->result.columns;
    const uint32_t count = slot_list_count(columns);
    Batch batch;
    TRY(rows_batch(rows, columns, &batch, err));
    for (uint32_t i = 0; i < count; i++) {
        const Field *const field = &slot_list_fields(columns)[i];
        mapper->texts[i] = field_holds_text(field) ? batch.columns[i] : &mapper->printed[i];
        if (!field_holds_text(field)) {
            TRY(vector_format(&mapper->printed[i], batch.columns[i], field->type, err));
        }
    }
    for (uint32_t row = 0; row < batch.rows; row++) {
        for (uint32_t i = 0; i < count; i++) {
            mapper->cells[i] =
                (mpimr_bytes){mapper->texts[i]->texts[row], mapper->texts[i]->sizes[row]};
        }
        mapper->task.padded = (Text){mapper->cells[0].data, mapper->cells[0].size};
        if (callbacks->map_line) {
            callbacks->map_line(&mapper->task, mapper->cells[0], callbacks->context);
        } else {
            callbacks->map_row(&mapper->task, mapper->cells, count, callbacks->context);
        }
        mapper->task.padded.size = 0;
        if (mapper->task.status != OK) {
            cursor_blame(rows->cursor, rows_place(rows, row));
            return task_status(mapper, err);
        }
    }
    return OK;
}

static Status map_tasks(Mapper *mapper, Error *err) {
    Runtime *const runtime = mapper->plan->runtime;
    const mpimr_mapreduce *const callbacks = mapper->callbacks;
    const uint64_t first = slice_start(callbacks->tasks, runtime->rank, runtime->ranks);
    const uint64_t end = slice_start(callbacks->tasks, runtime->rank + 1, runtime->ranks);
    Pulse pulse;
    pulse_start(&pulse, runtime, "map", "tasks", callbacks->tasks);
    uint64_t number = first;
    while (number < end && mapper->task.status == OK && !pulse_says_stop(&pulse)) {
        callbacks->map_task(&mapper->task, number++, callbacks->context);
        pulse_beat(&pulse, number - first);
    }
    pulse_finish(&pulse, number - first,
                 mapper->task.status == OK ? FAILURE_NONE : FAILURE_IN_ROWS);
    return comm_agree(runtime, task_status(mapper, err), err);
}

static Status map(const Plan *plan, Pass pass, Collector *collector, Error *err) {
    const mpimr_mapreduce *const callbacks = &plan->options->mapreduce;
    Mapper mapper = {plan, callbacks, .task = {collector_emit, collector, .err = &mapper.failure}};
    if (callbacks->map_setup) {
        callbacks->map_setup(&mapper.task, callbacks->context);
    }
    Status status = comm_agree(plan->runtime, task_status(&mapper, err), err);
    if (status == OK) {
        pass.phase = "map";
        pass.cannot_repeat = callbacks->map_row != NULL;
        pass.sink = (Sink){&mapper, {&plan->result.columns}, start_rows, .take = map_rows};
        status = callbacks->map_task ? map_tasks(&mapper, err) : pass_run(&pass, err);
    }
    if (callbacks->map_cleanup) {
        callbacks->map_cleanup(&mapper.task, callbacks->context);
    }
    for (uint32_t i = 0; mapper.printed && i < slot_list_count(&plan->result.columns); i++) {
        vector_free(&mapper.printed[i]);
    }
    arena_free(&mapper.arena);
    TRY(status);
    TRY(task_status(&mapper, err));
    return collector_finish(collector, err);
}

Status mapreduce_execute(const Plan *plan, Pass pass, Output *output, Stopwatch *stopwatch,
                         Error *err) {
    static const Field FIELDS[] = {{.name = "key", .type = TYPE_TEXT},
                                   {.name = "value", .type = TYPE_TEXT}};
    static const OutputSchema SCHEMA = {.fields = FIELDS, .count = COUNT_OF(FIELDS)};
    Runtime *const runtime = plan->runtime;
    const Options *const options = plan->options;
    Sorter *sorter = NULL;
    Collector *collector = NULL;
    Status status = sorter_create(runtime, NULL, NULL, &sorter, err);
    if (status == OK) {
        sorter_keep_together(sorter, POSITION_BYTES);
        status = collector_create(runtime, &options->mapreduce, sorter, &collector, err);
    }
    status = comm_agree(runtime, status, err);
    status = status == OK ? comm_agree(runtime, map(plan, pass, collector, err), err) : status;
    collector_free(collector);
    stopwatch_enter(stopwatch, runtime, PHASE_SHUFFLE);
    status = status == OK ? sorter_finish(sorter, OK, err) : status;
    stopwatch_enter(stopwatch, runtime, PHASE_WRITE);
    status = status == OK ? comm_agree(runtime, output_begin(output, &SCHEMA, err), err) : status;
    if (status == OK) {
        const bool needs_utf8 = options->output.path && output_is_typed(output);
        status = reducer_run(&options->mapreduce, sorter, output, needs_utf8, err);
        status = comm_agree(runtime, status, err);
    }
    sorter_free(sorter);
    return status;
}
