#include "input/hdf5/catalog.h"

#include "input/hdf5/attributes.h"
#include "input/hdf5/layouts.h"

#include <search.h>
#include <stdlib.h>

enum { MAX_DEPTH = 200 };

typedef struct Mark {
    const char *attribute;
    const char *value; /* NULL for any, on a group called "columns" */
    Layout *layout;
} Mark;

/* How libraries mark the groups that they write. */
static const Mark MARKS[] = {
    {"pandas_type", "frame", layout_pandas_fixed},
    {"pandas_type", "series", layout_pandas_fixed},
    {"pandas_type", "frame_table", layout_pandas_table},
    {"pandas_type", "series_table", layout_pandas_table},
    {"encoding-type", "dataframe", layout_anndata},
    {"column_order", NULL, layout_vaex},
};

static Status recognise(const Node *node, Layout **layout, Error *err) {
    *layout = node->is_dataset ? layout_array : layout_group;
    for (size_t i = 0; i < COUNT_OF(MARKS) && *layout == layout_group; i++) {
        const char *value = NULL;
        TRY(attribute_text(node, MARKS[i].attribute, &value, err));
        if (MARKS[i].value ? strcmp(value, MARKS[i].value) == 0
                           : *value && strcmp(node->name, "columns") == 0) {
            *layout = MARKS[i].layout;
        }
    }
    return OK;
}

/* Vaex calls the group above its columns the table. */
static Status enter_vaex_table(Node **node, Error *err) {
    const char *type = NULL;
    TRY(attribute_text(*node, "type", &type, err));
    Node *columns = NULL;
    if ((*node)->is_group && strcmp(type, "table") == 0) {
        TRY(node_find((*node)->file, *node, "columns", &columns, err));
    }
    Layout *layout = NULL;
    if (columns) {
        TRY(recognise(columns, &layout, err));
    }
    *node = layout == layout_vaex ? columns : *node;
    return OK;
}

Status catalog_describe(Node *node, TableSpec *table, Error *err) {
    *table = (TableSpec){.file = node->file, .path = node->path};
    if (!node->is_group && !node->is_dataset) {
        return OK;
    }
    Layout *layout = NULL;
    TRY(enter_vaex_table(&node, err));
    TRY(recognise(node, &layout, err));
    TRY(layout(table, node, err));
    const char *signal = NULL;
    TRY(attribute_text(node, "signal", &signal, err));
    for (uint32_t c = 0; *signal && c < table->count; c++) {
        table->signal = strcmp(table->columns[c]->name, signal) == 0 ? signal : table->signal;
    }
    return OK;
}

const char *catalog_choice(const InputFile *input, const InputOptions *options) {
    return input->table ? input->table : options->table;
}

typedef struct Walk {
    Hdf5File *file;
    void *seen; /* a tree of identities */
    Buffer paths;
    size_t datasets; /* of more than a single value; a library's table counts as many */
    const char *last_dataset;
} Walk;

static int compare_identities(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Identity));
}

static void keep_identity(void *identity) {
    (void)identity;
}

static Status is_new(Walk *walk, Node *node, bool *result, Error *err) {
    Identity *const *const entry = tsearch(&node->identity, &walk->seen, compare_identities);
    *result = entry && *entry == &node->identity;
    return entry ? OK : fail_memory(err);
}

static void add_path(Walk *walk, const char *path) {
    buffer_append(&walk->paths, &path, sizeof path);
}

static Status visit_dataset(Walk *walk, Node *dataset, uint32_t *roles, Error *err) {
    Role role = ROLE_NONE;
    bool is_first = false;
    TRY(layout_role(dataset, &role, err));
    *roles |= 1U << role;
    if (role != ROLE_NONE) {
        TRY(is_new(walk, dataset, &is_first, err));
    }
    if (is_first) {
        walk->datasets++;
        walk->last_dataset = dataset->path;
        if (role == ROLE_GRID || role == ROLE_TABLE) {
            add_path(walk, dataset->path);
        }
    }
    return OK;
}

/* PyTables' indexes, and MATLAB's store of cell contents. */
static bool is_private(const char *name) {
    return strncmp(name, "_i_", strlen("_i_")) == 0 || strcmp(name, "#refs#") == 0;
}

static Status visit_group(Walk *walk, Node *group, uint32_t depth, Error *err) {
    bool is_first = false;
    TRY(is_new(walk, group, &is_first, err));
    if (!is_first) {
        return OK;
    }
    if (depth > MAX_DEPTH) {
        return fail_data(err, "%s: groups nest more than %d deep; name the table with --table",
                         walk->file->path, MAX_DEPTH);
    }
    Node *inner = group;
    Layout *layout = NULL;
    TRY(enter_vaex_table(&inner, err));
    TRY(recognise(inner, &layout, err));
    Names links = {0};
    if (layout == layout_group) {
        TRY(node_links(group, &links, err));
    } else {
        walk->datasets += 2;
        add_path(walk, group->path);
    }
    uint32_t roles = 0;
    for (size_t i = 0; i < links.count; i++) {
        Node *child = NULL;
        TRY(node_child(group, links.items[i], &child, err));
        if (child && child->is_dataset) {
            TRY(visit_dataset(walk, child, &roles, err));
        } else if (child && child->is_group && !is_private(child->name)) {
            TRY(visit_group(walk, child, depth + 1, err));
        }
        node_close(child);
    }
    const bool has_grids = roles & (1U << ROLE_GRID | 1U << ROLE_TABLE);
    if (roles & 1U << ROLE_COLUMN || (roles & 1U << ROLE_SCALE && !has_grids)) {
        add_path(walk, group->path);
    }
    return OK;
}

static int compare_paths(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static Status keep_paths(Walk *walk, Names *paths, Error *err) {
    TRY(buffer_check(&walk->paths, err));
    paths->count = walk->paths.size / sizeof *paths->items;
    paths->items = arena_array(&walk->file->arena, paths->count, sizeof *paths->items);
    if (!paths->items) {
        return fail_memory(err);
    }
    if (walk->datasets == 1 && paths->count) {
        *paths->items = walk->last_dataset;
        paths->count = 1;
    } else if (paths->count) {
        memcpy(paths->items, walk->paths.data, walk->paths.size);
        qsort(paths->items, paths->count, sizeof *paths->items, compare_paths);
    }
    return OK;
}

Status catalog_list(Hdf5File *file, Names *paths, Error *err) {
    Walk walk = {.file = file};
    Node *root = NULL;
    Status status = node_find(file, NULL, "/", &root, err);
    if (status == OK && root) {
        status = visit_group(&walk, root, 0, err);
    }
    if (status == OK) {
        status = keep_paths(&walk, paths, err);
    }
    node_close(root);
    tdestroy(walk.seen, keep_identity);
    buffer_free(&walk.paths);
    return status;
}
