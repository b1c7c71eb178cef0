/* From the bytes of a strip of text to the marks of its cells and rows, a bit for each byte. The
 * logic is written on vectors of such bits, so that each step serves several chunks. */
#pragma once

#include "kernel/scan.h"
#include "kernel/scan_list.h"

enum { BITS_CHUNKS = LANE_BYTES / 8 };

typedef uint64_t Bits __attribute__((vector_size(LANE_BYTES)));

typedef struct Strip {
    /* What the bytes are. */
    uint64_t breaks[STRIP_CHUNKS], separators[STRIP_CHUNKS], blanks[STRIP_CHUNKS];
    uint64_t quotes[STRIP_CHUNKS], initials[STRIP_CHUNKS];
    uint64_t inside[STRIP_CHUNKS]; /* from an opening quote to the byte before the closing one */
    uint64_t escapes[STRIP_CHUNKS], comments[STRIP_CHUNKS];
    uint64_t returns[STRIP_CHUNKS];
    /* What they mean. */
    uint64_t begins[STRIP_CHUNKS], ends[STRIP_CHUNKS]; /* of cells */
    uint64_t row_ends[STRIP_CHUNKS];
    uint64_t odd[STRIP_CHUNKS]; /* bytes that the mode cannot vouch for */
} Strip;

/* What passes from strip to strip. */
typedef struct Carries {
    /* For after() and skip(). */
    Bits breaks, returns, separators, blanks, content, quotes, opening, padded_quotes;
    Bits empty_row, leading, trailing;
    /* Not zero once seen. */
    Bits any_blanks, any_padding, any_quotes, any_inner_quotes, any_initials, any_bare_rows;
} Carries;

CHUNK_INLINE Bits bits_load(const uint64_t *from) {
    return (Bits)lane_load((const char *)from);
}

CHUNK_INLINE void bits_store(uint64_t *to, Bits bits) {
    memcpy(to, &bits, sizeof bits);
}

/* For each chunk, the bits of the one before it. */
CHUNK_INLINE Bits of_chunk_before(Bits bits, Bits *carry) {
    const Bits before = *carry;
    *carry = bits;
#if defined(KERNEL_AVX512)
    return (Bits)_mm512_alignr_epi64((__m512i)bits, (__m512i)before, 7);
#elif defined(KERNEL_AVX2)
    return (Bits)_mm256_alignr_epi8(
        (__m256i)bits, _mm256_permute2x128_si256((__m256i)before, (__m256i)bits, 0x21), 8);
#else
    return (Bits){before[1], bits[0]};
#endif
}

/* The bits moved on by one byte. */
CHUNK_INLINE Bits after(Bits bits, Bits *carry) {
    return bits << 1 | of_chunk_before(bits, carry) >> 63;
}

/* Each of `starts` moved on to the first byte, itself included, that is not `filler`. No run of
 * filler holds two starts. One that would pass through a whole chunk is added to `odd` instead. */
CHUNK_INLINE Bits skip(Bits starts, Bits filler, Bits *carry, Bits *odd) {
    const Bits sum = filler + starts;
    const Bits carried = of_chunk_before((filler & (starts | ~sum)) >> 63, carry);
    *odd |= carried & (Bits)(filler == UINT64_MAX);
    return (sum + carried) & ~filler;
}

typedef struct Marks {
    Bits begins, ends, row_ends, odd;
} Marks;

typedef struct Quoting {
    Bits quotes, inside, after_quote;
    Bits opening, after_closing; /* not counting doubled quotes */
} Quoting;

/* Takes every quote to open or close; the caller checks that they stand where they may. */
CHUNK_INLINE Quoting find_quoting(const Strip *strip, size_t at, Carries *carries) {
    const Bits quotes = bits_load(strip->quotes + at);
    const Bits inside = bits_load(strip->inside + at);
    const Bits after_quote = after(quotes, &carries->quotes);
    const Bits after_closing = after_quote & ~(inside ^ quotes);
    carries->any_quotes |= quotes;
    carries->any_inner_quotes |= quotes & after_closing;
    return (Quoting){quotes, inside, after_quote, quotes & inside & ~after_closing,
                     after_closing & ~quotes};
}

