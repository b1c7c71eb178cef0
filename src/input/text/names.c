#include "input/text/names.h"

#include "base/name_set.h"

#include <inttypes.h>

/* 0 is a mistaken position, and must not make a header of a row that holds a zero. */
static bool is_position(const char *reference) {
    return column_position(reference) || !reference[strspn(reference, "0")];
}

bool names_are_used(const InputOptions *options, const Text *cells, uint32_t count) {
    for (uint32_t i = 0; i < options->used_count; i++) {
        if (is_position(options->used[i])) {
            continue;
        }
        for (uint32_t cell = 0; cell < count; cell++) {
            if (cells[cell].size && text_equal_folded(cells[cell], text_of(options->used[i]))) {
                return true;
            }
        }
    }
    return false;
}

uint32_t names_last_position(const InputOptions *options) {
    uint64_t last = 0;
    for (uint32_t i = 0; i < options->used_count; i++) {
        last = max_u64(last, column_position(options->used[i]));
    }
    return (uint32_t)min_u64(last, UINT32_MAX);
}

/* The first of each name keeps it, so a made-up name never takes one that the file has. */
static Status make_distinct(Schema *schema, Arena *arena, Error *err) {
    NameSet taken;
    TRY(name_set_init(&taken, arena, schema->count, err));
    bool *const keeps = arena_array(arena, schema->count, sizeof *keeps);
    if (!keeps) {
        return fail_memory(err);
    }
    for (uint32_t i = 0; i < schema->count; i++) {
        const char *const name = schema->columns[i].field.name;
        keeps[i] = name && name_set_take(&taken, name);
    }
    for (uint32_t i = 0; i < schema->count; i++) {
        const char **const name = &schema->columns[i].field.name;
        if (!keeps[i]) {
            *name = name_set_take_variant(&taken,
                                          *name ? *name : arena_printf(arena, "c%" PRIu32, i + 1));
            TRY(*name ? OK : fail_memory(err));
        }
    }
    return OK;
}

Status names_make_schema(const Text *names, uint32_t name_count, uint32_t columns, Arena *arena,
                         Schema *schema, Error *err) {
    *schema = (Schema){.columns = arena_array(arena, columns, sizeof(Column)),
                       .count = columns,
                       .has_names = names != NULL};
    if (!schema->columns) {
        return fail_memory(err);
    }
    for (uint32_t i = 0; i < columns; i++) {
        Field *const field = &schema->columns[i].field;
        field->is_cell = true;
        if (names && i < name_count && names[i].size) {
            field->name = arena_string(arena, names[i]);
            if (!field->name) {
                return fail_memory(err);
            }
        }
    }
    return make_distinct(schema, arena, err);
}
