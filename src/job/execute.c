#include "job/execute.h"

#include "comm/comm.h"
#include "comm/pulse.h"
#include "input/batch_table.h"
#include "job/mapreduce/mapreduce.h"

#include <stdlib.h>

/* Up to this many winners, a binary input is ranked by its keys alone and read again for them. */
enum { MAX_FETCHED_ROWS = 100000 };

typedef struct Execution {
    Plan *plan;
    Runtime *runtime;
    Stopwatch *stopwatch;
    Output *output;
    RankSpec rank_spec;
    const SlotList *payload;
    Ranker *ranker;
    uint64_t offered;
    GroupSpec group_spec;
    Grouper *grouper;
} Execution;

static void enter(Execution *run, Phase phase) {
    stopwatch_enter(run->stopwatch, run->runtime, phase);
}

static Status start_writing(void *context, Error *err) {
    Execution *const run = context;
    return output_begin(run->output, &run->plan->result.schema, err);
}

static Status write_rows(void *context, Rows *rows, Error *err) {
    const Execution *const run = context;
    Batch batch;
    TRY(rows_batch(rows, &run->plan->result.columns, &batch, err));
    return output_add(run->output, batch, err);
}

static bool has_no_reader(void *context) {
    return output_is_abandoned(((const Execution *)context)->output);
}

static Status start_ranking(void *context, Error *err) {
    Execution *const run = context;
    ranker_free(run->ranker);
    run->ranker = NULL;
    run->offered = 0;
    run->rank_spec.payload = slot_list_fields(run->payload);
    run->rank_spec.payload_count = slot_list_count(run->payload);
    return ranker_create(run->runtime, &run->rank_spec, &run->ranker, err);
}

static Status rank_rows(void *context, Rows *rows, Error *err) {
    Execution *const run = context;
    Batch groups;
    Batch keys;
    TRY(rows_batch(rows, &run->plan->result.groups, &groups, err));
    TRY(rows_batch(rows, &run->plan->result.keys, &keys, err));
    const uint32_t *wanted = NULL;
    uint32_t count = 0;
    const uint64_t first =
        rows->cursor->is_dealt ? rows->cursor->row : row_position(run->runtime, run->offered);
    run->offered += rows->count;
    TRY(ranker_offer(run->ranker, groups, keys, first, &wanted, &count, err));
    if (!count) {
        return OK;
    }
    rows_narrow(rows, wanted, count);
    Batch payload;
    TRY(rows_batch(rows, run->payload, &payload, err));
    return ranker_keep(run->ranker, payload, err);
}

static bool bound_ranking(void *context, Number *bound) {
    return ranker_bound(((const Execution *)context)->ranker, bound);
}

static Status rank(Execution *run, Pass pass, const SlotList *payload, Error *err) {
    const Result *const result = &run->plan->result;
    run->payload = payload;
    pass.sink = (Sink){.context = run,
                       .reads = {&result->groups, &result->keys, payload},
                       .start = start_ranking,
                       .take = rank_rows,
                       .bounded_slot = slot_list_at(&result->keys, 0),
                       .is_descending = run->rank_spec.keys[0].descending,
                       .bound = pass.positions ? NULL : bound_ranking,
                       .takes_any_blocks = !pass.join};
    TRY(pass_run(&pass, err));
    enter(run, PHASE_SHUFFLE);
    return ranker_finish(run->ranker, OK, err);
}

static Status list_winners(Execution *run, Buffer *positions, Error *err) {
    Batch batch = {0};
    do {
        TRY(ranker_next(run->ranker, &batch, err));
        for (uint32_t row = 0; row < batch.rows; row++) {
            const uint64_t position = (uint64_t)vector_number(batch.columns[0], row).coefficient;
            BUFFER_PUSH(positions, position);
        }
    } while (batch.rows && BUFFER_COUNT(positions, uint64_t) <= MAX_FETCHED_ROWS);
    return buffer_check(positions, err);
}

