#include "kernel/select.h"

#include "base/ordered.h"
#include "kernel/lanes.h"

#include <math.h>

/* Rows are judged this many at a time, each giving one bit of a word. */
enum { WORD_ROWS = 64 };

#if defined(KERNEL_AVX512)

LANES_INLINE uint64_t bits_less(Lanes a, Lanes b) {
    return lanes_mask_bits(_mm512_cmplt_epi64_mask((Register)a, (Register)b));
}

LANES_INLINE Lanes lanes_max(Lanes a, Lanes b) {
    return ON_REGISTERS(max_epi64, a, b);
}

LANES_INLINE uint32_t *list_rows(uint32_t *rows, uint32_t first, uint64_t bits) {
    const __m512i steps = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for (; bits; bits >>= 16, first += 16) {
        const __m512i all = _mm512_add_epi32(steps, _mm512_set1_epi32((int)first));
        _mm512_storeu_si512(rows, _mm512_mask_compress_epi32(all, (__mmask16)bits, all));
        rows += __builtin_popcount((uint16_t)bits);
    }
    return rows;
}

#else

LANES_INLINE uint64_t bits_less(Lanes a, Lanes b) {
#if defined(KERNEL_AVX2)
    return (uint64_t)_mm256_movemask_pd((__m256d)lanes_less(a, b));
#else
    return lanes_less(a, b) & 1;
#endif
}

LANES_INLINE Lanes lanes_max(Lanes a, Lanes b) {
    return lanes_choose(lanes_less(a, b), b, a);
}

LANES_INLINE uint32_t *list_rows(uint32_t *rows, uint32_t first, uint64_t bits) {
    if (bits == UINT64_MAX) {
        for (uint32_t i = 0; i < WORD_ROWS; i++) {
            rows[i] = first + i;
        }
        return rows + WORD_ROWS;
    }
    for (; bits; bits &= bits - 1) {
        *rows++ = first + (uint32_t)__builtin_ctzll(bits);
    }
    return rows;
}

#endif

LANES_INLINE Lanes lanes_swap_bytes(Lanes value) {
#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
    Lanes order;
    for (int32_t lane = 0; lane < LANE_COUNT; lane++) {
        order[lane] = UINT64_C(0x0001020304050607) + (uint64_t)(lane % 2) * EACH_BYTE(8);
    }
    return ON_REGISTERS(shuffle_epi8, value, order);
#else
    return __builtin_bswap64(value);
#endif
}

static inline uint64_t missing_bits(const uint8_t *missing) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < WORD_ROWS; i += 8) {
        bits |= (load_u64(missing + i) & EACH_BYTE(1)) * UINT64_C(0x0102040810204080) >> 56 << i;
    }
    return bits;
}

LANES_INLINE Lanes load_scores(const void *values, size_t row, bool is_real, int64_t flip) {
    const Lanes bits = lanes_load((const int64_t *)values + row);
    const Lanes is_negative = is_real ? lanes_less(bits, lanes_of(0)) : lanes_of(0);
    return lanes_choose(is_negative, (uint64_t)INT64_MIN - bits, bits) ^ (uint64_t)flip;
}

LANES_INLINE uint32_t select_numbers(const void *values, bool is_real, const uint8_t *missing,
                                     uint32_t count, int64_t flip, int64_t floor, uint32_t *rows) {
    uint32_t *end = rows;
    for (uint32_t first = 0; first < count; first += WORD_ROWS) {
        uint64_t losers = 0;
#pragma GCC unroll 64
        for (size_t i = 0; i < WORD_ROWS; i += LANE_COUNT) {
            const Lanes scores = load_scores(values, first + i, is_real, flip);
            losers |= bits_less(scores, lanes_of((uint64_t)floor)) << i;
        }
        if (~losers) {
            losers |= missing ? missing_bits(missing + first) : 0;
            losers |= count - first < WORD_ROWS ? UINT64_MAX << (count - first) : 0;
            end = list_rows(end, first, ~losers);
        }
    }
    return (uint32_t)(end - rows);
}

static uint32_t select_ints(const int64_t *values, const uint8_t *missing, uint32_t count,
                            int64_t flip, int64_t floor, uint32_t *rows) {
    return select_numbers(values, false, missing, count, flip, floor, rows);
}

static uint32_t select_reals(const double *values, const uint8_t *missing, uint32_t count,
                             int64_t flip, int64_t floor, uint32_t *rows) {
    return select_numbers(values, true, missing, count, flip, floor, rows);
}

