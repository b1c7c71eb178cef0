/* Binds groupby: keys and aggregates over the rows, and then a second frame over the groups. */
#include "job/plan.h"

/* The groups' frame starts with a name and a slot for each key, in order. */
static Status bind_keys(Plan *plan, Error *err) {
    Grouping *const grouping = &plan->grouping;
    const Buffer *const names = &plan->options->groups;
    for (uint32_t i = 0; i < BUFFER_COUNT(names, char *); i++) {
        uint32_t name = 0;
        uint32_t slot = 0;
        TRY(frame_find(&plan->frame, BUFFER_ITEMS(names, const char *)[i], &name, err));
        TRY(frame_read_key(&plan->frame, name, &slot, err));
        TRY(slot_list_add(&grouping->keys, &plan->frame, slot, err));
        Column column = *frame_column(&plan->frame, name);
        const char *const title = column.field.name;
        column.field = frame_slot(&plan->frame, slot)->field;
        column.field.name = title;
        column.is_hidden = false;
        BUFFER_PUSH(&grouping->columns, column);
        TRY(frame_add_input(&grouping->frame, &column, i, err));
    }
    return buffer_check(&grouping->columns, err);
}

static Status choose_reading(Plan *plan, const AggregateCall *call, Reading *reading, Error *err) {
    const AggregateKind kind = call->kind;
    *reading = kind == AGGREGATE_COUNT                          ? READ_PRESENCE
               : kind == AGGREGATE_COUNT_DISTINCT               ? READ_VALUE
               : kind == AGGREGATE_MIN || kind == AGGREGATE_MAX ? READ_ORDERED
                                                                : READ_NUMBER;
    const char *const column = kind == AGGREGATE_QUANTILE ? expr_column(call->arguments[0]) : NULL;
    uint32_t name = 0;
    TRY(column ? frame_find(&plan->frame, column, &name, err) : OK);
    if (column && frame_column(&plan->frame, name)->field.type == TYPE_DATE) {
        *reading = READ_DATE;
    }
    return OK;
}

/* Text alone tells only among the aggregates' own expressions: a --let may have been bound when one
 * of its names meant another column. */
static bool is_same_value(const Plan *plan, uint32_t one, uint32_t other) {
    const Slot *const a = frame_slot(&plan->frame, one);
    const Slot *const b = frame_slot(&plan->frame, other);
    return one == other ||
           (min_u64(one, other) >= plan->grouping.first_own_slot && a->program && b->program &&
            a->field.type == b->field.type && strcmp(a->field.name, b->field.name) == 0);
}

/* Aggregates of one expression share its values. */
static Status bind_argument(Plan *plan, const Expr *expr, Reading reading, uint32_t *index,
                            Error *err) {
    Grouping *const grouping = &plan->grouping;
    const Scope scope = frame_scope(&plan->frame);
    uint32_t slot = 0;
    TRY(frame_compile(&plan->frame, expr, &scope, reading, &slot, err));
    for (*index = 0; *index < slot_list_count(&grouping->values); ++*index) {
        if (is_same_value(plan, slot, slot_list_at(&grouping->values, *index))) {
            return OK;
        }
    }
    const Field *const field = &frame_slot(&plan->frame, slot)->field;
    const Type type = field_holds_text(field) ? TYPE_TEXT : field->type;
    BUFFER_PUSH(&grouping->value_types, type);
    TRY(buffer_check(&grouping->value_types, err));
    return slot_list_add(&grouping->values, &plan->frame, slot, err);
}

static bool is_same_aggregate(const Aggregate *a, const Aggregate *b) {
    return a->kind == b->kind && a->arguments[0] == b->arguments[0] &&
           a->arguments[1] == b->arguments[1] && number_compare(a->fraction, b->fraction) == 0;
}

