#include "kernel/search.h"

#include "kernel/lanes.h"
#include "kernel/loose.h"

#include <math.h>

#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
#include <immintrin.h>
#endif

/* Whole groups are tested without a branch; only the group with a match is searched. */
#define DEFINE_FIND(name, Value, Flags)                                         \
    static size_t name(const void *from, Value low, Value high, size_t count) { \
        enum { GROUP = 1024 / sizeof(Value) };                                  \
        const Value *const values = from;                                       \
        size_t at = 0;                                                          \
        for (Flags found = 0; at + GROUP <= count; at += GROUP) {               \
            for (size_t i = 0; i < GROUP; i++) {                                \
                const Value value = values[at + i];                             \
                found |= ((value >= low) & (value <= high)) ? -1 : 0;           \
            }                                                                   \
            if (found) {                                                        \
                break;                                                          \
            }                                                                   \
        }                                                                       \
        while (at < count && !(values[at] >= low && values[at] <= high)) {      \
            at++;                                                               \
        }                                                                       \
        return at;                                                              \
    }

DEFINE_FIND(find_i8, I8, int8_t)
DEFINE_FIND(find_i16, I16, int16_t)
DEFINE_FIND(find_i32, I32, int32_t)
DEFINE_FIND(find_i64, I64, int64_t)
DEFINE_FIND(find_u8, U8, int8_t)
DEFINE_FIND(find_u16, U16, int16_t)
DEFINE_FIND(find_u32, U32, int32_t)
DEFINE_FIND(find_f32, F32, int32_t)
DEFINE_FIND(find_f64, F64, int64_t)

/* The width that most often has to keep up with memory, which the compiler's loop does not. */
static size_t skip_i64(const char *from, int64_t low, int64_t high, size_t count) {
    size_t at = 0;
#if defined(KERNEL_AVX512)
    enum { LANES = 8, GROUP = 16 * LANES };
    const __m512i base = _mm512_set1_epi64(low);
    const __m512i span = _mm512_sub_epi64(_mm512_set1_epi64(high), base);
    for (; at + GROUP <= count; at += GROUP) {
        __m512i least = _mm512_set1_epi64(-1);
        for (size_t i = at; i < at + GROUP; i += LANES) {
            least = _mm512_min_epu64(
                least, _mm512_sub_epi64(_mm512_loadu_si512(from + i * sizeof low), base));
        }
        if (_mm512_cmple_epu64_mask(least, span)) {
            break;
        }
    }
#endif
    return at + find_i64(from + at * sizeof low, low, high, count - at);
}

static size_t find(const char *from, Machine type, Interval interval, size_t count) {
    const int64_t low = interval.ints.low;
    const int64_t high = interval.ints.high;
    switch (type) {
    case MACHINE_I8:
        return find_i8(from, (int8_t)low, (int8_t)high, count);
    case MACHINE_I16:
        return find_i16(from, (int16_t)low, (int16_t)high, count);
    case MACHINE_I32:
        return find_i32(from, (int32_t)low, (int32_t)high, count);
    case MACHINE_U8:
        return find_u8(from, (uint8_t)low, (uint8_t)high, count);
    case MACHINE_U16:
        return find_u16(from, (uint16_t)low, (uint16_t)high, count);
    case MACHINE_U32:
        return find_u32(from, (uint32_t)low, (uint32_t)high, count);
    case MACHINE_F32:
        return find_f32(from, (float)interval.reals.low, (float)interval.reals.high, count);
    case MACHINE_F64:
        return find_f64(from, interval.reals.low, interval.reals.high, count);
    default:
        return skip_i64(from, low, high, count);
    }
}

enum { LINE = 64 };

/* A bit for each float in a line of bytes. The comparisons are quiet, since a record's other
 * members may look like NaN. */
static inline uint64_t mark_line(const char *from, const char *lows, const char *highs,
                                 bool is_single) {
#if defined(KERNEL_AVX512)
    const __m512i values = _mm512_loadu_si512(from);
    const __m512i low = _mm512_load_si512(lows);
    const __m512i high = _mm512_load_si512(highs);
    return is_single
               ? _cvtmask16_u32(
                     _kor_mask16(_mm512_cmp_ps_mask((__m512)values, (__m512)low, _CMP_LT_OQ),
                                 _mm512_cmp_ps_mask((__m512)values, (__m512)high, _CMP_GT_OQ)))
               : lanes_mask_bits(
                     _kor_mask8(_mm512_cmp_pd_mask((__m512d)values, (__m512d)low, _CMP_LT_OQ),
                                _mm512_cmp_pd_mask((__m512d)values, (__m512d)high, _CMP_GT_OQ)));
#elif defined(KERNEL_AVX2)
    uint64_t marks = 0;
    for (size_t at = 0; at < LINE; at += sizeof(__m256)) {
        const __m256 values = _mm256_loadu_ps((const float *)(from + at));
        const __m256 low = _mm256_load_ps((const float *)(lows + at));
        const __m256 high = _mm256_load_ps((const float *)(highs + at));
        const int half =
            is_single ? _mm256_movemask_ps(_mm256_or_ps(_mm256_cmp_ps(values, low, _CMP_LT_OQ),
                                                        _mm256_cmp_ps(values, high, _CMP_GT_OQ)))
                      : _mm256_movemask_pd(_mm256_or_pd(
                            _mm256_cmp_pd((__m256d)values, (__m256d)low, _CMP_LT_OQ),
                            _mm256_cmp_pd((__m256d)values, (__m256d)high, _CMP_GT_OQ)));
        marks |= (uint64_t)half << at / (is_single ? sizeof(float) : sizeof(double));
    }
    return marks;
#else
    uint64_t marks = 0;
    for (size_t i = 0; i < LINE / (is_single ? sizeof(float) : sizeof(double)); i++) {
        const bool is_beyond = is_single
                                   ? isless(((const F32 *)from)[i], ((const F32 *)lows)[i]) ||
                                         isgreater(((const F32 *)from)[i], ((const F32 *)highs)[i])
                                   : isless(((const F64 *)from)[i], ((const F64 *)lows)[i]) ||
                                         isgreater(((const F64 *)from)[i], ((const F64 *)highs)[i]);
        marks |= (uint64_t)is_beyond << i;
    }
    return marks;
#endif
}

static inline __attribute__((always_inline)) size_t list_beyond(const char *from,
                                                                const Limits *limits, size_t count,
                                                                size_t most, uint32_t *places,
                                                                bool is_single) {
    const size_t each = LINE / (is_single ? sizeof(float) : sizeof(double));
    const size_t group = MARK_GROUP / each * LINE;
    size_t found = 0;
    for (size_t first = 0, phase = 0; first < count && found < most; first += MARK_GROUP) {
        uint64_t marks = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < MARK_GROUP; i += each, from += LINE) {
            marks |= mark_line(from, limits->lows + phase + i / each * LINE,
                               limits->highs + phase + i / each * LINE, is_single)
                     << i;
        }
        phase = phase + group == limits->period * group ? 0 : phase + group;
        for (; marks; marks &= marks - 1) {
            places[found] = (uint32_t)(first + (size_t)__builtin_ctzll(marks));
            found += places[found] < count;
        }
    }
    return found;
}

static size_t list_outliers(const char *from, const Limits *limits, size_t count, size_t most,
                            uint32_t *places) {
    return limits->type == MACHINE_F32 ? list_beyond(from, limits, count, most, places, true)
                                       : list_beyond(from, limits, count, most, places, false);
}

const SearchKernels KERNEL_TABLE(search) = {.find = find, .list_outliers = list_outliers};
