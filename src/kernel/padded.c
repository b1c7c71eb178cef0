#include "kernel/padded.h"

#include <endian.h>

#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
#include <immintrin.h>
#endif

/* The bytes before the first NUL. Sets bits of `high` if any is past ASCII. */
static inline size_t measure(const char *text, size_t width, uint32_t *high) {
#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
    for (size_t at = 0;; at += 32) {
        const __m256i bytes = _mm256_loadu_si256((const __m256i *)(text + at));
        const __m256i nuls = _mm256_cmpeq_epi8(bytes, _mm256_setzero_si256());
        const size_t size = min_u64(_tzcnt_u32((uint32_t)_mm256_movemask_epi8(nuls)), width - at);
        *high |= _bzhi_u32((uint32_t)_mm256_movemask_epi8(bytes), (uint32_t)size);
        if (width <= 32 || size < 32) {
            return at + size;
        }
    }
#else
    size_t size = 0;
    for (; size < width && text[size]; size++) {
        *high |= (uint8_t)text[size] & 0x80;
    }
    return size;
#endif
}

static inline uint32_t measure_all(const char **restrict texts, uint32_t *restrict sizes,
                                   size_t width, size_t count) {
    uint32_t high = 0;
    for (size_t i = 0; i < count; i++) {
        sizes[i] = (uint32_t)measure(texts[i], width, &high);
    }
    return high;
}

/* Strings that lie eight bytes apart. */
static uint32_t measure_words(uint32_t *restrict sizes, const char *restrict words, size_t width,
                              size_t count) {
    const uint64_t ones = UINT64_MAX / 0xff;
    const uint64_t kept = UINT64_MAX >> (64 - 8 * width);
    uint64_t all = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t word = le64toh(load_u64(words + i * sizeof(uint64_t))) & kept;
        const uint64_t nuls = (word - ones) & ~word & ones << 7;
        const uint64_t before = (nuls - 1) & ~nuls;
        uint64_t size = before >> 7 & ones;
        size += size >> 32;
        size += size >> 16;
        sizes[i] = (uint32_t)(size + (size >> 8)) & 0xff;
        all |= word & before;
    }
    return (all & ones << 7) != 0;
}

static uint32_t text_flags(Text bytes, const uint32_t *sizes, size_t count) {
    uint8_t all = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        all |= (uint8_t)bytes.data[i];
    }
    uint32_t shortest = 1;
    for (size_t i = 0; i < count; i++) {
        shortest = sizes[i] < shortest ? sizes[i] : shortest;
    }
    return (shortest ? 0 : STRINGS_HAVE_EMPTY) | (all & 0x80 ? STRINGS_NOT_ASCII : 0);
}

static uint32_t strings(const char **restrict texts, uint32_t *restrict sizes, Strided from,
                        size_t width, Padding padding, const uint32_t *restrict rows,
                        size_t count) {
    for (size_t i = 0; rows && i < count; i++) {
        texts[i] = from.bytes + rows[i] * from.stride;
    }
    const char *text = from.bytes;
    for (size_t i = 0; !rows && i < count; i++, text += from.stride) {
        texts[i] = text;
    }
    const uint32_t high = !rows && from.stride == 8 ? measure_words(sizes, from.bytes, width, count)
                          : width <= 32 ? measure_all(texts, sizes, min_u64(width, 32), count)
                                        : measure_all(texts, sizes, width, count);
    for (size_t i = 0; padding == PAD_WITH_SPACES && i < count; i++) {
        while (sizes[i] && texts[i][sizes[i] - 1] == ' ') {
            sizes[i]--;
        }
    }
    return text_flags((Text){0}, sizes, count) | (high ? STRINGS_NOT_ASCII : 0);
}

const PaddedKernels KERNEL_TABLE(padded) = {.strings = strings, .text_flags = text_flags};
