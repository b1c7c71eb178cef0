#include "op/keys/word_table.h"

#include <unistd.h>

/* A key away from its home slot takes the slow path, so tables are kept as empty as the cache
 * allows: only the lines of taken slots are ever read. */
enum { SLOTS_MIN = 1 << 10, SPARSE_SLOTS_MAX = 1 << 17, SPARSE_LOAD = 64, DENSE_LOAD = 3 };
enum { PREFETCH_AHEAD = 16 };

Status random_salt(void *salt, size_t size, Error *err) {
    return getentropy(salt, size) == 0 ? OK : fail_errno(err, "getentropy", "get random bytes");
}

Status word_table_init(WordTable *table, Isa isa, uint32_t width, Error *err) {
    *table = (WordTable){.kernels = key_kernels(isa)};
    TRY(random_salt(table->index.salt, sizeof table->index.salt, err));
    return word_table_rebuild(table, width, err);
}

void word_table_free(WordTable *table) {
    slab_free(&table->keys);
    slab_free(&table->slots);
}

static void empty_slots(WordTable *table, uint64_t slot_count) {
    table->indexed = 0;
    table->slot_count = slot_count;
    table->index.shift = (uint32_t)__builtin_clzll(slot_count) - 31;
    memset(table->slots.ids, 0, slot_count * sizeof(uint32_t));
}

void word_table_clear(WordTable *table) {
    table->size = 0;
    empty_slots(table, min_u64(table->slot_count, SPARSE_SLOTS_MAX));
}

static uint64_t slots_for(uint64_t size) {
    const uint64_t sparse = min_u64(size * SPARSE_LOAD, SPARSE_SLOTS_MAX);
    return min_u64(max_u64(size * DENSE_LOAD, sparse), UINT64_C(1) << 32);
}

static uint64_t slot_count_for(uint64_t size) {
    uint64_t slot_count = SLOTS_MIN;
    while (slot_count < slots_for(size)) {
        slot_count *= 2;
    }
    return slot_count;
}

uint64_t word_table_bytes(const WordTable *table) {
    return max_u64(table->slot_count, slot_count_for(table->size)) * sizeof(uint32_t) +
           (uint64_t)table->size * table->index.width * sizeof(uint64_t);
}

static void index_latest_keys(WordTable *table) {
    const KeyIndex index = table->index;
    const uint64_t last_slot = table->slot_count - 1;
    uint32_t *const slots = table->slots.ids;
    for (size_t id = table->indexed; id < table->size; id++) {
        const uint64_t *const key = index.keys + id * index.width;
        if (id + PREFETCH_AHEAD < table->size) {
            __builtin_prefetch(
                &slots[key_home(&index, key + PREFETCH_AHEAD * index.width, index.width)]);
        }
        uint64_t slot = key_home(&index, key, index.width);
        while (slots[slot]) {
            slot = (slot + 1) & last_slot;
        }
        slots[slot] = (uint32_t)id | KEY_SLOT_TAKEN;
    }
    table->indexed = table->size;
}

static Status index_keys(WordTable *table, uint64_t expected, Error *err) {
    const uint64_t slot_count = slot_count_for(expected);
    if (slot_count * sizeof(uint32_t) > table->slots.capacity) {
        slab_free(&table->slots);
    }
    TRY(slab_reserve(&table->slots, slot_count * sizeof(uint32_t), err));
    empty_slots(table, slot_count);
    table->index.slots = table->slots.ids;
    table->index.keys = table->keys.words;
    index_latest_keys(table);
    return OK;
}

Status word_table_rebuild(WordTable *table, uint32_t width, Error *err) {
    table->index.width = width;
    return index_keys(table, table->size, err);
}

static inline __attribute__((always_inline)) void
settle_misses(WordTable *table, uint32_t width, const uint64_t *keys, const uint32_t *misses,
              uint32_t missed, bool inserts, uint32_t *ids) {
    const KeyIndex index = table->index;
    const uint64_t last_slot = table->slot_count - 1;
    uint32_t *const slots = table->slots.ids;
    uint64_t *const known = table->keys.words;
    uint32_t size = table->size;
    for (uint32_t i = 0; i < missed; i++) {
        const uint64_t *const key = keys + (size_t)misses[i] * width;
        uint64_t slot = key_home(&index, key, width);
        while (slots[slot] &&
               key_differs(key, known + (size_t)(slots[slot] & ~KEY_SLOT_TAKEN) * width, width)) {
            slot = (slot + 1) & last_slot;
        }
        if (!slots[slot] && inserts) {
            memcpy(known + (size_t)size * width, key, width * sizeof *key);
            slots[slot] = size++ | KEY_SLOT_TAKEN;
        }
        ids[misses[i]] = slots[slot] ? slots[slot] & ~KEY_SLOT_TAKEN : KEY_ABSENT;
    }
    table->size = table->indexed = size;
}

Status word_table_reserve(WordTable *table, uint32_t more, Error *err) {
    const uint64_t size = (uint64_t)table->size + more;
    if (size >= KEY_SLOT_TAKEN) {
        return fail_data(err, "one rank cannot hold more than 2^31 distinct keys in a table");
    }
    TRY(slab_reserve(&table->keys, size * table->index.width * sizeof(uint64_t), err));
    table->index.keys = table->keys.words;
    return OK;
}

static Status make_room(WordTable *table, uint32_t more, Error *err) {
    const uint64_t size = (uint64_t)table->size + more;
    TRY(word_table_reserve(table, more, err));
    return 2 * size > table->slot_count ? index_keys(table, size, err) : OK;
}

static Status catch_up(WordTable *table, Error *err) {
    if (slots_for(table->size) > table->slot_count) {
        return index_keys(table, table->size, err);
    }
    index_latest_keys(table);
    return OK;
}

Status word_table_look_up(WordTable *table, const uint64_t *keys, uint32_t count, bool inserts,
                          uint32_t *ids, Error *err) {
    uint32_t misses[BATCH_ROWS + 1];
    uint32_t missed = 0;
    TRY(catch_up(table, err));
    if (table->size) {
        missed = table->kernels->probe_words(&table->index, keys, count, ids, misses);
    } else {
        for (; missed < count; missed++) {
            misses[missed] = missed;
        }
    }
    if (inserts) {
        TRY(make_room(table, missed, err));
    }
    if (table->index.width == 1) {
        settle_misses(table, 1, keys, misses, missed, inserts, ids);
    } else if (table->index.width == 2) {
        settle_misses(table, 2, keys, misses, missed, inserts, ids);
    } else {
        settle_misses(table, 4, keys, misses, missed, inserts, ids);
    }
    return catch_up(table, err);
}
