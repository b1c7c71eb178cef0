#include "kernel/lines.h"

#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))

/* Most cells are short, so wider registers would only cross more cache lines. */
enum { STEP = 32 };

#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)

/* A bit for each of the first `size` bytes, at most STEP, that lies in low..high. */
INLINE uint32_t bytes_within(const char *text, uint32_t size, uint8_t low, uint8_t high) {
    const __m256i bytes = _mm256_loadu_si256((const __m256i *)text);
    const __m256i offsets = _mm256_sub_epi8(bytes, _mm256_set1_epi8((char)low));
    const __m256i clamped = _mm256_min_epu8(offsets, _mm256_set1_epi8((char)(high - low)));
    return _bzhi_u32((uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(offsets, clamped)), size);
}

/* The four bytes differ in their low halves, which pick the one to compare with. */
INLINE uint32_t delimiting_bytes(const char *text, uint32_t size, char separator) {
    const char tab = separator == '\t' ? '\t' : -1;
    const char comma = separator == ',' ? ',' : -1;
    const __m256i table = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(-1, -1, '"', -1, -1, -1, -1, -1, -1, tab, '\n', -1, comma, '\r', -1, -1));
    const __m256i bytes = _mm256_loadu_si256((const __m256i *)text);
    const __m256i equal = _mm256_cmpeq_epi8(_mm256_shuffle_epi8(table, bytes), bytes);
    return _bzhi_u32((uint32_t)_mm256_movemask_epi8(equal), size);
}

#else

INLINE uint32_t bytes_within(const char *text, uint32_t size, uint8_t low, uint8_t high) {
    uint32_t bits = 0;
    for (uint32_t i = 0; i < size; i++) {
        bits |= (uint32_t)((uint8_t)text[i] >= low && (uint8_t)text[i] <= high) << i;
    }
    return bits;
}

INLINE uint32_t delimiting_bytes(const char *text, uint32_t size, char separator) {
    const uint64_t set = 1ULL << separator | 1ULL << '"' | 1ULL << '\n' | 1ULL << '\r';
    uint32_t bits = 0;
    for (uint32_t i = 0; i < size; i++) {
        bits |= (uint32_t)((uint8_t)text[i] < 64 && (set >> text[i] & 1)) << i;
    }
    return bits;
}

#endif

INLINE uint32_t first_bits(uint32_t count) {
    return (uint32_t)((UINT64_C(1) << count) - 1);
}

INLINE bool is_plain_decimal(const char *text, uint32_t size) {
    const uint32_t digits = bytes_within(text, size, '0', '9');
    const uint32_t marks = bytes_within(text, size, '.', '.');
    const uint32_t sign = size && *text == '-';
    const uint32_t first = sign + 1; /* the bit of the first digit */
    const uint32_t stray = first_bits(size) & ~(digits | (marks & digits >> 1) | sign);
    const uint32_t leading_zero = bytes_within(text, size, '0', '0') & first & digits >> 1;
    return !(stray | leading_zero | (marks & (marks - 1)) | (size ? first & ~digits : 0));
}

INLINE bool is_plain_scientific(const char *text, uint32_t size) {
    const uint32_t letters = bytes_within(text, size, 'e', 'e');
    if (!letters) {
        return false;
    }
    const uint32_t at = (uint32_t)__builtin_ctz(letters);
    const uint32_t power = at + 1 + ((text[at + 1] == '-') | (text[at + 1] == '+'));
    return at && power < size && is_plain_decimal(text, at) &&
           (bytes_within(text, size, '0', '9') | first_bits(power)) == first_bits(size);
}

INLINE bool step_is_unusual(const char *text, uint32_t size, Unusual unusual) {
    switch (unusual) {
    case UNUSUAL_IN_CSV:
        return delimiting_bytes(text, size, ',');
    case UNUSUAL_IN_TSV:
        return delimiting_bytes(text, size, '\t');
    case UNUSUAL_IN_JSON:
        return bytes_within(text, size, 0, 0x1f) | bytes_within(text, size, '"', '"') |
               bytes_within(text, size, '\\', '\\');
    case UNUSUAL_IN_C:
        return bytes_within(text, size, 0, 0);
    case UNUSUAL_ON_SCREEN:
        return bytes_within(text, size, ' ', '~') != first_bits(size);
    default:
        return !is_plain_decimal(text, size) && !is_plain_scientific(text, size);
    }
}

