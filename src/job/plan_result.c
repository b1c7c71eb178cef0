/* Binds the last stage: what is ranked, and what is written. */
#include "job/plan.h"

static Status add_rank_key(Result *result, const Frame *frame, uint32_t slot, bool descending,
                           Error *err) {
    const RankKey key = {field_holds_text(&frame_slot(frame, slot)->field), descending};
    BUFFER_PUSH(&result->rank_keys, key);
    TRY(buffer_check(&result->rank_keys, err));
    return slot_list_add(&result->keys, frame, slot, err);
}

static Status bind_order(Plan *plan, Frame *frame, const OrderOption *order, Error *err) {
    uint32_t name = 0;
    uint32_t slot = 0;
    if (frame == &plan->grouping.frame && strchr(order->column, '(') &&
        !frame_has(frame, order->column, &name)) {
        const Expr *expr = NULL;
        TRY(expr_parse(&frame->arena, order->column, &expr, err));
        TRY(bind_over_groups(plan, expr, READ_ORDERED, &slot, err));
    } else {
        TRY(frame_find(frame, order->column, &name, err));
        TRY(frame_read(frame, name, READ_ORDERED, &slot, err));
    }
    return add_rank_key(&plan->result, frame, slot, order->descending, err);
}

static bool is_group_key(const Plan *plan, uint32_t name) {
    const Buffer *const groups = &plan->options->groups;
    for (uint32_t i = 0, key = 0; i < BUFFER_COUNT(groups, char *); i++) {
        if (frame_has(&plan->frame, BUFFER_ITEMS(groups, const char *)[i], &key) && key == name) {
            return true;
        }
    }
    return false;
}

static Status fail_no_default(const Plan *plan, const Buffer *candidates, Error *err) {
    enum { LISTED = 24 };
    const char *const *const names = BUFFER_ITEMS(candidates, const char *);
    const uint32_t count = BUFFER_COUNT(candidates, char *);
    Buffer text = {0};
    buffer_printf(&text, count ? "several number columns (" : "no number column");
    for (uint32_t i = 0; i < count && i <= LISTED; i++) {
        buffer_printf(&text, "%s%s", i ? ", " : "",
                      i < LISTED ? text_excerpt(text_of(names[i])).text : "...");
    }
    buffer_printf(&text, "%s; say what to rank by, as in:\n  mpimr topn --by ", count ? ")" : "");
    buffer_append_shell_word(
        &text, text_of(count ? names[count - 1] : frame_column(&plan->frame, 0)->field.name));
    buffer_append(&text, plan->options->typed.data, plan->options->typed.size);
    error_set(err, MPIMR_ERROR_USAGE, "%s has %s", plan->frame.label, buffer_string(&text));
    buffer_free(&text);
    return MPIMR_ERROR_USAGE;
}

/* The table's signal, else its only number column. Empty columns count only if all are empty. */
static Status find_default_key(const Plan *plan, const char **key, Error *err) {
    const Frame *const frame = &plan->frame;
    *key = plan->inputs.schema.signal;
    if (*key) {
        return OK;
    }
    bool has_values = false;
    for (uint32_t i = 0; i < frame_name_count(frame); i++) {
        has_values |= !frame_column(frame, i)->is_hidden && frame_column(frame, i)->has_values;
    }
    Buffer candidates = {0};
    for (uint32_t i = 0; i < frame_name_count(frame); i++) {
        const Column *const column = frame_column(frame, i);
        if (!column->is_hidden && type_is_number(column->field.type) &&
            column->has_values == has_values && !is_group_key(plan, i)) {
            BUFFER_PUSH(&candidates, column->field.name);
        }
    }
    Status status = buffer_check(&candidates, err);
    const uint32_t count = BUFFER_COUNT(&candidates, char *);
    if (status == OK && (count == 1 || (count && !has_values))) {
        *key = BUFFER_ITEMS(&candidates, const char *)[0];
    } else if (status == OK) {
        status = fail_no_default(plan, &candidates, err);
    }
    buffer_free(&candidates);
    return status;
}

static Status bind_ranking(Plan *plan, Frame *frame, Error *err) {
    const Options *const options = plan->options;
    Result *const result = &plan->result;
    uint32_t slot = 0;
    const Slot position = {SLOT_POSITION,
                           {.name = "position", .type = TYPE_INT64},
                           .source = NO_SLOT,
                           .column = NO_SLOT};
    TRY(frame_add_slot(frame, position, &slot, err));
    TRY(slot_list_add(&result->position, frame, slot, err));
    for (uint32_t i = 0; i < BUFFER_COUNT(&options->order, OrderOption); i++) {
        TRY(bind_order(plan, frame, &BUFFER_ITEMS(&options->order, OrderOption)[i], err));
    }
    if (options->command != COMMAND_TOPN) {
        const bool keeps_first = !options->order.size && options->limit != NO_LIMIT;
        return keeps_first ? add_rank_key(result, frame, slot, false, err) : OK;
    }
    for (uint32_t i = 0; i < BUFFER_COUNT(&options->groups, char *); i++) {
        uint32_t name = 0;
        TRY(frame_find(frame, BUFFER_ITEMS(&options->groups, const char *)[i], &name, err));
        TRY(frame_read_key(frame, name, &slot, err));
        TRY(slot_list_add(&result->groups, frame, slot, err));
    }
    if (options->order.size) {
        return OK;
    }
    OrderOption order = {.descending = true};
    TRY(find_default_key(plan, &order.column, err));
    return bind_order(plan, frame, &order, err);
}

static Status add_output(Plan *plan, Frame *frame, uint32_t name, bool is_typed, Error *err) {
    SlotList *const columns = &plan->result.columns;
    const char *const title = frame_column(frame, name)->field.name;
    uint32_t slot = 0;
    TRY(frame_read_output(frame, name, is_typed, &slot, err));
    TRY(slot_list_add(columns, frame, slot, err));
    slot_list_fields(columns)[slot_list_count(columns) - 1].name = title;
    const char *const signal = plan->inputs.schema.signal;
    if (signal && strcmp(title, signal) == 0) {
        plan->result.schema.signal = signal;
    }
    return OK;
}

Status bind_result(Plan *plan, Frame *frame, bool is_typed, Error *err) {
    TRY(bind_ranking(plan, frame, err));
    const Buffer *const select = &plan->options->select;
    for (uint32_t i = 0; i < BUFFER_COUNT(select, char *); i++) {
        uint32_t name = 0;
        TRY(frame_find(frame, BUFFER_ITEMS(select, const char *)[i], &name, err));
        TRY(add_output(plan, frame, name, is_typed, err));
    }
    for (uint32_t name = 0; !select->size && name < frame_name_count(frame); name++) {
        const Column *const column = frame_column(frame, name);
        if (!column->is_hidden) {
            TRY(add_output(plan, frame, name, is_typed, err));
        } else if (column->refusal) {
            runtime_notice(plan->runtime, "%s; left out", column->refusal);
        }
    }
    OutputSchema *const schema = &plan->result.schema;
    const Command command = plan->options->command;
    schema->fields = slot_list_fields(&plan->result.columns);
    schema->count = slot_list_count(&plan->result.columns);
    schema->has_names = plan->frame.has_names;
    schema->may_stream = command == COMMAND_CONVERT || command == COMMAND_GEN;
    return OK;
}
