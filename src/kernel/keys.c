#include "kernel/keys.h"

#if defined(KERNEL_AVX512)
#include <immintrin.h>
#endif

#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED bool probe_misses(const KeyIndex *index, const uint64_t *key, uint32_t width,
                              uint32_t *id) {
    *id = index->slots[key_hash(key, width, index->salt) >> index->shift] & ~KEY_SLOT_TAKEN;
    return key_differs(key, index->keys + (size_t)*id * width, width);
}

SPECIALISED uint32_t probe_words_of(KeyIndex index, uint32_t width, const uint64_t *keys,
                                    uint32_t count, uint32_t *ids, uint32_t *misses) {
    size_t missed = 0;
#pragma GCC unroll 2
    for (size_t row = 0; row < count; row++) {
        misses[missed] = (uint32_t)row;
        missed += probe_misses(&index, keys + row * width, width, &ids[row]);
    }
    return (uint32_t)missed;
}

static uint32_t probe_words(const KeyIndex *index, const uint64_t *keys, uint32_t count,
                            uint32_t *ids, uint32_t *misses) {
    return index->width == 1   ? probe_words_of(*index, 1, keys, count, ids, misses)
           : index->width == 2 ? probe_words_of(*index, 2, keys, count, ids, misses)
                               : probe_words_of(*index, 4, keys, count, ids, misses);
}

SPECIALISED uint32_t probe_texts_of(KeyIndex index, uint32_t width, const char *const *texts,
                                    const uint32_t *sizes, uint32_t count, uint32_t *ids,
                                    uint32_t *misses) {
    size_t missed = 0;
#pragma GCC unroll 2
    for (size_t row = 0; row < count; row++) {
        uint64_t key[KEY_WORDS_MAX];
        const bool is_long = width == KEY_WORDS_MAX && sizes[row] > KEY_TEXT_MAX;
        key_pack_text(texts[row], is_long ? KEY_TEXT_MAX + 1 : sizes[row], width, key);
        misses[missed] = (uint32_t)row;
        missed += probe_misses(&index, key, width, &ids[row]);
    }
    return (uint32_t)missed;
}

static uint32_t probe_texts(const KeyIndex *index, const char *const *texts, const uint32_t *sizes,
                            uint32_t count, uint32_t *ids, uint32_t *misses) {
    return index->width == 1   ? probe_texts_of(*index, 1, texts, sizes, count, ids, misses)
           : index->width == 2 ? probe_texts_of(*index, 2, texts, sizes, count, ids, misses)
                               : probe_texts_of(*index, 4, texts, sizes, count, ids, misses);
}

#if defined(KERNEL_AVX512)
/* Looks up whole vectors in a table held in registers, up to the first that has a miss. */
static size_t probe_small_range(const KeyRange *range, const int64_t *keys, size_t count,
                                uint32_t *ids) {
    const __m512i base = _mm512_set1_epi64(range->base);
    const __m512i evens =
        _mm512_set_epi32(30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0);
    const __mmask64 low_bytes = 0x1111111111111111;
    __m512i table[4];
    memcpy(table, range->small_ids, sizeof table);
    size_t row = 0;
    for (; row + 16 <= count; row += 16) {
        const __m512i first = _mm512_sub_epi64(_mm512_loadu_si512(keys + row), base);
        const __m512i second = _mm512_sub_epi64(_mm512_loadu_si512(keys + row + 8), base);
        const __m512i at = _mm512_permutex2var_epi32(first, evens, second);
        const __m512i found = _mm512_mask_blend_epi8(
            _mm512_movepi8_mask(at),
            _mm512_maskz_permutex2var_epi8(low_bytes, table[0], at, table[1]),
            _mm512_maskz_permutex2var_epi8(low_bytes, table[2], at, table[3]));
        /* An absent id carries into bit 8, where a key out of range shows too. */
        const __m512i carried = _mm512_add_epi32(found, _mm512_set1_epi32(1));
        const __m512i strays = _mm512_or_si512(first, second);
        if (_mm512_test_epi64_mask(strays, _mm512_set1_epi64(-KEY_RANGE_SMALL)) |
            _mm512_test_epi32_mask(carried, _mm512_set1_epi32(KEY_RANGE_SMALL))) {
            break;
        }
        _mm512_storeu_si512(ids + row, found);
    }
    return row;
}
#endif

static uint32_t probe_range(const KeyRange *range, const int64_t *keys, uint32_t count,
                            uint32_t *ids, uint32_t *misses) {
    size_t first = 0;
#if defined(KERNEL_AVX512)
    first = range->is_small ? probe_small_range(range, keys, count, ids) : 0;
#endif
    const uint32_t *const known = range->ids;
    const uint64_t base = (uint64_t)range->base;
    const uint64_t span = range->span;
    uint32_t seen = 0;
#pragma GCC unroll 8
    for (size_t row = first; row < count; row++) {
        const uint32_t id = known[min_u64((uint64_t)keys[row] - base, span)];
        ids[row] = id;
        seen |= id;
    }
    uint32_t missed = 0;
    for (size_t row = first; seen == UINT32_MAX && row < count; row++) {
        misses[missed] = (uint32_t)row;
        missed += ids[row] == UINT32_MAX;
    }
    return missed;
}

static uint32_t combine_sizes(const uint32_t *sizes, uint32_t count) {
    uint32_t combined = 0;
    for (size_t row = 0; row < count; row++) {
        combined |= sizes[row];
    }
    return combined;
}

static void pair_ids(const uint32_t *restrict low, const uint32_t *restrict high, uint32_t count,
                     uint32_t width, uint64_t *restrict words) {
    for (size_t row = 0; row < count; row++) {
        words[row * width] = low[row] | (uint64_t)high[row] << 32;
    }
}

const KeyKernels KERNEL_TABLE(key) = {probe_words, probe_texts, probe_range, combine_sizes,
                                      pair_ids};
