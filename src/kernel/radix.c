/* Keys spell little in many bytes: most bits of "id0000012345" or of a small double are the same in
 * all of them. So each step finds the bits that vary within a window, packs the first of them above
 * each record's index, and sorts those words. Runs that still tie take another step. */
#include "kernel/radix.h"

#include "base/ordered.h"

#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
#include <immintrin.h>
#endif

enum { WINDOW = WIDEST_MASK, WINDOW_WORDS = WINDOW / 8 };
enum { FEW_KEYS = 3, DIGIT_BITS = 11, MOST_PASSES = 4 };
#if defined(KERNEL_AVX512)
enum { FEW_WORDS = 128 };
#elif defined(KERNEL_AVX2)
enum { FEW_WORDS = 64 };
#else
enum { FEW_WORDS = 16 };
#endif

/* Records whose keys all have the same first `depth` bytes, if short ones are padded with zeros. */
typedef struct Run {
    uint32_t begin, count, depth;
} Run;

typedef struct Sort {
    const char *bytes;
    RecordSpan *spans;
    int64_t *words;
    int64_t *spare; /* with room for spans too */
    Run *runs;      /* waiting for a step */
    uint32_t run_count;
} Sort;

/* The bits of a window that one step sorts by. */
typedef struct Pick {
    uint64_t masks[WINDOW_WORDS];
    uint32_t widths[WINDOW_WORDS];
    uint32_t word_count;
    uint32_t bits;
    uint32_t settled_bytes; /* keys that tie on these bits agree on so many bytes */
} Pick;

static inline uint64_t extract_bits(uint64_t word, uint64_t mask) {
#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
    return _pext_u64(word, mask);
#else
    uint64_t bits = 0;
    for (uint32_t filled = 0; mask;) {
        const uint64_t above = mask & (mask + (mask & -mask));
        const uint32_t low = (uint32_t)__builtin_ctzll(mask);
        bits |= (word & (mask ^ above)) >> low << filled;
        filled += 64 - (uint32_t)__builtin_clzll(mask ^ above) - low;
        mask = above;
    }
    return bits;
#endif
}

static inline Text key_from(const char *bytes, RecordSpan span, uint32_t depth) {
    const uint32_t skipped = depth < span.key_size ? depth : span.key_size;
    return (Text){bytes + span.key_at + skipped, span.key_size - skipped};
}

static inline uint64_t window_word(Text key, uint32_t word) {
    return load_u64(key.data + 8 * word) & load_u64(leading_bytes_mask(key.size) + 8 * word);
}

static void find_varying_bits(const char *bytes, const RecordSpan *spans, Run run,
                              uint64_t *varying) {
    typedef uint64_t Window __attribute__((vector_size(WINDOW)));
    Window in_any = {0};
    Window in_all = ~in_any;
    for (uint32_t i = 0; i < run.count; i++) {
        const Text key = key_from(bytes, spans[i], run.depth);
        Window window;
        Window mask;
        memcpy(&window, key.data, WINDOW);
        memcpy(&mask, leading_bytes_mask(key.size), WINDOW);
        in_any |= window & mask;
        in_all &= window & mask;
    }
    for (uint32_t word = 0; word < WINDOW_WORDS; word++) {
        varying[word] = __builtin_bswap64(in_any[word] ^ in_all[word]);
    }
}

static Pick pick_bits(const uint64_t *varying, uint32_t most) {
    Pick pick = {.settled_bytes = WINDOW};
    for (uint32_t word = 0; word < WINDOW_WORDS && pick.settled_bytes == WINDOW; word++) {
        uint64_t mask = varying[word];
        uint32_t width = (uint32_t)__builtin_popcountll(mask);
        for (; pick.bits + width > most; width--) {
            pick.settled_bytes = 8 * word + (63 - (uint32_t)__builtin_ctzll(mask)) / 8;
            mask &= mask - 1;
        }
        pick.masks[word] = mask;
        pick.widths[word] = width;
        pick.bits += width;
        pick.word_count = width ? word + 1 : pick.word_count;
    }
    return pick;
}

static inline void pack_words(const Sort *sort, Run run, Pick pick, uint32_t word_count,
                              uint32_t index_bits) {
    const RecordSpan *const spans = sort->spans + run.begin;
    int64_t *restrict const words = sort->words;
    for (uint32_t i = 0; i < run.count; i++) {
        const Text key = key_from(sort->bytes, spans[i], run.depth);
        uint64_t bits = 0;
        for (uint32_t word = 0; word < word_count; word++) {
            bits = bits << pick.widths[word] |
                   extract_bits(__builtin_bswap64(window_word(key, word)), pick.masks[word]);
        }
        words[i] = (int64_t)(bits << index_bits | i);
    }
}

/* Where the windows are alike, keys that end within or before them come first, by size. Returns how
 * many bits that takes, and in `*going_on` the value that stands for the other keys. */
