#include "kernel/scan.h"

#include "kernel/chunk.h"

/* What one chunk holds. */
typedef struct Marks {
    uint64_t begins, ends; /* of cells */
    uint64_t row_ends;
    uint64_t odd; /* bytes that the mode cannot vouch for */
} Marks;

/* What passes from chunk to chunk. */
typedef struct State {
    char separator, quote, comment, escape;
    uint64_t inside; /* all ones within quotes */
    /* The carries of bits_after() and bits_skip(). */
    uint64_t after_return, after_break, after_separator, after_blank, after_quote, after_content;
    uint64_t skip_empty, skip_leading, skip_trailing;
    uint64_t blanks, padding, quotes, inner_quotes; /* not zero once seen */
} State;

CHUNK_INLINE Marks mark_lf_rows(Chunk chunk, State *state, bool allow_blanks) {
    const uint64_t feeds = chunk_equal(chunk, '\n');
    const uint64_t ends = chunk_either(chunk, state->separator, '\n');
    uint64_t filler = ends ^ feeds;
    uint64_t odd = 0;
    if (allow_blanks) {
        const uint64_t blanks = chunk_either(chunk, ' ', '\t') & ~ends;
        state->blanks |= blanks;
        state->padding |= (blanks & bits_after(ends, &state->after_separator)) |
                          (ends & bits_after(blanks, &state->after_blank));
        filler |= blanks;
        odd = chunk_either(chunk, state->quote, '\r');
    } else {
        odd = chunk_low_or(chunk, state->quote) & ~ends;
    }
    odd |= feeds & bits_skip(bits_after(feeds, &state->after_break), filler, &state->skip_empty);
    return (Marks){.ends = ends, .row_ends = feeds, .odd = odd};
}

typedef struct Quoting {
    uint64_t quotes;
    uint64_t inside;        /* from an opening quote to the byte before the closing one */
    uint64_t opening;       /* not counting the second of a doubled quote */
    uint64_t after_closing; /* likewise */
    uint64_t after_quote;
} Quoting;

/* Takes every quote to open or close; the caller checks that they stand where they may. */
CHUNK_INLINE Quoting find_quoting(Chunk chunk, State *state, uint64_t *odd) {
    const uint64_t quotes = state->quote != '\r' ? chunk_equal(chunk, state->quote) : 0;
    const uint64_t inside = bits_parity(quotes) ^ state->inside;
    const uint64_t after_quote = bits_after(quotes, &state->after_quote);
    const uint64_t after_closing = after_quote & ~(inside ^ quotes);
    state->inside = (uint64_t)((int64_t)inside >> 63);
    state->quotes |= quotes;
    state->inner_quotes |= quotes & after_closing;
    if (state->escape) {
        *odd |= chunk_equal(chunk, state->escape) & inside;
    }
    return (Quoting){quotes, inside, quotes & inside & ~after_closing, after_closing & ~quotes,
                     after_quote};
}

CHUNK_INLINE Marks mark_any_rows(Chunk chunk, State *state, bool allow_quotes) {
    uint64_t odd = allow_quotes || state->quote == '\r' ? 0 : chunk_equal(chunk, state->quote);
    const Quoting quoting = allow_quotes ? find_quoting(chunk, state, &odd) : (Quoting){0};
    const uint64_t breaks = chunk_either(chunk, '\n', '\r') & ~quoting.inside;
    const uint64_t separators = chunk_equal(chunk, state->separator) & ~breaks & ~quoting.inside;
    const uint64_t blanks = chunk_either(chunk, ' ', '\t') & ~separators;
    const uint64_t after_break = bits_after(breaks, &state->after_break);
    const uint64_t row_begins = after_break & ~breaks;
    const uint64_t row_ends = breaks & ~after_break;
    const uint64_t begins = row_begins | bits_after(separators, &state->after_separator);
    const uint64_t ends = row_ends | separators;
    state->blanks |= blanks;
    state->padding |= (blanks & (begins | quoting.after_quote)) |
                      ((ends | quoting.quotes) & bits_after(blanks, &state->after_blank));
    odd |= row_ends & bits_skip(row_begins, separators | blanks, &state->skip_empty);
    if (allow_quotes) {
        const uint64_t firsts = bits_skip(begins, blanks, &state->skip_leading);
        odd |= quoting.opening & ~firsts;
        odd |= bits_skip(quoting.after_closing, blanks, &state->skip_trailing) & ~ends;
        if (state->comment) {
            odd |= chunk_equal(chunk, state->comment) & firsts;
        }
    }
    return (Marks){begins, ends, row_ends, odd};
}

CHUNK_INLINE Marks mark_runs(uint64_t content, State *state) {
    const uint64_t after_content = bits_after(content, &state->after_content);
    return (Marks){.begins = content & ~after_content, .ends = after_content & ~content};
}

CHUNK_INLINE Marks mark_blank_separated(Chunk chunk, State *state) {
    uint64_t odd = 0;
    const Quoting quoting = find_quoting(chunk, state, &odd);
    const uint64_t breaks = chunk_either(chunk, '\n', '\r') & ~quoting.inside;
    const uint64_t any_blanks = chunk_either(chunk, ' ', '\t');
    const uint64_t blanks = any_blanks & ~quoting.inside;
    Marks marks = mark_runs(~(breaks | blanks), state);
    marks.row_ends = bits_skip(marks.ends, blanks, &state->skip_trailing) & breaks;
    marks.odd = odd | (quoting.opening & ~marks.begins) | (quoting.after_closing & ~marks.ends);
    if (state->comment) {
        marks.odd |= chunk_equal(chunk, state->comment) & marks.begins;
    }
    const uint64_t inner_blanks = any_blanks & quoting.inside;
    state->padding |= (inner_blanks & quoting.after_quote) |
                      (quoting.quotes & bits_after(inner_blanks, &state->after_blank));
    return marks;
}

