#include "kernel/scan.h"

#include "kernel/scan_marks.h"

CHUNK_INLINE uint32_t trait_if_not_ascii(Chunk merged) {
    return chunk_between(merged, (char)0x80, (char)0xff) ? TRAIT_NON_ASCII : 0;
}

static uint32_t within_bounds(const Scan *scan, size_t rows) {
    rows = min_u64(rows, scan->most_rows);
    while (rows && scan->ends[rows * scan->cells - 1] >= scan->to) {
        rows--;
    }
    return (uint32_t)rows;
}

/* The rows before the first that has another number of cells, or only empty ones. */
static size_t count_good_rows(const Scan *scan, size_t rows) {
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

/* If every row's last cell ends in LF, and there are no more of those, all rows are good. */
static size_t count_lf_rows(const Scan *scan, size_t listed, size_t feeds) {
    const size_t cells = scan->cells;
    const size_t rows = listed / cells;
    const uint32_t *const ends = scan->ends;
    const char *const text = scan->text;
    uint32_t faults = rows != feeds;
    if (cells == 1) {
        for (size_t row = 0; row < rows; row++) {
            faults |= ends[row] - (ends - 1)[row] == 1;
        }
    } else {
        uint32_t before = ends[-1];
        for (size_t last = cells - 1; last < listed; last += cells) {
            if (__builtin_expect(text[ends[last]] != '\n' || ends[last] - before == cells, 0)) {
                return count_good_rows(scan, rows);
            }
            before = ends[last];
        }
    }
    return faults ? count_good_rows(scan, rows) : rows;
}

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

/* Lists the ends first and checks the rows afterwards, which is quickest when all are good. */
CHUNK_INLINE uint32_t find_lf_rows(Scan *scan, ScanMode mode, uint32_t usual) {
    /* An absent separator or quote is stood in for by a line break, which is looked for anyway. */
    const char separator = (char)(scan->separator ? scan->separator : '\n');
    const char quote = (char)(scan->quote ? scan->quote : '\r');
    const char initial = scan->initial;
    const char *const text = scan->text;
    const size_t to = scan->to;
    uint32_t *out = scan->ends;
    const uint32_t *const full = out + (size_t)scan->most_rows * scan->cells;
    Padding padding = {
        .after_feed = 1, .after_end = 1, .any_initials = text[scan->from] == initial};
    size_t feed_count = 0;
    Chunk merged = chunk_load(text + scan->from);
    for (size_t at = scan->from; at < to && out < full; at += CHUNK_BYTES) {
        const Chunk chunk = chunk_load(text + at);
        const uint64_t feeds = chunk_equal(chunk, '\n');
        const uint64_t ends = chunk_either(chunk, separator, '\n');
        uint64_t odd = 0;
        if (mode == SCAN_PADDED) {
            odd = chunk_equal(chunk, '\r') |
                  note_padding(chunk, feeds, ends, chunk_equal(chunk, quote), initial, &padding);
        } else {
            odd = chunk_low_or(chunk, quote) & ~ends;
            padding.any_initials |=
                initial ? ends & chunk_equal(chunk_load(text + at + 1), initial) : 0;
        }
        merged = chunk_merge(merged, chunk);
        bits_list(ends, bits_count(ends), usual, (uint32_t)at, out);
        if (__builtin_expect(odd != 0, 0)) {
            out += bits_count(bits_below(ends, bits_first(odd)));
            feed_count += bits_count(bits_below(feeds, bits_first(odd)));
            break;
        }
        out += bits_count(ends);
        feed_count += bits_count(feeds);
    }
    scan->traits |= trait_if_not_ascii(merged) | (padding.any_blanks ? TRAIT_BLANKS : 0) |
                    (padding.any_padding ? TRAIT_PADDING : 0) |
                    (padding.any_initials ? TRAIT_INITIAL : 0);
    return within_bounds(scan, count_lf_rows(scan, (size_t)(out - scan->ends), feed_count));
}

/* A bit at every multiple of `period`. */
static uint64_t every(uint64_t period) {
    uint64_t bits = 1;
    for (; period < 64; period *= 2) {
        bits |= bits << period;
    }
    return bits;
}

/* The cells and rows found so far. */
typedef struct Listing {
    uint32_t *begins, *ends;
    size_t rows;
    /* Among the marks that are counted, every period-th must be a row's end, and no other. */
    uint64_t period, pattern, until_row_end;
} Listing;

/* False if the chunk has an odd byte, or a row with another number of cells. */
CHUNK_INLINE bool list_chunk(Listing *listing, const Strip *strip, size_t i, uint32_t base,
                             ScanMode mode, uint32_t usual) {
    const uint64_t begins = strip->begins[i];
    const uint64_t ends = strip->ends[i];
    const uint64_t row_ends = strip->row_ends[i];
    bits_list(begins, bits_count(begins), usual, base, listing->begins);
    bits_list(ends, bits_count(ends), usual, base, listing->ends);
    listing->begins += bits_count(begins);
    listing->ends += bits_count(ends);
    if (mode != SCAN_WORDS && mode != SCAN_WHOLE_LINES) {
        const uint64_t counted = mode == SCAN_BLANKS ? begins | row_ends : ends;
        const uint64_t until = listing->until_row_end;
        const uint64_t found = bits_among(row_ends, counted);
        const uint64_t due = (listing->pattern & -(uint64_t)(until < 64)) << until % 64;
        const uint64_t wrong = found ^ bits_below(due, bits_count(counted));
        if (__builtin_expect((wrong | strip->odd[i]) != 0, 0)) {
            listing->rows += min_u64(bits_count(bits_below(found, bits_first(wrong))),
                                     bits_count(bits_below(row_ends, bits_first(strip->odd[i]))));
            return false;
        }
        listing->until_row_end += bits_count(row_ends) * listing->period - bits_count(counted);
    }
    listing->rows += bits_count(row_ends);
    return true;
}

CHUNK_INLINE uint32_t trait_if_any(Bits bits, ScanTrait trait) {
    uint64_t any = 0;
    for (size_t i = 0; i < BITS_CHUNKS; i++) {
        any |= bits[i];
    }
    return any ? trait : 0;
}

/* Checks the rows a strip at a time, so that little is wasted when it must stop. */
CHUNK_INLINE uint32_t find_any_rows(Scan *scan, ScanMode mode, uint32_t usual) {
    const Scan given = *scan;
    const uint64_t period = given.cells + (mode == SCAN_BLANKS);
    Listing listing = {given.begins, given.ends, 0, period, every(period), period - 1};
    Carries carries = {.breaks = ~(Bits){0}};
    Strip strip;
    memset(&strip, 0, offsetof(Strip, begins));
    QuoteState quoting = {.after_end = 1};
    Chunk merged = chunk_load(given.text + given.from);
    size_t chunks = BITS_CHUNKS;
    bool is_good = true;
    for (size_t at = given.from; is_good && at < given.to; chunks = STRIP_CHUNKS) {
        chunks = min_u64(chunks, (given.to - at + CHUNK_BYTES - 1) / CHUNK_BYTES);
        for (size_t i = 0; i < chunks; i++) {
            const Chunk chunk = chunk_load(given.text + at + i * CHUNK_BYTES);
            merged = chunk_merge(merged, chunk);
            strip_classify(&strip, i, chunk, &given, &quoting, mode);
        }
        /* What the last strip left past these chunks would show traits that the text lacks. */
        for (size_t i = chunks; i % BITS_CHUNKS; i++) {
            strip.blanks[i] = strip.quotes[i] = strip.initials[i] = 0;
        }
        strip_mark(&strip, chunks, &carries, mode);
        for (size_t i = 0; is_good && i < chunks; i++, at += CHUNK_BYTES) {
            is_good = list_chunk(&listing, &strip, i, (uint32_t)at, mode, usual) &&
                      listing.rows < given.most_rows;
        }
    }
    scan->traits |= trait_if_not_ascii(merged) | (quoting.any_strays ? TRAIT_BLANKS : 0) |
                    trait_if_any(carries.any_blanks, TRAIT_BLANKS) |
                    trait_if_any(carries.any_padding, TRAIT_PADDING) |
                    trait_if_any(carries.any_quotes, TRAIT_QUOTES) |
                    trait_if_any(carries.any_inner_quotes, TRAIT_INNER_QUOTES) |
                    trait_if_any(carries.any_initials, TRAIT_INITIAL) |
                    trait_if_any(carries.any_bare_rows, TRAIT_BARE_ROWS);
    return within_bounds(scan, listing.rows);
}

CHUNK_INLINE uint32_t find_with(Scan *scan, ScanMode mode, uint32_t usual) {
    return scan_lists_only_ends(mode) ? find_lf_rows(scan, mode, usual)
                                      : find_any_rows(scan, mode, usual);
}

/* A constant `usual` unrolls the listing of cells. */
CHUNK_INLINE uint32_t find_rows(Scan *scan, ScanMode mode) {
    const uint32_t usual = scan->density + scan->density / 8 + 1;
#if defined(KERNEL_AVX2)
    if (usual <= 12) {
        return usual <= 8 ? find_with(scan, mode, 8) : find_with(scan, mode, 12);
    }
#endif
    return usual <= 16 ? find_with(scan, mode, 16) : find_with(scan, mode, usual < 64 ? usual : 64);
}

#define DEFINE_MODE(name, mode)        \
    static uint32_t name(Scan *scan) { \
        return find_rows(scan, mode);  \
    }

DEFINE_MODE(find_plain, SCAN_PLAIN)
DEFINE_MODE(find_padded, SCAN_PADDED)
DEFINE_MODE(find_lines, SCAN_LINES)
DEFINE_MODE(find_quoted, SCAN_QUOTED)
DEFINE_MODE(find_blanks, SCAN_BLANKS)
DEFINE_MODE(find_words, SCAN_WORDS)
DEFINE_MODE(find_whole_lines, SCAN_WHOLE_LINES)

const ScanKernels KERNEL_TABLE(scan) = {
    {find_plain, find_padded, find_lines, find_quoted, find_blanks, find_words, find_whole_lines}};
