/* One dataset, plain or compound, with a row for each of its cells. */
#include "input/hdf5/attributes.h"
#include "input/hdf5/layouts.h"

enum { FEW_NEIGHBOURS = 256 };

static Status attach_scale(ColumnSpec *column, Hdf5File *file, hobj_ref_t reference, Error *err) {
    Node *scale = NULL;
    TRY(node_dereference(file, reference, &scale, err));
    if (!scale || scale->rank != 1) {
        return OK;
    }
    Role role = ROLE_NONE;
    TRY(layout_role(scale, &role, err));
    column->name = scale->name;
    /* A NetCDF variable may be shorter than its unlimited dimension. */
    if (role != ROLE_NONE && scale->elements >= column->period) {
        TRY(spec_of_dataset(scale, NULL, &column->labels, err));
        column->labels = column->labels->form == FORM_UNREADABLE ? NULL : column->labels;
    }
    return OK;
}

static bool has_column(const TableSpec *table, const char *name) {
    for (uint32_t c = 0; c < table->count; c++) {
        if (strcmp(table->columns[c]->name, name) == 0) {
            return true;
        }
    }
    return false;
}

static Status add_dimensions(TableSpec *table, const Node *dataset, const hobj_ref_t *scales,
                             Error *err) {
    Arena *const arena = &table->file->arena;
    Names labels;
    TRY(attribute_texts(dataset, "DIMENSION_LABELS", &labels, err));
    uint64_t repeat = dataset->elements;
    for (uint32_t d = 0; d < dataset->rank; d++) {
        repeat /= max_u64(1, dataset->dims[d]);
        ColumnSpec column = {.name = d < labels.count ? labels.items[d] : "",
                             .rows = dataset->elements,
                             .form = FORM_POSITION,
                             .stored_type = TYPE_INT64,
                             .repeat = repeat,
                             .period = dataset->dims[d]};
        if (scales[d]) {
            TRY(attach_scale(&column, table->file, scales[d], err));
        }
        if (!*column.name) {
            column.name = arena_printf(arena, "dim%u", d);
        } else if (has_column(table, column.name) || strcmp(column.name, dataset->name) == 0) {
            column.name = arena_printf(arena, "%s_%u", column.name, d);
        }
        TRY(spec_add(table, &column, err));
    }
    return OK;
}

static Status is_alike(const Node *dataset, const hobj_ref_t *scales, const Node *other,
                       bool *alike, Error *err) {
    *alike = other && other->is_dataset && !identity_equal(other->identity, dataset->identity) &&
             node_same_shape(dataset, other);
    if (!*alike) {
        return OK;
    }
    Role role = ROLE_NONE;
    hobj_ref_t others[H5S_MAX_RANK];
    TRY(layout_role(other, &role, err));
    TRY(attribute_scales(other, others, err));
    others[0] = role == ROLE_SCALE ? other->identity.address : others[0];
    *alike = role != ROLE_NONE;
    for (uint32_t d = 0; d < dataset->rank && other->identity.file == dataset->identity.file; d++) {
        *alike = *alike && (!scales[d] || !others[d] || scales[d] == others[d]);
    }
    return OK;
}

static Status add_neighbours(TableSpec *table, const Node *dataset, const hobj_ref_t *scales,
                             Error *err) {
    Hdf5File *const file = table->file;
    const char *const folder =
        arena_string(&file->arena, (Text){dataset->path, (size_t)(dataset->name - dataset->path)});
    if (!folder) {
        return fail_memory(err);
    }
    Node *group = NULL;
    Names links = {0};
    TRY(node_find(file, NULL, folder, &group, err));
    if (group) {
        TRY(node_links(group, &links, err));
    }
    const uint32_t start = table->count;
    Names used;
    TRY(layout_used_names(file, &used, err));
    const bool offers_all = links.count <= FEW_NEIGHBOURS && !file->options->reference;
    for (size_t i = 0; i < links.count; i++) {
        const char *const name = links.items[i];
        if ((!offers_all && !layout_is_named(used, name)) || has_column(table, name)) {
            continue;
        }
        Node *other = NULL;
        bool alike = false;
        TRY(node_child(group, name, &other, err));
        TRY(is_alike(dataset, scales, other, &alike, err));
        if (alike) {
            TRY(spec_add_elements(table, other, name, err));
        } else {
            node_close(other);
        }
    }
    for (uint32_t c = start; c < table->count; c++) {
        table->columns[c]->is_hidden = true;
    }
    return OK;
}

Status layout_array(TableSpec *table, Node *node, Error *err) {
    const bool is_compound = H5Tget_class(node->type) == H5T_COMPOUND;
    table->layout = is_compound ? "compound dataset" : "array";
    hobj_ref_t scales[H5S_MAX_RANK];
    TRY(attribute_scales(node, scales, err));
    if (node->rank > 1) {
        TRY(add_dimensions(table, node, scales, err));
    }
    const uint32_t start = table->count;
    TRY(spec_add_elements(table, node, is_compound ? "" : node->name, err));
    if (is_compound) {
        return OK;
    }
    table->signal = table->count == start + 1 ? node->name : NULL;
    return add_neighbours(table, node, scales, err);
}
