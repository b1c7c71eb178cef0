/* pandas' table format: a compound dataset with a member for each block of columns, and their names
 * in attributes. */
#include "input/hdf5/attributes.h"
#include "input/hdf5/layouts.h"
#include "input/hdf5/pandas.h"

static Status list_names(Hdf5File *file, const Pickled *list, Names *names, Error *err) {
    names->count = list ? list->count : 0;
    names->items = arena_array(&file->arena, names->count, sizeof *names->items);
    if (!names->items) {
        return fail_memory(err);
    }
    for (size_t i = 0; i < names->count; i++) {
        TRY(pickle_name(&file->arena, pickle_item(list, i), &names->items[i], err));
    }
    return OK;
}

/* Categories are a series in a store of their own, which is left out if there are none. */
static Status read_categories(const Node *store, const char *member, ColumnSpec **labels,
                              Error *err) {
    Arena *const arena = &store->file->arena;
    const char *const path = arena_printf(arena, "meta/%s/meta/table", member);
    *labels = arena_array(arena, 1, sizeof **labels);
    if (!path || !*labels) {
        return fail_memory(err);
    }
    Node *records = NULL;
    TRY(node_find(store->file, store, path, &records, err));
    if (!records || !records->is_dataset) {
        **labels = (ColumnSpec){.name = member, .form = FORM_FIXED_TEXT, .width = 1};
        return OK;
    }
    const char *dtype = NULL;
    TRY(spec_of_dataset(records, "values", labels, err));
    TRY(pandas_name(records, "values", "_dtype", "", &dtype, err));
    return pandas_decode(*labels, store, dtype, err);
}

static Status add_block(TableSpec *table, const Node *store, Node *records, const char *member,
                        Error *err) {
    const char *dtype = NULL;
    const char *meta = NULL;
    const char *missing = NULL;
    const Pickled *items = NULL;
    TRY(pandas_name(records, member, "_dtype", "", &dtype, err));
    TRY(pandas_name(records, member, "_meta", "", &meta, err));
    TRY(pandas_name(store, "nan_rep", "", "nan", &missing, err));
    TRY(pandas_attribute(records, member, "_kind", &items, err));
    const uint32_t start = table->count;
    TRY(spec_add_member(table, records, member, err));
    for (uint32_t c = start; c < table->count; c++) {
        ColumnSpec *const column = table->columns[c];
        column->text_fill = missing;
        TRY(pandas_decode(column, store, dtype, err));
        if (strcmp(meta, "category") == 0) {
            TRY(read_categories(store, member, &column->labels, err));
        }
    }
    Names names;
    TRY(list_names(table->file, items, &names, err));
    return names.count ? pandas_rename(table, start, names, err) : OK;
}

static Status add_index(TableSpec *table, const Node *store, Node *records, Error *err) {
    ColumnSpec *index = NULL;
    const char *kind = NULL;
    const char *name = NULL;
    const Pickled *info = NULL;
    TRY(spec_of_dataset(records, "index", &index, err));
    TRY(pandas_name(records, "index", "_kind", "", &kind, err));
    TRY(pandas_decode(index, store, kind, err));
    TRY(pandas_attribute(store, "info", "", &info, err));
    TRY(pickle_name(&table->file->arena,
                    pickle_look_up(pickle_look_up(info, "index"), "index_name"), &name, err));
    index->name = name ? name : "index";
    return spec_add(table, index, err);
}

static Status restore_order(TableSpec *table, const Node *store, uint32_t start, Error *err) {
    const Pickled *axes = NULL;
    Names names;
    TRY(pandas_attribute(store, "non_index_axes", "", &axes, err));
    TRY(list_names(table->file, pickle_item(pickle_item(axes, 0), 1), &names, err));
    for (size_t i = 0; i < names.count; i++) {
        names.items[i] = names.items[i] ? names.items[i] : "";
    }
    return spec_reorder(table, start, names, err);
}

Status layout_pandas_table(TableSpec *table, Node *node, Error *err) {
    table->layout = "pandas table store";
    Node *records = NULL;
    const char *type = NULL;
    const Pickled *blocks = NULL;
    TRY(node_dataset(node, "table", &records, err));
    TRY(attribute_text(node, "table_type", &type, err));
    TRY(pandas_attribute(node, "values_cols", "", &blocks, err));
    if (!blocks || blocks->kind != PICKLE_LIST) {
        return fail_data(err,
                         "%s: the column names of %s are damaged; --table %s reads it as stored",
                         table->file->path, node->path, records->path);
    }
    /* The levels of a MultiIndex are stored as columns, beside an index that only counts rows. */
    if (!strstr(type, "multi")) {
        TRY(add_index(table, node, records, err));
    }
    const uint32_t start = table->count;
    for (size_t i = 0; i < blocks->count; i++) {
        const char *const member = pickle_item(blocks, i)->text;
        TRY(add_block(table, node, records, member ? member : "", err));
    }
    TRY(restore_order(table, node, start, err));
    pandas_name_index(table);
    if (strstr(type, "series") && table->count) {
        table->signal = table->columns[table->count - 1]->name;
    }
    return OK;
}
