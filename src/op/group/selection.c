#include "op/group/selection.h"

#include "comm/comm.h"

enum { BIN_BITS_MIN = 2, BIN_BITS_MAX = 12, BINS_BYTES_MAX = 16 << 20 };

typedef struct Selection {
    Target *targets;
    size_t count;
    uint32_t bin_bits;
    Slab bins;    /* by target */
    Slab extents; /* by target: how far the candidates lie from each end of its range */
} Selection;

static bool is_found(const Target *target) {
    return target->word == target->width;
}

/* The two values around a quantile mostly have the same candidates, which are counted once. */
static bool shares_counts(const Selection *selection, size_t t) {
    if (!t) {
        return false;
    }
    const Target *const a = &selection->targets[t - 1];
    const Target *const b = &selection->targets[t];
    return a->set == b->set && a->word == b->word && a->range.low == b->range.low &&
           a->range.high == b->range.high && codes_compare(a->code, b->code, a->word) == 0;
}

static uint64_t reach_of(const Target *target) {
    return (uint64_t)target->range.high - (uint64_t)target->range.low;
}

static uint32_t shift_of(const Selection *selection, const Target *target) {
    const uint32_t bits = 64 - (uint32_t)__builtin_clzll(reach_of(target) | 1);
    return bits > selection->bin_bits ? bits - selection->bin_bits : 0;
}

static inline __attribute__((always_inline)) void
count_run(const Selection *selection, size_t t, const int64_t *code, size_t count, uint32_t width) {
    const Target *const target = &selection->targets[t];
    const uint32_t word = width > 1 ? target->word : 0;
    const uint64_t low = (uint64_t)target->range.low;
    const uint64_t reach = reach_of(target);
    const uint32_t shift = shift_of(selection, target);
    uint64_t *const bins = selection->bins.words + (t << selection->bin_bits);
    uint64_t *const extent = selection->extents.words + 2 * t;
    uint64_t from_low = extent[0];
    uint64_t from_high = extent[1];
    for (size_t i = 0; i < count; i++, code += width) {
        const uint64_t offset = (uint64_t)code[word] - low;
        if (offset <= reach && codes_compare(code, target->code, word) == 0) {
            bins[offset >> shift]++;
            from_low = min_u64(from_low, offset);
            from_high = min_u64(from_high, reach - offset);
        }
    }
    extent[0] = from_low;
    extent[1] = from_high;
}

static size_t first_target_of(const Selection *selection, uint64_t set) {
    size_t first = 0;
    for (size_t end = selection->count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (selection->targets[middle].set < set) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    return first;
}

static void count_block(const Selection *selection, Text block) {
    while (block.size) {
        const RunHead *const head = run_take(&block);
        const int64_t *const codes = run_codes(head);
        for (size_t t = first_target_of(selection, head->set);
             t < selection->count && selection->targets[t].set == head->set; t++) {
            if (is_found(&selection->targets[t]) || shares_counts(selection, t)) {
                continue;
            }
            if (head->width == 1) {
                count_run(selection, t, codes, head->count, 1);
            } else {
                count_run(selection, t, codes, head->count, CODE_WIDE_WORDS);
            }
        }
    }
}

static Status count_runs(Selection *selection, Spool *runs, Error *err) {
    const size_t bins_size = (selection->count << selection->bin_bits) * sizeof(uint64_t);
    const size_t extents_size = 2 * selection->count * sizeof(uint64_t);
    TRY(slab_reserve(&selection->bins, bins_size, err));
    TRY(slab_reserve(&selection->extents, extents_size, err));
    memset(selection->bins.bytes, 0, bins_size);
    memset(selection->extents.bytes, 0xff, extents_size);
    spool_rewind(runs);
    Text block;
    do {
        TRY(spool_read(runs, &block, err));
        count_block(selection, block);
    } while (block.size);
    return OK;
}

/* By the counts of target `counted`. */
static void narrow(const Selection *selection, Target *target, size_t counted) {
    const uint64_t *const bins = selection->bins.words + (counted << selection->bin_bits);
    const uint64_t *const extent = selection->extents.words + 2 * counted;
    const uint32_t shift = shift_of(selection, target);
    uint64_t bin = 0;
    for (; target->index >= bins[bin]; bin++) {
        target->index -= bins[bin];
    }
    const uint64_t low = (uint64_t)target->range.low;
    const uint64_t last = bin << shift | ((UINT64_C(1) << shift) - 1);
    target->range = (IntRange){(int64_t)(low + max_u64(bin << shift, extent[0])),
                               (int64_t)(low + min_u64(last, reach_of(target) - extent[1]))};
    if (target->range.low == target->range.high) {
        target->code[target->word++] = target->range.low;
        target->range = (IntRange){INT64_MIN, INT64_MAX};
    }
}

/* From the last target back, so that each is compared with one that has not changed yet. */
static bool narrow_all(const Selection *selection) {
    bool are_found = true;
    for (size_t t = selection->count; t--;) {
        Target *const target = &selection->targets[t];
        if (!is_found(target)) {
            size_t counted = t;
            while (shares_counts(selection, counted)) {
                counted--;
            }
            narrow(selection, target, counted);
            are_found &= is_found(target);
        }
    }
    return are_found;
}

Status selection_run(Runtime *runtime, Spool *runs, Target *targets, size_t count, Error *err) {
    Selection selection = {.targets = targets, .count = count, .bin_bits = BIN_BITS_MIN};
    uint64_t room = min_u64(runtime_share(runtime) / 2, BINS_BYTES_MAX);
    comm_combine(runtime, COMBINE_MIN, &room, 1);
    while (selection.bin_bits < BIN_BITS_MAX &&
           (count * sizeof(uint64_t)) << (selection.bin_bits + 1) <= room) {
        selection.bin_bits++;
    }
    Status status = OK;
    do {
        status = comm_agree(runtime, count_runs(&selection, runs, err), err);
        if (status == OK) {
            comm_combine(runtime, COMBINE_SUM, selection.bins.words, count << selection.bin_bits);
            comm_combine(runtime, COMBINE_MIN, selection.extents.words, 2 * count);
        }
    } while (status == OK && !narrow_all(&selection));
    slab_free(&selection.bins);
    slab_free(&selection.extents);
    return status;
}
