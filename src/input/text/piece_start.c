#include "input/text/piece_start.h"

static Status reach_gap(Window *window, const Dialect *dialect, Error *err) {
    const uint64_t limit = window_offset(window) + MAX_ROW_BYTES;
    for (;;) {
        while (window->at < window->end && !is_line_break(*window->at) &&
               !record_is_gap(dialect, window->at)) {
            window->at++;
        }
        /* Past the limit, the piece in which the row began fails. */
        if (window->at < window->end || window->is_last || window->end_offset > limit) {
            return OK;
        }
        TRY(window_fill(window, WINDOW_BLOCK, err));
    }
}

/* Whether reading rows from the start of `text` meets a fault before `until`. */
static bool reads_badly(const Layout *layout, Text text, bool is_last, uint32_t until) {
    Record record = {0};
    for (uint32_t at = 0; at < until; at++) {
        if (is_line_break(text.data[at])) {
            continue;
        }
        if (record_split(&layout->dialect, text, at, is_last, (Spans){0}, &record) !=
            RECORD_WHOLE) {
            return true;
        }
        if ((!record.is_blank && !record_fits(&record, layout->columns)) ||
            record.has_loose_quote || (record.has_stray_quote && !layout->has_stray_quotes)) {
            return true;
        }
        at = record.end;
    }
    return false;
}

/* Where the record would end if `text` began within a quoted cell, or 0 if it cannot. */
static uint32_t end_if_quoted(const Layout *layout, Text text, bool is_last) {
    const Dialect *const dialect = &layout->dialect;
    uint32_t at = record_closing_quote(dialect, text, 0);
    if (at == 0 || at == text.size || is_line_break(text.data[at])) {
        return at;
    }
    /* What follows the quote must be an empty cell and then perhaps more cells. */
    uint32_t begin = 0;
    uint32_t end = 0;
    Record rest;
    if (record_split(dialect, text, at, is_last, (Spans){&begin, &end, 1}, &rest) != RECORD_WHOLE ||
        rest.has_loose_quote || rest.is_torn || rest.filled > layout->columns) {
        return 0;
    }
    const bool is_apart = dialect->separator == ' ' ? begin > at || rest.cells == 0 : begin == end;
    return is_apart ? rest.end : 0;
}

Status piece_start_guess(Window *window, const Layout *layout, uint64_t offset, Error *err) {
    TRY(window_seek(window, offset - 1, err));
    TRY(reach_gap(window, &layout->dialect, err));
    window->at += layout->dialect.lines && window->at < window->end;
    if (!layout->dialect.quote) {
        return OK;
    }
    if (window_text(window).size < WINDOW_BLOCK / 2 && !window->is_last &&
        window->failure.status == OK) {
        TRY(window_fill(window, WINDOW_BLOCK, err));
    }
    const Text text = window_text(window);
    if (memchr(text.data, layout->dialect.quote, text.size)) {
        const uint32_t end = end_if_quoted(layout, text, window->is_last);
        window->at += end && reads_badly(layout, text, window->is_last, end) ? end : 0;
    }
    return OK;
}
