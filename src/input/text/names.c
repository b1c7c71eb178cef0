#include "input/text/names.h"

#define XXH_INLINE_ALL
#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

typedef struct NameSlot {
    const char *name;
    uint32_t copies;
} NameSlot;

static bool is_position(const char *reference, uint64_t *position) {
    const char *const digits = reference + (*reference == 'c' || *reference == 'C');
    *position = strtoull(digits, NULL, 10);
    return *digits && !digits[strspn(digits, "0123456789")];
}

bool names_are_used(const InputOptions *options, const Text *cells, uint32_t count) {
    for (uint32_t i = 0; i < options->used_count; i++) {
        uint64_t position = 0;
        if (is_position(options->used[i], &position)) {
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
        uint64_t position = 0;
        last = is_position(options->used[i], &position) ? max_u64(last, position) : last;
    }
    return (uint32_t)min_u64(last, UINT32_MAX);
}

static NameSlot *find_slot(NameSlot *slots, size_t count, const char *name) {
    size_t at = XXH3_64bits(name, strlen(name)) % count;
    while (slots[at].name && strcmp(slots[at].name, name) != 0) {
        at = (at + 1) % count;
    }
    return &slots[at];
}

/* The first of each name keeps it, so a made-up name never takes one that the file has. */
static Status make_distinct(Schema *schema, Arena *arena, Error *err) {
    const size_t count = 2 * (size_t)schema->count + 1;
    NameSlot *const slots = arena_array(arena, count, sizeof *slots);
    if (!slots) {
        return fail_memory(err);
    }
    for (uint32_t i = schema->count; i-- > 0;) {
        const char *const name = schema->columns[i].field.name;
        if (name) {
            *find_slot(slots, count, name) = (NameSlot){name, 1};
        }
    }
    for (uint32_t i = 0; i < schema->count; i++) {
        const char *name = schema->columns[i].field.name;
        name = name ? name : arena_printf(arena, "c%" PRIu32, i + 1);
        NameSlot *const first = name ? find_slot(slots, count, name) : NULL;
        NameSlot *slot = first;
        while (slot && slot->name && slot->name != name) {
            name = arena_printf(arena, "%s_%" PRIu32, first->name, ++first->copies);
            slot = name ? find_slot(slots, count, name) : NULL;
        }
        if (!slot) {
            return fail_memory(err);
        }
        *slot = slot->name ? *slot : (NameSlot){name, 1};
        schema->columns[i].field.name = name;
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
