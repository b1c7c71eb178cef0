#include "job/frame.h"

#include "input/cursor.h"

/* The forms in which a name can be read. Each is one slot, made when first asked for. */
typedef enum View { VIEW_STORED, VIEW_NUMBER, VIEW_DATE, VIEW_PRINTED, VIEW_RESPELLED, VIEWS } View;

typedef struct Binding {
    uint32_t right_name; /* for a joined column, else NO_SLOT */
    uint32_t views[VIEWS];
} Binding;

static Binding *binding_of(const Frame *frame, uint32_t name) {
    return &BUFFER_ITEMS(&frame->bindings, Binding)[name];
}

static Binding new_binding(uint32_t right_name, uint32_t stored) {
    return (Binding){right_name, {stored, NO_SLOT, NO_SLOT, NO_SLOT, NO_SLOT}};
}

static Status add_binding(Frame *frame, const Column *column, Binding binding, Error *err) {
    if (!buffer_room(&frame->columns, sizeof *column) ||
        !buffer_room(&frame->bindings, sizeof binding)) {
        return fail_memory(err);
    }
    BUFFER_PUSH(&frame->columns, *column);
    BUFFER_PUSH(&frame->bindings, binding);
    return OK;
}

Status frame_add_slot(Frame *frame, Slot slot, uint32_t *index, Error *err) {
    *index = BUFFER_COUNT(&frame->slots, Slot);
    BUFFER_PUSH(&frame->slots, slot);
    return buffer_check(&frame->slots, err);
}

Status frame_add_input(Frame *frame, const Column *column, uint32_t index, Error *err) {
    const Slot loaded = {SLOT_LOADED, column->field, .source = NO_SLOT, .column = index,
                         .use = USE_ANY};
    uint32_t slot = 0;
    TRY(frame_add_slot(frame, loaded, &slot, err));
    return add_binding(frame, column, new_binding(NO_SLOT, slot), err);
}

Status frame_add_joined(Frame *frame, const Column *column, uint32_t index, Error *err) {
    return add_binding(frame, column, new_binding(index, NO_SLOT), err);
}

Status frame_add_name(Frame *frame, const char *name, uint32_t slot, bool replaces, Error *err) {
    Column column = {.field = frame_slot(frame, slot)->field, .has_values = true};
    column.field.name = name;
    for (uint32_t i = 0; replaces && i < frame_name_count(frame); i++) {
        if (strcmp(frame_column(frame, i)->field.name, name) == 0) {
            *frame_column(frame, i) = column;
            *binding_of(frame, i) = new_binding(NO_SLOT, slot);
            return OK;
        }
    }
    return add_binding(frame, &column, new_binding(NO_SLOT, slot), err);
}

Status frame_add_origins(Frame *frame, Error *err) {
    static const Slot ORIGINS[] = {
        {SLOT_ROW, {.name = "_row", .type = TYPE_INT64}, .source = NO_SLOT, .column = NO_SLOT},
        {SLOT_FILE, {.name = "_file", .type = TYPE_TEXT}, .source = NO_SLOT, .column = NO_SLOT},
        {SLOT_FILE_ROW,
         {.name = "_file_row", .type = TYPE_INT64},
         .source = NO_SLOT,
         .column = NO_SLOT}};
    for (size_t i = 0; i < COUNT_OF(ORIGINS); i++) {
        uint32_t slot = 0;
        TRY(frame_add_slot(frame, ORIGINS[i], &slot, err));
        const Column column = {.field = ORIGINS[i].field, .has_values = true, .is_hidden = true};
        TRY(add_binding(frame, &column, new_binding(NO_SLOT, slot), err));
    }
    return OK;
}

Status frame_add_null(Frame *frame, uint32_t name, const char *value, Error *err) {
    uint32_t *const stored = &binding_of(frame, name)->views[VIEW_STORED];
    Slot slot = *frame_slot(frame, *stored);
    if (slot.kind != SLOT_NULLED) {
        slot.kind = SLOT_NULLED;
        slot.source = *stored;
        TRY(frame_add_slot(frame, slot, stored, err));
    }
    Buffer *const nulls = &frame_slot(frame, *stored)->nulls;
    BUFFER_PUSH(nulls, value);
    return buffer_check(nulls, err);
}

