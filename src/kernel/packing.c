#include "kernel/packing.h"

#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

static IntRange range(const int64_t *ints, size_t count) {
    int64_t least = 0;
    int64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        least = ints[i] < least ? ints[i] : least;
        most = ints[i] > most ? ints[i] : most;
    }
    return (IntRange){least, most};
}

#define CONVERT(To, to, From, from)                      \
    for (size_t i = 0; i < count; i++) {                 \
        ((To *)(to))[i] = (To)((const From *)(from))[i]; \
    }

static void narrow(const int64_t *restrict ints, size_t count, size_t width, void *restrict out) {
    if (width == 1) {
        CONVERT(int8_t, out, int64_t, ints)
    } else if (width == 2) {
        CONVERT(int16_t, out, int64_t, ints)
    } else if (width == 4) {
        CONVERT(int32_t, out, int64_t, ints)
    } else {
        memcpy(out, ints, count * sizeof *ints);
    }
}

static void widen(const void *restrict from, size_t count, size_t width, int64_t *restrict ints) {
    if (width == 1) {
        CONVERT(int64_t, ints, int8_t, from)
    } else if (width == 2) {
        CONVERT(int64_t, ints, int16_t, from)
    } else if (width == 4) {
        CONVERT(int64_t, ints, int32_t, from)
    } else {
        memcpy(ints, from, count * sizeof *ints);
    }
}

/* Through the bits of a double whose last place is 1, since AVX2 cannot convert int64. */
static void divide(const int64_t *restrict ints, size_t count, double unit, double *restrict out) {
    const double base = 0x1.8p52;
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = load_u64(&base) + (uint64_t)ints[i];
        double shifted;
        memcpy(&shifted, &bits, sizeof shifted);
        out[i] = (shifted - base) / unit;
    }
}

static void fill_missing(const uint8_t *restrict missing, size_t count, uint64_t fill,
                         void *restrict elements) {
    for (size_t i = 0; i < count; i++) {
        char *const element = (char *)elements + i * sizeof fill;
        const uint64_t mask = -(uint64_t)missing[i];
        const uint64_t bits = (load_u64(element) & ~mask) | (fill & mask);
        memcpy(element, &bits, sizeof bits);
    }
}

static void pad(Cells cells, size_t count, size_t width, char *out) {
#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
    static const int8_t KEEP[64] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
                                    -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
    if (width <= 32) {
        for (size_t i = 0; i < count; i++) {
            const __m256i text = _mm256_loadu_si256((const __m256i *)cells.texts[i]);
            const __m256i keep = _mm256_loadu_si256((const __m256i *)(KEEP + 32 - cells.sizes[i]));
            _mm256_storeu_si256((__m256i *)(out + i * width), _mm256_and_si256(text, keep));
        }
        return;
    }
#endif
    memset(out, 0, count * width);
    for (size_t i = 0; i < count; i++) {
        memcpy(out + i * width, cells.texts[i], cells.sizes[i]);
    }
}

INLINE void shuffle_as(const char *restrict elements, size_t count, size_t width,
                       char *restrict out) {
    enum { TILE = 256 }; /* elements that stay in the nearest cache while their bytes are picked */
    for (size_t first = 0; first < count; first += TILE) {
        const size_t end = min_u64(first + TILE, count);
        for (size_t byte = 0; byte < width; byte++) {
            for (size_t i = first; i < end; i++) {
                out[byte * count + i] = elements[i * width + byte];
            }
        }
    }
}

static void shuffle(const char *elements, size_t count, size_t width, char *out) {
    if (width == 4) {
        shuffle_as(elements, count, 4, out);
    } else if (width == 8) {
        shuffle_as(elements, count, 8, out);
    } else {
        shuffle_as(elements, count, width, out);
    }
}

const PackingKernels KERNEL_TABLE(packing) = {.range = range,
                                              .narrow = narrow,
                                              .widen = widen,
                                              .divide = divide,
                                              .fill_missing = fill_missing,
                                              .pad = pad,
                                              .shuffle = shuffle};
