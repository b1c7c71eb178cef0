#include "kernel/keys.h"

#include "kernel/lanes.h"

#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
#include <immintrin.h>
#endif

#define SPECIALISED static inline __attribute__((always_inline))

/* A strip goes through several short loops: each either vectorises or keeps many loads in flight.
 */
enum { STRIP_ROWS = 256, MASK_BITS = 64 };

/* From so many slots on, loops that only prefetch repay their time. */
enum { UNCACHED_SLOTS = 1 << 18 };

typedef uint64_t Words2 __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t Words4 __attribute__((vector_size(32), aligned(1), may_alias));

/* A bit for each of MASK_BITS words. */
static inline uint64_t differing_words(const uint64_t *a, const uint64_t *b) {
    uint64_t bits = 0;
#if defined(KERNEL_AVX512)
    for (size_t at = 0; at < MASK_BITS; at += 8) {
        bits |= lanes_mask_bits(_mm512_cmpneq_epi64_mask(_mm512_loadu_si512(a + at),
                                                         _mm512_loadu_si512(b + at)))
                << at;
    }
#elif defined(KERNEL_AVX2)
    for (size_t at = 0; at < MASK_BITS; at += 4) {
        const Words4 equal = (Words4)(*(const Words4 *)(a + at) == *(const Words4 *)(b + at));
        bits |= (uint64_t)_mm256_movemask_pd((__m256d)equal) << at;
    }
    bits = ~bits;
#else
    for (size_t at = 0; at < MASK_BITS; at++) {
        bits |= (uint64_t)(a[at] != b[at]) << at;
    }
#endif
    return bits;
}

/* key_home() of each key, which the compiler would vectorise badly. */
SPECIALISED void find_homes(const KeyIndex *index, uint32_t width, const uint64_t *keys,
                            size_t count, uint32_t *homes) {
    size_t row = 0;
#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
    Lanes salts = {0};
    for (uint32_t i = 0; i < LANE_COUNT; i++) {
        salts[i] = index->salt[i % width];
    }
    for (; row + LANE_COUNT <= count; row += LANE_COUNT) {
        Lanes sums[KEY_WORDS_MAX];
        for (size_t i = 0; i < width; i++) {
            const Lanes words = lanes_load((const int64_t *)keys + row * width + i * LANE_COUNT);
            const Lanes salted = ON_REGISTERS(add_epi32, words, salts);
            sums[i] = ON_REGISTERS(mul_epu32, salted, salted >> 32);
        }
        const Lanes half = width == 1 ? sums[0] : lanes_add_pairs(sums[0], sums[1]);
        const Lanes sum =
            width < 4 ? half : lanes_add_pairs(half, lanes_add_pairs(sums[2], sums[3]));
        const Lanes mixed = lanes_times(sum ^ sum >> 32, KEY_MIXER);
        lanes_store_sizes(homes + row, ON_REGISTERS(srlv_epi32, mixed, lanes_of(index->shift)));
    }
#endif
    for (; row < count; row++) {
        homes[row] = key_home(index, keys + row * width, width);
    }
}

