/* The modes that list only the ends of cells. They check the rows afterwards, which is quickest
 * when all are good. */
#pragma once

#include "kernel/scan_list.h"
#include "kernel/scan_rows.h"

/* The rows before the first that has another number of cells, or only empty ones. */
static inline size_t count_good_rows(const Scan *scan, size_t rows) {
    const uint32_t *ends = scan->ends;
    for (size_t row = 0; row < rows; row++, ends += scan->cells) {
        bool is_good = ends[scan->cells - 1] - ends[-1] != scan->cells;
        for (size_t cell = 0; cell < scan->cells; cell++) {
            is_good &= (scan->text[ends[cell]] == '\n') == (cell + 1 == scan->cells);
        }
        if (!is_good) {
            return row;
        }
    }
    return rows;
}

/* If every row's last cell ends in LF, and there are no more of those, all rows are as wide. */
static inline bool are_rows_alike(const Scan *scan, size_t listed, size_t feeds) {
    const size_t cells = scan->cells;
    const uint32_t *const ends = scan->ends;
    const char *const text = scan->text;
    if (feeds == listed || feeds != listed / cells) {
        return feeds == listed / cells;
    }
#pragma GCC unroll 8
    for (size_t row = 0; row < feeds; row++) {
        if (text[ends[row * cells + cells - 1]] != '\n') {
            return false;
        }
    }
    return true;
}

/* Of rows that are all as wide, those before the first with only empty cells. */
static inline size_t count_filled_rows(const Scan *scan, size_t rows) {
    const size_t cells = scan->cells;
    const uint32_t *const ends = scan->ends - 1;
    size_t row = 0;
    while (row < rows && ends[(row + 1) * cells] - ends[row * cells] != cells) {
        row++;
    }
    return row;
}

/* The bytes that matter. An absent separator or quote is stood in for by a line break, which is
 * looked for anyway. */
typedef struct Watched {
    Lane ends, odd; /* for SCAN_PLAIN */
    char separator, quote;
    char after_first; /* what ends a row's first cell */
} Watched;

/* False if SCAN_PLAIN cannot look for these bytes. */
CHUNK_INLINE bool watch(const Scan *scan, Watched *bytes) {
    const char separator = (char)(scan->separator ? scan->separator : '\n');
    const char quote = (char)(scan->quote ? scan->quote : '\r');
    *bytes = (Watched){.separator = separator,
                       .quote = quote,
                       .after_first = (char)(scan->cells > 1 ? separator : '\n')};
    return lane_make_set((char[]){separator, '\n', '\n', '\n'}, &bytes->ends) &&
           (quote & 15) != '\n' &&
           lane_make_set((char[]){quote, '\r', ' ', separator == '\t' ? ' ' : '\t'}, &bytes->odd);
}

typedef struct Outline {
    size_t listed;
    bool are_rows_alike;
    bool has_empty_first; /* some row after the first may begin with an empty cell */
    uint32_t traits;
} Outline;

/* What passes from chunk to chunk in SCAN_PADDED. */
typedef struct Padding {
    uint64_t after_feed, after_end, after_blank, in_empty_row, in_leading_blanks;
    uint64_t any_blanks, any_padding, any_initials;
} Padding;

/* Returns the quotes that may open a cell, and the ends of rows that hold nothing but separators
 * and blanks. */
CHUNK_INLINE uint64_t note_padding(Chunk chunk, uint64_t feeds, uint64_t ends, uint64_t quotes,
                                   char initial, Padding *padding) {
    const uint64_t blanks = chunk_either(chunk, ' ', '\t') & ~ends;
    const uint64_t begins = bits_after(ends, &padding->after_end);
    const uint64_t after_blank = bits_after(blanks, &padding->after_blank);
    padding->any_blanks |= blanks | quotes;
    padding->any_padding |= (blanks & begins) | (ends & after_blank);
    padding->any_initials |= chunk_equal(chunk, initial) & (begins | after_blank);
    const uint64_t row_firsts = bits_skip(bits_after(feeds, &padding->after_feed),
                                          (ends ^ feeds) | blanks, &padding->in_empty_row);
    return (feeds & row_firsts) | (quotes & bits_skip(begins, blanks, &padding->in_leading_blanks));
}

