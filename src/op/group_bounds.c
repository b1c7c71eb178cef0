/* Each group has a heap of its k best scores, with the lowest at the root. A score is the first 16
 * bytes of a sort key, inverted, so that zeroed memory is a heap that anything passes. */
#include "op/group_bounds.h"

#include "base/memory.h"
#include "base/ordered.h"
#include "op/cut.h"

#include <stdlib.h>

/* Deeper heaps cost more than sorting all rows. Distinct scores are found by a linear search. */
enum { LARGEST_HEAP = 64 << 10, LARGEST_DISTINCT_HEAP = 256, MOST_BYTES = 256 << 20 };
enum { PREFETCH_ROWS = 24 };

struct GroupBounds {
    const RankSpec *spec;
    KeyTable *table; /* NULL if no group gets a bound */
    UInt128 *heaps;
    uint64_t budget;
    size_t ignored; /* bytes at the end of a key that are no part of its score */
};

Status group_bounds_create(Runtime *runtime, const RankSpec *spec, GroupBounds **bounds,
                           Error *err) {
    GroupBounds *const made = *bounds = calloc(1, sizeof *made);
    if (!made) {
        return fail_memory(err);
    }
    made->spec = spec;
    made->budget = min_u64(runtime_share(runtime) / 4 * 3, MOST_BYTES);
    made->ignored = spec->ties || spec->distinct ? POSITION_BYTES : 0;
    if (spec->limit > (spec->distinct ? LARGEST_DISTINCT_HEAP : LARGEST_HEAP) ||
        spec->limit * sizeof(UInt128) > made->budget) {
        return OK;
    }
    if (!(made->heaps = memory_map(made->budget))) {
        return fail_memory(err);
    }
    return key_table_create(runtime, spec->groups, spec->group_count, &made->table, err);
}

void group_bounds_free(GroupBounds *bounds) {
    if (bounds) {
        key_table_free(bounds->table);
        memory_unmap(bounds->heaps, bounds->budget);
        free(bounds);
    }
}

Status group_bounds_identify(GroupBounds *bounds, Batch groups, uint32_t *ids, Error *err) {
    if (!bounds->table) {
        memset(ids, 0xff, groups.rows * sizeof *ids);
        return OK;
    }
    const uint64_t heap_bytes = bounds->spec->limit * sizeof(UInt128);
    const bool is_full =
        key_table_size(bounds->table) * heap_bytes + key_table_bytes(bounds->table) >
        bounds->budget;
    TRY(is_full && key_table_size(bounds->table)
            ? key_table_find(bounds->table, groups, ids, err)
            : key_table_insert(bounds->table, groups, ids, err));
    const uint32_t heap_count = (uint32_t)(bounds->budget / heap_bytes);
    for (uint32_t row = 0; key_table_size(bounds->table) > heap_count && row < groups.rows; row++) {
        ids[row] = ids[row] < heap_count ? ids[row] : KEY_ABSENT;
    }
    return OK;
}

static inline UInt128 score_of(const GroupBounds *bounds, Text key) {
    return ~ordered_prefix((Text){key.data, key.size - bounds->ignored});
}

static inline UInt128 *heap_of(const GroupBounds *bounds, uint32_t id) {
    return bounds->heaps + id * bounds->spec->limit;
}

static bool heap_holds(const UInt128 *heap, size_t size, UInt128 score) {
    bool holds = false;
    for (size_t i = 0; i < size; i++) {
        holds |= heap[i] == score;
    }
    return holds;
}

static inline void replace_root(UInt128 *heap, size_t size, UInt128 score) {
    size_t place = 0;
    for (size_t child = 1; child < size; child = 2 * place + 1) {
        child += child + 1 < size && heap[child + 1] < heap[child];
        if (score <= heap[child]) {
            break;
        }
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = score;
}

bool group_bounds_admit(const GroupBounds *bounds, uint32_t id, Text key) {
    return id == KEY_ABSENT || score_of(bounds, key) >= *heap_of(bounds, id);
}

uint32_t group_bounds_offer(GroupBounds *bounds, const uint32_t *ids, const Text *keys,
                            uint32_t count, uint32_t *passed) {
    const size_t size = bounds->spec->limit;
    uint32_t reaching = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t later = ids[min_u64(i + PREFETCH_ROWS, count - 1)];
        if (later != KEY_ABSENT) {
            __builtin_prefetch(heap_of(bounds, later));
        }
        passed[reaching] = i;
        reaching += group_bounds_admit(bounds, ids[i], keys[i]);
    }
    /* Backwards, so that rising input changes each heap k times and not once a row. */
    for (uint32_t left = reaching; left-- > 0;) {
        const uint32_t i = passed[left];
        if (ids[i] != KEY_ABSENT) {
            UInt128 *const heap = heap_of(bounds, ids[i]);
            const UInt128 score = score_of(bounds, keys[i]);
            if (score > *heap && !(bounds->spec->distinct && heap_holds(heap, size, score))) {
                replace_root(heap, size, score);
            }
        }
    }
    uint32_t passing = 0;
    for (uint32_t at = 0; at < reaching; at++) {
        const uint32_t i = passed[passing] = passed[at];
        passing += group_bounds_admit(bounds, ids[i], keys[i]);
    }
    return passing;
}