/* Appends to `misses`, and returns their new end. */
SPECIALISED uint32_t *probe_strip(const KeyIndex *index, uint32_t width,
                                  const uint64_t *restrict keys, size_t first, size_t count,
                                  uint32_t *restrict ids, uint32_t *misses) {
    _Alignas(64) uint32_t homes[STRIP_ROWS];
    _Alignas(64) uint64_t found[STRIP_ROWS * KEY_WORDS_MAX];
    const KeyIndex copy = *index;
    find_homes(&copy, width, keys, count, homes);
    if (UINT32_MAX >> copy.shift >= UNCACHED_SLOTS - 1) {
        for (size_t row = 0; row < count; row++) {
            __builtin_prefetch(&copy.slots[homes[row]], 0, 2);
        }
        for (size_t row = 0; row < count; row++) {
            __builtin_prefetch(
                copy.keys + (size_t)(copy.slots[homes[row]] & ~KEY_SLOT_TAKEN) * width, 0, 2);
        }
    }
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++) {
        const uint32_t id = copy.slots[homes[row]] & ~KEY_SLOT_TAKEN;
        ids[first + row] = id;
        if (width == 4) {
            ((Words4 *)found)[row] = ((const Words4 *)copy.keys)[id];
        } else {
            memcpy(found + row * width, copy.keys + (size_t)id * width, width * sizeof *found);
        }
    }
    size_t row = 0;
    for (; row + MASK_BITS / width <= count; row += MASK_BITS / width) {
        uint64_t bits = differing_words(keys + row * width, found + row * width);
        bits |= width > 1 ? bits >> 1 : 0;
        bits |= width > 2 ? bits >> 2 : 0;
        for (bits &= UINT64_MAX / ((1U << width) - 1); bits; bits &= bits - 1) {
            *misses++ = (uint32_t)(first + row) + (uint32_t)__builtin_ctzll(bits) / width;
        }
    }
    for (; row < count; row++) {
        *misses = (uint32_t)(first + row);
        misses += key_differs(keys + row * width, found + row * width, width);
    }
    return misses;
}

SPECIALISED uint32_t probe_words_of(const KeyIndex *index, uint32_t width, const uint64_t *keys,
                                    size_t count, uint32_t *ids, uint32_t *misses) {
    uint32_t *end = misses;
    for (size_t first = 0; first < count; first += STRIP_ROWS) {
        end = probe_strip(index, width, keys + first * width, first,
                          min_u64(STRIP_ROWS, count - first), ids, end);
    }
    return (uint32_t)(end - misses);
}

static uint32_t probe_words(const KeyIndex *index, const uint64_t *keys, uint32_t count,
                            uint32_t *ids, uint32_t *misses) {
    return index->width == 1   ? probe_words_of(index, 1, keys, count, ids, misses)
           : index->width == 2 ? probe_words_of(index, 2, keys, count, ids, misses)
                               : probe_words_of(index, 4, keys, count, ids, misses);
}

/* key_pack_text() for a strip. */
SPECIALISED void pack_strip(const char *const *texts, const uint32_t *sizes, size_t count,
                            uint32_t width, uint64_t *restrict keys) {
    if (width == 1) {
        size_t row = 0;
        for (; row + LANE_COUNT <= count; row += LANE_COUNT) {
            const Lanes size = lanes_load_sizes(sizes + row);
            const Lanes beyond = lanes_left(lanes_of(UINT64_MAX), size << 3);
            lanes_store((int64_t *)keys + row,
                        (lanes_load_heads(texts + row) & ~beyond) | size << 56);
        }
        for (; row < count; row++) {
            key_pack_text(texts[row], sizes[row], 1, keys + row);
        }
        return;
    }
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++) {
        const size_t size =
            width == KEY_WORDS_MAX ? min_u64(sizes[row], KEY_TEXT_MAX + 1) : sizes[row];
        const char *const mask = leading_bytes_mask(size);
        if (width == 2) {
            ((Words2 *)keys)[row] = *(const Words2 *)texts[row] & *(const Words2 *)mask;
        } else {
            ((Words4 *)keys)[row] = *(const Words4 *)texts[row] & *(const Words4 *)mask;
        }
        ((uint8_t *)(keys + (row + 1) * width))[-1] = (uint8_t)size;
    }
}

SPECIALISED uint32_t probe_texts_of(const KeyIndex *index, uint32_t width, const char *const *texts,
                                    const uint32_t *sizes, size_t count, uint32_t *ids,
                                    uint32_t *misses) {
    _Alignas(64) uint64_t keys[STRIP_ROWS * KEY_WORDS_MAX];
    uint32_t *end = misses;
    for (size_t first = 0; first < count; first += STRIP_ROWS) {
        const size_t rows = min_u64(STRIP_ROWS, count - first);
        pack_strip(texts + first, sizes + first, rows, width, keys);
        end = probe_strip(index, width, keys, first, rows, ids, end);
    }
    return (uint32_t)(end - misses);
}

