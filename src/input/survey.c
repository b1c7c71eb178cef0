/* Finds the one schema of all a job's files, opening as few as it can. */
#include "base/pack.h"
#include "comm/comm.h"
#include "input/inputs.h"

typedef struct SchemaHead {
    Schema schema;
    size_t first_file;
    bool has_text, has_hdf5;
} SchemaHead;

static void pack_column(Buffer *out, const Column *column) {
    buffer_append(out, column, sizeof *column);
    pack_string(out, column->field.name);
    pack_string(out, column->refusal);
    pack_string(out, column->number_refusal);
    pack_string(out, column->date_refusal);
    pack_string(out, column->order_refusal);
}

static void unpack_column(const char **at, Column *column) {
    unpack_bytes(at, column, sizeof *column);
    column->field.name = unpack_string(at);
    column->refusal = unpack_string(at);
    column->number_refusal = unpack_string(at);
    column->date_refusal = unpack_string(at);
    column->order_refusal = unpack_string(at);
}

static void pack_schema(const Inputs *inputs, Buffer *out) {
    const Schema *const schema = &inputs->schema;
    const SchemaHead head = {*schema, inputs->first_file, inputs->has_text, inputs->has_hdf5};
    buffer_append(out, &head, sizeof head);
    buffer_append(out, schema->layout.data, schema->layout.size);
    pack_string(out, schema->signal);
    for (uint32_t i = 0; i < schema->count; i++) {
        pack_column(out, &schema->columns[i]);
    }
}

static Status unpack_schema(Inputs *inputs, Error *err) {
    const char *at = inputs->packed_schema.data;
    SchemaHead head;
    unpack_bytes(&at, &head, sizeof head);
    Schema *const schema = &head.schema;
    char *const layout = arena_array(&inputs->arena, schema->layout.size, 1);
    schema->columns = arena_array(&inputs->arena, schema->count, sizeof(Column));
    if (!layout || !schema->columns) {
        return fail_memory(err);
    }
    unpack_bytes(&at, layout, schema->layout.size);
    schema->layout.data = layout;
    schema->signal = unpack_string(&at);
    for (uint32_t i = 0; i < schema->count; i++) {
        unpack_column(&at, &schema->columns[i]);
    }
    TRY(schema_index_names(schema, &inputs->arena, err));
    inputs->schema = *schema;
    inputs->first_file = head.first_file;
    inputs->has_text = head.has_text;
    inputs->has_hdf5 = head.has_hdf5;
    return OK;
}

/* Whether a column that matters has yet to show a value. With no column named, any may matter. */
static bool lacks_type(const Inputs *inputs) {
    const Schema *const schema = &inputs->schema;
    bool has_any = false;
    for (uint32_t i = 0; i < schema->count; i++) {
        has_any |= schema->columns[i].has_values;
    }
    for (uint32_t i = 0; i < inputs->options.used_count; i++) {
        uint32_t index = 0;
        if (schema_find(schema, inputs->options.used[i], &index) &&
            !schema->columns[index].has_values && !schema->columns[index].is_declared) {
            return true;
        }
    }
    return !has_any;
}

/* Returns whether it took anything, and so now points into `later`. */
static bool take_types(Inputs *inputs, const Schema *later) {
    bool has_taken = false;
    for (uint32_t i = 0; i < inputs->schema.count; i++) {
        Column *const column = &inputs->schema.columns[i];
        uint32_t index = 0;
        if (!column->has_values && inputs_match_column(inputs, later, i, &index) &&
            later->columns[index].has_values && later->columns[index].field.is_cell) {
            const char *const name = column->field.name;
            *column = later->columns[index];
            column->field.name = name;
            has_taken = true;
        }
    }
    return has_taken;
}

static Status adopt_schema(Inputs *inputs, const Schema *first, Error *err) {
    Column *const columns = arena_array(&inputs->arena, first->count, sizeof(Column));
    if (!columns) {
        return fail_memory(err);
    }
    inputs->schema = *first;
    inputs->schema.columns = memcpy(columns, first->columns, first->count * sizeof(Column));
    return OK;
}

