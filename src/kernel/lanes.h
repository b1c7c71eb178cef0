/* As many 64-bit lanes as the instruction set has, so that a kernel which treats one text cell per
 * lane is written once. C's operators work on them. A condition is all ones or zero in each lane.
 */
#pragma once

#include "base/number.h"
#include "base/text.h"

#define LANES_INLINE static inline __attribute__((always_inline))
#define EACH_BYTE(byte) (0x0101010101010101U * (uint8_t)(byte))

#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
#include <immintrin.h>

#if defined(KERNEL_AVX512)
enum { LANE_COUNT = 8 };
typedef __m512i Register;
#define ON_REGISTERS(name, a, b) ((Lanes)_mm512_##name((Register)(a), (Register)(b)))

/* A comparison's mask as a word. Left to widen one itself, GCC 12 may spill just its byte and read
 * back eight. */
LANES_INLINE uint64_t lanes_mask_bits(__mmask8 mask) {
    __asm__("" : "+k"(mask));
    return mask;
}
#else
enum { LANE_COUNT = 4 };
typedef __m256i Register;
#define ON_REGISTERS(name, a, b) ((Lanes)_mm256_##name((Register)(a), (Register)(b)))
#endif

typedef uint64_t Lanes __attribute__((vector_size(8 * LANE_COUNT)));
typedef int64_t SignedLanes __attribute__((vector_size(8 * LANE_COUNT)));
typedef double LaneReals __attribute__((vector_size(8 * LANE_COUNT)));
typedef uint8_t LaneBytes __attribute__((vector_size(8 * LANE_COUNT)));

LANES_INLINE Lanes lanes_of(uint64_t value) {
    return (Lanes){0} + value;
}

LANES_INLINE Lanes lanes_equal(Lanes a, Lanes b) {
    return (Lanes)(a == b);
}

/* As signed numbers. */
LANES_INLINE Lanes lanes_less(Lanes a, Lanes b) {
    return (Lanes)((SignedLanes)a < (SignedLanes)b);
}

/* Both shifts give zero for a count that is negative, or 64 or more. */
LANES_INLINE Lanes lanes_left(Lanes value, Lanes bits) {
    return ON_REGISTERS(sllv_epi64, value, bits);
}

LANES_INLINE Lanes lanes_right(Lanes value, Lanes bits) {
    return ON_REGISTERS(srlv_epi64, value, bits);
}

/* For values and factors below 2^32. */
LANES_INLINE Lanes lanes_times(Lanes value, uint32_t factor) {
    return ON_REGISTERS(mul_epu32, value, lanes_of(factor));
}

/* 1 in each byte that equals `byte`, else 0. */
LANES_INLINE Lanes lanes_find_byte(Lanes value, uint8_t byte) {
    return (Lanes)((LaneBytes)value == byte) & EACH_BYTE(1);
}

LANES_INLINE Lanes lanes_sum_bytes(Lanes value) {
    return ON_REGISTERS(sad_epu8, value, lanes_of(0));
}

/* Not zero if some byte is more than the same byte of `limits`, which are below 128. */
LANES_INLINE Lanes lanes_bytes_above(Lanes value, uint64_t limits) {
    return ON_REGISTERS(subs_epu8, value, lanes_of(limits));
}

/* From bytes of 0..9, the first digit lowest, to four numbers of two digits in 16 bits each. */
LANES_INLINE Lanes lanes_pairs(Lanes digits) {
    return ON_REGISTERS(maddubs_epi16, digits, lanes_of(0x010a010a010a010a));
}

LANES_INLINE Lanes lanes_eight_digits(Lanes digits) {
    const Lanes fours = ON_REGISTERS(madd_epi16, lanes_pairs(digits), lanes_of(0x0001006400010064));
    return lanes_times(fours, 10000) + (fours >> 32);
}

LANES_INLINE __m128i load_sixteen(const char *text) {
    return _mm_loadu_si128((const __m128i *)text);
}
#endif

#if defined(KERNEL_AVX512)

LANES_INLINE bool lanes_any(Lanes value) {
    return _mm512_test_epi64_mask((Register)value, (Register)value) != 0;
}

LANES_INLINE Lanes lanes_load_sizes(const uint32_t *sizes) {
    return (Lanes)_mm512_cvtepu32_epi64(_mm256_loadu_si256((const __m256i *)sizes));
}

LANES_INLINE void lanes_store_sizes(uint32_t *sizes, Lanes value) {
    _mm256_storeu_si256((__m256i *)sizes, _mm512_cvtepi64_epi32((Register)value));
}

