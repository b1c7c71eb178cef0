#include "input/text/scanner.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    LONGEST_RUN = 1 << 20, /* bytes given to a kernel, so that it never meets the limit on a row */
    WIDE_CELLS = 64,
    WIDE_BLOCK = 256 << 10,
    USUAL_DENSITY = 10,
    MOST_WAIT = 64 /* records taken one by one before a kernel is tried again */
};

/* A block under way. */
typedef struct Progress {
    Text text;
    uint32_t at;
    uint32_t to;       /* records that begin here or later are left */
    RecordState state; /* of the record at `at`, if it was looked at */
} Progress;

/* What begins the lines that are to be looked at one by one, or 0. */
static char watched_initial(const Layout *layout) {
    return (char)(layout->dialect.comment || !layout->has_footer ? layout->dialect.comment : '(');
}

static Status fill(Scanner *scanner, Error *err) {
    /* Long rows need more bytes to make a block worth its overhead. */
    const bool is_wide = scanner->layout->cells > WIDE_CELLS;
    return window_fill(scanner->window, is_wide ? WIDE_BLOCK : WINDOW_BLOCK, err);
}

Status scanner_skip_gap(Scanner *scanner, Error *err) {
    Window *const window = scanner->window;
    for (;;) {
        const char *at = window->at;
        for (; at < window->end && record_is_gap(&scanner->layout->dialect, at); at++) {
            scanner->lines += *at == '\r' || (*at == '\n' && at[-1] != '\r');
        }
        window->at = at;
        if (at < window->end || window->is_last) {
            return OK;
        }
        TRY(fill(scanner, err));
    }
}

static bool cell_is(CellIndex *index, Text raw, Text name) {
    const Text cell = record_cell(index->dialect, raw, &index->arena);
    return cell.data && text_equal(cell, name);
}

/* Lowers `count` to the rows from `first` on that surely do not repeat the header. */
static Status stop_at_repeat(Scanner *scanner, uint32_t first, uint32_t *count, Error *err) {
    CellIndex *const index = &scanner->index;
    const uint32_t witness = scanner->layout->witness;
    const Text name = scanner->layout->repeated[witness];
    const CellPlaces places = cell_index_places(index, witness, first);

    uint32_t row = 0;
    if (index->traits & TRAIT_PADDING) {
        TRY(cell_index_cut(index, places, NULL, *count, &scanner->checked, err));
        const Vector *const cells = &scanner->checked;
        while (row < *count &&
               (*cells->texts[row] != name.data[0] || !text_equal(vector_text(cells, row), name))) {
            row++;
        }
    } else {
        for (;; row++) {
            row = cut_kernels(scanner->isa)->find_initial(&places, row, *count, name.data[0]);
            if (row == *count ||
                cell_is(index, cell_index_raw(index, first + row, witness), name)) {
                break;
            }
        }
    }
    *count = row;
    return OK;
}

/* Lowers `count` to the rows from `first` on that hold nothing past the last column. */
static Status stop_at_excess(Scanner *scanner, uint32_t first, uint32_t *count, Error *err) {
    for (uint32_t cell = scanner->layout->columns; cell < scanner->layout->cells; cell++) {
        const CellPlaces places = cell_index_places(&scanner->index, cell, first);
        TRY(cell_index_cut(&scanner->index, places, NULL, *count, &scanner->checked, err));
        uint32_t row = 0;
        while (row < *count && scanner->checked.sizes[row] == 0) {
            row++;
        }
        *count = row;
    }
    return OK;
}

static bool holds_only_filler(const Scan *scan, uint32_t at, uint32_t end) {
    const char *const text = scan->text;
    const char separator = (char)(scan->separator ? scan->separator : ' ');
    while (at < end && (text[at] == separator || is_space_or_tab(text[at]))) {
        at++;
    }
    return at == end;
}

/* Closes up the rows that hold something, and returns their number. */
static uint32_t drop_bare_rows(const Scan *scan, uint32_t count) {
    const size_t cells = scan->cells;
    const bool has_blanks = scan->traits & TRAIT_BLANKS;
    uint32_t kept = 0;
    for (size_t first = 0; first < count * cells; first += cells) {
        const uint32_t begin = scan->begins[first];
        const uint32_t end = scan->ends[first + cells - 1];
        memmove(scan->begins + kept * cells, scan->begins + first, cells * sizeof(uint32_t));
        memmove(scan->ends + kept * cells, scan->ends + first, cells * sizeof(uint32_t));
        kept += has_blanks ? !holds_only_filler(scan, begin, end) : end - begin >= cells;
    }
    return kept;
}

