#include "input/hdf5/spec.h"

#include "input/hdf5/conventions.h"
#include "input/hdf5/types.h"

#include <inttypes.h>
#include <stdlib.h>

Type spec_type(const ColumnSpec *column) {
    if (column->labels) {
        return spec_type(column->labels);
    }
    if (column->members) {
        return TYPE_TEXT;
    }
    if (column->clock.tick) {
        return column->clock.is_duration ? TYPE_NUMBER : TYPE_DATE;
    }
    if (column->is_scaled) {
        return column->scales_as_float ? TYPE_FLOAT32 : TYPE_FLOAT64;
    }
    return column->stored_type;
}

Status spec_add(TableSpec *table, const ColumnSpec *column, Error *err) {
    Arena *const arena = &table->file->arena;
    if (table->count == MAX_COLUMNS) {
        return fail_data(err, "%s: %s has more than the limit of 100,000 columns",
                         table->file->path, table->path);
    }
    if (table->count == table->room) {
        ColumnSpec **const columns = arena_array(arena, 2 * table->room + 4, sizeof *columns);
        if (!columns) {
            return fail_memory(err);
        }
        for (uint32_t i = 0; i < table->count; i++) {
            columns[i] = table->columns[i];
        }
        table->columns = columns;
        table->room = 2 * table->room + 4;
    }
    ColumnSpec *const copy = arena_array(arena, 1, sizeof *copy);
    if (!copy || !column->name) {
        return fail_memory(err);
    }
    *copy = *column;
    table->columns[table->count++] = copy;
    return OK;
}

Status spec_add_unreadable(TableSpec *table, const char *name, const char *problem, Error *err) {
    return spec_add(table, &(ColumnSpec){.name = name, .problem = problem}, err);
}

static Status add_type(TableSpec *table, ColumnSpec column, hid_t type, Error *err);

static Status add_member(TableSpec *table, const ColumnSpec *outer, hid_t type, int index,
                         Error *err) {
    Hdf5File *const file = table->file;
    char *const name = index < 0 ? NULL : H5Tget_member_name(type, (unsigned)index);
    const hid_t member = name ? H5Tget_member_type(type, (unsigned)index) : H5I_INVALID_HID;
    Status status = OK;
    if (member < 0) {
        status = fail_hdf5(err, file->path, "read a member of %s", outer->dataset->path);
    } else {
        ColumnSpec column = *outer;
        column.name =
            arena_printf(&file->arena, "%s%s%s", outer->name, *outer->name ? "." : "", name);
        column.offset += H5Tget_member_offset(type, (unsigned)index);
        status = add_type(table, column, member, err);
    }
    hdf5_release(member);
    H5free_memory(name);
    return status;
}

static Status add_items(TableSpec *table, const ColumnSpec *outer, hid_t type, Error *err) {
    const hid_t item = H5Tget_super(type);
    const size_t width = item < 0 ? 0 : H5Tget_size(item);
    Status status =
        width ? OK : fail_hdf5(err, table->file->path, "read the type of %s", outer->dataset->path);
    for (size_t i = 0; status == OK && i < outer->width / width; i++) {
        ColumnSpec column = *outer;
        column.name = arena_printf(&table->file->arena, "%s_%zu", outer->name, i);
        column.offset += i * width;
        status = add_type(table, column, item, err);
    }
    hdf5_release(item);
    return status;
}

static Status add_type(TableSpec *table, ColumnSpec column, hid_t type, Error *err) {
    if (!column.name) {
        return fail_memory(err);
    }
    column.width = H5Tget_size(type);
    if (!column.width || column.offset + column.width > H5Tget_size(column.dataset->type)) {
        return fail_data(err, "%s: %s has a damaged type", table->file->path, column.dataset->path);
    }
    const H5T_class_t class = H5Tget_class(type);
    if (class == H5T_COMPOUND) {
        for (int i = 0; i < H5Tget_nmembers(type); i++) {
            TRY(add_member(table, &column, type, i, err));
        }
        return OK;
    }
    if (class == H5T_ARRAY) {
        return add_items(table, &column, type, err);
    }
    TRY(types_describe(&column, type, err));
    if (H5Tget_class(column.dataset->type) != H5T_COMPOUND) {
        TRY(conventions_apply(&column, err));
    }
    return spec_add(table, &column, err);
}