static uint32_t probe_texts(const KeyIndex *index, const char *const *texts, const uint32_t *sizes,
                            uint32_t count, uint32_t *ids, uint32_t *misses) {
    return index->width == 1   ? probe_texts_of(index, 1, texts, sizes, count, ids, misses)
           : index->width == 2 ? probe_texts_of(index, 2, texts, sizes, count, ids, misses)
                               : probe_texts_of(index, 4, texts, sizes, count, ids, misses);
}

#if defined(KERNEL_AVX512)
/* The offsets of 32 keys, in 16 bits each. */
static inline __m512i load_offsets(const int64_t *keys, __m512i base, __m512i *strays) {
    const __m512i evens =
        _mm512_set_epi32(30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0);
    __m256i halves[2];
    for (size_t half = 0; half < 2; half++) {
        const __m512i first = _mm512_sub_epi64(_mm512_loadu_si512(keys + 16 * half), base);
        const __m512i second = _mm512_sub_epi64(_mm512_loadu_si512(keys + 16 * half + 8), base);
        *strays = _mm512_or_si512(*strays, _mm512_or_si512(first, second));
        halves[half] = _mm512_cvtepi32_epi16(_mm512_permutex2var_epi32(first, evens, second));
    }
    return _mm512_inserti64x4(_mm512_castsi256_si512(halves[0]), halves[1], 1);
}

static inline __m512i low_bytes(__m512i first, __m512i second) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(_mm512_cvtepi16_epi8(first)),
                              _mm512_cvtepi16_epi8(second), 1);
}

SPECIALISED size_t probe_span(const KeyRange *range, int64_t span, const int64_t *keys,
                              size_t count, uint32_t *restrict ids) {
    enum { PART_BITS = 7 };
    const __m512i base = _mm512_set1_epi64(range->base);
    size_t row = 0;
    for (; row + 64 <= count; row += 64) {
        __m512i strays = _mm512_setzero_si512();
        const __m512i first = load_offsets(keys + row, base, &strays);
        const __m512i second = load_offsets(keys + row + 32, base, &strays);
        const __m512i parts =
            low_bytes(_mm512_srli_epi16(first, PART_BITS), _mm512_srli_epi16(second, PART_BITS));
        __m512i found = low_bytes(first, second);
        for (int64_t part = 0; part < span >> PART_BITS; part++) {
            const uint8_t *const table = range->small_ids + (part << PART_BITS);
            found = _mm512_mask2_permutex2var_epi8(
                _mm512_loadu_si512(table), found,
                _mm512_cmpeq_epi8_mask(parts, _mm512_set1_epi8((char)part)),
                _mm512_loadu_si512(table + 64));
        }
        if (_mm512_test_epi64_mask(strays, _mm512_set1_epi64(-span)) ||
            _mm512_cmpeq_epi8_mask(found, _mm512_set1_epi8(-1))) {
            break;
        }
        _mm512_storeu_si512(ids + row, _mm512_cvtepu8_epi32(_mm512_castsi512_si128(found)));
        _mm512_storeu_si512(ids + row + 16,
                            _mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(found, 1)));
        _mm512_storeu_si512(ids + row + 32,
                            _mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(found, 2)));
        _mm512_storeu_si512(ids + row + 48,
                            _mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(found, 3)));
    }
    return row;
}

/* Looks up whole vectors in a table held in registers, and returns the first row that it left. */
static size_t probe_small_range(const KeyRange *range, const int64_t *keys, size_t count,
                                uint32_t *ids) {
    return range->span == KEY_RANGE_TINY ? probe_span(range, KEY_RANGE_TINY, keys, count, ids)
                                         : probe_span(range, KEY_RANGE_SMALL, keys, count, ids);
}
#elif defined(KERNEL_AVX2)
/* The offsets of eight keys, in 32 bits each. */
static inline __m256i load_offsets(const int64_t *keys, __m256i base, __m256i *strays) {
    const __m256i first = _mm256_sub_epi64(_mm256_loadu_si256((const __m256i *)keys), base);
    const __m256i second = _mm256_sub_epi64(_mm256_loadu_si256((const __m256i *)keys + 1), base);
    *strays = _mm256_or_si256(*strays, _mm256_or_si256(first, second));
    return _mm256_packus_epi32(first, second);
}

