#include "kernel/elements.h"

#include "kernel/loose.h"

#include <math.h>

#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
#include <immintrin.h>
#endif

/* Called with constants, so that each call becomes a loop of its own for the vectoriser. */
#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED void pack_every(char *restrict to, const char *restrict from, size_t stride,
                            size_t width, size_t count) {
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * width, from + i * stride, width);
    }
}

SPECIALISED void pack_width(char *restrict to, Strided from, size_t width,
                            const uint32_t *restrict rows, size_t count) {
    if (rows) {
        for (size_t i = 0; i < count; i++) {
            memcpy(to + i * width, from.bytes + rows[i] * from.stride, width);
        }
    } else if (from.stride == 2 * width) {
        pack_every(to, from.bytes, 2 * width, width, count);
    } else if (from.stride == 3 * width) {
        pack_every(to, from.bytes, 3 * width, width, count);
    } else {
        pack_every(to, from.bytes, from.stride, width, count);
    }
}

#if defined(KERNEL_AVX512)
/* One permutation picks all the elements out of two registers. Returns how many it did. */
static size_t pack_near(char *to, Strided from, size_t width, size_t count) {
    enum { FEWEST = 3, WINDOW = 128 };
    if (width > sizeof(uint64_t) || (FEWEST - 1) * from.stride + width > WINDOW || count < WINDOW) {
        return 0;
    }
    const size_t each = min_u64(sizeof(__m512i) / width, (WINDOW - width) / from.stride + 1);
    uint8_t places[sizeof(__m512i)] = {0};
    for (size_t i = 0; i < each; i++) {
        for (size_t b = 0; b < width; b++) {
            places[i * width + b] = (uint8_t)(i * from.stride + b);
        }
    }
    const __m512i order = _mm512_loadu_si512(places);
    const size_t last = count - (sizeof(__m512i) + width - 1) / width;
    size_t done = 0;
    for (; done <= last; done += each) {
        const char *const window = from.bytes + done * from.stride;
        _mm512_storeu_si512(to + done * width,
                            _mm512_permutex2var_epi8(_mm512_loadu_si512(window), order,
                                                     _mm512_loadu_si512(window + sizeof(__m512i))));
    }
    return done;
}
#endif

static void pack(char *to, Strided from, size_t width, const uint32_t *rows, size_t count) {
#if defined(KERNEL_AVX512)
    if (!rows && from.stride > width) {
        const size_t done = pack_near(to, from, width, count);
        to += done * width;
        from.bytes += done * from.stride;
        count -= done;
    }
#endif
    if (!rows && from.stride == width) {
        memcpy(to, from.bytes, count * width);
    } else if (width == 1) {
        pack_width(to, from, 1, rows, count);
    } else if (width == 2) {
        pack_width(to, from, 2, rows, count);
    } else if (width == 4) {
        pack_width(to, from, 4, rows, count);
    } else if (width == 8) {
        pack_width(to, from, 8, rows, count);
    } else {
        pack_width(to, from, width, rows, count);
    }
}

SPECIALISED void interleave(char *restrict to, const char *restrict planes, size_t plane_size,
                            size_t width, size_t count) {
    for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 8
        for (size_t b = 0; b < width; b++) {
            to[i * width + b] = planes[b * plane_size + i];
        }
    }
}

static void unshuffle_word(char *to, Strided planes, size_t width, size_t count) {
    if (width == 8) {
        interleave(to, planes.bytes, planes.stride, 8, count);
    } else if (width == 4) {
        interleave(to, planes.bytes, planes.stride, 4, count);
    } else if (width == 2) {
        interleave(to, planes.bytes, planes.stride, 2, count);
    } else {
        memcpy(to, planes.bytes, count);
    }
}

SPECIALISED void spread(char *restrict to, size_t to_stride, const char *restrict from,
                        size_t width, size_t count) {
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * to_stride, from + i * width, width);
    }
}

