#include "base/name_set.h"

#define XXH_INLINE_ALL
#include <inttypes.h>
#include <xxhash.h>

typedef struct TakenName {
    const char *name;
    uint32_t suffix; /* the last one tried on it */
} TakenName;

Status name_set_init(NameSet *set, Arena *arena, size_t most, Error *err) {
    const size_t count = 2 * most + 1;
    *set = (NameSet){arena, arena_array(arena, count, sizeof(TakenName)), count};
    return set->slots ? OK : fail_memory(err);
}

static TakenName *find(const NameSet *set, const char *name) {
    size_t at = XXH3_64bits(name, strlen(name)) % set->slot_count;
    while (set->slots[at].name && strcmp(set->slots[at].name, name) != 0) {
        at = (at + 1) % set->slot_count;
    }
    return &set->slots[at];
}

bool name_set_take(NameSet *set, const char *name) {
    TakenName *const slot = find(set, name);
    const bool is_free = !slot->name;
    if (is_free) {
        *slot = (TakenName){name, 1};
    }
    return is_free;
}

const char *name_set_take_variant(NameSet *set, const char *name) {
    TakenName *const first = name ? find(set, name) : NULL;
    while (name && !name_set_take(set, name)) {
        name = arena_printf(set->arena, "%s_%" PRIu32, first->name, ++first->suffix);
    }
    return name;
}