/* `flip`, `high` and `low` have their sign bits inverted, since lanes compare as signed. */
LANES_INLINE uint64_t losing_texts(const char *const *texts, const uint32_t *sizes, uint64_t flip,
                                   Lanes high, Lanes low) {
    Lanes words[LANE_WORDS];
    lanes_load_texts(texts, 2, words);
    const Lanes ones = lanes_of(UINT64_MAX);
    const Lanes bits = lanes_load_sizes(sizes) << 3;
    const Lanes later_bits = lanes_max(bits, lanes_of(64)) - 64;
    const Lanes first = lanes_swap_bytes(words[0] & ~lanes_left(ones, bits)) ^ flip;
    const Lanes second = lanes_swap_bytes(words[1] & ~lanes_left(ones, later_bits)) ^ flip;
    return bits_less(first, high) | (~bits_less(high, first) & bits_less(second, low)) |
           bits_less(bits, lanes_of(1));
}

static uint32_t select_texts(const char *const *texts, const uint32_t *sizes, uint32_t count,
                             int64_t flip, UInt128 floor, uint32_t *rows) {
    const uint64_t sign = (uint64_t)INT64_MIN;
    const Lanes high = lanes_of((uint64_t)(floor >> 64) ^ sign);
    const Lanes low = lanes_of((uint64_t)floor ^ sign);
    uint32_t *end = rows;
    uint32_t first = 0;
    for (; first + WORD_ROWS <= count; first += WORD_ROWS) {
        uint64_t losers = 0;
        for (size_t i = 0; i < WORD_ROWS; i += LANE_COUNT) {
            losers |=
                losing_texts(texts + first + i, sizes + first + i, (uint64_t)flip ^ sign, high, low)
                << i;
        }
        end = list_rows(end, first, ~losers);
    }
    for (; first < count; first++) {
        const UInt128 prefix = ordered_prefix((Text){texts[first], sizes[first]});
        *end = first;
        end += sizes[first] && (prefix ^ (UInt128)(Int128)flip) >= floor;
    }
    return (uint32_t)(end - rows);
}

static inline bool are_adjacent(const uint32_t *rows, uint32_t count) {
    return count && rows[count - 1] - rows[0] == count - 1;
}

static inline int64_t int_score(int64_t value, int64_t flip) {
    return (value ^ flip) > INT64_MIN ? value ^ flip : INT64_MIN + 1;
}

static void score_ints(const int64_t *restrict values, const uint32_t *rows, uint32_t count,
                       int64_t flip, int64_t *restrict scores) {
    if (are_adjacent(rows, count)) {
        for (size_t i = 0; i < count; i++) {
            scores[i] = int_score(values[rows[0] + i], flip);
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        scores[i] = int_score(values[rows[i]], flip);
    }
}

static inline int64_t real_score(double value, int64_t flip) {
    const int64_t score = ordered_real(value) ^ flip;
    return isnan(value) ? INT64_MIN : score;
}

static void score_reals(const double *restrict values, const uint32_t *rows, uint32_t count,
                        int64_t flip, int64_t *restrict scores) {
    if (are_adjacent(rows, count)) {
        for (size_t i = 0; i < count; i++) {
            scores[i] = real_score(values[rows[0] + i], flip);
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        scores[i] = real_score(values[rows[i]], flip);
    }
}

static void find_maxima(const int64_t *scores, uint32_t count, uint32_t width, int64_t *maxima) {
    const uint32_t whole = count - count % width;
    for (size_t column = 0; column < width; column += LANE_COUNT) {
        Lanes highest = lanes_load(scores + column);
        for (size_t at = column + width; at < whole; at += width) {
            highest = lanes_max(highest, lanes_load(scores + at));
        }
        lanes_store(maxima + column, highest);
    }
    for (uint32_t at = whole; at < count; at++) {
        maxima[at - whole] = scores[at] > maxima[at - whole] ? scores[at] : maxima[at - whole];
    }
}

static inline uint32_t upper_grade(double value) {
    enum { ROUNDING_ULPS = 16 };
    return grade_of((int64_t)((uint64_t)ordered_real(value) + ROUNDING_ULPS));
}

static void grade_ints(const int64_t *restrict values, uint32_t count, double factor,
                       uint32_t *restrict grades) {
    for (size_t row = 0; row < count; row++) {
        grades[row] = upper_grade((double)values[row] * factor);
    }
}

static void grade_reals(const double *restrict values, uint32_t count, double factor,
                        uint32_t *restrict grades) {
    for (size_t row = 0; row < count; row++) {
        grades[row] = upper_grade(values[row] * factor);
    }
}

const SelectKernels KERNEL_TABLE(select) = {select_ints, select_reals, select_texts, score_ints,
                                            score_reals, find_maxima,  grade_ints,   grade_reals};