static uint32_t pack_sizes(const Sort *sort, Run run, uint32_t index_bits, int64_t *going_on) {
    const RecordSpan *const spans = sort->spans + run.begin;
    const uint64_t beyond = run.depth + WINDOW + 1;
    uint64_t shortest = beyond;
    uint64_t longest = 0;
    for (uint32_t i = 0; i < run.count; i++) {
        shortest = min_u64(shortest, spans[i].key_size);
        longest = max_u64(longest, spans[i].key_size);
    }
    for (uint32_t i = 0; i < run.count; i++) {
        const uint64_t size = min_u64(spans[i].key_size, beyond);
        sort->words[i] = (int64_t)((size - shortest) << index_bits | i);
    }
    *going_on = (int64_t)(beyond - shortest);
    const uint64_t range = min_u64(longest, beyond) - shortest;
    return range ? 64 - (uint32_t)__builtin_clzll(range) : 0;
}

/* Each word's place is the number of smaller ones, which takes no branch. */
static void sort_by_counting(const int64_t *restrict words, int64_t *restrict sorted,
                             uint32_t count) {
    enum { LANES = 8 };
    int64_t padded[FEW_WORDS + LANES] = {0};
    memcpy(padded, words, count * sizeof *words);
    for (uint32_t first = 0; first < count; first += LANES) {
        int64_t places[LANES] = {0};
        for (uint32_t other = 0; other < count; other++) {
#pragma GCC unroll 1
            for (uint32_t lane = 0; lane < LANES; lane++) {
                places[lane] += words[other] < padded[(size_t)first + lane];
            }
        }
        for (uint32_t lane = 0; lane < LANES && first + lane < count; lane++) {
            sorted[places[lane]] = words[first + lane];
        }
    }
}

static void sort_by_digit(const int64_t *restrict words, int64_t *restrict sorted, uint32_t count,
                          uint32_t shift, uint32_t bits) {
    uint32_t places[1 << DIGIT_BITS];
    const uint32_t mask = (1U << bits) - 1;
    memset(places, 0, sizeof *places << bits);
    for (uint32_t i = 0; i < count; i++) {
        places[words[i] >> shift & mask]++;
    }
    for (uint32_t digit = 0, total = 0; digit <= mask; digit++) {
        const uint32_t size = places[digit];
        places[digit] = total;
        total += size;
    }
    for (uint32_t i = 0; i < count; i++) {
        sorted[places[words[i] >> shift & mask]++] = words[i];
    }
}

static uint32_t bits_for(uint64_t largest) {
    return largest ? 64 - (uint32_t)__builtin_clzll(largest) : 0;
}

static uint32_t widest_digit(uint32_t count) {
    return (uint32_t)min_u64(bits_for(count - 1), DIGIT_BITS);
}