INLINE uint32_t find_as(Cells cells, uint32_t rows, Unusual unusual, uint32_t *found) {
    uint32_t count = 0;
    for (uint32_t row = 0; row < rows; row++) {
        const char *text = cells.texts[row];
        uint32_t size = cells.sizes[row];
        bool is_unusual = false;
        for (; __builtin_expect(size > STEP, 0); size -= STEP, text += STEP) {
            is_unusual |= unusual == UNUSUAL_AS_NUMBER || step_is_unusual(text, STEP, unusual);
        }
        found[count] = row;
        count += is_unusual | step_is_unusual(text, size, unusual);
    }
    return count;
}

static uint32_t find(Cells cells, uint32_t rows, Unusual unusual, uint32_t *found) {
    switch (unusual) {
    case UNUSUAL_IN_CSV:
        return find_as(cells, rows, UNUSUAL_IN_CSV, found);
    case UNUSUAL_IN_TSV:
        return find_as(cells, rows, UNUSUAL_IN_TSV, found);
    case UNUSUAL_IN_JSON:
        return find_as(cells, rows, UNUSUAL_IN_JSON, found);
    case UNUSUAL_IN_C:
        return find_as(cells, rows, UNUSUAL_IN_C, found);
    case UNUSUAL_ON_SCREEN:
        return find_as(cells, rows, UNUSUAL_ON_SCREEN, found);
    default:
        return find_as(cells, rows, UNUSUAL_AS_NUMBER, found);
    }
}

INLINE char *put(char *out, const char *text, size_t size) {
#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
    _mm256_storeu_si256((__m256i *)out, _mm256_loadu_si256((const __m256i *)text));
#else
    memcpy(out, text, STEP);
#endif
    if (__builtin_expect(size > STEP, 0)) {
        memcpy(out + STEP, text + STEP, size - STEP);
    }
    return out + size;
}

INLINE char *join_as(const Cells *restrict columns, uint32_t count, uint32_t rows, bool by_bytes,
                     char *restrict out) {
    for (size_t row = 0; row < rows; row++) {
        for (const Cells *column = columns; column < columns + count; column++) {
            out = put(out, column->texts[row], column->sizes[row]);
            if (by_bytes) {
                *out++ = *column->after.data;
            } else {
                out = put(out, column->after.data, column->after.size);
            }
        }
    }
    return out;
}

static char *join(const Cells *columns, uint32_t count, uint32_t rows, char *out) {
    if (count == 1 && !columns->after.size) {
        const Cells only = *columns;
        for (size_t row = 0; row < rows; row++) {
            out = put(out, only.texts[row], only.sizes[row]);
        }
        return out;
    }
    bool by_bytes = true;
    for (uint32_t i = 0; i < count; i++) {
        by_bytes &= columns[i].after.size == 1;
    }
    return by_bytes ? join_as(columns, count, rows, true, out)
                    : join_as(columns, count, rows, false, out);
}

static uint64_t count_delimiting(Text text, char separator) {
    uint64_t count = 0;
    size_t at = 0;
    for (; at + STEP <= text.size; at += STEP) {
        count += (uint64_t)__builtin_popcount(delimiting_bytes(text.data + at, STEP, separator));
    }
    return count + (uint64_t)__builtin_popcount(
                       delimiting_bytes(text.data + at, (uint32_t)(text.size - at), separator));
}

static uint64_t measure(const uint32_t *sizes, uint32_t rows, uint32_t *largest) {
    uint64_t sum = 0;
    uint32_t most = 0;
    for (size_t row = 0; row < rows; row++) {
        sum += sizes[row];
        most = sizes[row] > most ? sizes[row] : most;
    }
    *largest = most;
    return sum;
}

const LineKernels KERNEL_TABLE(lines) = {
    .find = find, .join = join, .count_delimiting = count_delimiting, .measure = measure};