Status spec_add_elements(TableSpec *table, Node *dataset, const char *name, Error *err) {
    const ColumnSpec column = {.name = name, .rows = dataset->elements, .dataset = dataset};
    return add_type(table, column, dataset->type, err);
}

Status spec_add_member(TableSpec *table, Node *dataset, const char *member, Error *err) {
    const ColumnSpec column = {.name = "", .rows = dataset->elements, .dataset = dataset};
    return add_member(table, &column, dataset->type, H5Tget_member_index(dataset->type, member),
                      err);
}

Status spec_add_matrix(TableSpec *table, Node *dataset, const char *name, Error *err) {
    TableSpec parts = {.file = table->file, .path = table->path};
    /* Any name will do that is not empty; what follows it is each part's own suffix. */
    TRY(spec_add_elements(&parts, dataset, "_", err));
    dataset->step = max_u64(1, dataset->dims[1]);
    for (uint64_t j = 0; j < dataset->dims[1] && parts.count; j++) {
        for (uint32_t p = 0; p < parts.count; p++) {
            ColumnSpec column = *parts.columns[p];
            column.name =
                arena_printf(&table->file->arena, "%s_%" PRIu64 "%s", name, j, column.name + 1);
            column.rows = dataset->dims[0];
            column.first = j;
            TRY(spec_add(table, &column, err));
        }
    }
    return OK;
}

Status spec_of_dataset(Node *dataset, const char *member, ColumnSpec **column, Error *err) {
    TableSpec parts = {.file = dataset->file, .path = dataset->path};
    TRY(member ? spec_add_member(&parts, dataset, member, err)
               : spec_add_elements(&parts, dataset, dataset->name, err));
    if (parts.count != 1) {
        parts.count = 0;
        TRY(spec_add_unreadable(&parts, dataset->name, "holds records where values belong", err));
    }
    *column = parts.columns[0];
    return OK;
}

Status spec_of_integers(const Node *group, const char *name, ColumnSpec **column, Error *err) {
    Node *dataset = NULL;
    TRY(node_dataset(group, name, &dataset, err));
    TRY(spec_of_dataset(dataset, NULL, column, err));
    const Type type = spec_type(*column);
    if ((*column)->form != FORM_NUMBER || !(type_is_integer(type) || type == TYPE_BOOL)) {
        return fail_data(err, "%s: %s should hold integers", group->file->path, dataset->path);
    }
    return OK;
}

typedef struct Placed {
    ColumnSpec *column;
    size_t place;
} Placed;

static int compare_names(const void *a, const void *b) {
    return strcmp(((const Placed *)a)->column->name, ((const Placed *)b)->column->name);
}

static int compare_places(const void *a, const void *b) {
    const size_t first = ((const Placed *)a)->place;
    const size_t second = ((const Placed *)b)->place;
    return (first > second) - (first < second);
}

Status spec_reorder(TableSpec *table, uint32_t start, Names names, Error *err) {
    const size_t count = table->count - start;
    Placed *const placed = arena_array(&table->file->arena, count, sizeof *placed);
    if (!placed) {
        return fail_memory(err);
    }
    for (size_t i = 0; i < count; i++) {
        placed[i] = (Placed){table->columns[start + i], names.count + i};
    }
    qsort(placed, count, sizeof *placed, compare_names);
    for (size_t i = 0; i < names.count; i++) {
        const Placed key = {&(ColumnSpec){.name = names.items[i]}, 0};
        Placed *const found = bsearch(&key, placed, count, sizeof *placed, compare_names);
        if (found) {
            found->place = i;
        }
    }
    qsort(placed, count, sizeof *placed, compare_places);
    for (size_t i = 0; i < count; i++) {
        table->columns[start + i] = placed[i].column;
    }
    return OK;
}
