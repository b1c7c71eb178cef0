#include "op/group/bag.h"

#include "op/keys/word_table.h"

enum { SLOTS_PER_VALUE = 3, PREFETCH_AHEAD = 32 };

void bag_free(Bag *bag) {
    coder_free(&bag->coder);
    slab_free(&bag->codes);
    slab_free(&bag->ids);
    slab_free(&bag->grouped);
    slab_free(&bag->ends);
    slab_free(&bag->slots);
    bag->count = 0;
}

static size_t code_bytes(const Bag *bag) {
    return coding_width(bag->coder.coding) * sizeof(int64_t);
}

uint64_t bag_bytes(const Bag *bag) {
    return bag->count * (2 * code_bytes(bag) +
                         sizeof(uint32_t) * (bag_is_set(bag) ? 1 + 2 * SLOTS_PER_VALUE : 1));
}

Status bag_add(Bag *bag, const uint32_t *ids, const Vector *values, Error *err) {
    const int64_t *codes = NULL;
    TRY(coder_encode(&bag->coder, values, &bag->codes, bag->count, &codes, err));
    const size_t size = code_bytes(bag);
    const size_t rows = values->rows;
    TRY(slab_reserve(&bag->codes, (bag->count + rows) * size, err));
    TRY(ids ? slab_reserve(&bag->ids, (bag->count + rows) * sizeof *ids, err) : OK);
    if (!values->missing) {
        memcpy(bag->codes.bytes + bag->count * size, codes, rows * size);
        if (ids) {
            memcpy(bag->ids.ids + bag->count, ids, rows * sizeof *ids);
        }
        bag->count += rows;
        return OK;
    }
    const size_t width = size / sizeof *codes;
    size_t count = bag->count;
    for (size_t row = 0; row < rows; row++) {
        for (size_t word = 0; word < width; word++) {
            bag->codes.ints[count * width + word] = codes[row * width + word];
        }
        if (ids) {
            bag->ids.ids[count] = ids[row];
        }
        count += !values->missing[row];
    }
    bag->count = count;
    return OK;
}

static inline void scatter(const Bag *bag, size_t size) {
    const uint32_t *restrict const ids = bag->ids.ids;
    uint64_t *restrict const next = bag->ends.words;
    const char *restrict const codes = bag->codes.bytes;
    char *restrict const grouped = bag->grouped.bytes;
    for (size_t i = 0, count = bag->count; i < count; i++) {
        memcpy(grouped + next[ids[i]]++ * size, codes + i * size, size);
    }
}

static Status sort_by_group(Bag *bag, uint32_t groups, Error *err) {
    TRY(slab_reserve(&bag->ends, groups * sizeof(uint64_t), err));
    uint64_t *const ends = bag->ends.words;
    if (groups == 1) {
        const Slab spare = bag->grouped;
        bag->grouped = bag->codes;
        bag->codes = spare;
        ends[0] = bag->count;
        return OK;
    }
    TRY(slab_reserve(&bag->grouped, bag->count * code_bytes(bag), err));
    memset(ends, 0, groups * sizeof *ends);
    for (size_t at = 0; at < bag->count; at += BATCH_ROWS) {
        bag->coder.kernels->count_by_id(bag->ends.ints, bag->ids.ids + at,
                                        (uint32_t)min_u64(BATCH_ROWS, bag->count - at));
    }
    uint64_t start = 0;
    for (uint32_t id = 0; id < groups; id++) {
        start += ends[id];
        ends[id] = start - ends[id];
    }
    if (bag->coder.coding.kind == CODES_WIDE) {
        scatter(bag, CODE_WIDE_WORDS * sizeof(int64_t));
    } else {
        scatter(bag, sizeof(int64_t));
    }
    return OK;
}

/* Copies each code's first appearance to `out`, which is not after `codes`, and returns how many.
 */
static inline __attribute__((always_inline)) size_t
copy_distinct(const KeyIndex *index, uint32_t *slots, const uint64_t *codes, size_t count,
              uint32_t width, uint64_t *out) {
    const uint32_t last_slot = UINT32_MAX >> index->shift;
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *const code = codes + i * width;
        if (i + PREFETCH_AHEAD < count) {
            __builtin_prefetch(
                &slots[key_home(index, codes + (i + PREFETCH_AHEAD) * width, width)]);
        }
        uint32_t slot = key_home(index, code, width);
        while (slots[slot] && key_differs(code, out + (size_t)(slots[slot] - 1) * width, width)) {
            slot = (slot + 1) & last_slot;
        }
        if (!slots[slot] && (int64_t)*code != CODE_MISSING) {
            memmove(out + (size_t)kept * width, code, width * sizeof *code);
            slots[slot] = ++kept;
        }
    }
    return kept;
}

Status bag_drop_repeats(Bag *bag, uint32_t groups, Error *err) {
    TRY(bag->slots.bytes ? OK : random_salt(bag->salt, sizeof bag->salt, err));
    TRY(slab_reserve(&bag->slots, 0, err));
    KeyIndex index = {0};
    memcpy(index.salt, bag->salt, sizeof index.salt);
    const uint32_t width = coding_width(bag->coder.coding);
    bag->count = 0;
    for (size_t id = 0, start = 0; id < groups; id++) {
        const size_t count = bag->ends.words[id] - start;
        if (count) {
            index.shift = (uint32_t)__builtin_clz((uint32_t)count * SLOTS_PER_VALUE);
            const size_t size = sizeof(uint32_t) << (32 - index.shift);
            TRY(slab_reserve(&bag->slots, size, err));
            uint32_t *const slots = memset(bag->slots.ids, 0, size);
            const uint64_t *const codes = bag->grouped.words + start * width;
            uint64_t *const out = bag->grouped.words + bag->count * width;
            bag->count += width == 1
                              ? copy_distinct(&index, slots, codes, count, 1, out)
                              : copy_distinct(&index, slots, codes, count, CODE_WIDE_WORDS, out);
        }
        start += count;
        bag->ends.words[id] = bag->count;
    }
    return OK;
}

Status bag_arrange(Bag *bag, uint32_t groups, Error *err) {
    TRY(sort_by_group(bag, groups, err));
    TRY(bag_is_set(bag) ? bag_drop_repeats(bag, groups, err) : OK);
    code_survey_note(&bag->survey, &bag->coder, bag->grouped.ints, bag->count);
    return OK;
}

void bag_agree(Bag *bag, Runtime *runtime) {
    bag_free(bag);
    bag->coder.coding = code_survey_agree(&bag->survey, runtime);
}

Status bag_merge(Bag *bag, Coding coding, Text codes, Error *err) {
    const size_t count = codes.size / sizeof(int64_t) / coding_width(coding);
    TRY(slab_reserve(&bag->grouped, (bag->count + count) * code_bytes(bag), err));
    coder_convert(&bag->coder, coding, codes.data, count,
                  bag->grouped.ints + bag->count * coding_width(bag->coder.coding));
    bag->count += count;
    return OK;
}

Status bag_end_group(Bag *bag, uint32_t id, Error *err) {
    TRY(slab_reserve(&bag->ends, ((size_t)id + 1) * sizeof(uint64_t), err));
    bag->ends.words[id] = bag->count;
    return OK;
}
