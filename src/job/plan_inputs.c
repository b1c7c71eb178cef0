/* Opens a job's inputs, telling each what the job expects of it. */
#include "comm/comm.h"
#include "job/plan.h"

static void list_in(const Expr *expr, Buffer *used) {
    if (expr) {
        expr_list_columns(expr, used);
    }
}

static void list_in_each(const Buffer *named, Buffer *used) {
    for (uint32_t i = 0; i < BUFFER_COUNT(named, NamedExpr); i++) {
        list_in(BUFFER_ITEMS(named, NamedExpr)[i].expr, used);
    }
}

/* Whether a first row is a header can turn on these. The columns of groups are not among them. */
static Status list_used(const Options *options, Buffer *used, Error *err) {
    list_in(options->where, used);
    list_in_each(&options->lets, used);
    list_in_each(&options->aggregates, used);
    buffer_append(used, options->groups.data, options->groups.size);
    if (options->command != COMMAND_GROUPBY) {
        buffer_append(used, options->select.data, options->select.size);
        for (uint32_t i = 0; i < BUFFER_COUNT(&options->order, OrderOption); i++) {
            BUFFER_PUSH(used, BUFFER_ITEMS(&options->order, OrderOption)[i].column);
        }
    }
    for (uint32_t i = 0; i < options->input.type_count; i++) {
        BUFFER_PUSH(used, options->input.types[i].column);
    }
    for (uint32_t i = 0; i < options->input.null_count; i++) {
        if (options->input.nulls[i].column) {
            BUFFER_PUSH(used, options->input.nulls[i].column);
        }
    }
    for (uint32_t i = 0; i < BUFFER_COUNT(&options->join_keys, JoinKeyOption); i++) {
        BUFFER_PUSH(used, BUFFER_ITEMS(&options->join_keys, JoinKeyOption)[i].left);
    }
    return buffer_check(used, err);
}

/* What the joined input would call a column of the job; NULL for a position, which is not its. */
static const char *right_name(const char *name) {
    static const char PREFIX[] = "right_";
    if (column_position(name)) {
        return NULL;
    }
    return strncmp(name, PREFIX, strlen(PREFIX)) == 0 ? name + strlen(PREFIX) : name;
}

static Status make_right_options(Plan *plan, InputOptions *right, Error *err) {
    const Options *const options = plan->options;
    const InputOptions *const left = &options->input;
    for (uint32_t i = 0; i < BUFFER_COUNT(&plan->used, char *); i++) {
        const char *const name = right_name(BUFFER_ITEMS(&plan->used, const char *)[i]);
        buffer_append(&plan->right_used, (const void *)&name, name ? sizeof name : 0);
    }
    for (uint32_t i = 0; i < BUFFER_COUNT(&options->join_keys, JoinKeyOption); i++) {
        BUFFER_PUSH(&plan->right_used, BUFFER_ITEMS(&options->join_keys, JoinKeyOption)[i].right);
    }
    for (uint32_t i = 0; i < left->type_count; i++) {
        TypeOption type = left->types[i];
        type.column = right_name(type.column);
        buffer_append(&plan->right_types, &type, type.column ? sizeof type : 0);
    }
    for (uint32_t i = 0; i < left->null_count; i++) {
        const char *const column = left->nulls[i].column;
        const NullOption null = {column ? right_name(column) : NULL, left->nulls[i].value};
        buffer_append(&plan->right_nulls, &null, !column || null.column ? sizeof null : 0);
    }
    *right = (InputOptions){.quote = left->quote,
                            .no_quotes = left->no_quotes,
                            .comment = left->comment,
                            .decimal = left->decimal,
                            .has_totals = left->has_totals,
                            .encoding = left->encoding,
                            .header = options->join_names.size ? CHOICE_NO : CHOICE_AUTO,
                            .names = BUFFER_ITEMS(&options->join_names, const char *),
                            .name_count = BUFFER_COUNT(&options->join_names, char *),
                            .types = BUFFER_ITEMS(&plan->right_types, TypeOption),
                            .type_count = BUFFER_COUNT(&plan->right_types, TypeOption),
                            .nulls = BUFFER_ITEMS(&plan->right_nulls, NullOption),
                            .null_count = BUFFER_COUNT(&plan->right_nulls, NullOption),
                            .used = BUFFER_ITEMS(&plan->right_used, const char *),
                            .used_count = BUFFER_COUNT(&plan->right_used, char *),
                            .is_join = true};
    const bool failed =
        plan->right_used.failed || plan->right_types.failed || plan->right_nulls.failed;
    return failed ? fail_memory(err) : OK;
}

