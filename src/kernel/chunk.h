/* Sixty-four bytes of text as one bit for each byte, and arithmetic on such bits. */
#pragma once

#include "base/text.h"

#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
#include <immintrin.h>
#endif

#define CHUNK_INLINE static inline __attribute__((always_inline))

enum { CHUNK_BYTES = 64 };

#if defined(KERNEL_AVX512)
enum { LANE_BYTES = 64 };
#elif defined(KERNEL_AVX2)
enum { LANE_BYTES = 32 };
#else
enum { LANE_BYTES = 16 };
#endif

/* One register of bytes. */
typedef uint8_t Lane __attribute__((vector_size(LANE_BYTES)));

CHUNK_INLINE Lane lane_load(const char *from) {
    Lane lane;
    memcpy(&lane, from, sizeof lane);
    return lane;
}

#if defined(KERNEL_AVX512)

typedef __m512i Chunk;

CHUNK_INLINE Chunk chunk_load(const char *from) {
    return _mm512_loadu_si512(from);
}

CHUNK_INLINE uint64_t chunk_equal(Chunk chunk, char byte) {
    return _mm512_cmpeq_epi8_mask(chunk, _mm512_set1_epi8(byte));
}

CHUNK_INLINE uint64_t chunk_either(Chunk chunk, char a, char b) {
    return chunk_equal(chunk, a) | chunk_equal(chunk, b);
}

/* Control characters, spaces and `byte`. */
CHUNK_INLINE uint64_t chunk_low_or(Chunk chunk, char byte) {
    return _mm512_cmple_epu8_mask(chunk, _mm512_set1_epi8(' ')) | chunk_equal(chunk, byte);
}

CHUNK_INLINE uint64_t chunk_between(Chunk chunk, char low, char high) {
    return _mm512_cmple_epu8_mask(_mm512_sub_epi8(chunk, _mm512_set1_epi8(low)),
                                  _mm512_set1_epi8((char)(high - low)));
}

CHUNK_INLINE Chunk chunk_merge(Chunk a, Chunk b) {
    return a | b;
}

#else

enum { LANES = CHUNK_BYTES / LANE_BYTES };

typedef struct Chunk {
    Lane lanes[LANES];
} Chunk;

/* Of a comparison's result. */
CHUNK_INLINE uint64_t lane_bits(Lane truths) {
#if defined(KERNEL_AVX2)
    return (uint32_t)_mm256_movemask_epi8((__m256i)truths);
#else
    const Lane weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const Lane weighted = truths & weights;
    const uint64_t sum_bytes = UINT64_C(0x0101010101010101);
    return load_u64(&weighted) * sum_bytes >> 56 |
           (load_u64((const char *)&weighted + 8) * sum_bytes >> 56) << 8;
#endif
}

/* The bits of `test`, an expression of `lane`. */
#define RETURN_BITS(chunk, test)                             \
    uint64_t bits = 0;                                       \
    for (uint32_t i = 0; i < LANES; i++) {                   \
        const Lane lane = (chunk).lanes[i];                  \
        bits |= lane_bits((Lane)(test)) << (i * LANE_BYTES); \
    }                                                        \
    return bits

CHUNK_INLINE Chunk chunk_load(const char *from) {
    Chunk chunk;
    for (uint32_t i = 0; i < LANES; i++) {
        chunk.lanes[i] = lane_load(from + i * LANE_BYTES);
    }
    return chunk;
}

CHUNK_INLINE uint64_t chunk_equal(Chunk chunk, char byte) {
    RETURN_BITS(chunk, lane == (uint8_t)byte);
}

CHUNK_INLINE uint64_t chunk_either(Chunk chunk, char a, char b) {
    RETURN_BITS(chunk, (lane == (uint8_t)a) | (lane == (uint8_t)b));
}

CHUNK_INLINE uint64_t chunk_low_or(Chunk chunk, char byte) {
    RETURN_BITS(chunk, (lane <= ' ') | (lane == (uint8_t)byte));
}

CHUNK_INLINE uint64_t chunk_between(Chunk chunk, char low, char high) {
    RETURN_BITS(chunk, (Lane)(lane - (uint8_t)low) <= (uint8_t)(high - low));
}

CHUNK_INLINE Chunk chunk_merge(Chunk a, Chunk b) {
    for (uint32_t i = 0; i < LANES; i++) {
        a.lanes[i] |= b.lanes[i];
    }
    return a;
}

