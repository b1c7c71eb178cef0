/* Vaex: a group for each column, with its data in Arrow's manner. */
#include "input/hdf5/attributes.h"
#include "input/hdf5/conventions.h"
#include "input/hdf5/layouts.h"

static Status read_mask(const Node *group, ColumnSpec *column, Error *err) {
    static const char *const NAMES[] = {"mask", "null_bitmap"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (H5Lexists(group->id, NAMES[i], H5P_DEFAULT) > 0) {
            column->mask_is_bitmap = i == 1;
            return spec_of_integers(group, NAMES[i], &column->mask, err);
        }
    }
    return OK;
}

static Status read_plain(Node *node, ColumnSpec **column, Error *err) {
    Node *data = node;
    if (!node->is_dataset) {
        TRY(node_dataset(node, "data", &data, err));
    }
    const char *dtype = NULL;
    TRY(attribute_text(data, "dtype", &dtype, err));
    TRY(spec_of_dataset(data, NULL, column, err));
    ColumnSpec *const plain = *column;
    conventions_numpy_time(plain, dtype);
    if (data->rank != 1 || strcmp(dtype, "utf32") == 0) {
        *plain = (ColumnSpec){.problem = data->rank != 1 ? "holds arrays" : "holds UTF-32 strings"};
    } else if (strcmp(dtype, "str") == 0 && node->is_group && H5Tget_size(data->type) == 1) {
        TRY(spec_of_integers(node, "indices", &plain->offsets, err));
        plain->form = FORM_JOINED_TEXT;
        plain->stored_type = TYPE_TEXT;
        plain->rows = max_u64(1, plain->offsets->rows) - 1;
    }
    return node->is_group ? read_mask(node, plain, err) : OK;
}

static Status read_column(Node *node, ColumnSpec **column, Error *err) {
    const char *type = NULL;
    Node *codes = NULL;
    Node *labels = NULL;
    TRY(attribute_text(node, "type", &type, err));
    if (node->is_group && strcmp(type, "dictionary_encoded") == 0) {
        TRY(node_find(node->file, node, "indices", &codes, err));
        TRY(node_find(node->file, node, "dictionary", &labels, err));
    }
    if (!codes || !labels) {
        return read_plain(node, column, err);
    }
    TRY(read_plain(codes, column, err));
    return read_plain(labels, &(*column)->labels, err);
}

static Status restore_order(TableSpec *table, const Node *columns, Error *err) {
    Arena *const arena = &table->file->arena;
    const char *order = NULL;
    TRY(attribute_text(columns, "column_order", &order, err));
    char *rest = arena_string(arena, text_of(order));
    Names names = {arena_array(arena, strlen(order) + 1, sizeof *names.items), 0};
    if (!rest || !names.items) {
        return fail_memory(err);
    }
    while (rest) {
        names.items[names.count++] = strsep(&rest, ",");
    }
    return spec_reorder(table, 0, names, err);
}

Status layout_vaex(TableSpec *table, Node *node, Error *err) {
    table->layout = "Vaex table";
    Names links;
    TRY(node_links(node, &links, err));
    for (size_t i = 0; i < links.count; i++) {
        Node *child = NULL;
        TRY(node_find(table->file, node, links.items[i], &child, err));
        if (child) {
            ColumnSpec *column = NULL;
            const char *alias = NULL;
            TRY(read_column(child, &column, err));
            TRY(attribute_text(child, "alias", &alias, err));
            column->name = *alias ? alias : links.items[i];
            TRY(spec_add(table, column, err));
        }
    }
    return restore_order(table, node, err);
}