/* The same for the tiny span, by a byte shuffle for each part of the table that is in use. */
static size_t probe_small_range(const KeyRange *range, const int64_t *keys, size_t count,
                                uint32_t *ids) {
    const __m256i base = _mm256_set1_epi64x(range->base);
    const __m256i none = _mm256_set1_epi8(-1);
    __m256i parts[KEY_RANGE_TINY / 16]; /* inverted, so that a shuffle's zero means none */
    __m256i starts[KEY_RANGE_TINY / 16];
    size_t part_count = 0;
    for (size_t at = 0; at < KEY_RANGE_TINY; at += 16) {
        const __m128i part = _mm_loadu_si128((const __m128i *)(range->small_ids + at));
        parts[part_count] = _mm256_xor_si256(_mm256_broadcastsi128_si256(part), none);
        starts[part_count] = _mm256_set1_epi8((char)at);
        part_count += !_mm_test_all_ones(part);
    }
    size_t row = 0;
    for (; range->span == KEY_RANGE_TINY && row + 32 <= count; row += 32) {
        __m256i strays = _mm256_setzero_si256();
        const __m256i low = _mm256_packus_epi32(load_offsets(keys + row, base, &strays),
                                                load_offsets(keys + row + 8, base, &strays));
        const __m256i high = _mm256_packus_epi32(load_offsets(keys + row + 16, base, &strays),
                                                 load_offsets(keys + row + 24, base, &strays));
        const __m256i at = _mm256_packus_epi16(low, high);
        __m256i found = none;
        for (size_t part = 0; part < part_count; part++) {
            /* Offsets outside this part get their top bit set. */
            const __m256i within =
                _mm256_adds_epu8(_mm256_xor_si256(at, starts[part]), _mm256_set1_epi8(0x70));
            found = _mm256_xor_si256(found, _mm256_shuffle_epi8(parts[part], within));
        }
        if (!_mm256_testz_si256(strays, _mm256_set1_epi64x(-KEY_RANGE_TINY)) ||
            _mm256_movemask_epi8(_mm256_cmpeq_epi8(found, none))) {
            break;
        }
        /* Packing left the pairs of rows alternating between the two halves. */
        const __m128i evens = _mm256_castsi256_si128(found);
        const __m128i odds = _mm256_extracti128_si256(found, 1);
        const __m128i halves[] = {_mm_unpacklo_epi16(evens, odds), _mm_unpackhi_epi16(evens, odds)};
        __m256i *const out = (__m256i *)(ids + row);
        for (size_t half = 0; half < 2; half++) {
            _mm256_storeu_si256(out + 2 * half, _mm256_cvtepu8_epi32(halves[half]));
            _mm256_storeu_si256(out + 2 * half + 1,
                                _mm256_cvtepu8_epi32(_mm_srli_si128(halves[half], 8)));
        }
    }
    return row;
}
#endif

static uint32_t probe_range(const KeyRange *range, const int64_t *keys, uint32_t count,
                            uint32_t *ids, uint32_t *misses) {
    size_t first = 0;
#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
    first = range->is_small ? probe_small_range(range, keys, count, ids) : 0;
#endif
    const uint32_t *const known = range->ids;
    const uint64_t base = (uint64_t)range->base;
    const uint32_t span = (uint32_t)range->span;
    for (size_t row = first; row < count; row++) {
        const uint64_t offset = (uint64_t)keys[row] - base;
        const uint32_t at = (uint32_t)offset | -(uint32_t)((uint32_t)(offset >> 32) != 0);
        ids[row] = (at < span ? at : span) + (keys[row] == INT64_MIN);
    }
    for (size_t row = first; span >= UNCACHED_SLOTS && row < count; row++) {
        __builtin_prefetch(&known[ids[row]], 0, 2);
    }
    uint32_t seen = 0;
#pragma GCC unroll 8
    for (size_t row = first; row < count; row++) {
        ids[row] = known[ids[row]];
        seen |= ids[row];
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
