#include "kernel/scan.h"

#include "kernel/scan_ends.h"
#include "kernel/scan_marks.h"

/* Adds a chunk's good rows. False if it has an odd byte, or a row with another number of cells. */
CHUNK_INLINE bool count_rows(const Strip *strip, size_t i, ScanMode mode, Rhythm *rhythm,
                             size_t *rows) {
    const uint64_t row_ends = strip->row_ends[i];
    if (mode != SCAN_WORDS && mode != SCAN_WHOLE_LINES) {
        const uint64_t counted = mode == SCAN_BLANKS ? strip->begins[i] | row_ends : strip->ends[i];
        const uint64_t found = bits_among(row_ends, counted);
        const uint64_t wrong = rhythm_take(rhythm, found, bits_count(counted));
        if (__builtin_expect((wrong | strip->odd[i]) != 0, 0)) {
            *rows += min_u64(bits_count(bits_below(found, bits_first(wrong))),
                             bits_count(bits_below(row_ends, bits_first(strip->odd[i]))));
            return false;
        }
    }
    *rows += bits_count(row_ends);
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
    Rhythm rhythm = rhythm_of(given.cells + (mode == SCAN_BLANKS));
    uint32_t *begins = given.begins;
    uint32_t *ends = given.ends;
    size_t rows = 0;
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
        size_t good = 0;
        while (is_good && good < chunks) {
            is_good = count_rows(&strip, good++, mode, &rhythm, &rows);
        }
        begins = list_strip(strip.begins, good, usual, (uint32_t)at, begins);
        ends = list_strip(strip.ends, good, usual, (uint32_t)at, ends);
        is_good &= rows < given.most_rows;
        at += chunks * CHUNK_BYTES;
    }
    scan->traits |= trait_if_not_ascii(merged) | (quoting.any_strays ? TRAIT_BLANKS : 0) |
                    trait_if_any(carries.any_blanks, TRAIT_BLANKS) |
                    trait_if_any(carries.any_padding, TRAIT_PADDING) |
                    trait_if_any(carries.any_quotes, TRAIT_QUOTES) |
                    trait_if_any(carries.any_inner_quotes, TRAIT_INNER_QUOTES) |
                    trait_if_any(carries.any_initials, TRAIT_INITIAL) |
                    trait_if_any(carries.any_bare_rows, TRAIT_BARE_ROWS);
    return within_bounds(scan, rows);
}

CHUNK_INLINE uint32_t find_with(Scan *scan, ScanMode mode, uint32_t usual) {
    return scan_lists_only_ends(mode) ? find_lf_rows(scan, mode, usual)
                                      : find_any_rows(scan, mode, usual);
}

/* A constant `usual` unrolls the listing of cells. */
CHUNK_INLINE uint32_t find_rows(Scan *scan, ScanMode mode) {
    const uint32_t usual = scan->density + scan->density / 8 + 1;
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
