#include "input/hdf5/catalog.h"
#include "input/hdf5/columns.h"
#include "input/hdf5/hdf5_table.h"
#include "input/hdf5/sets.h"

#include <inttypes.h>

enum { NAME_WIDTH = 32, RUN_SHOWN = 8 };

static void append_shape(Buffer *out, const hsize_t *dims, uint32_t rank) {
    for (uint32_t d = 0; d < rank; d++) {
        buffer_printf(out, "%s%" PRIu64, d ? " x " : "", (uint64_t)dims[d]);
    }
}

static void describe_storage(const ColumnSpec *column, Buffer *out) {
    Store store;
    Error err;
    if (!column->dataset) {
        return;
    }
    if (store_inspect(&store, column->dataset, &err) != OK) {
        buffer_printf(out, "%s", err.message);
        return;
    }
    if (column->dataset->rank > 1) {
        append_shape(out, column->dataset->dims, column->dataset->rank);
        buffer_printf(out, ", ");
    }
    buffer_printf(out, "%s",
                  store.is_external                ? "in external files"
                  : store.layout == H5D_CONTIGUOUS ? "contiguous"
                  : store.layout == H5D_CHUNKED    ? "chunks of "
                  : store.layout == H5D_COMPACT    ? "compact"
                                                   : "virtual");
    append_shape(out, store.chunk, store.layout == H5D_CHUNKED ? column->dataset->rank : 0);
    for (uint32_t i = 0; i < store.pipeline.count; i++) {
        buffer_printf(out, "%s", i ? " + " : ", ");
        buffer_append_escaped(out, text_of(store.pipeline.filters[i].name));
    }
}

static void describe_column(const ColumnSpec *spec, const Column *column, size_t width,
                            Buffer *out) {
    buffer_printf(out, "    ");
    const size_t start = out->size;
    buffer_append_escaped(out, text_of(spec->name));
    const int padding = (int)(width - min_u64(width, out->size - start));
    buffer_printf(out, "%*s  %-8s ", padding, "",
                  spec->problem ? "-" : type_name(column->field.type));
    if (spec->problem) {
        buffer_printf(out, "left out: it %s\n", spec->problem);
        return;
    }
    if (spec->form == FORM_POSITION) {
        buffer_printf(out, "%s of %" PRIu64, spec->labels ? "dimension scale" : "dimension",
                      spec->period);
    }
    describe_storage(spec, out);
    buffer_printf(out, "%s%s%s%s\n", spec->is_scaled ? "; packed" : "",
                  spec->members || (spec->labels && spec->dataset) ? "; labels" : "",
                  column->refusal ? "; needs --type number" : "",
                  column->is_hidden ? "; read only if named" : "");
}

static bool are_alike(const ColumnSpec *a, const ColumnSpec *b) {
    const char *const mark = strrchr(a->name, '_');
    return a->dataset && a->dataset == b->dataset && spec_type(a) == spec_type(b) && mark &&
           mark[1] && !mark[1 + strspn(mark + 1, "0123456789")] &&
           strncmp(a->name, b->name, (size_t)(mark + 1 - a->name)) == 0;
}

/* The middle of a long run of NAME_0, NAME_1, ... is left out. */
static void describe_columns(const TableSpec *set, const Schema *schema, Buffer *out) {
    size_t width = 0;
    for (uint32_t c = 0; c < set->count; c++) {
        width = max_u64(width, min_u64(NAME_WIDTH, strlen(set->columns[c]->name)));
    }
    for (uint32_t c = 0, run = 0; c < set->count; c += run) {
        for (run = 1; c + run < set->count && are_alike(set->columns[c], set->columns[c + run]);) {
            run++;
        }
        for (uint32_t i = 0; i < run; i++) {
            if (run > RUN_SHOWN && i == 1) {
                buffer_printf(out, "    ...\n");
                i = run - 1;
            }
            describe_column(set->columns[c + i], &schema->columns[c + i], width, out);
        }
    }
}