/* Adds the regular rows that come next. `is_stuck` says that the row after them is not one. */
static Status add_run(Scanner *scanner, ScanMode mode, Progress *progress, bool *is_stuck,
                      Error *err) {
    CellIndex *const index = &scanner->index;
    const Layout *const layout = scanner->layout;
    const Dialect *const dialect = index->dialect;
    const size_t first_cell = (size_t)index->rows * index->cells;
    Scan scan = {.text = index->text,
                 .from = progress->at,
                 .to = progress->to,
                 .separator = dialect->separator,
                 .quote = dialect->quote,
                 .comment = watched_initial(layout),
                 .escape = dialect->escape,
                 .initial =
                     (char)(layout->repeated ? layout->repeated[layout->witness].data[0] : 0),
                 .has_strays = scanner->has_strays,
                 .cells = index->cells,
                 .density = scanner->density,
                 .most_rows = (uint32_t)min_u64(index->most_rows - index->rows, scanner->run_rows),
                 .begins = index->begins + first_cell,
                 .ends = index->ends + first_cell};
    const uint32_t found = scan_kernels(scanner->isa)->find_rows[mode](&scan);
    uint32_t count = found;
    index->traits |= found ? scan.traits : 0;
    if (count && layout->repeated && (scan.traits & TRAIT_INITIAL)) {
        TRY(stop_at_repeat(scanner, index->rows, &count, err));
    }
    if (count) {
        TRY(stop_at_excess(scanner, index->rows, &count, err));
        progress->at = count ? scan.ends[(size_t)count * index->cells - 1] : progress->at;
    }
    /* Rows past one that is redone were found in vain; this keeps that waste in proportion. */
    scanner->run_rows =
        (uint32_t)min_u64(count < found ? 2 * count + 8 : scanner->run_rows + count, BATCH_ROWS);
    index->rows += scan.traits & TRAIT_BARE_ROWS ? drop_bare_rows(&scan, count) : count;
    while (mode == SCAN_BLANKS && count && !is_line_break(index->text[progress->at])) {
        progress->at++;
    }
    progress->at += count && (mode == SCAN_WHOLE_LINES || scan_lists_only_ends(mode));
    *is_stuck = count < scan.most_rows;
    return OK;
}

static bool repeats_header(Scanner *scanner, uint32_t row) {
    const Layout *const layout = scanner->layout;
    for (uint32_t column = 0; column < layout->columns; column++) {
        const Text raw = cell_index_raw(&scanner->index, row, column);
        /* Files joined by cat bring their byte order marks along. */
        const bool may_have_mark = column == 0 && layout->witness != 0;
        if (!cell_is(&scanner->index, may_have_mark ? without_mark(raw) : raw,
                     layout->repeated[column])) {
            return false;
        }
    }
    return true;
}

/* Takes one record by the exact rules. */
static void add_record(Scanner *scanner, Progress *progress) {
    CellIndex *const index = &scanner->index;
    const size_t first_cell = (size_t)index->rows * index->cells;
    const Spans spans = {index->begins + first_cell, index->ends + first_cell, index->cells};
    const uint32_t begin = progress->at;
    Record record;
    progress->state = record_split(index->dialect, progress->text, begin, scanner->window->is_last,
                                   spans, &record);
    if (progress->state != RECORD_WHOLE) {
        return;
    }
    progress->at = record.end + (index->dialect->lines && record.end < progress->text.size);
    scanner->has_strays |= record.has_stray_quote;
    const Layout *const layout = scanner->layout;
    const Text line = {index->text + begin, record.end - begin};
    const bool fits = record_fits(&record, layout->columns);
    const bool may_be_footer = watched_initial(layout) == '(' && line.data[0] == '(';
    if (record.is_blank || ((!fits || may_be_footer) && record_is_decoration(line))) {
        return;
    }
    /* Cells that the row lacks are empty, as are all of a broken row's. */
    for (uint32_t cell = fits ? record.cells : 0; cell < index->cells; cell++) {
        spans.begins[cell] = spans.ends[cell] = fits ? record.end : begin;
    }
    if (!fits) {
        buffer_append(&scanner->broken, &index->rows, sizeof index->rows);
    } else if (layout->repeated && repeats_header(scanner, index->rows)) {
        return;
    }
    index->traits |= TRAIT_NON_ASCII;
    /* Padding makes a load look at both ends of a cell, which a loose quote calls for. */
    index->traits |= record.has_quoted_cell ? TRAIT_QUOTES | TRAIT_INNER_QUOTES | TRAIT_PADDING : 0;
    index->rows++;
}

