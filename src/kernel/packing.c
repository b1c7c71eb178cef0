#include "kernel/packing.h"

#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

#define NARROW(To)                       \
    for (size_t i = 0; i < count; i++) { \
        ((To *)out)[i] = (To)ints[i];    \
    }

static void narrow(const int64_t *restrict ints, size_t count, size_t width, void *restrict out) {
    if (width == 1) {
        NARROW(int8_t)
    } else if (width == 2) {
        NARROW(int16_t)
    } else if (width == 4) {
        NARROW(int32_t)
    } else {
        memcpy(out, ints, count * sizeof *ints);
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

const PackingKernels KERNEL_TABLE(packing) = {.narrow = narrow,
                                              .divide = divide,
                                              .fill_missing = fill_missing,
                                              .pad = pad,
                                              .shuffle = shuffle};