/* Blanks just inside the quotes that open and close a cell. */
CHUNK_INLINE Bits inner_padding(const Quoting *quoting, Bits blanks, Bits after_blank,
                                Carries *carries) {
    return (blanks & after(quoting->opening, &carries->opening)) |
           (quoting->after_closing & after(quoting->quotes & after_blank, &carries->padded_quotes));
}

CHUNK_INLINE Marks mark_separated(const Strip *strip, size_t at, Carries *carries,
                                  bool allow_quotes) {
    const Quoting quoting =
        allow_quotes ? find_quoting(strip, at, carries) : (Quoting){.quotes = {0}};
    const Bits breaks = bits_load(strip->breaks + at) & ~quoting.inside;
    const Bits separators = bits_load(strip->separators + at) & ~breaks & ~quoting.inside;
    const Bits blanks = bits_load(strip->blanks + at) & ~separators;
    const Bits after_break = after(breaks, &carries->breaks);
    const Bits after_blank = after(blanks, &carries->blanks);
    const Bits row_begins = after_break & ~breaks;
    Marks marks = {.begins = row_begins | after(separators, &carries->separators),
                   .row_ends = breaks & ~after_break};
    marks.ends = marks.row_ends | separators;
    Bits lost = {0};
    const Bits row_firsts =
        skip(row_begins, separators | blanks, &carries->empty_row, &carries->any_bare_rows);
    carries->any_bare_rows |= marks.row_ends & row_firsts;
    carries->any_blanks |= blanks;
    carries->any_padding |= (blanks & marks.begins) | (marks.ends & after_blank);
    carries->any_initials |=
        bits_load(strip->initials + at) & (marks.begins | after_blank | quoting.after_quote);
    if (allow_quotes) {
        /* A cell's start that is lost only makes its opening quote seem stray. */
        Bits harmless = {0};
        const Bits firsts = skip(marks.begins, blanks, &carries->leading, &harmless);
        carries->any_padding |= inner_padding(&quoting, blanks, after_blank, carries);
        marks.odd |= quoting.opening & ~firsts;
        marks.odd |= skip(quoting.after_closing, blanks, &carries->trailing, &lost) & ~marks.ends;
        marks.odd |= (bits_load(strip->comments + at) & firsts) |
                     (bits_load(strip->escapes + at) & quoting.inside);
    } else {
        marks.odd |= bits_load(strip->quotes + at) & ~breaks;
    }
    marks.odd |= lost;
    return marks;
}

CHUNK_INLINE Marks mark_runs(Bits content, Carries *carries) {
    const Bits after_content = after(content, &carries->content);
    const Bits ends = after_content & ~content;
    return (Marks){.begins = content & ~after_content, .ends = ends, .row_ends = ends};
}

CHUNK_INLINE Marks mark_blank_separated(const Strip *strip, size_t at, Carries *carries) {
    const Quoting quoting = find_quoting(strip, at, carries);
    const Bits breaks = bits_load(strip->breaks + at) & ~quoting.inside;
    const Bits blanks = bits_load(strip->blanks + at) & ~quoting.inside;
    const Bits inner_blanks = bits_load(strip->blanks + at) & quoting.inside;
    const Bits after_blank = after(inner_blanks, &carries->blanks);
    Marks marks = mark_runs(~(breaks | blanks), carries);
    marks.odd = (quoting.opening & ~marks.begins) | (quoting.after_closing & ~marks.ends) |
                (bits_load(strip->comments + at) & marks.begins) |
                (bits_load(strip->escapes + at) & quoting.inside);
    marks.row_ends = skip(marks.ends, blanks, &carries->trailing, &marks.odd) & breaks;
    carries->any_padding |= inner_padding(&quoting, inner_blanks, after_blank, carries);
    carries->any_initials |=
        bits_load(strip->initials + at) & (marks.begins | after_blank | quoting.after_quote);
    return marks;
}