static ScanMode fullest_mode(const Dialect *dialect) {
    if (dialect->lines) {
        return SCAN_WHOLE_LINES;
    }
    return dialect->words ? SCAN_WORDS : dialect->separator == ' ' ? SCAN_BLANKS : SCAN_QUOTED;
}

/* Runs of regular rows, and between them the odd records one by one. */
static Status add_any_rows(Scanner *scanner, Progress *progress, Error *err) {
    CellIndex *const index = &scanner->index;
    const ScanMode fullest = fullest_mode(index->dialect);
    ScanMode mode = scanner->mode == SCAN_LINES ? SCAN_LINES : fullest;
    uint32_t wait = 0; /* grows while every row is odd */
    for (uint32_t left = 0; progress->state == RECORD_WHOLE;) {
        while (progress->at < progress->to &&
               record_is_gap(index->dialect, index->text + progress->at)) {
            progress->at++;
        }
        if (progress->at >= progress->to || index->rows == index->most_rows) {
            break;
        }
        if (left) {
            add_record(scanner, progress);
            mode = fullest;
            left--;
            continue;
        }
        const uint32_t rows_before = index->rows;
        bool is_stuck = false;
        TRY(add_run(scanner, mode, progress, &is_stuck, err));
        wait = index->rows > rows_before ? 1 : (uint32_t)min_u64(2 * wait + 1, MOST_WAIT);
        left = is_stuck ? wait : 0;
    }
    return buffer_check(&scanner->broken, err);
}

/* The lightest mode that would have taken the block just found. */
static ScanMode fitting_mode(const Scanner *scanner, uint64_t lines) {
    const CellIndex *const index = &scanner->index;
    const ScanMode fullest = fullest_mode(index->dialect);
    if (fullest != SCAN_QUOTED || watched_initial(scanner->layout) ||
        (index->traits & TRAIT_QUOTES)) {
        return fullest;
    }
    const uint32_t last_end = index->ends[(size_t)index->rows * index->cells - 1];
    if (lines > index->rows || scanner->broken.size || index->text[last_end] == '\r') {
        return SCAN_LINES;
    }
    return index->traits & TRAIT_BLANKS ? SCAN_PADDED : SCAN_PLAIN;
}

static Status find_block(Scanner *scanner, RecordState *state, Error *err) {
    Window *const window = scanner->window;
    CellIndex *const index = &scanner->index;
    Progress progress = {.text = window_text(window)};
    progress.to = (uint32_t)min_u64(min_u64(progress.text.size, LONGEST_RUN),
                                    scanner->end - window_offset(window));
    cell_index_clear(index, window->at);
    scanner->broken.size = scanner->counted_size = scanner->counted_lines = 0;
    scanner->lines_before = scanner->lines;
    index->lists_only_ends = scan_lists_only_ends(scanner->mode);
    if (index->lists_only_ends) {
        bool is_stuck = false;
        TRY(add_run(scanner, scanner->mode, &progress, &is_stuck, err));
    }
    if (index->rows) {
        scanner->lines += index->rows;
    } else {
        index->lists_only_ends = false;
        TRY(add_any_rows(scanner, &progress, err));
        scanner->lines += cut_kernels(scanner->isa)->count_lines((Text){index->text, progress.at});
    }
    if (index->rows) {
        scanner->density =
            (uint32_t)((uint64_t)index->rows * index->cells * 64 / max_u64(progress.at, 1));
        scanner->mode = fitting_mode(scanner, scanner->lines - scanner->lines_before);
    }
    scanner->size = progress.at;
    window->at += progress.at;
    *state = progress.state;
    return OK;
}

