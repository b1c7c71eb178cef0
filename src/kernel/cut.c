#include "kernel/cut.h"

#include "kernel/chunk.h"
#include "kernel/lanes.h"

CHUNK_INLINE bool cut_strided(const CellPlaces *places, size_t stride, const uint32_t *rows,
                              uint32_t count, char quote, const char **restrict texts,
                              uint32_t *restrict sizes) {
    const char *const text = places->text;
    const uint32_t *const restrict begins = places->begins;
    const uint32_t *const restrict ends = places->ends;
    const uint32_t shift = places->shift;
    uint32_t any = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const size_t at = (rows ? rows[i] : i) * stride;
        const uint32_t begin = begins[at] + shift;
        const uint32_t is_quoted = quote && text[begin] == quote;
        texts[i] = text + (begin + is_quoted);
        sizes[i] = ends[at] - begin - 2 * is_quoted;
        any |= is_quoted;
    }
    return any;
}

#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
/* Where only ends are listed, one load gives both edges of a cell. */
static void cut_between_ends(const CellPlaces *places, uint32_t count, const char **texts,
                             uint32_t *sizes) {
    const size_t stride = places->stride;
    const uint64_t text = (uintptr_t)places->text;
    CellPlaces rest = *places;
    size_t row = 0;
    for (; row + LANE_COUNT <= count; row += LANE_COUNT, rest.begins += LANE_COUNT * stride) {
        const char *entries[LANE_COUNT];
        for (size_t i = 0; i < LANE_COUNT; i++) {
            entries[i] = (const char *)(rest.begins + i * stride);
        }
        const Lanes edges = lanes_load_heads(entries);
        const Lanes begins = (edges + 1) & UINT32_MAX;
        const Lanes starts = begins + text;
        memcpy((void *)(texts + row), &starts, sizeof starts);
        lanes_store_sizes(sizes + row, (edges >> 32) - begins);
    }
    rest.ends = rest.begins + 1;
    cut_strided(&rest, stride, NULL, count - (uint32_t)row, 0, texts + row, sizes + row);
}
#endif

/* Constant strides let the compiler use whole-vector loads and shuffles. */
static bool cut(const CellPlaces *places, const uint32_t *rows, uint32_t count, char quote,
                const char **texts, uint32_t *sizes) {
    const size_t stride = places->stride;
    if (rows) {
        return cut_strided(places, stride, rows, count, quote, texts, sizes);
    }
    if (quote) {
        return cut_strided(places, stride, NULL, count, quote, texts, sizes);
    }
    if (stride <= 2) {
        return stride == 1 ? cut_strided(places, 1, NULL, count, 0, texts, sizes)
                           : cut_strided(places, 2, NULL, count, 0, texts, sizes);
    }
#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
    if (places->shift) {
        cut_between_ends(places, count, texts, sizes);
        return false;
    }
#endif
    return cut_strided(places, stride, NULL, count, 0, texts, sizes);
}

#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
/* Most cells are short, and a short load seldom spans two cache lines. */
enum { SHORT_BYTES = 32 };

CHUNK_INLINE uint64_t short_either(const char *from, char a, char b) {
    const __m256i bytes = _mm256_loadu_si256((const __m256i *)from);
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(a)) |
                                          _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(b)));
}
#else
enum { SHORT_BYTES = LANE_BYTES };

CHUNK_INLINE uint64_t short_either(const char *from, char a, char b) {
    const Lane bytes = lane_load(from);
    return lane_bits((Lane)((bytes == (uint8_t)a) | (bytes == (uint8_t)b)));
}
#endif

static uint32_t find_initial(const CellPlaces *places, uint32_t from, uint32_t count, char byte) {
    const size_t stride = places->stride;
    const char *const text = places->text;
    const uint32_t shift = places->shift;
    for (uint32_t row = from; row < count; row++) {
        const char *const cell = text + (uint32_t)(places->begins[row * stride] + shift);
        if (__builtin_expect(cell[0] == byte || cell[1] == byte, 0)) {
            return row;
        }
    }
    return count;
}