static Status open_unlisted(void *context, Table **table, Error *err) {
    const Plan *const plan = context;
    const Buffer *const arrays = &plan->options->arrays;
    return arrays->size ? array_table_open(plan->runtime, BUFFER_ITEMS(arrays, NamedArray),
                                           BUFFER_COUNT(arrays, NamedArray), table, err)
                        : gen_table_open(plan->runtime, &plan->options->gen, table, err);
}

/* The caller's arrays, or a generated table. */
static Status survey_unlisted(Plan *plan, Error *err) {
    const Options *const options = plan->options;
    const bool is_generated = options->command == COMMAND_GEN;
    Table *table = NULL;
    TRY(open_unlisted(plan, &table, err));
    const Status status = inputs_from_table(
        plan->runtime, is_generated ? options->gen.name : "the arrays", &table->schema,
        is_generated ? options->gen.rows : ROWS_ARE_LOCAL, open_unlisted, plan, &plan->inputs, err);
    plan->inputs.schema_owner = table;
    plan->inputs.is_made_up = is_generated;
    plan->inputs.options = options->input;
    return status;
}

static bool has_files(const Options *options) {
    return options->paths.size && options->command != COMMAND_GEN;
}

Status plan_list_inputs(Plan *plan, Error *err) {
    const Options *const options = plan->options;
    if (has_files(options)) {
        TRY(inputs_list(plan->runtime, BUFFER_ITEMS(&options->paths, const char *),
                        BUFFER_COUNT(&options->paths, char *), &plan->inputs, err));
    }
    return options->join_path
               ? inputs_list(plan->runtime, &options->join_path, 1, &plan->join.inputs, err)
               : OK;
}

static Status check_options_apply(const Plan *plan, Error *err) {
    const Options *const options = plan->options;
    const Inputs *const right = &plan->join.inputs;
    const InputOptions *const input = &options->input;
    const bool is_for_main =
        input->separator || input->header || input->name_count || input->skip_lines || input->words;
    if (options->text_option && !plan->inputs.has_text && (is_for_main || !right->has_text)) {
        return fail_usage(err, "--%s is for text, and no input is", options->text_option);
    }
    if (input->lines && plan->inputs.has_hdf5) {
        return fail_usage(err, "an HDF5 input has no lines; use map_row");
    }
    if (input->table && !plan->inputs.has_hdf5) {
        return fail_usage(err, "--table is for HDF5, and no input is");
    }
    if (options->join_names.size && !right->has_text) {
        return fail_usage(err, "--join-names is for text, and the joined input is HDF5");
    }
    return OK;
}

Status plan_survey_inputs(Plan *plan, Error *err) {
    Runtime *const runtime = plan->runtime;
    const Options *const options = plan->options;
    TRY(comm_agree(runtime, list_used(options, &plan->used, err), err));
    if (options->join_path && plan->inputs.listing.has_pipe &&
        join_may_shuffle(runtime, &plan->join.inputs.listing)) {
        TRY(inputs_copy_pipes(&plan->inputs, err));
    }
    InputOptions input = options->input;
    input.used = BUFFER_ITEMS(&plan->used, const char *);
    input.uses_only_named =
        options->command == COMMAND_GROUPBY ||
        (options->select.size && (options->command != COMMAND_TOPN || options->order.size));
    input.used_count = BUFFER_COUNT(&plan->used, char *);
    TRY(has_files(options) ? inputs_survey(&plan->inputs, &input, err)
                           : comm_agree(runtime, survey_unlisted(plan, err), err));
    if (options->join_path) {
        TRY(comm_agree(runtime, make_right_options(plan, &input, err), err));
        TRY(inputs_survey(&plan->join.inputs, &input, err));
    }
    return check_options_apply(plan, err);
}