CHUNK_INLINE Outline outline_by_masks(const Scan *scan, Watched bytes, ScanMode mode,
                                      uint32_t usual) {
    const char *const text = scan->text;
    const char initial = scan->initial;
    const size_t to = scan->to;
    uint32_t *out = scan->ends;
    const uint32_t *const full = out + (size_t)scan->most_rows * scan->cells;
    Padding padding = {.after_feed = 1, .after_end = 1};
    Chunk merged = chunk_load(text + scan->from);
    uint64_t empty_firsts = 0;
    uint64_t odd = 0;
    size_t feed_count = 0;
    for (size_t at = scan->from; at < to && out < full && !odd; at += STRIP_BYTES) {
        uint64_t all_ends[STRIP_CHUNKS];
        size_t chunks = min_u64(STRIP_CHUNKS, (to - at + CHUNK_BYTES - 1) / CHUNK_BYTES);
        for (size_t i = 0; i < chunks; i++) {
            const char *const here = text + at + i * CHUNK_BYTES;
            const Chunk chunk = chunk_load(here);
            const uint64_t feeds = chunk_equal(chunk, '\n');
            uint64_t ends = 0;
            if (mode == SCAN_PADDED) {
                ends = feeds | chunk_equal(chunk, bytes.separator);
                odd = chunk_equal(chunk, '\r') |
                      note_padding(chunk, feeds, ends, chunk_equal(chunk, bytes.quote), initial,
                                   &padding);
            } else {
                ends = chunk_among(chunk, bytes.ends);
                odd = chunk_among(chunk, bytes.odd);
                empty_firsts |= ends & bits_after(feeds, &padding.after_feed);
                padding.any_initials |=
                    initial ? ends & chunk_equal(chunk_load(here + 1), initial) : 0;
            }
            merged = chunk_merge(merged, chunk);
            if (__builtin_expect(odd != 0, 0)) {
                all_ends[i] = bits_below(ends, bits_first(odd));
                feed_count += bits_count(bits_below(feeds, bits_first(odd)));
                chunks = i + 1;
                break;
            }
            all_ends[i] = ends;
            feed_count += bits_count(feeds);
        }
        out = list_strip(all_ends, chunks, usual, (uint32_t)at, out);
    }
    const size_t listed = (size_t)(out - scan->ends);
    return (Outline){listed, are_rows_alike(scan, listed, feed_count), empty_firsts != 0,
                     trait_if_not_ascii(merged) | (padding.any_blanks ? TRAIT_BLANKS : 0) |
                         (padding.any_padding ? TRAIT_PADDING : 0) |
                         (padding.any_initials ? TRAIT_INITIAL : 0)};
}

#if defined(KERNEL_AVX512)

enum { SKETCH_BYTES = 8 << 10, SKETCH_FEED = 0x80 };
enum { SECOND_WHERE_THIRD = 0xd8 }; /* a truth table */

/* For SCAN_PLAIN. Beside each end it notes a byte, the sketch: the next cell's first, with the top
 * bit set for a row's end. Rows are then checked 64 cells at a time. */
