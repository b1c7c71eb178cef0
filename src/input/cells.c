#include "input/cells.h"

#include "base/cell.h"
#include "base/cell_cursor.h"
#include "base/format.h"
#include "input/cell_run.h"

static CellReader reader_of(Isa isa, const Vector *cells, Type type, const CellStyle *style,
                            int64_t *values, uint8_t *tags) {
    return (CellReader){cell_values_kernels(isa),
                        style,
                        type == TYPE_DATE,
                        {cells->texts, cells->sizes, values, tags, cells->rows},
                        type == TYPE_BOOL};
}

/* `out` holds the tagged values, and gets them as whole Numbers. */
static Status widen(CellReader reader, Vector *out, Error *err) {
    int64_t values[BATCH_ROWS];
    reader.run.values = memcpy(values, out->ints, out->rows * sizeof *values);
    TRY(vector_prepare(out, STORE_NUMBER, out->rows, err));
    Number *const numbers = out->numbers;
    for (uint32_t row = 0; row < reader.run.count; row++) {
        cell_run_number(&reader, row, &numbers[row]);
    }
    return OK;
}

Status cells_parse(Isa isa, const Vector *cells, Type type, const CellStyle *style, Vector *out,
                   uint32_t *bad, uint32_t *bad_count, Error *err) {
    const uint32_t rows = cells->rows;
    uint8_t tags[BATCH_ROWS + VECTOR_PAD];
    TRY(vector_prepare(out, STORE_INT, rows, err));
    const CellReader reader = reader_of(isa, cells, type, style, out->ints, tags);
    const CellKernels *const kernels = reader.kernels;
    cell_run_start(&reader);
    TagSummary summary = kernels->summarize(tags, rows);
    *bad_count = 0;
    if (summary.any & TAG_UNREAD) {
        *bad_count = cell_run_finish(&reader, bad, kernels->list_unread(tags, rows, bad));
        summary = kernels->summarize(tags, rows);
    }
    if (summary.any & TAG_REAL && summary.least == TAG_REAL && summary.most_decimals == 0) {
        out->storage = STORE_REAL;
    } else if (!(summary.any & TAG_REAL) && summary.most_decimals <= 18 &&
               (summary.least >= summary.most_decimals || kernels->rescale(&reader.run, summary))) {
        out->scale = summary.most_decimals;
    } else {
        TRY(widen(reader, out, err));
    }
    if (summary.any & TAG_MISSING) {
        kernels->mark_missing(tags, rows, vector_mask(out));
    }
    return OK;
}

/* The cells of a vector are padded, so this may read whole words. */
static inline bool skip_digits(Cursor *cursor) {
    const char *const start = cursor->at;
    uint64_t strays = 0;
    while (!strays && cursor->at < cursor->end) {
        const uint64_t digits = load_u64(cursor->at) ^ 0x3030303030303030;
        strays = (digits | (digits + 0x7676767676767676)) & 0x8080808080808080;
        cursor->at +=
            min_u64(strays ? (uint64_t)__builtin_ctzll(strays) / 8 : 8, cursor_left(cursor));
    }
    return cursor->at > start;
}

static bool is_plain_number(Text cell, bool allows_point) {
    Cursor cursor = cursor_of(cell);
    cursor_take(&cursor, '-');
    if (!skip_digits(&cursor) ||
        (allows_point && cursor_take(&cursor, '.') && !skip_digits(&cursor))) {
        return false;
    }
    if (cursor_take_word(&cursor, "e")) {
        cursor.at += cursor_peek(&cursor) == '-' || cursor_peek(&cursor) == '+';
        return skip_digits(&cursor) && cursor.at == cursor.end;
    }
    return cursor.at == cursor.end;
}

/* For a cell known to be a number: whether it begins as 1.5e3 does. */
static inline bool is_usual_scientific(Text cell) {
    const char *const digits = cell.data + (*cell.data == '-');
    return is_digit(digits[0]) && digits[1] == '.' && is_digit(digits[2]);
}

enum { ISO_DAY_SIZE = 10, ISO_TIME_SIZE = 19 };