/* Elements that are not one word, or not neighbours, go a word at a time through the stack. */
static void unshuffle(char *to, Strided planes, size_t step, size_t width, size_t count) {
    enum { PART = 256 };
    if (step == 1 && width <= 8 && (width & (width - 1)) == 0) {
        unshuffle_word(to, planes, width, count);
        return;
    }
    char thinned[8 * PART];
    char words[8 * PART];
    for (size_t done = 0; done < count; done += PART) {
        const size_t part = min_u64(PART, count - done);
        for (size_t at = 0, word = 8; at < width; at += word) {
            while (word > width - at) {
                word /= 2;
            }
            Strided from = {planes.bytes + at * planes.stride + done * step, planes.stride};
            if (step > 1) {
                for (size_t b = 0; b < word; b++) {
                    pack(thinned + b * PART, (Strided){from.bytes + b * from.stride, step}, 1, NULL,
                         part);
                }
                from = (Strided){thinned, PART};
            }
            char *const into = to + done * width + at;
            unshuffle_word(word == width ? into : words, from, word, part);
            if (word == width) {
                continue;
            }
            if (word == 8) {
                spread(into, width, words, 8, part);
            } else if (word == 4) {
                spread(into, width, words, 4, part);
            } else if (word == 2) {
                spread(into, width, words, 2, part);
            } else {
                spread(into, width, words, 1, part);
            }
        }
    }
}

/* A loop whose output may be its input, which would keep GCC from vectorising it. */
#if defined(__clang__)
#define IN_PLACE_FOR for
#else
#define IN_PLACE_FOR _Pragma("GCC ivdep") for
#endif

#define SWAP(Word, reverse)                                 \
    IN_PLACE_FOR(size_t i = 0; i < count; i++) {            \
        ((Word *)to)[i] = reverse(((const Word *)from)[i]); \
    }

static void swap(char *to, const char *from, size_t width, size_t count) {
    if (width == 2) {
        SWAP(U16, __builtin_bswap16)
    } else if (width == 4) {
        SWAP(U32, __builtin_bswap32)
    } else {
        SWAP(U64, __builtin_bswap64)
    }
}

static inline float half_to_float(uint16_t half) {
    const uint32_t magnitude = (uint32_t)(half & 0x7fff) << 13;
    const uint32_t bits = (half & 0x7c00) == 0x7c00 ? magnitude | 0x7f800000 : magnitude;
    float value;
    memcpy(&value, &bits, sizeof value);
    /* The product moves the exponent to float's bias, and makes subnormal halves normal. */
    return (half & 0x8000 ? -value : value) * 0x1p112F;
}

static bool widen_halves(double *restrict to, const U16 *restrict from, size_t count) {
    size_t i = 0;
#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
    for (; i + 4 <= count; i += 4) {
        const __m128 singles = _mm_cvtph_ps(_mm_loadl_epi64((const __m128i *)(from + i)));
        _mm256_storeu_pd(to + i, _mm256_cvtps_pd(singles));
    }
#endif
    for (; i < count; i++) {
        to[i] = half_to_float(from[i]);
    }
    uint16_t nans = 0;
    for (i = 0; i < count; i++) {
        nans |= (from[i] & 0x7fff) > 0x7c00;
    }
    return nans;
}

static bool widen_singles(double *restrict to, const F32 *restrict from, size_t count) {
    uint32_t nans = 0;
    for (size_t i = 0; i < count; i++) {
        to[i] = from[i];
        nans |= isnan(from[i]) ? UINT32_MAX : 0;
    }
    return nans;
}

static bool widen_words(void *to, const U64 *from, Machine type, size_t count) {
    if (to) {
        memcpy(to, from, count * sizeof *from);
    }
    uint64_t top = 0;
    for (size_t i = 0; type == MACHINE_U64 && i < count; i++) {
        top |= from[i];
    }
    /* Only a NaN's magnitude carries into the sign bit. */
    for (size_t i = 0; type == MACHINE_F64 && i < count; i++) {
        top |= (from[i] & INT64_MAX) + ((UINT64_C(1) << 52) - 1);
    }
    return top >> 63;
}