#endif

CHUNK_INLINE uint32_t bits_count(uint64_t bits) {
#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2) || !defined(__x86_64__)
    return (uint32_t)__builtin_popcountll(bits);
#else
    /* Here the built-in would be a library call. */
    bits -= bits >> 1 & UINT64_C(0x5555555555555555);
    bits = (bits & UINT64_C(0x3333333333333333)) + (bits >> 2 & UINT64_C(0x3333333333333333));
    bits = (bits + (bits >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    return (uint32_t)(bits * UINT64_C(0x0101010101010101) >> 56);
#endif
}

/* The position of the lowest set bit, or 64. */
CHUNK_INLINE uint32_t bits_first(uint64_t bits) {
#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
    return (uint32_t)_tzcnt_u64(bits);
#else
    return bits ? (uint32_t)__builtin_ctzll(bits) : 64;
#endif
}

/* The position after the highest set bit, or 0. */
CHUNK_INLINE uint32_t bits_end(uint64_t bits) {
#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
    return 64 - (uint32_t)_lzcnt_u64(bits);
#else
    return bits ? 64 - (uint32_t)__builtin_clzll(bits) : 0;
#endif
}

/* The lowest `count` bits, for a count up to 64. */
CHUNK_INLINE uint64_t bits_below(uint64_t bits, uint32_t count) {
#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
    return _bzhi_u64(bits, count);
#else
    return count < 64 ? bits & ((UINT64_C(1) << count) - 1) : bits;
#endif
}

/* Bit n says whether the nth set bit of `all` is in `some`, a subset of it. */
CHUNK_INLINE uint64_t bits_among(uint64_t some, uint64_t all) {
#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
    return _pext_u64(some, all);
#else
    if (some == all) {
        return bits_below(UINT64_MAX, bits_count(all));
    }
    uint64_t packed = 0;
    for (; some; some &= some - 1) {
        packed |= UINT64_C(1) << bits_count(all & ~some & (some - 1));
    }
    return packed;
#endif
}

/* Bit n says whether an odd number of bits up to n is set. */
CHUNK_INLINE uint64_t bits_parity(uint64_t bits) {
#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
    return (uint64_t)_mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0));
#else
    for (uint32_t shift = 1; shift < 64; shift *= 2) {
        bits ^= bits << shift;
    }
    return bits;
#endif
}

/* The bits moved on by one byte. `carry` takes the last one to the next chunk. */
CHUNK_INLINE uint64_t bits_after(uint64_t bits, uint64_t *carry) {
    const uint64_t moved = bits << 1 | *carry;
    *carry = bits >> 63;
    return moved;
}

/* Each of `starts` moved on to the first byte, itself included, that is not `filler`; the filler's
 * own bits mean nothing. No run of filler holds two starts. */
CHUNK_INLINE uint64_t bits_skip(uint64_t starts, uint64_t filler, uint64_t *carry) {
    uint64_t sum = 0;
    *carry = __builtin_add_overflow(starts | *carry, filler, &sum);
    return sum;
}

/* Writes base + n for each of the `count` set bits n, and then some rubbish. `usual` entries are
 * written whatever the count, which spares a branch that cannot be predicted. */
CHUNK_INLINE void bits_list(uint64_t bits, uint32_t count, uint32_t usual, uint32_t base,
                            uint32_t *out) {
#if defined(KERNEL_AVX512)
    const __m512i positions = _mm512_set_epi64(
        0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
        0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
    const __m512i bases = _mm512_set1_epi32((int32_t)base);
    __m512i packed = _mm512_maskz_compress_epi8(bits, positions);
    for (size_t i = 0;; packed = _mm512_alignr_epi32(packed, packed, 4)) {
        const __m512i wide = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed));
        _mm512_storeu_si512(out + i, _mm512_add_epi32(wide, bases));
        i += 16;
        if (i >= usual && __builtin_expect(i >= count, 1)) {
            break;
        }
    }
#else
    /* Volatile, since packing these stores into a vector is slower. */
    volatile uint32_t *to = out;
    for (size_t i = 0;; to += 4) {
#pragma GCC unroll 4
        for (size_t j = 0; j < 4; j++) {
            to[j] = base + bits_first(bits);
            bits &= bits - 1;
        }
        i += 4;
        if (i >= usual && __builtin_expect(i >= count, 1)) {
            break;
        }
    }
#endif
}