/* Leaves `winners` unallocated if ties make them too many. */
static Status share_winners(Execution *run, Buffer *winners, Error *err) {
    Buffer mine = {0};
    Status status = list_winners(run, &mine, err);
    if (comm_sum(run->runtime, BUFFER_COUNT(&mine, uint64_t)) <= MAX_FETCHED_ROWS) {
        status = comm_gather_all(run->runtime, status, buffer_text(&mine), winners, err);
    }
    buffer_free(&mine);
    if (status == OK && winners->size) {
        qsort(winners->data, BUFFER_COUNT(winners, uint64_t), sizeof(uint64_t), compare_u64);
    }
    return comm_agree(run->runtime, status, err);
}

/* A chunk of a column that is not ranked is then inflated only if it holds a winner. */
static Status rank_then_fetch(Execution *run, Pass pass, Error *err) {
    const Result *const result = &run->plan->result;
    TRY(rank(run, pass, &result->position, err));
    Buffer winners = {0};
    Status status = share_winners(run, &winners, err);
    if (status == OK) {
        enter(run, PHASE_WRITE);
        pass.phase = "fetch";
        pass.positions = BUFFER_ITEMS(&winners, uint64_t);
        pass.position_count = BUFFER_COUNT(&winners, uint64_t);
        pass.is_repeat = true;
        status = rank(run, pass, &result->columns, err);
    }
    buffer_free(&winners);
    return status;
}

static bool pays_to_fetch(const Execution *run, const Pass *pass) {
    const Result *const result = &run->plan->result;
    bool has_other_column = false;
    for (uint32_t i = 0, index = 0; i < slot_list_count(&result->columns); i++) {
        const uint32_t slot = slot_list_at(&result->columns, i);
        has_other_column |= frame_slot(pass->frame, slot)->kind != SLOT_ROW &&
                            !slot_list_find(&result->keys, slot, &index);
    }
    return has_other_column && pass->inputs->schema.is_binary && !pass->inputs->open &&
           !pass->join && !run->rank_spec.group_count && run->rank_spec.limit <= MAX_FETCHED_ROWS;
}

static Status drain_ranker(Execution *run, Pulse *pulse, uint64_t *written, Error *err) {
    TRY(start_writing(run, err));
    while (!has_no_reader(run) && !pulse_says_stop(pulse)) {
        Batch batch = {0};
        TRY(ranker_next(run->ranker, &batch, err));
        if (!batch.rows) {
            break;
        }
        TRY(output_add(run->output, batch, err));
        pulse_beat(pulse, *written += batch.rows);
    }
    return OK;
}

static Status go_on_writing(void *context, Error *err) {
    (void)context, (void)err;
    return OK;
}

static Status write_all_rows(Execution *run, Pass pass, Error *err) {
    pass.sink = (Sink){
        run, {&run->plan->result.columns}, start_writing, write_rows, .is_full = has_no_reader};
    /* Generating rows twice costs less than keeping a copy of them. */
    run->plan->result.schema.is_rehearsal =
        run->plan->options->command == COMMAND_GEN && output_wants_rehearsal(run->output);
    if (run->plan->result.schema.is_rehearsal) {
        Pass rehearsal = pass;
        rehearsal.phase = "measure";
        rehearsal.is_repeat = true;
        TRY(output_end_rehearsal(run->output, pass_run(&rehearsal, err), err));
        pass.sink.start = go_on_writing;
    }
    return pass_run(&pass, err);
}

static Status produce_result(Execution *run, Pass pass, Error *err) {
    const Result *const result = &run->plan->result;
    if (!run->rank_spec.key_count) {
        return write_all_rows(run, pass, err);
    }
    TRY(pays_to_fetch(run, &pass) ? rank_then_fetch(run, pass, err)
                                  : rank(run, pass, &result->columns, err));
    enter(run, PHASE_WRITE);
    Pulse pulse;
    pulse_start(&pulse, run->runtime, "write", "rows", 0);
    uint64_t written = 0;
    const Status status = drain_ranker(run, &pulse, &written, err);
    pulse_finish(&pulse, written, status == OK ? FAILURE_NONE : FAILURE_FOR_ALL);
    return comm_agree(run->runtime, status, err);
}

static Status start_grouping(void *context, Error *err) {
    Execution *const run = context;
    grouper_free(run->grouper);
    run->grouper = NULL;
    return grouper_create(run->runtime, &run->group_spec, &run->grouper, err);
}

