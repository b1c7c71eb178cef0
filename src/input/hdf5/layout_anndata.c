/* AnnData's data frames (obs, var): a dataset for each plain column, a group for any other. */
#include "input/hdf5/attributes.h"
#include "input/hdf5/layouts.h"

static Status add_encoded(TableSpec *table, const Node *group, const char *name, Error *err) {
    const char *encoding = NULL;
    TRY(attribute_text(group, "encoding-type", &encoding, err));
    ColumnSpec *column = NULL;
    Node *values = NULL;
    if (strcmp(encoding, "categorical") == 0) {
        TRY(spec_of_integers(group, "codes", &column, err));
        TRY(node_find(table->file, group, "categories", &values, err));
        /* Categories that could be null are a group again, though none is. */
        TRY(node_dataset(group, values && values->is_group ? "categories/values" : "categories",
                         &values, err));
        TRY(spec_of_dataset(values, NULL, &column->labels, err));
    } else if (strncmp(encoding, "nullable-", strlen("nullable-")) == 0) {
        TRY(node_dataset(group, "values", &values, err));
        TRY(spec_of_dataset(values, NULL, &column, err));
        TRY(spec_of_integers(group, "mask", &column->mask, err));
    } else {
        return spec_add_unreadable(table, name, "has an AnnData encoding that is not a column's",
                                   err);
    }
    column->name = name;
    return spec_add(table, column, err);
}

static Status add_column(TableSpec *table, const Node *frame, const char *name, Error *err) {
    Node *node = NULL;
    TRY(node_find(table->file, frame, name, &node, err));
    if (node && node->is_group) {
        return add_encoded(table, node, name, err);
    }
    if (!node || !node->is_dataset) {
        return fail_data(err, "%s: %s lacks its column \"%s\"", table->file->path, frame->path,
                         name);
    }
    ColumnSpec *column = NULL;
    Node *categories = NULL;
    TRY(spec_of_dataset(node, NULL, &column, err));
    /* Before AnnData 0.8, codes pointed to their categories. */
    TRY(attribute_node(node, "categories", &categories, err));
    if (categories) {
        TRY(spec_of_dataset(categories, NULL, &column->labels, err));
    }
    column->name = name;
    return spec_add(table, column, err);
}

Status layout_anndata(TableSpec *table, Node *node, Error *err) {
    table->layout = "AnnData frame";
    const char *index = NULL;
    Names names;
    TRY(attribute_text(node, "_index", &index, err));
    TRY(attribute_texts(node, "column-order", &names, err));
    if (*index) {
        TRY(add_column(table, node, index, err));
    }
    for (size_t i = 0; i < names.count; i++) {
        if (strcmp(names.items[i], index) != 0) {
            TRY(add_column(table, node, names.items[i], err));
        }
    }
    return OK;
}
