#include "kernel/cut.h"

#include "kernel/chunk.h"

CHUNK_INLINE void cut_strided(const CellPlaces *places, size_t stride, const uint32_t *rows,
                              uint32_t count, const char **restrict texts,
                              uint32_t *restrict sizes) {
    const char *const text = places->text;
    const uint32_t *const restrict begins = places->begins;
    const uint32_t *const restrict ends = places->ends;
    const uint32_t shift = places->shift;
    for (size_t i = 0; i < count; i++) {
        const size_t at = (rows ? rows[i] : i) * stride;
        const uint32_t begin = begins[at] + shift;
        texts[i] = text + begin;
        sizes[i] = ends[at] - begin;
    }
}

/* Constant strides let the compiler use whole-vector loads and shuffles. */
static void cut(const CellPlaces *places, const uint32_t *rows, uint32_t count, const char **texts,
                uint32_t *sizes) {
    if (rows) {
        cut_strided(places, places->stride, rows, count, texts, sizes);
    } else if (places->stride == 1) {
        cut_strided(places, 1, NULL, count, texts, sizes);
    } else if (places->stride == 2) {
        cut_strided(places, 2, NULL, count, texts, sizes);
    } else {
        cut_strided(places, places->stride, NULL, count, texts, sizes);
    }
}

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

static void trim(const char **texts, uint32_t *sizes, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
#if defined(KERNEL_AVX512) || defined(KERNEL_AVX2)
        if (__builtin_expect(sizes[i] <= CHUNK_BYTES, 1)) {
            const uint64_t content =
                bits_below(~chunk_either(chunk_load(texts[i]), ' ', '\t'), sizes[i]);
            const uint32_t first = bits_first(content) % CHUNK_BYTES;
            texts[i] += first;
            sizes[i] = bits_end(content) - first;
            continue;
        }
#endif
        const Text trimmed = text_trim((Text){texts[i], sizes[i]});
        texts[i] = trimmed.data;
        sizes[i] = (uint32_t)trimmed.size;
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
    for (uint32_t i = from; i < count; i++) {
        uint32_t at = 0;
        do {
            const uint32_t size = (uint32_t)min_u64(sizes[i] - at, CHUNK_BYTES);
            if (bits_below(chunk_either(chunk_load(texts[i] + at), a, b), size)) {
                return i;
            }
            at += CHUNK_BYTES;
        } while (at < sizes[i]);
    }
    return count;
}

static bool any_empty(const uint32_t *sizes, uint32_t count) {
    uint32_t least = 1;
    for (size_t i = 0; i < count; i++) {
        least = sizes[i] < least ? sizes[i] : least;
    }
    return least == 0;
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

static bool is_utf8(Text text) {
    const uint8_t *const bytes = (const uint8_t *)text.data;
    uint8_t bad = 0;
    /* One byte further, to see a character that is cut short. */
    for (ptrdiff_t i = 0; i <= (ptrdiff_t)text.size; i++) {
        const uint8_t byte = bytes[i];
        const uint8_t before = bytes[i - 1];
        const uint8_t must_continue =
            (before >= 0xc0) | (bytes[i - 2] >= 0xe0) | (bytes[i - 3] >= 0xf0);
        bad |= must_continue ^ ((byte & 0xc0) == 0x80);
        /* Longer forms than needed, surrogates, and code points past U+10FFFF. */
        bad |= ((before & 0xfe) == 0xc0) | (before > 0xf4);
        bad |= before == (uint8_t)(byte < 0xa0 ? 0xe0 : 0xed);
        bad |= before == (uint8_t)(byte < 0x90 ? 0xf0 : 0xf4);
    }
    return !bad;
}

const CutKernels KERNEL_TABLE(cut) = {cut,       find_initial, trim,        unwrap, find_holding,
                                      any_empty, mark_empty,   count_lines, is_utf8};
