/* The first, branch-free step of looking keys up. Rows that it cannot settle are listed as misses.
 */
#pragma once

#include "base/ordered.h"
#include "kernel/isa.h"

enum {
    KEY_WORDS_MAX = 4, /* a key is 1, 2 or 4 words */
    KEY_TEXT_MAX = 8 * KEY_WORDS_MAX - 1,
    /* Ranges of these spans can be looked up in registers. */
    KEY_RANGE_TINY = 256,
    KEY_RANGE_SMALL = 1024
};

#define KEY_MIXER UINT32_C(0x9e3779b1)
#define KEY_SLOT_TAKEN UINT32_C(0x80000000)

/* Open addressing over at least one key. An empty slot reads as id 0, which is then either right or
 * a miss. */
typedef struct KeyIndex {
    const uint32_t *slots; /* id | KEY_SLOT_TAKEN */
    const uint64_t *keys;  /* by id */
    uint32_t width;
    uint32_t shift; /* from a hash to its slot */
    uint64_t salt[KEY_WORDS_MAX];
} KeyIndex;

/* The ids of the integers from `base` on, which must not reach INT64_MIN; all ones for none. */
typedef struct KeyRange {
    int64_t base;
    uint64_t span;                      /* under 2^32 - 1 */
    const uint32_t *ids;                /* then a none, then the id of INT64_MIN */
    uint8_t small_ids[KEY_RANGE_SMALL]; /* the same again, if `is_small` */
    bool is_small;                      /* one of the two spans, and no id above 254 */
} KeyRange;

/* The NH hash of UMAC, whose products of 32 bits vectorise and which is universal over the salts,
 * then a mix for the top bits. */
static inline uint32_t key_home(const KeyIndex *index, const uint64_t *key, uint32_t width) {
    uint64_t sum = 0;
    for (uint32_t word = 0; word < width; word++) {
        const uint64_t low = key[word] + index->salt[word];
        const uint64_t high = (key[word] >> 32) + (index->salt[word] >> 32);
        sum += (uint64_t)(uint32_t)low * (uint32_t)high;
    }
    return (uint32_t)(sum ^ sum >> 32) * KEY_MIXER >> index->shift;
}

static inline bool key_differs(const uint64_t *a, const uint64_t *b, uint32_t width) {
    uint64_t difference = 0;
    for (uint32_t word = 0; word < width; word++) {
        difference |= a[word] ^ b[word];
    }
    return difference != 0;
}

/* Text of fewer than 8 * width bytes as a key: its bytes, zeros, and its size in the last byte. */
static inline void key_pack_text(const char *text, uint32_t size, uint32_t width, uint64_t *key) {
    const char *const mask = leading_bytes_mask(size);
    for (size_t word = 0; word < width; word++) {
        key[word] = load_u64(text + 8 * word) & load_u64(mask + 8 * word);
    }
    key[width - 1] |= (uint64_t)size << 56;
}

typedef struct KeyKernels {
    /* These three return the number of misses. */
    uint32_t (*probe_words)(const KeyIndex *index, const uint64_t *keys, uint32_t count,
                            uint32_t *ids, uint32_t *misses);
    /* Below the full width, every text must fit. */
    uint32_t (*probe_texts)(const KeyIndex *index, const char *const *texts, const uint32_t *sizes,
                            uint32_t count, uint32_t *ids, uint32_t *misses);
    uint32_t (*probe_range)(const KeyRange *range, const int64_t *keys, uint32_t count,
                            uint32_t *ids, uint32_t *misses);
    uint32_t (*combine_sizes)(const uint32_t *sizes, uint32_t count); /* their bitwise or */
    /* words[i * width] = low[i] | high[i] << 32 */
    void (*pair_ids)(const uint32_t *low, const uint32_t *high, uint32_t count, uint32_t width,
                     uint64_t *words);
} KeyKernels;

KERNEL_DECLARE(KeyKernels, key);