CHUNK_INLINE Marks mark_whole_lines(Chunk chunk, State *state) {
    const uint64_t returns = chunk_equal(chunk, '\r');
    const uint64_t feeds = chunk_equal(chunk, '\n');
    const uint64_t paired = feeds & bits_after(returns, &state->after_return);
    const uint64_t ends = (returns | feeds) & ~paired;
    return (Marks){bits_after(returns | feeds, &state->after_break) & ~paired, ends, ends, 0};
}

CHUNK_INLINE Marks mark(Chunk chunk, State *state, ScanMode mode) {
    if (mode == SCAN_WHOLE_LINES) {
        return mark_whole_lines(chunk, state);
    }
    if (mode == SCAN_WORDS) {
        Marks marks =
            mark_runs(~(chunk_equal(chunk, ' ') | chunk_between(chunk, '\t', '\r')), state);
        marks.row_ends = marks.ends;
        return marks;
    }
    if (mode == SCAN_BLANKS) {
        return mark_blank_separated(chunk, state);
    }
    return scan_lists_only_ends(mode) ? mark_lf_rows(chunk, state, mode == SCAN_PADDED)
                                      : mark_any_rows(chunk, state, mode == SCAN_QUOTED);
}

CHUNK_INLINE uint32_t traits_of(const State *state, Chunk merged) {
    return (state->blanks ? TRAIT_BLANKS : 0) | (state->padding ? TRAIT_PADDING : 0) |
           (state->quotes ? TRAIT_QUOTES : 0) | (state->inner_quotes ? TRAIT_INNER_QUOTES : 0) |
           (chunk_between(merged, '@', (char)0xff) ? TRAIT_LETTERS : 0) |
           (chunk_between(merged, (char)0x80, (char)0xff) ? TRAIT_NON_ASCII : 0);
}

/* A bit at every multiple of `period`. */
static uint64_t every(uint64_t period) {
    uint64_t bits = 1;
    for (; period < 64; period *= 2) {
        bits |= bits << period;
    }
    return bits;
}

CHUNK_INLINE uint32_t find_rows(Scan *scan, ScanMode mode) {
    /* An absent separator or quote is stood in for by a line break, which is looked for anyway. */
    State state = {.separator = (char)(scan->separator ? scan->separator : '\n'),
                   .quote = (char)(scan->quote ? scan->quote : '\r'),
                   .comment = scan->comment,
                   .escape = scan->escape,
                   .after_break = 1,
                   .after_separator = scan_lists_only_ends(mode)};
    /* Among the counted marks, every period-th must be a row's end, and no other. */
    const uint64_t period = scan->cells + (mode == SCAN_BLANKS);
    const uint64_t pattern = every(period);
    uint64_t until_row_end = period - 1;
    const char *const text = scan->text;
    const uint32_t to = scan->to;
    const uint32_t most_rows = scan->most_rows;
    uint32_t *begins = scan->begins;
    uint32_t *ends = scan->ends;
    uint32_t rows = 0;
    uint32_t most = 0;
    Chunk merged = chunk_load(text + scan->from);
    for (uint32_t at = scan->from; at < to && rows < most_rows; at += CHUNK_BYTES) {
        const Chunk chunk = chunk_load(text + at);
        const Marks marks = mark(chunk, &state, mode);
        const uint32_t end_count = bits_count(marks.ends);
        merged = chunk_merge(merged, chunk);
        most = end_count > most ? end_count : most;
        bits_list(marks.ends, most, at, ends);
        ends += end_count;
        if (!scan_lists_only_ends(mode)) {
            const uint32_t begin_count = bits_count(marks.begins);
            most = begin_count > most ? begin_count : most;
            bits_list(marks.begins, most, at, begins);
            begins += begin_count;
        }
        const uint32_t row_count = bits_count(marks.row_ends);
        if (mode != SCAN_WORDS && mode != SCAN_WHOLE_LINES) {
            const uint64_t counted =
                mode == SCAN_BLANKS ? marks.begins | marks.row_ends : marks.ends;
            const uint32_t count = bits_count(counted);
            const uint64_t found = bits_among(marks.row_ends, counted);
            const uint64_t due = (pattern & -(uint64_t)(until_row_end < 64)) << until_row_end % 64;
            const uint64_t wrong = found ^ bits_below(due, count);
            if (__builtin_expect((wrong | marks.odd) != 0, 0)) {
                rows += min_u64(bits_count(bits_below(found, bits_first(wrong))),
                                bits_count(bits_below(marks.row_ends, bits_first(marks.odd))));
                break;
            }
            until_row_end += row_count * period - count;
        }
        rows += row_count;
    }
    rows = (uint32_t)min_u64(rows, most_rows);
    while (rows && scan->ends[(size_t)rows * scan->cells - 1] >= to) {
        rows--;
    }
    scan->traits |= traits_of(&state, merged);
    return rows;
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