/* The sums of neighbouring lanes: those of `a`, then those of `b`. */
LANES_INLINE Lanes lanes_add_pairs(Lanes a, Lanes b) {
    const Lanes evens = {0, 2, 4, 6, 8, 10, 12, 14};
    return (Lanes)_mm512_permutex2var_epi64((Register)a, (Register)evens, (Register)b) +
           (Lanes)_mm512_permutex2var_epi64((Register)a, (Register)(evens + 1), (Register)b);
}

/* The first eight bytes of each text. */
LANES_INLINE Lanes lanes_load_heads(const char *const *texts) {
    Register all = _mm512_set1_epi64((int64_t)load_u64(texts[0]));
#pragma GCC unroll 8
    for (size_t i = 1; i < LANE_COUNT; i++) {
        all = _mm512_mask_set1_epi64(all, (__mmask8)(1 << i), (int64_t)load_u64(texts[i]));
    }
    return (Lanes)all;
}

LANES_INLINE Lanes lanes_load_bytes(const uint8_t *bytes) {
    return (Lanes)_mm512_cvtepu8_epi64(_mm_loadl_epi64((const __m128i *)bytes));
}

LANES_INLINE void lanes_store_bytes(uint8_t *bytes, Lanes value) {
    _mm_storel_epi64((__m128i *)bytes, _mm512_cvtepi64_epi8((Register)value));
}

/* 10^(power % 8) */
LANES_INLINE Lanes lanes_power_of_ten(Lanes power) {
    return ON_REGISTERS(permutexvar_epi64, power, _mm512_loadu_si512(POWERS_OF_TEN));
}

/* Sixteen bytes of every second text. Gather instructions are slower than this. */
LANES_INLINE Register load_alternate(const char *const *texts, size_t offset) {
    Register all = _mm512_castsi128_si512(load_sixteen(texts[0] + offset));
    all = _mm512_mask_broadcast_i32x4(all, 0x00f0, load_sixteen(texts[2] + offset));
    all = _mm512_mask_broadcast_i32x4(all, 0x0f00, load_sixteen(texts[4] + offset));
    return _mm512_mask_broadcast_i32x4(all, 0xf000, load_sixteen(texts[6] + offset));
}

#elif defined(KERNEL_AVX2)

LANES_INLINE bool lanes_any(Lanes value) {
    return !_mm256_testz_si256((Register)value, (Register)value);
}

LANES_INLINE Lanes lanes_load_sizes(const uint32_t *sizes) {
    return (Lanes)_mm256_cvtepu32_epi64(_mm_loadu_si128((const __m128i *)sizes));
}

LANES_INLINE void lanes_store_sizes(uint32_t *sizes, Lanes value) {
    const Register lows =
        _mm256_permutevar8x32_epi32((Register)value, _mm256_setr_epi32(0, 2, 4, 6, 0, 2, 4, 6));
    _mm_storeu_si128((__m128i *)sizes, _mm256_castsi256_si128(lows));
}

LANES_INLINE Lanes lanes_add_pairs(Lanes a, Lanes b) {
    const Lanes sums = ON_REGISTERS(unpacklo_epi64, a, b) + ON_REGISTERS(unpackhi_epi64, a, b);
    return (Lanes)_mm256_permute4x64_epi64((Register)sums, 0xd8);
}

LANES_INLINE Register load_two_heads(const char *const *texts) {
    return _mm256_blend_epi32((Register)lanes_of(load_u64(texts[0])),
                              (Register)lanes_of(load_u64(texts[1])), 0xcc);
}

LANES_INLINE Lanes lanes_load_heads(const char *const *texts) {
    return (Lanes)_mm256_blend_epi32(load_two_heads(texts), load_two_heads(texts + 2), 0xf0);
}

LANES_INLINE Lanes lanes_load_bytes(const uint8_t *bytes) {
    int32_t four;
    memcpy(&four, bytes, sizeof four);
    return (Lanes)_mm256_cvtepu8_epi64(_mm_cvtsi32_si128(four));
}

LANES_INLINE void lanes_store_bytes(uint8_t *bytes, Lanes value) {
    const Register packed = (Register)ON_REGISTERS(shuffle_epi8, value, lanes_of(0x0800));
    const int32_t four = _mm_cvtsi128_si32(
        _mm_unpacklo_epi16(_mm256_castsi256_si128(packed), _mm256_extracti128_si256(packed, 1)));
    memcpy(bytes, &four, sizeof four);
}

LANES_INLINE Lanes lanes_power_of_ten(Lanes power) {
    const Register powers = _mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000);
    return ON_REGISTERS(permutevar8x32_epi32, powers, power) & UINT32_MAX;
}

LANES_INLINE Register load_alternate(const char *const *texts, size_t offset) {
    return _mm256_set_m128i(load_sixteen(texts[2] + offset), load_sixteen(texts[0] + offset));
}