/* By the `bits` above the lowest `index_bits`. Returns whichever array holds the result. */
static const int64_t *sort_words(int64_t *from, int64_t *to, uint32_t count, uint32_t index_bits,
                                 uint32_t bits) {
    if (count <= FEW_WORDS) {
        sort_by_counting(from, to, count);
        return to;
    }
    const uint32_t passes = (bits - 1) / widest_digit(count) + 1;
    const uint32_t digit = (bits - 1) / passes + 1;
    for (uint32_t pass = 0; pass < passes; pass++) {
        sort_by_digit(from, to, count, index_bits + pass * digit, digit);
        int64_t *const sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

static void reorder_spans(const Sort *sort, Run run, uint32_t index_bits) {
    RecordSpan *const spans = sort->spans + run.begin;
    const char *const old = memcpy(sort->spare, spans, run.count * sizeof *spans);
    const uint64_t index_mask = (UINT64_C(1) << index_bits) - 1;
    for (uint32_t i = 0; i < run.count; i++) {
        memcpy(&spans[i], old + ((uint64_t)sort->words[i] & index_mask) * sizeof *spans,
               sizeof *spans);
    }
}

static inline bool comes_before(const char *bytes, RecordSpan a, RecordSpan b, uint32_t depth) {
    const Text rest_a = key_from(bytes, a, depth);
    const Text rest_b = key_from(bytes, b, depth);
    const UInt128 prefix_a = ordered_prefix(rest_a);
    const UInt128 prefix_b = ordered_prefix(rest_b);
    if (prefix_a != prefix_b) {
        return prefix_a < prefix_b;
    }
    const int order = text_compare(rest_a, rest_b);
    return order ? order < 0 : a.key_size < b.key_size;
}

static void sort_by_insertion(const Sort *sort, Run run) {
    RecordSpan *const spans = sort->spans + run.begin;
    for (uint32_t i = 1; i < run.count; i++) {
        const RecordSpan span = spans[i];
        uint32_t place = i;
        for (; place && comes_before(sort->bytes, span, spans[place - 1], run.depth); place--) {
            spans[place] = spans[place - 1];
        }
        spans[place] = span;
    }
}

static void add_run(Sort *sort, Run run) {
    if (run.count > FEW_KEYS) {
        sort->runs[sort->run_count++] = run;
    } else {
        sort_by_insertion(sort, run);
    }
}

/* Adds the runs of equal words, but for those under `least`. */
static void add_ties(Sort *sort, Run run, uint32_t index_bits, uint32_t depth, int64_t least) {
    const int64_t *const words = sort->words;
    for (uint32_t i = 1; i < run.count; i++) {
        if ((words[i] ^ words[i - 1]) >> index_bits == 0) {
            const uint32_t first = i - 1;
            while (i < run.count && (words[i] ^ words[first]) >> index_bits == 0) {
                i++;
            }
            if (words[first] >> index_bits >= least) {
                add_run(sort, (Run){run.begin + first, i - first, depth});
            }
        }
    }
}

static void step(Sort *sort, Run run) {
    const uint32_t index_bits = bits_for(run.count - 1);
    const uint64_t affordable = run.count <= FEW_WORDS ? 64 : MOST_PASSES * widest_digit(run.count);
    uint64_t varying[WINDOW_WORDS];
    find_varying_bits(sort->bytes, sort->spans + run.begin, run, varying);
    const Pick pick = pick_bits(varying, (uint32_t)min_u64(affordable, 63 - index_bits));
    uint32_t bits = pick.bits;
    int64_t least_unsettled = 0;
    if (!bits) {
        bits = pack_sizes(sort, run, index_bits, &least_unsettled);
    } else if (pick.word_count <= 2) {
        pack_words(sort, run, pick, 2, index_bits);
    } else {
        pack_words(sort, run, pick, WINDOW_WORDS, index_bits);
    }
    if (bits) {
        if (sort_words(sort->words, sort->spare, run.count, index_bits, bits) != sort->words) {
            memcpy(sort->words, sort->spare, run.count * sizeof *sort->words);
        }
        reorder_spans(sort, run, index_bits);
    }
    add_ties(sort, run, index_bits, run.depth + pick.settled_bytes, least_unsettled);
}

static void sort_spans(const char *bytes, RecordSpan *spans, uint32_t count, void *scratch) {
    Sort sort = {.bytes = bytes, .spans = spans, .words = scratch};
    sort.spare = sort.words + count;
    sort.runs = (Run *)(sort.spare + 2 * (size_t)count);
    add_run(&sort, (Run){0, count, 0});
    while (sort.run_count) {
        step(&sort, sort.runs[--sort.run_count]);
    }
}

typedef struct RowSort {
    const char *rows;
    size_t row_bytes;
    uint32_t index_bits;
    int64_t *words, *spare;
} RowSort;

/* Sorts by the highest bits in which the keys differ, and again wherever that leaves disorder. */
static void sort_keys(const RowSort *sort, uint64_t *restrict keys, uint32_t *restrict order,
                      uint32_t count) {
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    for (size_t i = 0; i < count; i++) {
        low = min_u64(low, keys[i]);
        high = max_u64(high, keys[i]);
    }
    if (low == high) {
        return;
    }
    const uint32_t index_bits = sort->index_bits;
    const uint32_t affordable = count <= FEW_WORDS ? 63 - index_bits : 2 * widest_digit(count);
    const uint32_t bits = (uint32_t)min_u64(bits_for(high - low), affordable);
    const uint32_t shift = bits_for(high - low) - bits;
    int64_t *const words = sort->words;
    for (size_t i = 0; i < count; i++) {
        words[i] = (int64_t)((keys[i] - low) >> shift << index_bits | order[i]);
    }
    const int64_t *const sorted = sort_words(words, sort->spare, count, index_bits, bits);
    for (size_t i = 0; i < count; i++) {
        order[i] = (uint32_t)((uint64_t)sorted[i] & ((UINT64_C(1) << index_bits) - 1));
        keys[i] = low + (uint64_t)(sorted[i] >> index_bits);
    }
    for (size_t i = 0; shift && i < count; i++) {
        keys[i] = load_u64(sort->rows + order[i] * sort->row_bytes);
    }
    for (uint32_t end = 1; shift && end < count; end++) {
        if (keys[end] < keys[end - 1]) {
            const uint64_t digits = (keys[end] - low) >> shift;
            uint32_t begin = end;
            for (; begin && (keys[begin - 1] - low) >> shift == digits; begin--) {
            }
            for (; end < count && (keys[end] - low) >> shift == digits; end++) {
            }
            sort_keys(sort, keys + begin, order + begin, end - begin);
        }
    }
}

static void sort_rows(const char *rows, size_t row_bytes, uint32_t count, uint64_t *restrict keys,
                      uint32_t *restrict order, void *scratch) {
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = load_u64(rows + i * row_bytes);
        order[i] = i;
    }
    const RowSort sort = {rows, row_bytes, bits_for(count), scratch, (int64_t *)scratch + count};
    sort_keys(&sort, keys, order, count);
}

const RadixKernels KERNEL_TABLE(radix) = {sort_spans, sort_rows};