static Status prepare(Scanner *scanner, Error *err) {
    const Layout *const layout = scanner->layout;
    scanner->index =
        (CellIndex){.dialect = &layout->dialect, .isa = scanner->isa, .cells = layout->cells};
    const ScanMode fullest = fullest_mode(&layout->dialect);
    scanner->mode = fullest == SCAN_QUOTED && !watched_initial(layout) ? SCAN_PLAIN : fullest;
    scanner->run_rows = BATCH_ROWS;
    scanner->density = USUAL_DENSITY;
    return cell_index_reserve(&scanner->index, scanner->most_bytes / layout->cells, err);
}

Status scanner_next(Scanner *scanner, RowBlock *block, Error *err) {
    Window *const window = scanner->window;
    *block = (RowBlock){0};
    while (block->rows == 0) {
        TRY(scanner_skip_gap(scanner, err));
        if (window->at == window->end || window_offset(window) >= scanner->end) {
            return OK;
        }
        if (!scanner->index.begins) {
            TRY(prepare(scanner, err));
        }
        RecordState state = RECORD_WHOLE;
        TRY(find_block(scanner, &state, err));
        block->rows = scanner->index.rows;
        if (block->rows == 0 && state == RECORD_TOO_LONG) {
            scanner->has_endless_row = true;
            return scanner_fail_long_row(scanner->path, window_offset(window), err);
        }
        if (block->rows == 0 && state == RECORD_UNFINISHED) {
            TRY(fill(scanner, err));
        }
    }
    block->broken = (const uint32_t *)scanner->broken.data;
    block->broken_count = (uint32_t)(scanner->broken.size / sizeof(uint32_t));
    block->has_invalid_text =
        (scanner->index.traits & TRAIT_NON_ASCII) && !scanner->layout->dialect.lines &&
        !cut_kernels(scanner->isa)->is_utf8((Text){scanner->index.text, scanner->size});
    return OK;
}

Status scanner_load(Scanner *scanner, uint32_t column, const uint32_t *rows, uint32_t count,
                    Vector *out, Error *err) {
    const CellPlaces places = cell_index_places(&scanner->index, column, 0);
    return cell_index_cut(&scanner->index, places, rows, count, out, err);
}

static void explain(const Record *record, uint32_t columns, RowOrigin *origin) {
    const uint32_t cells = record->cells < columns ? record->cells : record->filled;
    if (record->is_torn) {
        snprintf(origin->problem, sizeof origin->problem,
                 "a quote opens a cell and is not closed; --quote none reads quotes as plain text");
    } else if (!record_fits(record, columns)) {
        snprintf(origin->problem, sizeof origin->problem,
                 "the row has %" PRIu32 " cell%s, but the table has %" PRIu32 " column%s", cells,
                 cells == 1 ? "" : "s", columns, columns == 1 ? "" : "s");
    }
}

void scanner_origin(Scanner *scanner, uint32_t row, RowOrigin *origin) {
    const CellIndex *const index = &scanner->index;
    uint32_t begin = (uint32_t)(cell_index_raw(index, row, 0).data - index->text);
    while (begin && !index->dialect->lines &&
           !record_is_gap(index->dialect, index->text + begin - 1)) {
        begin--;
    }
    if (begin < scanner->counted_size) {
        scanner->counted_size = scanner->counted_lines = 0;
    }
    const Text uncounted = {index->text + scanner->counted_size, begin - scanner->counted_size};
    scanner->counted_lines += (uint32_t)cut_kernels(scanner->isa)->count_lines(uncounted);
    scanner->counted_size = begin;
    Record record;
    const Text text = {index->text, (size_t)(scanner->window->end - index->text)};
    record_split(index->dialect, text, begin, true, (Spans){0}, &record);
    origin->line = scanner->lines_before + scanner->counted_lines + 1;
    origin->bytes = (Text){index->text + begin, record.end - begin};
    origin->problem[0] = '\0';
    explain(&record, scanner->layout->columns, origin);
}

void scanner_free(Scanner *scanner) {
    cell_index_free(&scanner->index);
    vector_free(&scanner->checked);
    buffer_free(&scanner->broken);
}

Status scanner_fail_long_row(const char *path, uint64_t offset, Error *err) {
    return fail_data(err,
                     "%s: the row at byte %" PRIu64 " is longer than the limit of 64 MiB (if a "
                     "quote is left open there, --quote none reads quotes as plain text)",
                     path, offset);
}