#else

enum { LANE_COUNT = 1 };
typedef uint64_t Lanes;
typedef double LaneReals;

LANES_INLINE Lanes lanes_of(uint64_t value) {
    return value;
}

LANES_INLINE Lanes lanes_equal(Lanes a, Lanes b) {
    return -(Lanes)(a == b);
}

LANES_INLINE Lanes lanes_less(Lanes a, Lanes b) {
    return -(Lanes)((int64_t)a < (int64_t)b);
}

LANES_INLINE Lanes lanes_left(Lanes value, Lanes bits) {
    return value << bits % 64 & -(Lanes)(bits < 64);
}

LANES_INLINE Lanes lanes_right(Lanes value, Lanes bits) {
    return value >> bits % 64 & -(Lanes)(bits < 64);
}

LANES_INLINE Lanes lanes_times(Lanes value, uint32_t factor) {
    return value * factor;
}

LANES_INLINE Lanes lanes_bytes_above(Lanes value, uint64_t limits) {
    return (((value & EACH_BYTE(0x7f)) + (EACH_BYTE(0x7f) - limits)) | value) & EACH_BYTE(0x80);
}

LANES_INLINE Lanes lanes_find_byte(Lanes value, uint8_t byte) {
    return lanes_bytes_above(value ^ EACH_BYTE(byte), 0) >> 7 ^ EACH_BYTE(1);
}

LANES_INLINE Lanes lanes_sum_bytes(Lanes value) {
    return value * EACH_BYTE(1) >> 56;
}

LANES_INLINE Lanes lanes_pairs(Lanes digits) {
    return (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
}

LANES_INLINE Lanes lanes_eight_digits(Lanes digits) {
    const Lanes fours = (lanes_pairs(digits) * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
    return (fours * ((Lanes)10000 << 32 | 1)) >> 32;
}

LANES_INLINE bool lanes_any(Lanes value) {
    return value != 0;
}

LANES_INLINE Lanes lanes_load_sizes(const uint32_t *sizes) {
    return *sizes;
}

LANES_INLINE Lanes lanes_load_heads(const char *const *texts) {
    return load_u64(*texts);
}

LANES_INLINE Lanes lanes_load_bytes(const uint8_t *bytes) {
    return *bytes;
}

LANES_INLINE void lanes_store_bytes(uint8_t *bytes, Lanes value) {
    *bytes = (uint8_t)value;
}

LANES_INLINE Lanes lanes_power_of_ten(Lanes power) {
    return (Lanes)POWERS_OF_TEN[power % 8];
}

#endif

enum { LANE_WORDS = 4 };

/* The first `count` words of each text. `words` has room for LANE_WORDS. */
LANES_INLINE void lanes_load_texts(const char *const *texts, int32_t count, Lanes *words) {
    if (count == 1) {
        words[0] = lanes_load_heads(texts);
        return;
    }
#pragma GCC unroll 2
    for (int32_t i = 0; i < count; i += 2) {
        const size_t offset = (size_t)i * 8;
#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
        const Register even = load_alternate(texts, offset);
        const Register odd = load_alternate(texts + 1, offset);
        words[i] = ON_REGISTERS(unpacklo_epi64, even, odd);
        words[i + 1] = ON_REGISTERS(unpackhi_epi64, even, odd);
#else
        words[i] = load_u64(*texts + offset);
        words[i + 1] = load_u64(*texts + offset + 8);
#endif
    }
}

LANES_INLINE Lanes lanes_load(const int64_t *values) {
    Lanes lanes;
    memcpy(&lanes, values, sizeof lanes);
    return lanes;
}

LANES_INLINE void lanes_store(int64_t *values, Lanes lanes) {
    memcpy(values, &lanes, sizeof lanes);
}

/* These two keep the bits. */
LANES_INLINE LaneReals lanes_as_reals(Lanes bits) {
    LaneReals reals;
    memcpy(&reals, &bits, sizeof reals);
    return reals;
}

LANES_INLINE Lanes lanes_from_reals(LaneReals reals) {
    Lanes bits;
    memcpy(&bits, &reals, sizeof bits);
    return bits;
}

/* For values below 2^52. */
LANES_INLINE LaneReals lanes_to_reals(Lanes value) {
    return lanes_as_reals(value | (uint64_t)0x433 << 52) - 0x1p52;
}

LANES_INLINE Lanes lanes_is(Lanes value, uint64_t constant) {
    return lanes_equal(value, lanes_of(constant));
}

/* Bit by bit. */
LANES_INLINE Lanes lanes_choose(Lanes condition, Lanes yes, Lanes no) {
    return (yes & condition) | (no & ~condition);
}
