#include "op/repeats.h"

#include "op/key_table.h"

#include <stdlib.h>

/* A table that leaves the cache costs more than it saves. */
enum { LARGEST_TABLE = 16 << 20 };

struct Repeats {
    KeyTable *table;
    uint64_t budget;
    Field fields[];
};

Status repeats_create(Runtime *runtime, const RankSpec *spec, Repeats **repeats, Error *err) {
    const uint32_t count = spec->group_count + spec->key_count;
    Repeats *const made = *repeats = calloc(1, sizeof *made + count * sizeof(Field));
    if (!made) {
        return fail_memory(err);
    }
    made->budget = min_u64(runtime_share(runtime) / 4, LARGEST_TABLE);
    for (uint32_t i = 0; i < count; i++) {
        const bool is_text = i < spec->group_count ? field_holds_text(&spec->groups[i])
                                                   : spec->keys[i - spec->group_count].is_text;
        made->fields[i] = (Field){.name = "", .type = is_text ? TYPE_TEXT : TYPE_NUMBER};
    }
    return key_table_create(runtime, made->fields, count, &made->table, err);
}

void repeats_free(Repeats *repeats) {
    if (repeats) {
        key_table_free(repeats->table);
        free(repeats);
    }
}

Status repeats_drop(Repeats *repeats, Batch keyed, uint32_t *rows, uint32_t *count, Error *err) {
    if (key_table_bytes(repeats->table) > repeats->budget) {
        key_table_clear(repeats->table);
    }
    uint32_t ids[BATCH_ROWS + VECTOR_PAD];
    const uint32_t known = key_table_size(repeats->table);
    TRY(key_table_insert(repeats->table, keyed, ids, err));
    const uint32_t unseen = key_table_size(repeats->table) - known;
    uint32_t found = 0;
    for (uint32_t i = 0; found < unseen; i++) {
        rows[found] = rows[i];
        found += ids[i] == known + found;
    }
    *count = found;
    return OK;
}
