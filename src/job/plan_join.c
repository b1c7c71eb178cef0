/* Binds a join's keys, and adds the right side's columns to the job's. */
#include "job/plan.h"

#include "base/name_set.h"

static bool goes_by_value(const Column *column) {
    return column->field.type != TYPE_TEXT && (column->is_declared || !column->field.is_cell);
}

/* Text meets a binary key by its printed form, unless --type asks for values. */
static Reading choose_reading(const Column *left, const Column *right) {
    const Column *const declared = left->is_declared ? left : right->is_declared ? right : NULL;
    const bool is_same_kind = (left->field.type == TYPE_DATE) == (right->field.type == TYPE_DATE);
    const Column *const deciding =
        goes_by_value(left) && goes_by_value(right) && is_same_kind ? left : declared;
    if (!deciding || !goes_by_value(deciding)) {
        return READ_TEXT;
    }
    return deciding->field.type == TYPE_DATE ? READ_DATE : READ_NUMBER;
}

static Status bind_key(Plan *plan, const JoinKeyOption *key, bool *is_key, Error *err) {
    Join *const join = &plan->join;
    uint32_t left = 0;
    uint32_t right = 0;
    TRY(frame_find(&plan->frame, key->left, &left, err));
    TRY(frame_find(&join->frame, key->right, &right, err));
    is_key[right] = true;
    const Reading reading =
        choose_reading(frame_column(&plan->frame, left), frame_column(&join->frame, right));
    uint32_t slot = 0;
    TRY(frame_read(&plan->frame, left, reading, &slot, err));
    TRY(slot_list_add(&join->left_keys, &plan->frame, slot, err));
    TRY(frame_read(&join->frame, right, reading, &slot, err));
    return slot_list_add(&join->right_keys, &join->frame, slot, err);
}

static Status add_right_columns(Plan *plan, const bool *is_key, Error *err) {
    Frame *const frame = &plan->frame;
    const Join *const join = &plan->join;
    NameSet taken;
    TRY(name_set_init(&taken, &frame->arena,
                      frame_name_count(frame) + frame_name_count(&join->frame), err));
    uint32_t position = 0;
    for (uint32_t i = 0; i < frame_name_count(frame); i++) {
        position += !frame_column(frame, i)->is_hidden;
        name_set_take(&taken, frame_column(frame, i)->field.name);
    }
    for (uint32_t i = 0; i < frame_name_count(&join->frame); i++) {
        Column column = *frame_column(&join->frame, i);
        /* The right keys can still be named, which tells the rows that found no match. */
        column.is_hidden |= is_key[i] || join->inputs.is_void;
        position += !column.is_hidden;
        const char **const name = &column.field.name;
        if (!join->frame.has_names && !column.is_hidden) {
            *name = arena_printf(&frame->arena, "c%u", position);
        }
        while (*name && !name_set_take(&taken, *name)) {
            *name = arena_printf(&frame->arena, "right_%s", *name);
        }
        TRY(*name ? frame_add_joined(frame, &column, i, err) : fail_memory(err));
    }
    return OK;
}

Status bind_join(Plan *plan, Error *err) {
    const Options *const options = plan->options;
    Frame *const frame = &plan->frame;
    Join *const join = &plan->join;
    join->keeps_unmatched = options->is_left_join;
    TRY(bind_input(&join->frame, &join->inputs, err));
    frame->right = &join->frame;
    bool *const is_key = arena_array(&frame->arena, frame_name_count(&join->frame), sizeof(bool));
    if (!is_key) {
        return fail_memory(err);
    }
    for (uint32_t i = 0; i < BUFFER_COUNT(&options->join_keys, JoinKeyOption); i++) {
        TRY(bind_key(plan, &BUFFER_ITEMS(&options->join_keys, JoinKeyOption)[i], is_key, err));
    }
    TRY(add_right_columns(plan, is_key, err));
    frame->label = arena_printf(&frame->arena, "%s or %s", frame->label, join->frame.label);
    return frame->label ? OK : fail_memory(err);
}