void frame_free(Frame *frame) {
    for (uint32_t i = 0; i < BUFFER_COUNT(&frame->slots, Slot); i++) {
        program_free(frame_slot(frame, i)->program);
        buffer_free(&frame_slot(frame, i)->nulls);
    }
    buffer_free(&frame->columns);
    buffer_free(&frame->bindings);
    buffer_free(&frame->slots);
    slot_list_free(&frame->joined);
    arena_free(&frame->arena);
}

static Slot derive(const Frame *frame, uint32_t source, View view) {
    const Slot *const from = frame_slot(frame, source);
    const bool has_column = from->kind == SLOT_LOADED || from->kind == SLOT_NULLED;
    Slot slot = {.kind = SLOT_PARSED,
                 .field = from->field,
                 .source = source,
                 .column = has_column ? from->column : NO_SLOT};
    if (view == VIEW_RESPELLED) {
        slot.kind = SLOT_RESPELLED;
        slot.field.style = (CellStyle){0};
        return slot;
    }
    slot.kind = view == VIEW_PRINTED ? SLOT_PRINTED : SLOT_PARSED;
    slot.field.type = view == VIEW_PRINTED ? TYPE_TEXT
                      : view == VIEW_DATE  ? TYPE_DATE
                                           : TYPE_NUMBER;
    slot.field.is_cell = false;
    slot.use = view == VIEW_DATE ? USE_DATE : view == VIEW_NUMBER ? USE_NUMBER : 0;
    return slot;
}

static Status get_view(Frame *frame, uint32_t name, View view, uint32_t *slot, Error *err) {
    Binding *const binding = binding_of(frame, name);
    if (binding->views[view] == NO_SLOT) {
        Slot made;
        if (binding->right_name == NO_SLOT) {
            made = derive(frame, binding->views[VIEW_STORED], view);
        } else {
            /* The right side parses its own cells, so that its bad rows have their own lines. */
            uint32_t theirs = 0;
            TRY(get_view(frame->right, binding->right_name, view, &theirs, err));
            made = (Slot){SLOT_JOINED, frame_slot(frame->right, theirs)->field, .source = NO_SLOT,
                          .column = slot_list_count(&frame->joined)};
            TRY(slot_list_add(&frame->joined, frame->right, theirs, err));
        }
        made.field.name = frame_column(frame, name)->field.name;
        TRY(frame_add_slot(frame, made, &binding->views[view], err));
    }
    *slot = binding->views[view];
    return OK;
}

static Status read_view(Frame *frame, uint32_t name, View view, uint8_t use, uint32_t *slot,
                        Error *err) {
    use |= USE_ANY | (view == VIEW_NUMBER ? USE_NUMBER : 0) | (view == VIEW_DATE ? USE_DATE : 0);
    TRY(column_check_use(frame_column(frame, name), use, err));
    return get_view(frame, name, view, slot, err);
}

static Status read_as(Frame *frame, uint32_t name, bool as_date, uint8_t use, uint32_t *slot,
                      Error *err) {
    const Column *const column = frame_column(frame, name);
    const Field *const field = &column->field;
    const bool is_other_kind =
        as_date ? field->type != TYPE_DATE && !field_holds_text(field) : field->type == TYPE_DATE;
    if (is_other_kind) {
        return fail_usage(err, "column %s holds %s, not %s",
                          text_excerpt(text_of(field->name)).text, as_date ? "numbers" : "dates",
                          as_date ? "dates" : "numbers");
    }
    const View parsed = as_date ? VIEW_DATE : VIEW_NUMBER;
    return read_view(frame, name, field_holds_text(field) ? parsed : VIEW_STORED, use, slot, err);
}

Status frame_read(Frame *frame, uint32_t name, Reading reading, uint32_t *slot, Error *err) {
    const Field *const field = &frame_column(frame, name)->field;
    const uint8_t use = reading == READ_ORDERED ? USE_ORDER : 0;
    switch (reading) {
    case READ_VALUE:
    case READ_ORDERED:
        return field->type == TYPE_TEXT
                   ? read_view(frame, name, VIEW_STORED, use, slot, err)
                   : read_as(frame, name, field->type == TYPE_DATE, use, slot, err);
    case READ_NUMBER:
    case READ_DATE:
        return read_as(frame, name, reading == READ_DATE, 0, slot, err);
    case READ_PRESENCE:
        return read_view(frame, name,
                         field->is_cell && field->type != TYPE_TEXT ? VIEW_RESPELLED : VIEW_STORED,
                         0, slot, err);
    case READ_TEXT:
        break;
    }
    return read_view(frame, name, field_holds_text(field) ? VIEW_STORED : VIEW_PRINTED, 0, slot,
                     err);
}

