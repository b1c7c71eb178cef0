/* Each group has a heap of its k best scores, with the lowest at the root. A score is the first 16
 * bytes of a sort key, inverted, so that zeroed memory is a heap that anything passes.
 *
 * The heaps soon outgrow the cache, so where the first key is a number, each root is summed up in a
 * grade of four bytes that turns away most rows. */
#include "op/group_bounds.h"

#include "base/memory.h"
#include "base/ordered.h"
#include "kernel/select.h"
#include "op/cut.h"
#include "op/keys/slab.h"
#include "op/narrow.h"
#include "op/sort_key.h"

#include <math.h>
#include <stdlib.h>

/* Deeper heaps cost more than sorting all rows. Distinct scores are found by a linear search. */
enum { LARGEST_HEAP = 64 << 10, LARGEST_DISTINCT_HEAP = 256, MOST_BYTES = 256 << 20 };

enum { CACHED_GRADES = 1 << 18 };

struct GroupBounds {
    const RankSpec *spec;
    const SelectKernels *kernels;
    KeyTable *table; /* NULL if no group gets a bound */
    UInt128 *heaps;
    Slab grades; /* first for KEY_ABSENT, then for each heap */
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
    made->kernels = select_kernels(runtime->isa);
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
        slab_free(&bounds->grades);
        free(bounds);
    }
}

static inline uint32_t *grade_for(const GroupBounds *bounds, uint32_t id) {
    return bounds->grades.ids + (uint32_t)(id + 1);
}

Status group_bounds_identify(GroupBounds *bounds, Batch groups, uint32_t *ids, Error *err) {
    if (!bounds->table) {
        memset(ids, 0xff, groups.rows * sizeof *ids);
        return OK;
    }
    const uint64_t heap_bytes = bounds->spec->limit * sizeof(UInt128);
    const bool is_full = key_table_size(bounds->table) * (heap_bytes + sizeof(uint32_t)) +
                             key_table_bytes(bounds->table) >
                         bounds->budget;
    TRY(is_full && key_table_size(bounds->table)
            ? key_table_find(bounds->table, groups, ids, err)
            : key_table_insert(bounds->table, groups, ids, err));
    const uint32_t heap_count = (uint32_t)(bounds->budget / heap_bytes);
    for (uint32_t row = 0; key_table_size(bounds->table) > heap_count && row < groups.rows; row++) {
        ids[row] = ids[row] < heap_count ? ids[row] : KEY_ABSENT;
    }
    const uint64_t graded = 1 + min_u64(key_table_size(bounds->table), heap_count);
    return slab_reserve(&bounds->grades, graded * sizeof(uint32_t), err);
}

uint32_t group_bounds_screen(const GroupBounds *bounds, const uint32_t *ids, Batch keys,
                             uint32_t *restrict rows) {
    const Vector *const key = keys.columns[0];
    if (!bounds->table || (key->storage != STORE_INT && key->storage != STORE_REAL)) {
        return list_all_rows(rows, keys.rows);
    }
    uint32_t grades[BATCH_ROWS];
    const double sign = bounds->spec->keys[0].descending ? 1 : -1;
    if (key->storage == STORE_INT) {
        bounds->kernels->int_grades(key->ints, keys.rows, sign / (double)POWERS_OF_TEN[key->scale],
                                    grades);
    } else {
        bounds->kernels->real_grades(key->reals, keys.rows, sign, grades);
    }
    for (uint32_t row = 0; key->missing && row < keys.rows; row++) {
        grades[row] = key->missing[row] ? 0 : grades[row];
    }
    const bool is_cached = key_table_size(bounds->table) < CACHED_GRADES;
    for (uint32_t row = 0; !is_cached && row < keys.rows; row++) {
        __builtin_prefetch(grade_for(bounds, ids[row]), 0, 2);
    }
    uint32_t count = 0;
    for (uint32_t row = 0; row < keys.rows; row++) {
        rows[count] = row;
        count += grades[row] >= *grade_for(bounds, ids[row]);
    }
    return count;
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

/* Keys rise as scores fall, hence the minus. A missing root gives 0, which anything passes. */
static inline uint32_t lowest_grade(UInt128 root) {
    const int64_t place = sort_key_highest_place(~(uint32_t)(root >> 96));
    return place > ordered_real(INFINITY) ? 0 : grade_of(-place);
}

static inline void prefetch_heap(const GroupBounds *bounds, uint32_t id) {
    __builtin_prefetch(id == KEY_ABSENT ? NULL : heap_of(bounds, id));
}

static inline bool admits(const GroupBounds *bounds, uint32_t id, Text key) {
    return id == KEY_ABSENT || score_of(bounds, key) >= *heap_of(bounds, id);
}

uint32_t group_bounds_offer(GroupBounds *bounds, const uint32_t *ids, const Text *keys,
                            uint32_t count, uint32_t *restrict passed) {
    const size_t size = bounds->spec->limit;
    for (uint32_t i = 0; i < count; i++) {
        prefetch_heap(bounds, ids[i]);
    }
    /* Backwards, so that rising input changes each heap k times and not once a row. */
    for (uint32_t i = count; i-- > 0;) {
        if (ids[i] != KEY_ABSENT) {
            UInt128 *const heap = heap_of(bounds, ids[i]);
            const UInt128 score = score_of(bounds, keys[i]);
            if (score > *heap && !(bounds->spec->distinct && heap_holds(heap, size, score))) {
                replace_root(heap, size, score);
                *grade_for(bounds, ids[i]) =
                    bounds->spec->keys[0].is_text ? 0 : lowest_grade(*heap);
            }
        }
    }
    uint32_t passing = 0;
    for (uint32_t i = 0; i < count; i++) {
        passed[passing] = i;
        passing += admits(bounds, ids[i], keys[i]);
    }
    return passing;
}

uint32_t group_bounds_filter(const void *bounds, Record *records, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        prefetch_heap(bounds, (uint32_t)load_u64(records[i].value.data));
    }
    bool stays[RECORD_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        stays[i] = admits(bounds, (uint32_t)load_u64(records[i].value.data), records[i].key);
    }
    return records_keep(records, records, stays, count);
}
