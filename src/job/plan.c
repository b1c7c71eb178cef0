/* Binds the first stage: the input's columns, the join, --let and --where. */
#include "job/plan.h"

Status bind_input(Frame *frame, const Inputs *inputs, Error *err) {
    const Schema *const schema = &inputs->schema;
    frame->runtime = inputs->runtime;
    frame->label = inputs_file(inputs, inputs->is_void ? 0 : inputs->first_file)->path;
    frame->has_names = schema->has_names;
    for (uint32_t i = 0; i < schema->count; i++) {
        TRY(frame_add_input(frame, &schema->columns[i], i, err));
    }
    for (uint32_t i = 0; i < inputs->options.null_count; i++) {
        const NullOption *const null = &inputs->options.nulls[i];
        uint32_t first = 0;
        if (null->column && !schema_find(schema, null->column, &first)) {
            continue;
        }
        for (uint32_t j = first; j < (null->column ? first + 1 : schema->count); j++) {
            TRY(frame_add_null(frame, j, null->value, err));
        }
    }
    return OK;
}

/* A misspelled --type or --null would otherwise do nothing, in silence. */
static Status check_column_option(const Plan *plan, const char *option, const char *column,
                                  Error *err) {
    uint32_t name = 0;
    if (!column) {
        return OK;
    }
    TRY(error_prefix(frame_find(&plan->frame, column, &name, err), err, "%s", option));
    if (column_position(column) && name >= plan->inputs.schema.count) {
        return fail_usage(err, "%s: a joined column goes by its name here, not %s", option, column);
    }
    return OK;
}

static Status bind_lets(Plan *plan, Error *err) {
    Frame *const frame = &plan->frame;
    const Scope scope = frame_scope(frame);
    for (uint32_t i = 0; i < BUFFER_COUNT(&plan->options->lets, NamedExpr); i++) {
        const NamedExpr *const let = &BUFFER_ITEMS(&plan->options->lets, NamedExpr)[i];
        uint32_t slot = 0;
        TRY(frame_compile(frame, let->expr, &scope, READ_VALUE, &slot, err));
        TRY(frame_add_name(frame, let->name, slot, true, err));
    }
    return OK;
}

Status plan_bind(Plan *plan, bool is_typed, Error *err) {
    const Options *const options = plan->options;
    Frame *const frame = &plan->frame;
    TRY(bind_input(frame, &plan->inputs, err));
    TRY(frame_add_origins(frame, err));
    TRY(options->join_path ? bind_join(plan, err) : OK);
    for (uint32_t i = 0; i < options->input.type_count; i++) {
        TRY(check_column_option(plan, "--type", options->input.types[i].column, err));
    }
    for (uint32_t i = 0; i < options->input.null_count; i++) {
        TRY(check_column_option(plan, "--null", options->input.nulls[i].column, err));
    }
    TRY(bind_lets(plan, err));
    const Scope scope = frame_scope(frame);
    plan->where = NO_SLOT;
    TRY(options->where ? frame_compile_condition(frame, options->where, &scope, &plan->where, err)
                       : OK);
    if (options->command != COMMAND_GROUPBY) {
        return bind_result(plan, frame, is_typed, err);
    }
    TRY(bind_grouping(plan, err));
    return bind_result(plan, &plan->grouping.frame, is_typed, err);
}

void plan_free(Plan *plan) {
    Result *const result = &plan->result;
    Grouping *const grouping = &plan->grouping;
    SlotList *const lists[] = {&result->groups,   &result->keys,   &result->columns,
                               &result->position, &grouping->keys, &grouping->values};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        slot_list_free(lists[i]);
    }
    Buffer *const buffers[] = {
        &result->rank_keys, &grouping->value_types, &grouping->aggregates, &grouping->columns,
        &plan->used,        &plan->right_types,     &plan->right_nulls,    &plan->right_used};
    frame_free(&grouping->frame);
    frame_free(&plan->frame);
    join_free(&plan->join);
    inputs_free(&plan->inputs);
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffer_free(buffers[i]);
    }
}