static void trim(const char **restrict texts, uint32_t *restrict sizes, uint32_t count) {
    for (size_t i = 0; i < count; i++) {
        if (__builtin_expect(sizes[i] <= SHORT_BYTES, 1)) {
            const uint64_t content = bits_below(~short_either(texts[i], ' ', '\t'), sizes[i]);
            const uint32_t first = bits_first(content) % 64;
            texts[i] += first;
            sizes[i] = bits_end(content) - first;
        } else {
            const Text trimmed = text_trim((Text){texts[i], sizes[i]});
            texts[i] = trimmed.data;
            sizes[i] = (uint32_t)trimmed.size;
        }
    }
}

static bool unwrap(const char **texts, uint32_t *sizes, uint32_t count, char quote) {
    uint32_t any = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *const text = texts[i];
        const uint32_t size = sizes[i];
        const uint32_t is_wrapped =
            (size >= 2) & (text[0] == quote) & (text[size - (size != 0)] == quote);
        texts[i] = text + is_wrapped;
        sizes[i] = size - 2 * is_wrapped;
        any |= is_wrapped;
    }
    return any;
}

static uint32_t find_holding(const char *const *texts, const uint32_t *sizes, uint32_t from,
                             uint32_t count, char a, char b) {
    for (size_t i = from; i < count; i++) {
        const char *text = texts[i];
        uint32_t size = sizes[i];
        for (; __builtin_expect(size > SHORT_BYTES, 0); size -= SHORT_BYTES, text += SHORT_BYTES) {
            if (short_either(text, a, b)) {
                return (uint32_t)i;
            }
        }
        if (bits_below(short_either(text, a, b), size)) {
            return (uint32_t)i;
        }
    }
    return count;
}

static bool any_empty(const uint32_t *sizes, uint32_t count) {
    /* Four at a time, since each step must wait for the one before. */
    const size_t quarter = count / 4;
    uint32_t borrows = 0;
    for (size_t i = 0; i < quarter; i++) {
        borrows |= ((sizes[i] - 1) | (sizes[i + quarter] - 1)) |
                   ((sizes[i + 2 * quarter] - 1) | (sizes[i + 3 * quarter] - 1));
    }
    for (size_t i = 4 * quarter; i < count; i++) {
        borrows |= sizes[i] - 1;
    }
    return borrows >> 31;
}

static void mark_empty(const uint32_t *restrict sizes, uint32_t count, uint8_t *restrict missing) {
    for (size_t i = 0; i < count; i++) {
        missing[i] = sizes[i] == 0;
    }
}

static uint64_t count_lines(Text text) {
    uint64_t lines = 0;
    uint64_t carry = text.data[-1] == '\r';
    for (size_t at = 0; at < text.size; at += CHUNK_BYTES) {
        const Chunk chunk = chunk_load(text.data + at);
        const uint64_t returns = chunk_equal(chunk, '\r');
        const uint64_t ends = returns | (chunk_equal(chunk, '\n') & ~bits_after(returns, &carry));
        lines += bits_count(bits_below(ends, (uint32_t)min_u64(text.size - at, CHUNK_BYTES)));
    }
    return lines;
}

static bool holds_any(Text text, const char bytes[4]) {
    for (size_t at = 0; at < text.size; at += CHUNK_BYTES) {
        const Chunk chunk = chunk_load(text.data + at);
        const uint64_t found = chunk_either(chunk, bytes[0], bytes[1]) |
                               chunk_either(chunk, bytes[2], bytes[3]) |
                               chunk_between(chunk, (char)0x80, (char)0xff);
        if (found) {
            return at + bits_first(found) < text.size;
        }
    }
    return false;
}

#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)

/* A pair of bytes has a fault if three of its half bytes all allow for it. */
enum {
    LONG_TWO = 1,   /* C0 or C1 */
    LONG_THREE = 2, /* E0, then 80..9F */
    SURROGATE = 4,  /* ED, then A0..BF */
    LONG_FOUR = 8,  /* F0, then 80..8F */
    TOO_HIGH = 16,  /* F4, then 90..BF */
    NO_LEAD = 32,   /* F5..FF */
    CONTINUES = 128 /* the second byte is 80..BF; a fault only where none is due */
};