CHUNK_INLINE Outline outline_by_sketch(const Scan *scan, Watched bytes, uint32_t usual) {
    const char *const text = scan->text;
    const size_t to = scan->to;
    const size_t most = (size_t)scan->most_rows * scan->cells;
    /* One look-up then serves both ends. No odd byte has the low half of a line feed. */
    for (size_t i = '\n'; i < LANE_BYTES; i += 16) {
        bytes.odd[i] = SKETCH_FEED;
    }
    const Chunk feed_bits = _mm512_set1_epi8((char)SKETCH_FEED);
    char sketch[SKETCH_BYTES];
    Rhythm rhythm = rhythm_of(scan->cells);
    Chunk merged = chunk_load(text + scan->from);
    uint64_t wrong = 0;
    uint64_t empty_firsts = 0;
    uint64_t initials = 0;
    uint64_t odd = 0;
    size_t listed = 0;
    for (size_t at = scan->from; at < to && listed < most && !odd && !wrong;) {
        uint32_t *out = scan->ends + listed;
        __asm__("" : "+r"(out)); /* else the compiler adds `listed` anew for each chunk */
        /* A byte gives at most one end. */
        const size_t stop = min_u64(to, at + min_u64(SKETCH_BYTES, most - listed + CHUNK_BYTES));
        size_t count = 0;
        ChunkBase base = (ChunkBase){0} + (uint32_t)at;
        for (; at < stop; at += CHUNK_BYTES, base += CHUNK_BYTES) {
            const Chunk chunk = chunk_load(text + at);
            const uint64_t ends = chunk_among(chunk, bytes.ends);
            const Chunk notes = _mm512_ternarylogic_epi32(chunk_load(text + at + 1),
                                                          chunk_look_up(chunk, bytes.odd),
                                                          feed_bits, SECOND_WHERE_THIRD);
            const Chunk packed = _mm512_permutexvar_epi8(bits_places(ends), notes);
            merged = chunk_merge(merged, chunk);
            _mm_storeu_si128((__m128i *)(sketch + count), _mm512_castsi512_si128(packed));
            if (usual > 16 || __builtin_expect(bits_count(ends) > 16, 0)) {
                _mm512_storeu_si512(sketch + count, packed);
            }
            list_chunk(ends, usual, base, out + count);
            odd = chunk_among(chunk, bytes.odd);
            if (__builtin_expect(odd != 0, 0)) {
                count += bits_count(bits_below(ends, bits_first(odd)));
                break;
            }
            count += bits_count(ends);
        }
        for (size_t i = 0; i < count; i += CHUNK_BYTES) {
            const uint32_t size = (uint32_t)min_u64(count - i, CHUNK_BYTES);
            const Chunk notes = _mm512_maskz_loadu_epi8(bits_below(UINT64_MAX, size), sketch + i);
            wrong |= rhythm_take(&rhythm, _mm512_movepi8_mask(notes), size);
            empty_firsts |= chunk_equal(notes, (char)(bytes.after_first | SKETCH_FEED));
            initials |= chunk_equal(notes | feed_bits, (char)(scan->initial | SKETCH_FEED));
        }
        listed += count;
    }
    return (Outline){listed, !wrong, empty_firsts != 0,
                     trait_if_not_ascii(merged) | (initials ? TRAIT_INITIAL : 0)};
}

#endif

CHUNK_INLINE Outline outline_plain(const Scan *scan, Watched bytes, uint32_t usual) {
#if defined(KERNEL_AVX512)
    return outline_by_sketch(scan, bytes, usual);
#else
    return outline_by_masks(scan, bytes, SCAN_PLAIN, usual);
#endif
}

CHUNK_INLINE uint32_t find_lf_rows(Scan *scan, ScanMode mode, uint32_t usual) {
    Watched bytes;
    const Outline outline = watch(scan, &bytes) && mode == SCAN_PLAIN
                                ? outline_plain(scan, bytes, usual)
                                : outline_by_masks(scan, bytes, SCAN_PADDED, usual);
    const char first = scan->text[scan->from];
    size_t rows = outline.listed / scan->cells;
    if (!outline.are_rows_alike) {
        rows = count_good_rows(scan, rows);
    } else if (outline.has_empty_first || first == bytes.after_first) {
        rows = count_filled_rows(scan, rows);
    }
    scan->traits |= outline.traits | (first == scan->initial ? TRAIT_INITIAL : 0);
    return within_bounds(scan, rows);
}
