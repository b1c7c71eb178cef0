#include "output/names.h"

#include "base/name_set.h"

#include <inttypes.h>

static bool can_be_link(const char *name) {
    return *name && strcmp(name, ".") != 0 && !strchr(name, '/');
}

static const char *as_link(Arena *arena, const char *name, uint32_t index) {
    if (!strchr(name, '/')) {
        return can_be_link(name) ? name : arena_printf(arena, "c%" PRIu32, index + 1);
    }
    char *const copy = arena_string(arena, text_of(name));
    for (char *slash = copy; slash && (slash = strchr(slash, '/'));) {
        *slash = '_';
    }
    return copy;
}

Status names_make_unique(const OutputSchema *schema, bool for_hdf5, Arena *arena,
                         const char ***names, Error *err) {
    NameSet taken;
    TRY(name_set_init(&taken, arena, schema->count, err));
    const char **const unique = *names = arena_array(arena, schema->count, sizeof *unique);
    if (!unique) {
        return fail_memory(err);
    }
    for (uint32_t i = 0; i < schema->count; i++) {
        const char *const name = schema->fields[i].name;
        unique[i] = (!for_hdf5 || can_be_link(name)) && name_set_take(&taken, name) ? name : NULL;
    }
    for (uint32_t i = 0; i < schema->count; i++) {
        const char *const name = schema->fields[i].name;
        if (!unique[i]) {
            unique[i] = name_set_take_variant(&taken, for_hdf5 ? as_link(arena, name, i) : name);
            TRY(unique[i] ? OK : fail_memory(err));
        }
    }
    return OK;
}
