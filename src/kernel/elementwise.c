/* Nearly all plain loops without branches, which the compiler widens for each instruction set. */
#include "kernel/elementwise.h"

#include "kernel/chunk.h"

#include <math.h>

#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
#include <immintrin.h>
#endif

/* An integer, a double or a pointer, moved as it is. */
typedef uint64_t __attribute__((may_alias)) Bits;

#define EACH_ROW for (size_t i = 0; i < count; i++)

static inline uint64_t absolute(int64_t value) {
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

/* AVX2 has no such conversion, so the integer is added into the mantissa of 1.5 * 2^52. */
static inline double small_to_real(int64_t value) {
    const uint64_t bits = (uint64_t)value + UINT64_C(0x4338000000000000);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real - 0x1.8p52;
}

static bool product_fits(uint64_t a, uint64_t b) {
    int64_t product = 0;
    return !__builtin_mul_overflow(a, b, &product);
}

static bool combine_ints(Arithmetic operation, int64_t *restrict out, const int64_t *a,
                         const int64_t *b, size_t count) {
    if (operation == DO_MULTIPLY) {
        uint64_t a_magnitude = 0;
        uint64_t b_magnitude = 0;
        EACH_ROW {
            out[i] = (int64_t)((uint64_t)a[i] * (uint64_t)b[i]);
            a_magnitude |= absolute(a[i]);
            b_magnitude |= absolute(b[i]);
        }
        return product_fits(a_magnitude, b_magnitude);
    }
    int64_t overflow = 0;
    if (operation == DO_ADD) {
        EACH_ROW {
            out[i] = (int64_t)((uint64_t)a[i] + (uint64_t)b[i]);
            overflow |= (out[i] ^ a[i]) & (out[i] ^ b[i]);
        }
    } else {
        EACH_ROW {
            out[i] = (int64_t)((uint64_t)a[i] - (uint64_t)b[i]);
            overflow |= (a[i] ^ b[i]) & (out[i] ^ a[i]);
        }
    }
    return overflow >= 0;
}

/* Returns non-zero if a square root gave NaN. */
static inline uint64_t evaluate_tile(Arithmetic operation, double *restrict out, const double *a,
                                     const double *b) {
    const size_t count = VECTOR_PAD;
    uint64_t invalid = 0;
    if (operation == DO_ADD) {
        EACH_ROW {
            out[i] = a[i] + b[i];
        }
    } else if (operation == DO_SUBTRACT) {
        EACH_ROW {
            out[i] = a[i] - b[i];
        }
    } else if (operation == DO_MULTIPLY) {
        EACH_ROW {
            out[i] = a[i] * b[i];
        }
    } else if (operation == DO_DIVIDE) {
        EACH_ROW {
            out[i] = a[i] / b[i];
        }
    } else {
        EACH_ROW {
            out[i] = sqrt(a[i]);
            invalid |= a[i] >= 0 ? 0 : UINT64_MAX;
        }
    }
    return invalid;
}

static bool evaluate(double *out, const Term *terms, size_t term_count, size_t count) {
    _Alignas(64) double tiles[MAX_TERMS][VECTOR_PAD];
    uint64_t invalid = 0;
    for (size_t first = 0; first < count; first += VECTOR_PAD) {
        for (size_t i = 0; i < term_count; i++) {
            const Term *const term = &terms[i];
            invalid |= evaluate_tile(term->operation, i + 1 < term_count ? tiles[i] : out + first,
                                     term->a.values ? term->a.values + first : tiles[term->a.term],
                                     term->b.values ? term->b.values + first : tiles[term->b.term]);
        }
    }
    return invalid != 0;
}

static bool divide_ints(double *restrict out, const int64_t *a, double a_factor, const int64_t *b,
                        double b_factor, size_t count) {
    uint64_t a_magnitude = 0;
    uint64_t b_magnitude = 0;
    EACH_ROW {
        /* Adding zero turns -0 into 0. */
        out[i] = small_to_real(a[i]) * a_factor / (small_to_real(b[i]) * b_factor) + 0.0;
        a_magnitude |= absolute(a[i]);
        b_magnitude |= absolute(b[i]);
    }
    return (double)a_magnitude * a_factor < (double)CONVERTIBLE_MAGNITUDE &&
           (double)b_magnitude * b_factor < (double)CONVERTIBLE_MAGNITUDE;
}

static bool scale_ints(int64_t *restrict out, const int64_t *in, int64_t factor, size_t count) {
    uint64_t magnitude = 0;
    EACH_ROW {
        out[i] = (int64_t)((uint64_t)in[i] * (uint64_t)factor);
        magnitude |= absolute(in[i]);
    }
    return product_fits(magnitude, (uint64_t)factor);
}

static uint64_t ints_to_reals(double *restrict out, const int64_t *in, double divisor,
                              size_t count) {
    uint64_t magnitude = 0;
    if (divisor == 1) {
        EACH_ROW {
            out[i] = small_to_real(in[i]);
            magnitude |= absolute(in[i]);
        }
    } else {
        EACH_ROW {
            out[i] = small_to_real(in[i]) / divisor;
            magnitude |= absolute(in[i]);
        }
    }
    return magnitude;
}

/* ceil(x) is -floor(-x). Adding zero turns -0 into 0. */
static void floors(double *restrict out, const double *in, bool upward, size_t count) {
    const double sign = upward ? -1 : 1;
    size_t i = 0;
#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
    for (; i + 4 <= count; i += 4) {
        _mm256_storeu_pd(out + i, _mm256_floor_pd(_mm256_loadu_pd(in + i) * sign) * sign + 0.0);
    }
#endif
    for (; i < count; i++) {
        out[i] = floor(in[i] * sign) * sign + 0.0;
    }
}

#define DEFINE_COMPARE(name, Value)                                                            \
    static void name(Relation relation, int64_t *restrict out, const Value *a, const Value *b, \
                     size_t count) {                                                           \
        if (relation == IS_LESS) {                                                             \
            EACH_ROW {                                                                         \
                out[i] = a[i] < b[i];                                                          \
            }                                                                                  \
        } else if (relation == IS_LESS_EQUAL) {                                                \
            EACH_ROW {                                                                         \
                out[i] = a[i] <= b[i];                                                         \
            }                                                                                  \
        } else {                                                                               \
            const int64_t negate = relation == IS_NOT_EQUAL;                                   \
            EACH_ROW {                                                                         \
                out[i] = (a[i] == b[i]) ^ negate;                                              \
            }                                                                                  \
        }                                                                                      \
    }

DEFINE_COMPARE(compare_ints, int64_t)
DEFINE_COMPARE(compare_reals, double)

static void match_texts(int64_t *restrict out, const char *const *texts, const uint32_t *sizes,
                        Text wanted, bool negate, size_t count) {
    uint64_t used = 0;
    memset(&used, 0xff, min_u64(wanted.size, sizeof used));
    const uint64_t head = load_u64(wanted.data);
    EACH_ROW {
        out[i] = (int64_t)load_u64(texts[i]);
    }
    const int64_t flip = negate;
    EACH_ROW {
        out[i] = (((((uint64_t)out[i] ^ head) & used) | (sizes[i] ^ wanted.size)) == 0) ^ flip;
    }
    if (wanted.size > sizeof head) {
        EACH_ROW {
            if (out[i] != flip) {
                out[i] = (memcmp(texts[i], wanted.data, wanted.size) == 0) ^ flip;
            }
        }
    }
}

/* Only where three of its bytes fit is the whole compared. */
static inline bool holds_text(Text text, Text wanted) {
    const size_t middle = wanted.size / 2;
    const size_t last = wanted.size - 1;
    for (size_t at = 0; at + last < text.size; at += CHUNK_BYTES) {
        const char *const from = text.data + at;
        uint64_t starts = chunk_equal(chunk_load(from), wanted.data[0]) &
                          chunk_equal(chunk_load(from + middle), wanted.data[middle]) &
                          chunk_equal(chunk_load(from + last), wanted.data[last]) &
                          UINT64_MAX >> (CHUNK_BYTES - min_u64(text.size - last - at, CHUNK_BYTES));
        for (; starts; starts &= starts - 1) {
            if (wanted.size <= 3 ||
                memcmp(from + __builtin_ctzll(starts), wanted.data, last) == 0) {
                return true;
            }
        }
    }
    return false;
}

static void require_text(int64_t *restrict truths, const char *const *texts, const uint32_t *sizes,
                         Text wanted, size_t count) {
    EACH_ROW {
        truths[i] = truths[i] && holds_text((Text){texts[i], sizes[i]}, wanted);
    }
}

static void connect(bool either, int64_t *restrict out, const int64_t *a, const int64_t *b,
                    size_t count) {
    const int64_t one_suffices = either;
    EACH_ROW {
        out[i] = (a[i] & b[i]) | ((a[i] | b[i]) & one_suffices);
    }
}

/* A known side settles "or" when it is true, and "and" when it is false. */
static void connect_masks(bool either, uint8_t *restrict out, const int64_t *a,
                          const uint8_t *a_missing, const int64_t *b, const uint8_t *b_missing,
                          size_t count) {
    const uint8_t settling = either;
    EACH_ROW {
        const uint8_t a_leaves_open = a_missing[i] | ((uint8_t)a[i] ^ settling);
        const uint8_t b_leaves_open = b_missing[i] | ((uint8_t)b[i] ^ settling);
        out[i] = (a_missing[i] | b_missing[i]) & a_leaves_open & b_leaves_open;
    }
}

static void select_values(void *restrict out, const uint8_t *mask, const void *a, const void *b,
                          size_t count) {
    EACH_ROW {
        const uint64_t second = -(uint64_t)mask[i];
        ((Bits *)out)[i] = (((const Bits *)a)[i] & ~second) | (((const Bits *)b)[i] & second);
    }
}

static void select_sizes(uint32_t *restrict out, const uint8_t *mask, const uint32_t *a,
                         const uint32_t *b, size_t count) {
    EACH_ROW {
        out[i] = a[i] ^ ((a[i] ^ b[i]) & -(uint32_t)mask[i]);
    }
}

static void select_masks(uint8_t *restrict out, const uint8_t *mask, const uint8_t *a,
                         const uint8_t *b, size_t count) {
    EACH_ROW {
        out[i] = a[i] ^ ((a[i] ^ b[i]) & mask[i]);
    }
}

static void merge_masks(uint8_t *restrict mask, const uint8_t *more, size_t count) {
    EACH_ROW {
        mask[i] |= more[i];
    }
}

static void mark_zeros(uint8_t *restrict mask, const void *values, uint64_t bits, size_t count) {
    EACH_ROW {
        mask[i] = (((const Bits *)values)[i] & bits) == 0;
    }
}

static void clear_values(void *restrict values, const uint8_t *mask, size_t count) {
    EACH_ROW {
        ((Bits *)values)[i] &= (uint64_t)mask[i] - 1;
    }
}

static void widen_mask(int64_t *restrict out, const uint8_t *mask, size_t count) {
    EACH_ROW {
        out[i] = mask[i];
    }
}

static uint32_t true_rows(uint32_t *restrict rows, const int64_t *truths, uint32_t count) {
    uint32_t found = 0;
    uint32_t row = 0;
#if defined(KERNEL_AVX512)
    __m512i numbers = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for (; row + 16 <= count; row += 16) {
        const __m512i low = _mm512_loadu_si512(truths + row);
        const __m512i high = _mm512_loadu_si512(truths + row + 8);
        const __mmask16 kept =
            _mm512_kunpackb(_mm512_test_epi64_mask(high, high), _mm512_test_epi64_mask(low, low));
        /* On Zen, the zeroing form waits for the old value of its register. */
        _mm512_storeu_si512(rows + found, _mm512_mask_compress_epi32(numbers, kept, numbers));
        found += (uint32_t)__builtin_popcount(kept);
        numbers = _mm512_add_epi32(numbers, _mm512_set1_epi32(16));
    }
#elif defined(KERNEL_AVX2)
    for (; row + 8 <= count; row += 8) {
        const __m256i low = _mm256_loadu_si256((const __m256i *)(truths + row));
        const __m256i high = _mm256_loadu_si256((const __m256i *)(truths + row + 4));
        const uint32_t kept =
            (uint32_t)(_mm256_movemask_pd((__m256d)_mm256_slli_epi64(low, 63)) |
                       _mm256_movemask_pd((__m256d)_mm256_slli_epi64(high, 63)) << 4);
        const uint64_t offsets =
            _pext_u64(0x0706050403020100, _pdep_u64(kept, 0x0101010101010101) * 0xff);
        const __m256i widened = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)offsets));
        _mm256_storeu_si256((__m256i *)(rows + found),
                            _mm256_add_epi32(widened, _mm256_set1_epi32((int32_t)row)));
        found += (uint32_t)__builtin_popcount(kept);
    }
#endif
    for (; row < count; row++) {
        rows[found] = row;
        found += (uint32_t)truths[row];
    }
    return found;
}

const ElementwiseKernels KERNEL_TABLE(elementwise) = {
    .combine_ints = combine_ints,
    .evaluate = evaluate,
    .divide_ints = divide_ints,
    .scale_ints = scale_ints,
    .ints_to_reals = ints_to_reals,
    .floors = floors,
    .compare_ints = compare_ints,
    .compare_reals = compare_reals,
    .match_texts = match_texts,
    .require_text = require_text,
    .connect = connect,
    .connect_masks = connect_masks,
    .select_values = select_values,
    .select_sizes = select_sizes,
    .select_masks = select_masks,
    .merge_masks = merge_masks,
    .mark_zeros = mark_zeros,
    .clear_values = clear_values,
    .widen_mask = widen_mask,
    .true_rows = true_rows,
};