/* On rank 0: the first file with columns names them, and the first with values types each. */
static Status read_first_files(Inputs *inputs, Error *err) {
    for (size_t file = 0; file < inputs->listing.count; file++) {
        if (inputs->schema.count && (inputs->schema.is_binary || !lacks_type(inputs))) {
            break;
        }
        Table *table = NULL;
        Stamp stamp;
        TRY(inputs_open_file(inputs, file, &table, &stamp, err));
        inputs->held[file] = table;
        const bool is_first = !inputs->schema.count && table->schema.count;
        if (is_first) {
            TRY(adopt_schema(inputs, &table->schema, err));
        } else if (!inputs->schema.count) {
            inputs->first_file = file + 1;
        }
        if (!is_first && !take_types(inputs, &table->schema) &&
            !inputs_file(inputs, file)->is_pipe) {
            table->functions->close(table);
            inputs->held[file] = NULL;
        }
    }
    pack_schema(inputs, &inputs->packed_schema);
    /* Other ranks open later files knowing the whole schema, so this one must too. */
    for (size_t file = inputs->first_file + 1; file < inputs->listing.count; file++) {
        if (inputs->held[file] && !inputs_file(inputs, file)->is_pipe) {
            inputs->held[file]->functions->close(inputs->held[file]);
            inputs->held[file] = NULL;
        }
    }
    return OK;
}

enum {
    SEEN_CELLS = 1 << 16,
    /* A resting table takes up to 2 KB a column, and as much again as a few columns do. */
    COLUMNS_PER_TABLE = 4,
    MOST_RESTING_COLUMNS = 8192
};

/* The narrowest type that holds every value of two number types. */
static Type wider_type(Type a, Type b) {
    if (a == b || a == TYPE_BOOL) {
        return b;
    }
    if (type_is_float(a) || type_is_float(b)) {
        const bool fits = a != TYPE_INT64 && a != TYPE_UINT64 && a != TYPE_NUMBER;
        return fits ? TYPE_FLOAT64 : TYPE_NUMBER;
    }
    if (a == TYPE_NUMBER || b == TYPE_UINT64) {
        return a >= TYPE_UINT8 ? b : TYPE_NUMBER;
    }
    return (a >= TYPE_UINT8) == (b >= TYPE_UINT8) ? b : TYPE_INT64;
}

/* `seen` has a bit for each type that the column has in some file. */
static void widen(Field *field, uint64_t seen) {
    const uint64_t dates = 1U << TYPE_DATE;
    if (seen & (SEEN_CELLS | 1U << TYPE_TEXT) || (seen & dates && seen != dates)) {
        field->is_cell |= field->type != TYPE_TEXT;
        field->type = type_is_number(field->type) ? TYPE_NUMBER : field->type;
        field->type = field->type == TYPE_BOOL ? TYPE_TEXT : field->type;
    } else if (seen != dates) {
        field->type = (Type)__builtin_ctzll(seen);
        for (uint32_t type = field->type + 1; type <= TYPE_FLOAT64; type++) {
            field->type = seen >> type & 1 ? wider_type(field->type, (Type)type) : field->type;
        }
    }
}

static uint64_t type_bits(const Field *field) {
    return (field->is_cell ? SEEN_CELLS : 0) | 1U << field->type;
}