static Status group_rows(void *context, Rows *rows, Error *err) {
    const Execution *const run = context;
    Batch keys;
    Batch values;
    TRY(rows_batch(rows, &run->plan->grouping.keys, &keys, err));
    TRY(rows_batch(rows, &run->plan->grouping.values, &values, err));
    return grouper_add(run->grouper, keys, values, err);
}

static Status next_groups(void *context, Batch *batch, Error *err) {
    return grouper_next(context, batch, err);
}

static Status group_then_produce(Execution *run, Pass pass, Error *err) {
    const Grouping *const grouping = &run->plan->grouping;
    pass.sink = (Sink){run,
                       {&grouping->keys, &grouping->values},
                       start_grouping,
                       .take = group_rows,
                       .takes_any_blocks = true};
    TRY(pass_run(&pass, err));
    enter(run, PHASE_SHUFFLE);
    TRY(grouper_finish(run->grouper, OK, err));
    enter(run, PHASE_WRITE);

    BatchTable groups = {.table.schema = {BUFFER_ITEMS(&grouping->columns, Column),
                                          BUFFER_COUNT(&grouping->columns, Column),
                                          .has_names = true},
                         .next = next_groups,
                         .context = run->grouper};
    Inputs inputs = {0};
    Status status = inputs_from_table(run->runtime, grouping->frame.label, &groups.table.schema,
                                      ROWS_ARE_LOCAL, batch_table_open, &groups, &inputs, err);
    inputs.is_made_up = true;
    status = comm_agree(run->runtime, status, err);
    if (status == OK) {
        const Pass over_groups = {"merge", &inputs, &grouping->frame, .condition = grouping->having,
                                  .bad_rows = pass.bad_rows};
        status = produce_result(run, over_groups, err);
    }
    inputs_free(&inputs);
    return status;
}

static Execution describe(Plan *plan) {
    const Options *const options = plan->options;
    const Result *const result = &plan->result;
    const Grouping *const grouping = &plan->grouping;
    return (Execution){
        .plan = plan,
        .runtime = plan->runtime,
        .rank_spec = {.groups = slot_list_fields(&result->groups),
                      .group_count = slot_list_count(&result->groups),
                      .keys = BUFFER_ITEMS(&result->rank_keys, RankKey),
                      .key_count = slot_list_count(&result->keys),
                      .limit = options->limit,
                      .ties = options->ties,
                      .distinct = options->distinct},
        .group_spec = {.keys = slot_list_fields(&grouping->keys),
                       .key_count = slot_list_count(&grouping->keys),
                       .values = BUFFER_ITEMS(&grouping->value_types, Type),
                       .value_count = slot_list_count(&grouping->values),
                       .aggregates = BUFFER_ITEMS(&grouping->aggregates, Aggregate),
                       .aggregate_count = BUFFER_COUNT(&grouping->aggregates, Aggregate)}};
}

Status execute(Plan *plan, Output *output, const BadRows *bad_rows, Stopwatch *stopwatch,
               Error *err) {
    const Options *const options = plan->options;
    const bool is_grouped = options->command == COMMAND_GROUPBY;
    Execution run = describe(plan);
    run.output = output;
    run.stopwatch = stopwatch;
    if (options->join_path) {
        enter(&run, PHASE_JOIN);
        TRY(join_load(&plan->join, &plan->inputs, &plan->frame, bad_rows, err));
    }
    enter(&run, PHASE_SCAN);
    const Pass pass = {.phase = options->command == COMMAND_GEN ? "write" : "scan",
                       .inputs = &plan->inputs,
                       .frame = &plan->frame,
                       .join = options->join_path ? &plan->join : NULL,
                       .condition = plan->where,
                       .uses_all = !is_grouped && !options->select.size,
                       .bad_rows = bad_rows};
    if (options->command == COMMAND_MAPREDUCE) {
        return mapreduce_execute(plan, pass, output, stopwatch, err);
    }
    const Status status =
        is_grouped ? group_then_produce(&run, pass, err) : produce_result(&run, pass, err);
    ranker_free(run.ranker);
    grouper_free(run.grouper);
    enter(&run, PHASE_WRITE);
    return status;
}