#define WIDEN(Narrow)                                            \
    for (size_t i = 0; i < count; i++) {                         \
        ((int64_t *)to)[i] = (int64_t)((const Narrow *)from)[i]; \
    }                                                            \
    return false

static bool widen(void *restrict to, const char *restrict from, Machine type, size_t count) {
    switch (type) {
    case MACHINE_I8:
        WIDEN(I8);
    case MACHINE_I16:
        WIDEN(I16);
    case MACHINE_I32:
        WIDEN(I32);
    case MACHINE_U8:
        WIDEN(U8);
    case MACHINE_U16:
        WIDEN(U16);
    case MACHINE_U32:
        WIDEN(U32);
    case MACHINE_F16:
        return widen_halves(to, (const U16 *)from, count);
    case MACHINE_F32:
        return widen_singles(to, (const F32 *)from, count);
    default:
        return widen_words(to, (const U64 *)from, type, count);
    }
}

static void mask_equal(void *restrict values, uint8_t *restrict missing, uint64_t bits,
                       size_t count) {
    U64 *const words = values;
    for (size_t i = 0; i < count; i++) {
        missing[i] |= words[i] == bits;
        words[i] = words[i] == bits ? 0 : words[i];
    }
}

static void mask_nans(double *restrict values, uint8_t *restrict missing, size_t count) {
    U64 *const words = (U64 *)values;
    for (size_t i = 0; i < count; i++) {
        const bool is_nan = (int64_t)(words[i] & INT64_MAX) > INT64_C(0x7ff) << 52;
        missing[i] |= is_nan;
        words[i] = is_nan ? 0 : words[i];
    }
}

static bool has_equal(const void *values, uint64_t bits, size_t count) {
    uint64_t found = 0;
    for (size_t i = 0; i < count; i++) {
        found |= ((const U64 *)values)[i] == bits ? UINT64_MAX : 0;
    }
    return found;
}

#define RESCALE(From, Real)                                                           \
    IN_PLACE_FOR(size_t i = 0; i < count; i++) {                                      \
        ((F64 *)to)[i] = (Real)((const From *)from)[i] * (Real)factor + (Real)addend; \
    }

static void rescale(double *to, const void *from, bool is_real, double factor, double addend,
                    bool is_single, size_t count) {
    if (is_real && is_single) {
        RESCALE(F64, float)
    } else if (is_real) {
        RESCALE(F64, double)
    } else if (is_single) {
        RESCALE(I64, float)
    } else {
        RESCALE(I64, double)
    }
}

static uint32_t fletcher32(const char *bytes, size_t size) {
    enum { MODULUS = 65535, PART = 256 }; /* a part's weighted sum fits 32 bits */
    const uint8_t *from = (const uint8_t *)bytes;
    uint64_t first = 0;
    uint64_t second = 0;
    for (size_t left = size / 2; left;) {
        const uint32_t part = (uint32_t)min_u64(left, PART);
        uint32_t plain = 0;
        uint32_t weighted = 0;
        for (uint32_t i = 0; i < part; i++, from += 2) {
            const uint32_t word = (uint32_t)from[0] << 8 | from[1];
            plain += word;
            weighted += word * (part - i);
        }
        second = (second + first * part + weighted) % MODULUS;
        first = (first + plain) % MODULUS;
        left -= part;
    }
    if (size % 2) {
        first = (first + ((uint32_t)*from << 8)) % MODULUS;
        second = (second + first) % MODULUS;
    }
    return (uint32_t)(second << 16 | first);
}

const ElementKernels KERNEL_TABLE(element) = {
    .pack = pack,
    .unshuffle = unshuffle,
    .swap = swap,
    .widen = widen,
    .mask_equal = mask_equal,
    .mask_nans = mask_nans,
    .has_equal = has_equal,
    .rescale = rescale,
    .fletcher32 = fletcher32,
};
