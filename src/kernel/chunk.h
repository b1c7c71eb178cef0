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

/* Four bytes for chunk_among(). False unless they are ASCII, and those that differ do so in their
 * low halves. */
CHUNK_INLINE bool lane_make_set(const char bytes[4], Lane *set) {
    uint8_t table[16] = {1}; /* no entry equals a byte that would pick it */
    for (size_t i = 0; i < 4; i++) {
        table[bytes[i] & 15] = (uint8_t)bytes[i];
    }
    bool fits = true;
    for (size_t i = 0; i < 4; i++) {
        fits &= table[bytes[i] & 15] == (bytes[i] & 0x7f);
    }
    for (size_t at = 0; at < LANE_BYTES; at += sizeof table) {
        memcpy((char *)set + at, table, sizeof table);
    }
#if !defined(KERNEL_AVX512) && !defined(KERNEL_AVX2)
    memcpy(set, bytes, 4);
#endif
    return fits;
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

CHUNK_INLINE Chunk chunk_look_up(Chunk chunk, Lane table) {
    return _mm512_shuffle_epi8((Chunk)table, chunk);
}

CHUNK_INLINE uint64_t chunk_among(Chunk chunk, Lane set) {
    return _mm512_cmpeq_epi8_mask(chunk, chunk_look_up(chunk, set));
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

CHUNK_INLINE uint64_t chunk_among(Chunk chunk, Lane set) {
#if defined(KERNEL_AVX2)
    RETURN_BITS(chunk, lane == (Lane)_mm256_shuffle_epi8((__m256i)set, (__m256i)lane));
#else
    RETURN_BITS(chunk, (lane == set[0]) | (lane == set[1]) | (lane == set[2]) | (lane == set[3]));
#endif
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

/* A bit at every multiple of `period`. */
CHUNK_INLINE uint64_t bits_every(uint64_t period) {
    uint64_t bits = 1;
    for (; period < 64; period *= 2) {
        bits |= bits << period;
    }
    return bits;
}