/* Whether the first kernel read it as a whole second that begins YYYY-MM-. */
static inline bool is_iso_date(const CellReader *reader, uint32_t row) {
    const char *const text = reader->run.texts[row];
    return reader->is_date && reader->run.tags[row] == 0 && text[4] == '-' && text[7] == '-';
}

/* Whether a cell that is not empty stays as typed, by what the first kernel made of it. */
static inline bool is_plain(const CellReader *reader, uint32_t row) {
    const Text cell = cell_run_text(&reader->run, row);
    const uint8_t tag = reader->run.tags[row];
    if (reader->is_date) {
        return cell.size == ISO_DAY_SIZE && is_iso_date(reader, row);
    }
    const bool allows_point = !reader->style->decimal_comma;
    if (tag == TAG_REAL && allows_point && is_usual_scientific(cell)) {
        return true;
    }
    if (tag == TAG_UNREAD || tag == TAG_REAL) {
        return is_plain_number(cell, allows_point) || cell_has_leading_zero(cell);
    }
    return (is_digit(cell.data[*cell.data == '-']) && is_digit(cell.data[cell.size - 1]) &&
            (allows_point || tag == 0)) ||
           cell_has_leading_zero(cell);
}

/* As in 2024-01-31 10:00:00, which is far quicker to copy than to print. */
static inline bool lacks_only_t(const CellReader *reader, uint32_t row) {
    const Text cell = cell_run_text(&reader->run, row);
    return cell.size == ISO_TIME_SIZE && is_iso_date(reader, row) && cell.data[13] == ':' &&
           cell.data[16] == ':' && reader->run.values[row] % SECONDS_PER_DAY;
}

/* Prints the values of the listed rows at `at`. */
static void print_rows(const CellReader *reader, const uint32_t *rows, uint32_t count, char *at,
                       Vector *out) {
    uint32_t unread[BATCH_ROWS];
    uint32_t unread_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        unread[unread_count] = rows[i];
        unread_count += reader->run.tags[rows[i]] == TAG_UNREAD;
    }
    cell_run_finish(reader, unread, unread_count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        if (reader->run.tags[row] != TAG_MISSING) {
            Number value;
            cell_run_number(reader, row, &value);
            out->texts[row] = at;
            at = format_value(at, value, reader->is_date ? TYPE_DATE : TYPE_NUMBER);
            out->sizes[row] = (uint32_t)(at - out->texts[row]);
        } else if (cell_is_missing(cell_run_text(&reader->run, row))) {
            vector_set_missing(out, row);
        }
    }
}

static Status respell_rows(const CellReader *reader, uint32_t *rows, uint32_t count, Vector *out,
                           Error *err) {
    char *at = arena_bytes(&out->heap, (size_t)count * FORMAT_ROOM);
    if (!at) {
        return fail_memory(err);
    }
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        if (lacks_only_t(reader, row)) {
            out->texts[row] = memcpy(at, reader->run.texts[row], ISO_TIME_SIZE);
            at[ISO_DAY_SIZE] = 'T';
            at += ISO_TIME_SIZE;
        } else {
            rows[left++] = row;
        }
    }
    print_rows(reader, rows, left, at, out);
    return OK;
}

Status cells_respell(Isa isa, const Vector *cells, Type type, const CellStyle *style, Vector *out,
                     Error *err) {
    int64_t values[BATCH_ROWS + VECTOR_PAD];
    uint8_t tags[BATCH_ROWS + VECTOR_PAD];
    uint32_t rows[BATCH_ROWS];
    TRY(vector_gather(out, cells, NULL, cells->rows, err));
    const CellReader reader = reader_of(isa, cells, type, style, values, tags);
    cell_run_start(&reader);
    if (reader.kernels->summarize(tags, cells->rows).any & TAG_MISSING) {
        reader.kernels->mark_missing(tags, cells->rows, vector_mask(out));
    }
    uint32_t count = 0;
    for (uint32_t row = 0; row < reader.run.count; row++) {
        if (tags[row] != TAG_MISSING && !is_plain(&reader, row)) {
            rows[count++] = row;
        }
    }
    return count ? respell_rows(&reader, rows, count, out, err) : OK;
}
