#include "output/names.h"

#include <inttypes.h>
#include <search.h>

typedef struct Taken {
    const char *name;
    uint32_t suffix; /* the last one tried on it */
} Taken;

static int compare_taken(const void *a, const void *b) {
    return strcmp(((const Taken *)a)->name, ((const Taken *)b)->name);
}

/* The entry of that name, which is `*wish` if it was free; NULL when memory runs out. */
static Taken *take(void **tree, Taken *wish, const char *name) {
    *wish = (Taken){name, 1};
    Taken *const *const node = name ? tsearch(wish, tree, compare_taken) : NULL;
    return node ? *node : NULL;
}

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

static bool assign(const OutputSchema *schema, bool for_hdf5, Arena *arena, void **tree,
                   const char **names) {
    Taken *const taken = arena_array(arena, schema->count, sizeof *taken);
    for (uint32_t i = 0; taken && i < schema->count; i++) {
        const char *const name = schema->fields[i].name;
        if (!for_hdf5 || can_be_link(name)) {
            const Taken *const holder = take(tree, &taken[i], name);
            if (!holder) {
                return false;
            }
            names[i] = holder == &taken[i] ? name : NULL;
        }
    }
    for (uint32_t i = 0; taken && i < schema->count; i++) {
        if (names[i]) {
            continue;
        }
        const char *const name = schema->fields[i].name;
        Taken *const first = take(tree, &taken[i], for_hdf5 ? as_link(arena, name, i) : name);
        for (const Taken *holder = first; holder != &taken[i];) {
            if (!holder) {
                return false;
            }
            holder = take(tree, &taken[i],
                          arena_printf(arena, "%s_%" PRIu32, first->name, ++first->suffix));
        }
        names[i] = taken[i].name;
    }
    return taken != NULL;
}

static void keep_entry(void *entry) {
    (void)entry;
}

Status names_make_unique(const OutputSchema *schema, bool for_hdf5, Arena *arena,
                         const char ***names, Error *err) {
    *names = arena_array(arena, schema->count, sizeof **names);
    void *tree = NULL;
    const bool is_done = *names && assign(schema, for_hdf5, arena, &tree, *names);
    tdestroy(tree, keep_entry);
    return is_done ? OK : fail_memory(err);
}