Status frame_read_key(Frame *frame, uint32_t name, uint32_t *slot, Error *err) {
    const Column *const column = frame_column(frame, name);
    return column->is_declared ? frame_read(frame, name, READ_VALUE, slot, err)
                               : read_view(frame, name, VIEW_STORED, 0, slot, err);
}

Status frame_read_output(Frame *frame, uint32_t name, bool is_typed, uint32_t *slot, Error *err) {
    const Field *const field = &frame_column(frame, name)->field;
    if (!is_typed || !field->is_cell || field->type == TYPE_TEXT) {
        return read_view(frame, name, VIEW_STORED, 0, slot, err);
    }
    /* Dates of unknown order stay as typed, but 1,250 would be written as one number or another. */
    const uint8_t use = field->type == TYPE_DATE ? 0 : USE_NUMBER;
    TRY(read_view(frame, name, VIEW_RESPELLED, use, slot, err));
    frame_slot(frame, *slot)->use |= use;
    return OK;
}

static Status find_in_expression(const Frame *frame, const char *reference, uint32_t *name,
                                 Error *err) {
    return frame_find(frame, reference, name, err) == OK
               ? OK
               : fail_usage(err, "%s\n  (text that is no column goes in single quotes)",
                            err->message);
}

static Status scope_type_of(void *context, const char *reference, OwnType *own, Error *err) {
    uint32_t name = 0;
    TRY(find_in_expression(context, reference, &name, err));
    const Column *const column = frame_column(context, name);
    *own = (OwnType){column->field.type, !column->has_values && !column->is_declared};
    return OK;
}

static Status scope_column(void *context, const char *reference, Reading reading, Operand *operand,
                           Error *err) {
    uint32_t name = 0;
    TRY(find_in_expression(context, reference, &name, err));
    TRY(frame_read(context, name, reading, &operand->slot, err));
    const Field *const field = &frame_slot(context, operand->slot)->field;
    operand->type = field_holds_text(field) ? TYPE_TEXT : field->type;
    return OK;
}

Scope frame_scope(Frame *frame) {
    return (Scope){frame, scope_type_of, scope_column, NULL};
}

Status frame_compile(Frame *frame, const Expr *expr, const Scope *scope, Reading reading,
                     uint32_t *slot, Error *err) {
    const char *const column = expr_column(expr);
    if (column) {
        Operand operand = {0};
        TRY(scope->column(scope->context, column, reading, &operand, err));
        *slot = operand.slot;
        return OK;
    }
    Slot computed = {.kind = SLOT_COMPUTED, .source = NO_SLOT, .column = NO_SLOT};
    TRY(expr_compile(frame->runtime, expr, scope, reading, &computed.program, err));
    computed.field = (Field){.name = expr_text(expr), .type = program_type(computed.program)};
    const Status status = frame_add_slot(frame, computed, slot, err);
    if (status != OK) {
        program_free(computed.program);
    }
    return status;
}

Status frame_compile_condition(Frame *frame, const Expr *expr, const Scope *scope, uint32_t *slot,
                               Error *err) {
    TRY(frame_compile(frame, expr, scope, READ_VALUE, slot, err));
    if (frame_slot(frame, *slot)->field.type != TYPE_BOOL) {
        return fail_usage(err, "\"%s\" is not a condition; compare it with something",
                          expr_text(expr));
    }
    return OK;
}

Status slot_list_add(SlotList *list, const Frame *frame, uint32_t slot, Error *err) {
    BUFFER_PUSH(&list->slots, slot);
    BUFFER_PUSH(&list->fields, frame_slot(frame, slot)->field);
    TRY(buffer_check(&list->slots, err));
    return buffer_check(&list->fields, err);
}

bool slot_list_find(const SlotList *list, uint32_t slot, uint32_t *index) {
    for (*index = 0; *index < slot_list_count(list); ++*index) {
        if (slot_list_at(list, *index) == slot) {
            return true;
        }
    }
    return false;
}

void slot_list_free(SlotList *list) {
    buffer_free(&list->slots);
    buffer_free(&list->fields);
}
