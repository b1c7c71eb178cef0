/* A group of datasets, a column or a few in each. */
#include "input/hdf5/attributes.h"
#include "input/hdf5/layouts.h"
#include "input/hdf5/sets.h"

static Status find_matrix_role(const Node *dataset, Role *role, Error *err) {
    hobj_ref_t scales[H5S_MAX_RANK];
    TRY(attribute_scales(dataset, scales, err));
    Node *scale = NULL;
    Role scale_role = ROLE_NONE;
    if (scales[1]) {
        TRY(node_dereference(dataset->file, scales[1], &scale, err));
    }
    if (scale && scale->rank == 1) {
        TRY(layout_role(scale, &scale_role, err));
    }
    node_close(scale);
    *role = scale_role == ROLE_NONE ? ROLE_COLUMN : ROLE_GRID;
    return OK;
}

Status layout_role(const Node *dataset, Role *role, Error *err) {
    static const char BARE_DIMENSION[] = "This is a netCDF dimension but not a netCDF variable";
    if (dataset->rank == 0) {
        *role = ROLE_NONE;
    } else if (dataset->rank > 2 || H5Tget_class(dataset->type) == H5T_COMPOUND ||
               (dataset->rank == 2 && dataset->dims[1] > MAX_COLUMNS / 2)) {
        *role = ROLE_TABLE;
    } else if (dataset->rank == 2) {
        return find_matrix_role(dataset, role, err);
    } else {
        const char *class = NULL;
        const char *name = NULL;
        TRY(attribute_text(dataset, "CLASS", &class, err));
        TRY(attribute_text(dataset, "NAME", &name, err));
        *role = strcmp(class, "DIMENSION_SCALE") != 0                        ? ROLE_COLUMN
                : strncmp(name, BARE_DIMENSION, strlen(BARE_DIMENSION)) == 0 ? ROLE_NONE
                                                                             : ROLE_SCALE;
    }
    return OK;
}

Status layout_used_names(Hdf5File *file, Names *used, Error *err) {
    const InputOptions *const options = file->options;
    const Schema *const first = options->reference;
    *used = (Names){arena_array(&file->arena, options->used_count, sizeof *used->items), 0};
    for (uint32_t i = 0, index = 0; used->items && i < options->used_count; i++) {
        if (!first || schema_find(first, options->used[i], &index)) {
            used->items[used->count++] =
                first ? first->columns[index].field.name : options->used[i];
        }
    }
    return used->items ? OK : fail_memory(err);
}

bool layout_is_named(Names used, const char *name) {
    const Text wanted = text_of(name);
    for (size_t i = 0; i < used.count; i++) {
        if (text_equal_folded((Text){used.items[i], strnlen(used.items[i], wanted.size)}, wanted)) {
            return true;
        }
    }
    return false;
}

static Status find_axis(const Node *dataset, Role role, Identity *axis, Error *err) {
    hobj_ref_t scales[H5S_MAX_RANK];
    TRY(attribute_scales(dataset, scales, err));
    /* An object reference is the object's address. */
    const uint64_t address = role == ROLE_SCALE ? dataset->identity.address : scales[0];
    *axis = (Identity){address ? dataset->identity.file : 0, address};
    return OK;
}

static Status add_other_table(TableSpec *table, const Node *dataset, Error *err) {
    const char *const problem =
        arena_printf(&table->file->arena, "is a table of its own (--table %s)", dataset->path);
    const ColumnSpec column = {
        .name = dataset->name, .rows = dataset->dims[0], .problem = problem, .is_table = true};
    return problem ? spec_add(table, &column, err) : fail_memory(err);
}

static Status add_child(TableSpec *table, const Node *group, const char *name, Error *err) {
    Node *child = NULL;
    TRY(node_child(group, name, &child, err));
    if (!child) {
        return spec_add_unreadable(table, name, "is a link that leads nowhere", err);
    }
    Role role = ROLE_NONE;
    if (child->is_dataset) {
        TRY(layout_role(child, &role, err));
    }
    if (role == ROLE_NONE || role == ROLE_TABLE) {
        const Status status = role == ROLE_TABLE ? add_other_table(table, child, err) : OK;
        node_close(child);
        return status;
    }
    const uint32_t start = table->count;
    Identity axis;
    TRY(find_axis(child, role, &axis, err));
    TRY(child->rank == 1 ? spec_add_elements(table, child, name, err)
                         : spec_add_matrix(table, child, name, err));
    for (uint32_t c = start; c < table->count; c++) {
        table->columns[c]->axis = axis;
    }
    return OK;
}

Status layout_group(TableSpec *table, Node *node, Error *err) {
    table->layout = "group of datasets";
    Names links;
    TRY(node_links(node, &links, err));
    /* Opening datasets is most of what a snapshot's small files cost, so past the first file only
     * the named ones are opened, if there are any. */
    const InputOptions *const options = table->file->options;
    Names used = {0};
    TRY(options->reference && options->uses_only_named ? layout_used_names(table->file, &used, err)
                                                       : OK);
    for (size_t i = 0; i < links.count; i++) {
        TRY(layout_is_named(used, links.items[i]) ? add_child(table, node, links.items[i], err)
                                                  : OK);
    }
    if (sets_rows(table)) {
        return OK;
    }
    table->count = 0;
    for (size_t i = 0; i < links.count; i++) {
        TRY(add_child(table, node, links.items[i], err));
    }
    return OK;
}