static Status note_types(Inputs *inputs, uint64_t *seen, Error *err) {
    const Runtime *const runtime = inputs->runtime;
    const size_t first = inputs->first_file + 1;
    const size_t count = inputs->listing.count - first;
    const size_t begin = first + count * (size_t)runtime->rank / (size_t)runtime->ranks;
    const size_t end = first + count * (size_t)(runtime->rank + 1) / (size_t)runtime->ranks;
    uint64_t resting = 0;
    for (size_t file = begin; file < end; file++) {
        if (inputs_file(inputs, file)->is_pipe) {
            inputs->has_text = true;
            for (uint32_t i = 0; i < inputs->schema.count; i++) {
                seen[i] |= SEEN_CELLS;
            }
            continue;
        }
        if (inputs->listing.files[file].stamp.size == 0) {
            continue;
        }
        Table *table = NULL;
        Stamp stamp;
        TRY(inputs_open_file(inputs, file, &table, &stamp, err));
        for (uint32_t i = 0, index = 0; i < inputs->schema.count; i++) {
            if (inputs_match_column(inputs, &table->schema, i, &index)) {
                seen[i] |= type_bits(&table->schema.columns[index].field);
            }
        }
        /* The scan is likely to give this rank the same files. */
        resting += table->schema.count + COLUMNS_PER_TABLE;
        if (resting <= MOST_RESTING_COLUMNS && table->functions->rest &&
            table->functions->rest(table)) {
            inputs->held[file] = table;
            inputs->listing.files[file].stamp = stamp;
        } else {
            table->functions->close(table);
        }
    }
    return OK;
}

/* Binary columns keep their types in the output, so those must hold every file's values. */
static Status survey_later_files(Inputs *inputs, Error *err) {
    Schema *const schema = &inputs->schema;
    uint64_t *const seen = arena_array(&inputs->arena, schema->count + 2, sizeof *seen);
    TRY(comm_agree(inputs->runtime, seen ? note_types(inputs, seen, err) : fail_memory(err), err));
    seen[schema->count] = inputs->has_text;
    seen[schema->count + 1] = inputs->has_hdf5;
    comm_combine(inputs->runtime, COMBINE_OR, seen, schema->count + 2);
    inputs->has_text = seen[schema->count];
    inputs->has_hdf5 = seen[schema->count + 1];
    for (uint32_t i = 0; schema->is_binary && i < schema->count; i++) {
        Field *const field = &schema->columns[i].field;
        widen(field, seen[i] | type_bits(field));
    }
    schema->is_binary &= !inputs->has_text;
    return OK;
}

/* Empty files have no rows, which is no error, so every name that the job uses must bind. */
static Status invent_schema(Inputs *inputs, Error *err) {
    const InputOptions *const options = &inputs->options;
    if (inputs->has_hdf5) {
        const InputFile *const file = inputs_file(inputs, 0);
        const char *const table = file->table ? file->table : options->table;
        return fail_usage(err, "no table%s%s in %s%s; `mpimr info` lists a file's tables",
                          table ? " " : "", table ? table : "", file->path,
                          inputs->listing.count > 1 ? " or the other inputs" : "");
    }
    Schema *const schema = &inputs->schema;
    schema->columns = arena_array(&inputs->arena, options->used_count + 1, sizeof(Column));
    if (!schema->columns) {
        return fail_memory(err);
    }
    inputs->is_void = true;
    schema->count = options->used_count + 1;
    for (uint32_t i = 0; i < schema->count; i++) {
        schema->columns[i] = (Column){.field = {.name = i ? options->used[i - 1] : "c1",
                                                .type = TYPE_NUMBER,
                                                .is_cell = true},
                                      .is_hidden = i > 0};
    }
    return OK;
}

Status inputs_survey(Inputs *inputs, const InputOptions *options, Error *err) {
    Runtime *const runtime = inputs->runtime;
    inputs->options = *options;
    inputs->options.has_many_files = inputs->listing.count > 1;
    inputs->later_options = inputs->options;
    inputs->later_options.reference = &inputs->schema;
    const Status read = runtime->rank ? OK : read_first_files(inputs, err);
    TRY(comm_broadcast(runtime, read, &inputs->packed_schema, err));
    TRY(comm_agree(runtime, unpack_schema(inputs, err), err));
    if (inputs->first_file + 1 < inputs->listing.count &&
        (inputs->schema.is_binary || options->table)) {
        TRY(survey_later_files(inputs, err));
    }
    const Status status = inputs->schema.count ? OK : invent_schema(inputs, err);
    return comm_agree(runtime, status == OK ? inputs_cut(inputs, err) : status, err);
}