/* The signal, else the last number column: the first ones tend to be identifiers. */
static const char *column_to_rank(const Schema *schema) {
    const char *name = NULL;
    for (uint32_t c = 0; c < schema->count; c++) {
        const Column *const column = &schema->columns[c];
        if (type_is_number(column->field.type) && !column->is_hidden &&
            !strpbrk(column->field.name, ",:\"")) {
            name = column->field.name;
        }
    }
    return schema->signal ? schema->signal : name;
}

static void suggest(const TableSpec *set, const Schema *schema, bool is_alone, Buffer *out) {
    const char *const ranked = column_to_rank(schema);
    buffer_printf(out, "    try: mpimr %s ", ranked ? "topn --by" : "topn --by _row:asc --select");
    buffer_append_shell_word(out, text_of(ranked ? ranked : set->columns[0]->name));
    if (!is_alone) {
        buffer_printf(out, " --table ");
        buffer_append_shell_word(out, text_of(set->path));
    }
    buffer_printf(out, " ");
    buffer_append_shell_word(out, text_of(set->file->path));
    buffer_printf(out, "\n");
}

static Status describe_table(Node *node, bool is_alone, Buffer *out, Error *err) {
    TableSpec table;
    Sets sets;
    TRY(catalog_describe(node, &table, err));
    TRY(sets_split(&table, &sets, err));
    for (uint32_t s = 0; s < sets.count; s++) {
        const TableSpec *const set = &sets.items[s];
        Schema schema;
        TRY(columns_schema(set, true, &schema, err));
        const uint64_t rows = sets_rows(set);
        buffer_printf(out, "  ");
        buffer_append_escaped(out, text_of(set->path));
        buffer_printf(out, ": %s, %" PRIu64 " row%s", set->layout, rows, rows == 1 ? "" : "s");
        if (sets.count > 1) {
            buffer_printf(out, " (set %u of %u)", s + 1, sets.count);
        }
        buffer_printf(out, "\n");
        describe_columns(set, &schema, out);
        if (rows) {
            suggest(set, &schema, is_alone, out);
        }
    }
    return OK;
}

static Status describe_file(Hdf5File *file, const InputFile *input, Buffer *out, Error *err) {
    const char *choice = catalog_choice(input, file->options);
    Names paths = {&choice, 1};
    if (!choice) {
        TRY(catalog_list(file, &paths, err));
    }
    buffer_append_escaped(out, text_of(input->path));
    buffer_printf(out, ": HDF5, %" PRIu64 " bytes", input->size);
    if (!choice) {
        buffer_printf(out, ", %zu table%s", paths.count, paths.count == 1 ? "" : "s");
    }
    buffer_printf(out, "\n");
    for (size_t i = 0; i < paths.count; i++) {
        const size_t before = out->size;
        Node *node = NULL;
        TRY(node_find(file, NULL, paths.items[i], &node, err));
        const Status status =
            node ? describe_table(node, !choice && paths.count == 1, out, err) : OK;
        if (status != OK && paths.count == 1) {
            return status;
        }
        if (status != OK || out->size == before) {
            buffer_printf(out, "  ");
            buffer_append_escaped(out, text_of(paths.items[i]));
            buffer_printf(out, ": %s\n", status == OK ? "no such table" : err->message);
        }
        node_close(node);
    }
    return buffer_check(out, err);
}

Status hdf5_describe(Runtime *runtime, const InputFile *file, const InputOptions *options,
                     Buffer *out, Error *err) {
    const Visit visit = visit_begin(runtime, file->path);
    Hdf5File opened;
    Status status = hdf5_file_open(&opened, runtime, file->path, options, err);
    if (status == OK) {
        status = describe_file(&opened, file, out, err);
    }
    hdf5_file_close(&opened);
    visit_end(visit);
    return status;
}