#if defined(KERNEL_AVX512)
#define LOOK_UP(table, halves)                                                                    \
    (Lane) _mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)(table))), \
                               (__m512i)(halves))
#define EXCESS(lane, over) (Lane) _mm512_subs_epu8((__m512i)(lane), _mm512_set1_epi8(over))
#else
#define LOOK_UP(table, halves)  \
    (Lane) _mm256_shuffle_epi8( \
        _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(table))), (__m256i)(halves))
#define EXCESS(lane, over) (Lane) _mm256_subs_epu8((__m256i)(lane), _mm256_set1_epi8(over))
#endif

/* Not zero at each byte that cannot follow those before it. */
CHUNK_INLINE Lane utf8_faults(const char *at) {
    enum { ANY = LONG_TWO | NO_LEAD, MORE = ANY | CONTINUES };
    static const uint8_t FIRST_HIGH[16] = {
        [0xc] = LONG_TWO, [0xe] = LONG_THREE | SURROGATE, [0xf] = LONG_FOUR | TOO_HIGH | NO_LEAD};
    static const uint8_t FIRST_LOW[16] = {LONG_TWO | LONG_THREE | LONG_FOUR,
                                          LONG_TWO,
                                          0,
                                          0,
                                          TOO_HIGH,
                                          NO_LEAD,
                                          NO_LEAD,
                                          NO_LEAD,
                                          NO_LEAD,
                                          NO_LEAD,
                                          NO_LEAD,
                                          NO_LEAD,
                                          NO_LEAD,
                                          NO_LEAD | SURROGATE,
                                          NO_LEAD,
                                          NO_LEAD};
    static const uint8_t SECOND_HIGH[16] = {ANY,
                                            ANY,
                                            ANY,
                                            ANY,
                                            ANY,
                                            ANY,
                                            ANY,
                                            ANY,
                                            MORE | LONG_THREE | LONG_FOUR,
                                            MORE | LONG_THREE | TOO_HIGH,
                                            MORE | SURROGATE | TOO_HIGH,
                                            MORE | SURROGATE | TOO_HIGH,
                                            ANY,
                                            ANY,
                                            ANY,
                                            ANY};
    const Lane first = lane_load(at - 1);
    const Lane allowed =
        (LOOK_UP(FIRST_HIGH, first >> 4) & LOOK_UP(FIRST_LOW, first & 15)) | CONTINUES;
    const Lane due = EXCESS(first, 0xc0 - CONTINUES) | EXCESS(lane_load(at - 2), 0xe0 - CONTINUES) |
                     EXCESS(lane_load(at - 3), 0xf0 - CONTINUES);
    return (allowed & LOOK_UP(SECOND_HIGH, lane_load(at) >> 4)) ^ (due & CONTINUES);
}

static bool is_utf8(Text text) {
    Lane faults = {0};
    size_t at = 0;
    for (; at + LANE_BYTES <= text.size; at += LANE_BYTES) {
        faults |= utf8_faults(text.data + at);
    }
    uint8_t bytes[2 * LANE_BYTES];
    const Lane last = utf8_faults(text.data + at);
    memcpy(bytes, &faults, LANE_BYTES);
    memcpy(bytes + LANE_BYTES, &last, LANE_BYTES);
    /* A lead byte on the line before would seem to call for this continuation. */
    uint8_t any = text.size && ((uint8_t)text.data[0] & 0xc0) == 0x80;
    /* One byte past the end, to see a character that is cut short. */
    for (size_t i = 0; i <= LANE_BYTES + text.size - at; i++) {
        any |= bytes[i];
    }
    return !any;
}

#else

static bool is_utf8(Text text) {
    return text_is_utf8(text);
}

#endif

const CutKernels KERNEL_TABLE(cut) = {cut,       find_initial, trim,        unwrap,    find_holding,
                                      any_empty, mark_empty,   count_lines, holds_any, is_utf8};
