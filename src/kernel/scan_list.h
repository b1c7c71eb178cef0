/* From a bit for each byte of text to a list of the places that are set. */
#pragma once

#include "kernel/chunk.h"

enum { STRIP_CHUNKS = 16, STRIP_BYTES = STRIP_CHUNKS * CHUNK_BYTES };

/* list_strip() writes base + n for each set bit n of `chunks` words, and then up to 64 entries of
 * rubbish. It returns the end of the list, and may clear the strip's later words. About `usual`
 * entries a chunk are written whatever their number, which spares a branch that cannot be
 * predicted. */

#if defined(KERNEL_AVX2)

enum { GROUP_CHUNKS = 4, GROUP_HALVES = 2 * GROUP_CHUNKS, TAKEN = 8 };

/* Takes the lowest bit out of each half of a chunk. As a float, its exponent tells its place. */
CHUNK_INLINE __m256i take_lowest(__m256i *halves) {
    const __m256i all = *halves;
    *halves = all & _mm256_add_epi32(all, _mm256_set1_epi32(-1));
    return _mm256_castps_si256(_mm256_cvtepi32_ps(all ^ *halves));
}

/* The exponents of the next four, a byte each. */
CHUNK_INLINE __m256i take_four(__m256i *halves) {
    __m256i even = _mm256_srli_epi32(take_lowest(halves), 16);
    __m256i odd = _mm256_srli_epi32(take_lowest(halves), 16);
    even |= take_lowest(halves);
    odd |= take_lowest(halves);
    return _mm256_srli_epi16(_mm256_add_epi16(even, even), 8) | _mm256_add_epi16(odd, odd);
}

/* The places in the group of the next TAKEN bits of each half, in the order 0 1 4 5 2 3 6 7. */
CHUNK_INLINE void take_places(__m256i *halves, uint8_t places[GROUP_HALVES][TAKEN]) {
    const __m256i starts =
        _mm256_setr_epi32(0, 0x20202020, 0x40404040, 0x60606060, (int32_t)0x80808080,
                          (int32_t)0xa0a0a0a0, (int32_t)0xc0c0c0c0, (int32_t)0xe0e0e0e0);
    const __m256i unbias = _mm256_sub_epi8(starts, _mm256_set1_epi8(127));
    const __m256i first = _mm256_add_epi8(take_four(halves), unbias);
    const __m256i second = _mm256_add_epi8(take_four(halves), unbias);
    _mm256_storeu_si256((__m256i *)places, _mm256_unpacklo_epi32(first, second));
    _mm256_storeu_si256((__m256i *)places + 1, _mm256_unpackhi_epi32(first, second));
}

typedef uint8_t GroupPlaces[CHUNK_BYTES / 2 / TAKEN][GROUP_HALVES][TAKEN];

CHUNK_INLINE uint32_t *list_group(const uint64_t *bits, GroupPlaces places, size_t rounds,
                                  uint32_t base, uint32_t *out) {
    static const uint8_t ORDER[GROUP_HALVES] = {0, 1, 4, 5, 2, 3, 6, 7};
    const __m256i bases = _mm256_set1_epi32((int32_t)base);
#pragma GCC unroll 8
    for (size_t half = 0; half < GROUP_HALVES; half++) {
        for (size_t round = 0; round < rounds; round++) {
            const __m128i eight = _mm_loadl_epi64((const __m128i *)places[round][ORDER[half]]);
            _mm256_storeu_si256((__m256i *)out + round,
                                _mm256_add_epi32(_mm256_cvtepu8_epi32(eight), bases));
        }
        uint32_t half_bits;
        memcpy(&half_bits, (const char *)bits + half * sizeof half_bits, sizeof half_bits);
        out += __builtin_popcount(half_bits);
    }
    return out;
}

/* Without an instruction that packs, it is quickest to work on eight half chunks at once. */
CHUNK_INLINE uint32_t *list_strip(uint64_t bits[STRIP_CHUNKS], size_t chunks, uint32_t usual,
                                  uint32_t base, uint32_t *out) {
    GroupPlaces places[STRIP_CHUNKS / GROUP_CHUNKS];
    size_t rounds[STRIP_CHUNKS / GROUP_CHUNKS];
    for (size_t i = chunks; i % GROUP_CHUNKS; i++) {
        bits[i] = 0;
    }
    for (size_t group = 0; group * GROUP_CHUNKS < chunks; group++) {
        __m256i halves = _mm256_loadu_si256((const __m256i *)bits + group);
        size_t round = 0;
        do {
            take_places(&halves, places[group][round++]);
        } while (2 * TAKEN * round < usual ||
                 __builtin_expect(!_mm256_testz_si256(halves, halves), 0));
        rounds[group] = round;
    }
    for (size_t group = 0; group * GROUP_CHUNKS < chunks; group++, bits += GROUP_CHUNKS) {
        const uint32_t start = base + (uint32_t)group * GROUP_CHUNKS * CHUNK_BYTES;
        out = rounds[group] == 1   ? list_group(bits, places[group], 1, start, out)
              : rounds[group] == 2 ? list_group(bits, places[group], 2, start, out)
                                   : list_group(bits, places[group], rounds[group], start, out);
    }
    return out;
}

#else

#if defined(KERNEL_AVX512)

/* The place of each set bit, a byte each, and then rubbish. Zeros in its stead would make Zen 4 and
 * 5 wait for the register's last value. */
CHUNK_INLINE Chunk bits_places(uint64_t bits) {
    const __m512i places = _mm512_set_epi64(
        0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
        0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
    return _mm512_mask_compress_epi8(places, bits, places);
}

/* Where a chunk begins, in every lane. */
typedef uint32_t ChunkBase __attribute__((vector_size(CHUNK_BYTES)));

CHUNK_INLINE void list_chunk(uint64_t bits, uint32_t usual, ChunkBase base, uint32_t *out) {
    __m512i packed = bits_places(bits);
    for (size_t i = 0;; packed = _mm512_alignr_epi32(packed, packed, 4)) {
        const __m512i wide = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed));
        _mm512_storeu_si512(out + i, _mm512_add_epi32(wide, (__m512i)base));
        i += 16;
        if (i >= usual && __builtin_expect(i >= bits_count(bits), 1)) {
            break;
        }
    }
}

#else

typedef uint32_t ChunkBase;

CHUNK_INLINE void list_chunk(uint64_t bits, uint32_t usual, ChunkBase base, uint32_t *out) {
    /* Volatile, since packing these stores into a vector is slower. */
    volatile uint32_t *to = out;
    for (size_t i = 0; i < usual || __builtin_expect(bits != 0, 0); i += 4) {
#pragma GCC unroll 4
        for (size_t j = 0; j < 4; j++) {
            to[i + j] = base + bits_first(bits);
            bits &= bits - 1;
        }
    }
}

#endif

CHUNK_INLINE uint32_t *list_strip(const uint64_t bits[STRIP_CHUNKS], size_t chunks, uint32_t usual,
                                  uint32_t base, uint32_t *out) {
    ChunkBase start = (ChunkBase){0} + base;
    for (size_t i = 0; i < chunks; i++, start += CHUNK_BYTES) {
        const uint64_t marks = bits[i];
        list_chunk(marks, usual, start, out);
        out += bits_count(marks);
    }
    return out;
}

#endif
