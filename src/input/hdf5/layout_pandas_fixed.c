/* pandas' fixed format: a matrix for each block of columns of one type, and the axes beside them.
 */
#include "input/hdf5/attributes.h"
#include "input/hdf5/layouts.h"
#include "input/hdf5/pandas.h"
#include "input/hdf5/reader.h"

#include <stdio.h>

typedef struct Key {
    char text[64];
} Key;

static Key key_of(const char *stem, const char *suffix, uint32_t number, const char *tail) {
    Key key;
    snprintf(key.text, sizeof key.text, "%s%s%u%s", stem, suffix, number, tail);
    return key;
}

static Status read_count(const Node *store, const char *name, const char *suffix, uint32_t *count,
                         Error *err) {
    Key key;
    snprintf(key.text, sizeof key.text, "%s%s", name, suffix);
    Numbers numbers;
    TRY(attribute_numbers(store, key.text, &numbers, err));
    *count =
        numbers.count ? (uint32_t)min_u64((uint64_t)numbers.items->coefficient, MAX_COLUMNS) : 0;
    return OK;
}

/* An empty array is stored as one cell, with its true shape in an attribute. */
static Status decode(ColumnSpec *column, const Node *store, const Node *array, const char *type_key,
                     Error *err) {
    const char *kind = NULL;
    const char *shape = NULL;
    TRY(attribute_text(array, type_key, &kind, err));
    TRY(attribute_text(array, "shape", &shape, err));
    column->rows = *shape ? 0 : column->rows;
    return pandas_decode(column, store, kind, err);
}

static Status read_index(const Node *store, const char *key, const char *unnamed,
                         ColumnSpec **column, Error *err) {
    Node *array = NULL;
    TRY(node_dataset(store, key, &array, err));
    TRY(spec_of_dataset(array, NULL, column, err));
    TRY(decode(*column, store, array, "kind", err));
    return pandas_name(array, "name", "", unnamed, &(*column)->name, err);
}

/* A column for each level of the axis. */
static Status add_axis(TableSpec *table, const Node *store, const char *key, Error *err) {
    uint32_t levels = 0;
    ColumnSpec *column = NULL;
    TRY(read_count(store, key, "_nlevels", &levels, err));
    if (!levels) {
        TRY(read_index(store, key, "index", &column, err));
        return spec_add(table, column, err);
    }
    for (uint32_t i = 0; i < levels; i++) {
        const Key codes = key_of(key, "_label", i, "");
        const Key unnamed = key_of("level", "_", i, "");
        TRY(spec_of_integers(store, codes.text, &column, err));
        TRY(decode(column, store, column->dataset, "kind", err));
        TRY(read_index(store, key_of(key, "_level", i, "").text, unnamed.text, &column->labels,
                       err));
        column->name = arena_string(&table->file->arena, text_of(column->labels->name));
        column->labels->name = column->name;
        TRY(spec_add(table, column, err));
    }
    return OK;
}

static Status extend_names(Reader *reader, ColumnSpec *level, Names names, Vector *values,
                           Vector *printed, Error *err) {
    TRY(reader_load(reader, level, (Rows){0, NULL, (uint32_t)names.count}, values, err));
    if (values->storage != STORE_TEXT) {
        TRY(vector_format(printed, values, spec_type(level), err));
    }
    for (uint32_t i = 0; i < names.count; i++) {
        const Text part = vector_text(values->storage == STORE_TEXT ? values : printed, i);
        const char *const outer = names.items[i] ? names.items[i] : "";
        names.items[i] = arena_printf(&reader->file->arena, "%s%s%.*s", outer,
                                      *outer && part.size ? "." : "", (int)part.size, part.data);
        if (!names.items[i]) {
            return fail_memory(err);
        }
    }
    return OK;
}

/* There are none if they are pickled. */
static Status read_names(const Node *store, const char *key, Names *names, Error *err) {
    Hdf5File *const file = store->file;
    TableSpec axis = {.file = file, .path = store->path};
    *names = (Names){0};
    TRY(add_axis(&axis, store, key, err));
    const uint64_t count = axis.columns[0]->rows;
    for (uint32_t i = 0; i < axis.count; i++) {
        const ColumnSpec *const level = axis.columns[i];
        if (level->problem || (level->labels && level->labels->problem) || level->rows != count) {
            return OK;
        }
    }
    *names = (Names){arena_array(&file->arena, min_u64(count, MAX_COLUMNS), sizeof *names->items),
                     min_u64(count, MAX_COLUMNS)};
    Status status = names->items ? OK : fail_memory(err);
    Reader reader;
    Vector values = {0};
    Vector printed = {0};
    reader_open(&reader, file);
    for (uint32_t i = 0; status == OK && count && i < axis.count; i++) {
        status = extend_names(&reader, axis.columns[i], *names, &values, &printed, err);
    }
    vector_free(&values);
    vector_free(&printed);
    reader_clear(&reader);
    return status;
}

static Status add_values(TableSpec *table, const Node *store, const char *key, Names names,
                         Error *err) {
    Node *array = NULL;
    TRY(node_dataset(store, key, &array, err));
    const char *shape = NULL;
    Numbers transposed;
    TRY(attribute_text(array, "shape", &shape, err));
    TRY(attribute_numbers(array, "transposed", &transposed, err));
    const uint32_t start = table->count;
    if (*shape || H5Tget_class(array->type) == H5T_VLEN) {
        for (size_t i = 0; i < max_u64(1, names.count); i++) {
            TRY(spec_add_elements(table, array, array->name, err));
        }
    } else if (array->rank != 2) {
        TRY(spec_add_elements(table, array, array->name, err));
    } else if (transposed.count && transposed.items->coefficient) {
        TRY(spec_add_matrix(table, array, array->name, err));
    } else {
        return fail_data(err, "%s: %s is in a form from before pandas 0.10; save it again",
                         table->file->path, array->path);
    }
    for (uint32_t c = start; c < table->count; c++) {
        TRY(decode(table->columns[c], store, array, "value_type", err));
    }
    return names.count ? pandas_rename(table, start, names, err) : OK;
}

static Status add_series(TableSpec *table, const Node *store, Error *err) {
    TRY(add_axis(table, store, "index", err));
    TRY(pandas_name(store, "name", "", "values", &table->signal, err));
    return add_values(table, store, "values", (Names){&table->signal, 1}, err);
}

static Status add_frame(TableSpec *table, const Node *store, Error *err) {
    TRY(add_axis(table, store, "axis1", err));
    const uint32_t start = table->count;
    uint32_t blocks = 0;
    Names names;
    TRY(read_count(store, "nblocks", "", &blocks, err));
    for (uint32_t b = 0; b < blocks; b++) {
        TRY(read_names(store, key_of("block", "", b, "_items").text, &names, err));
        TRY(add_values(table, store, key_of("block", "", b, "_values").text, names, err));
    }
    TRY(read_names(store, "axis0", &names, err));
    return spec_reorder(table, start, names, err);
}

Status layout_pandas_fixed(TableSpec *table, Node *node, Error *err) {
    table->layout = "pandas fixed store";
    const char *type = NULL;
    TRY(attribute_text(node, "pandas_type", &type, err));
    TRY(strcmp(type, "series") == 0 ? add_series(table, node, err) : add_frame(table, node, err));
    pandas_name_index(table);
    return OK;
}