static Status bind_aggregate(void *context, const AggregateCall *call, Operand *operand,
                             Error *err) {
    Plan *const plan = context;
    Grouping *const grouping = &plan->grouping;
    Aggregate aggregate = {call->kind, .fraction = call->fraction, .text = expr_text(call->call)};
    Reading reading = READ_VALUE;
    TRY(choose_reading(plan, call, &reading, err));
    for (size_t i = 0; i < COUNT_OF(call->arguments) && call->arguments[i]; i++) {
        TRY(bind_argument(plan, call->arguments[i], reading, &aggregate.arguments[i], err));
    }
    const Type argument = call->arguments[0]
                              ? BUFFER_ITEMS(&grouping->value_types, Type)[aggregate.arguments[0]]
                              : TYPE_NUMBER;
    const Column column = {{.name = aggregate.text, .type = aggregate_type(call->kind, argument)},
                           .has_values = true};
    uint32_t index = 0;
    const uint32_t count = BUFFER_COUNT(&grouping->aggregates, Aggregate);
    while (index < count &&
           !is_same_aggregate(&aggregate, &BUFFER_ITEMS(&grouping->aggregates, Aggregate)[index])) {
        index++;
    }
    if (index == count) {
        BUFFER_PUSH(&grouping->aggregates, aggregate);
        BUFFER_PUSH(&grouping->columns, column);
        TRY(buffer_check(&grouping->aggregates, err));
        TRY(buffer_check(&grouping->columns, err));
    }
    const Slot loaded = {SLOT_LOADED, column.field, .source = NO_SLOT,
                         .column = slot_list_count(&grouping->keys) + index, .use = USE_ANY};
    operand->type = column.field.type;
    return frame_add_slot(&grouping->frame, loaded, &operand->slot, err);
}

/* In -a, a name outside any aggregate is a column of the input, and must be a key. */
static Status find_key(Plan *plan, const char *reference, const char **key, Error *err) {
    uint32_t name = 0;
    TRY(frame_find(&plan->frame, reference, &name, err));
    *key = frame_column(&plan->frame, name)->field.name;
    for (uint32_t i = 0; i < slot_list_count(&plan->grouping.keys); i++) {
        if (frame_column(&plan->grouping.frame, i)->field.name == *key) {
            return OK;
        }
    }
    return fail_usage(err, "column %s is neither a key of -g nor inside an aggregate such as max()",
                      text_excerpt(text_of(*key)).text);
}

typedef struct GroupScope {
    Plan *plan;
    bool sees_results; /* whether the names that -a gives are in sight */
} GroupScope;

static Status resolve(const GroupScope *scope, const char **reference, Error *err) {
    uint32_t name = 0;
    Plan *const plan = scope->plan;
    const bool is_input = frame_has(&plan->frame, *reference, &name);
    if (scope->sees_results && (!is_input || frame_has(&plan->grouping.frame, *reference, &name))) {
        return OK;
    }
    return find_key(plan, *reference, reference, err);
}

static Status type_in_groups(void *context, const char *reference, OwnType *own, Error *err) {
    TRY(resolve(context, &reference, err));
    const Scope groups = frame_scope(&((GroupScope *)context)->plan->grouping.frame);
    return groups.type_of(groups.context, reference, own, err);
}

static Status column_in_groups(void *context, const char *reference, Reading reading,
                               Operand *operand, Error *err) {
    TRY(resolve(context, &reference, err));
    const Scope groups = frame_scope(&((GroupScope *)context)->plan->grouping.frame);
    return groups.column(groups.context, reference, reading, operand, err);
}

static Status aggregate_in_groups(void *context, const AggregateCall *call, Operand *operand,
                                  Error *err) {
    return bind_aggregate(((GroupScope *)context)->plan, call, operand, err);
}

static Scope scope_of(GroupScope *scope) {
    return (Scope){scope, type_in_groups, column_in_groups, aggregate_in_groups};
}

Status bind_over_groups(Plan *plan, const Expr *expr, Reading reading, uint32_t *slot, Error *err) {
    GroupScope results = {plan, true};
    const Scope scope = scope_of(&results);
    return frame_compile(&plan->grouping.frame, expr, &scope, reading, slot, err);
}

Status bind_grouping(Plan *plan, Error *err) {
    const Options *const options = plan->options;
    Grouping *const grouping = &plan->grouping;
    Frame *const frame = &grouping->frame;
    *frame = (Frame){.runtime = plan->runtime, .label = "the groups", .has_names = true};
    grouping->first_own_slot = BUFFER_COUNT(&plan->frame.slots, Slot);
    TRY(bind_keys(plan, err));
    GroupScope context = {plan, false};
    const Scope scope = scope_of(&context);
    for (uint32_t i = 0; i < BUFFER_COUNT(&options->aggregates, NamedExpr); i++) {
        const NamedExpr *const named = &BUFFER_ITEMS(&options->aggregates, NamedExpr)[i];
        uint32_t slot = 0;
        TRY(frame_compile(frame, named->expr, &scope, READ_VALUE, &slot, err));
        TRY(frame_add_name(frame, named->name, slot, false, err));
    }
    context.sees_results = true;
    grouping->having = NO_SLOT;
    return options->having
               ? frame_compile_condition(frame, options->having, &scope, &grouping->having, err)
               : OK;
}