CHUNK_INLINE Marks mark_whole_lines(const Strip *strip, size_t at, Carries *carries) {
    const Bits returns = bits_load(strip->returns + at);
    const Bits breaks = bits_load(strip->breaks + at);
    const Bits paired = breaks & ~returns & after(returns, &carries->returns);
    return (Marks){.begins = after(breaks, &carries->breaks) & ~paired,
                   .ends = breaks & ~paired,
                   .row_ends = breaks & ~paired};
}

CHUNK_INLINE void strip_mark(Strip *strip, size_t chunks, Carries *carries, ScanMode mode) {
    for (size_t at = 0; at < chunks; at += BITS_CHUNKS) {
        const Marks marks = mode == SCAN_WORDS ? mark_runs(~bits_load(strip->blanks + at), carries)
                            : mode == SCAN_WHOLE_LINES ? mark_whole_lines(strip, at, carries)
                            : mode == SCAN_BLANKS
                                ? mark_blank_separated(strip, at, carries)
                                : mark_separated(strip, at, carries, mode == SCAN_QUOTED);
        bits_store(strip->begins + at, marks.begins);
        bits_store(strip->ends + at, marks.ends);
        bits_store(strip->row_ends + at, marks.row_ends);
        bits_store(strip->odd + at, marks.odd);
    }
}

/* What passes from chunk to chunk about quotes. */
typedef struct QuoteState {
    uint64_t inside; /* all ones if the chunk begins within quotes */
    uint64_t after_end, in_leading_blanks, after_quote;
    uint64_t any_strays;
} QuoteState;

/* Those of `quotes` that are plain characters, since they would open where no cell begins. */
CHUNK_INLINE uint64_t find_strays(const Strip *strip, size_t at, uint64_t quotes, QuoteState *state,
                                  ScanMode mode) {
    const uint64_t ends =
        strip->breaks[at] | (mode == SCAN_BLANKS ? strip->blanks[at] : strip->separators[at]);
    const uint64_t firsts = bits_skip(bits_after(ends, &state->after_end),
                                      strip->blanks[at] & ~ends, &state->in_leading_blanks);
    if (mode == SCAN_LINES) {
        return quotes & ~firsts;
    }
    uint64_t kept = quotes;
    uint64_t inside = bits_parity(quotes) ^ state->inside;
    for (uint64_t wrong; (wrong = kept & inside & ~(firsts | kept << 1 | state->after_quote));) {
        const uint64_t first = wrong & -wrong;
        kept ^= first;
        inside ^= -first;
    }
    state->after_quote = kept >> 63;
    return quotes ^ kept;
}

CHUNK_INLINE void strip_classify(Strip *strip, size_t at, Chunk chunk, const Scan *scan,
                                 QuoteState *state, ScanMode mode) {
    if (mode == SCAN_WORDS) {
        strip->blanks[at] = chunk_equal(chunk, ' ') | chunk_between(chunk, '\t', '\r');
        return;
    }
    strip->breaks[at] = chunk_either(chunk, '\n', '\r');
    if (mode == SCAN_WHOLE_LINES) {
        strip->returns[at] = chunk_equal(chunk, '\r');
        return;
    }
    strip->blanks[at] = chunk_either(chunk, ' ', '\t');
    strip->initials[at] = chunk_equal(chunk, scan->initial);
    if (mode != SCAN_BLANKS) {
        /* An absent separator is stood in for by a line break, which is never taken for one. */
        strip->separators[at] =
            chunk_equal(chunk, (char)(scan->separator ? scan->separator : '\n'));
    }
    uint64_t quotes = scan->quote ? chunk_equal(chunk, scan->quote) : 0;
    if (scan->has_strays) {
        const uint64_t strays = find_strays(strip, at, quotes, state, mode);
        state->any_strays |= strays;
        quotes ^= strays;
    }
    strip->quotes[at] = quotes;
    if (mode == SCAN_LINES) {
        return;
    }
    strip->inside[at] = bits_parity(quotes) ^ state->inside;
    state->inside = (uint64_t)((int64_t)strip->inside[at] >> 63);
    if (scan->escape || scan->comment) {
        strip->escapes[at] = scan->escape ? chunk_equal(chunk, scan->escape) : 0;
        strip->comments[at] = scan->comment ? chunk_equal(chunk, scan->comment) : 0;
    }
}
