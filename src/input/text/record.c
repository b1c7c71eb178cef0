#include "input/text/record.h"

#include "input/table.h"

typedef struct Cursor {
    const Dialect *dialect;
    const char *text;
    uint32_t at, end;
} Cursor;

static void skip_blanks(Cursor *cursor) {
    const char kept = (char)(cursor->dialect->separator == '\t' ? '\t' : '\n');
    while (cursor->at < cursor->end && is_space_or_tab(cursor->text[cursor->at]) &&
           cursor->text[cursor->at] != kept) {
        cursor->at++;
    }
}

static bool at_line_end(const Cursor *cursor) {
    return cursor->at == cursor->end || is_line_break(cursor->text[cursor->at]);
}

static void skip_line(Cursor *cursor) {
    while (!at_line_end(cursor)) {
        cursor->at++;
    }
}

static bool is_at(const Cursor *cursor, char byte) {
    return byte && cursor->at < cursor->end && cursor->text[cursor->at] == byte;
}

/* Moves to the cell's end, and says whether it passed a quote. */
static bool skip_unquoted(Cursor *cursor) {
    const Dialect *const dialect = cursor->dialect;
    const char separator = (char)(dialect->separator ? dialect->separator : '\n');
    const char other_separator = (char)(separator == ' ' ? '\t' : separator);
    bool has_quote = false;
    uint32_t at = cursor->at;
    for (; at < cursor->end; at++) {
        const char byte = cursor->text[at];
        if (byte == separator || byte == other_separator || is_line_break(byte)) {
            break;
        }
        has_quote |= byte == dialect->quote;
    }
    cursor->at = at;
    return has_quote && dialect->quote;
}

/* Whether the byte at `at` only says that the next one is plain. */
static bool escapes_next(const Dialect *dialect, const char *at, const char *end) {
    if (at + 1 == end) {
        return false;
    }
    const bool is_escape = dialect->escape && *at == dialect->escape;
    return (is_escape || *at == dialect->quote) && (at[1] == dialect->quote || at[1] == *at);
}

uint32_t record_closing_quote(const Dialect *dialect, Text text, uint32_t from) {
    const char *const end = text.data + text.size;
    for (const char *at = text.data + from; at < end; at++) {
        at = dialect->escape ? at : memchr(at, dialect->quote, (size_t)(end - at));
        if (!at) {
            break;
        }
        if (escapes_next(dialect, at, end)) {
            at++;
        } else if (*at == dialect->quote) {
            return (uint32_t)(at + 1 - text.data);
        }
    }
    return 0;
}

/* Moves from an opening quote to after the closing one, if there is one. */
static bool skip_quoted(Cursor *cursor) {
    const uint32_t closed =
        record_closing_quote(cursor->dialect, (Text){cursor->text, cursor->end}, cursor->at + 1);
    cursor->at = closed ? closed : cursor->at;
    return closed != 0;
}

static Text between(const Cursor *cursor, uint32_t begin, uint32_t end) {
    return (Text){cursor->text + begin, end - begin};
}

/* Returns whether the cell holds anything. */
static bool finish_quoted(Cursor *cursor, uint32_t begin, Record *record) {
    const uint32_t closed = cursor->at;
    skip_unquoted(cursor);
    record->has_quoted_cell = true;
    if (text_trim(between(cursor, closed, cursor->at)).size == 0) {
        return text_trim(between(cursor, begin + 1, closed - 1)).size > 0;
    }
    record->has_loose_quote = true;
    Cursor line = {cursor->dialect, cursor->text, begin, closed};
    skip_line(&line);
    if (line.at < closed) {
        record->is_torn = true;
        cursor->at = line.at;
    }
    return true;
}

/* False if it stops at a quote that is not closed. */
static bool split_cells(Cursor *cursor, Spans spans, Record *record) {
    const Dialect *const dialect = cursor->dialect;
    for (;; cursor->at++) {
        skip_blanks(cursor);
        if (dialect->separator == ' ' && at_line_end(cursor)) {
            return true;
        }
        const uint32_t begin = cursor->at;
        bool is_filled = false;
        if (!is_at(cursor, dialect->quote)) {
            record->has_stray_quote |= skip_unquoted(cursor);
            is_filled = cursor->at > begin;
        } else if (skip_quoted(cursor)) {
            is_filled = finish_quoted(cursor, begin, record);
        } else {
            return false;
        }
        if (record->cells < spans.room) {
            spans.begins[record->cells] = begin;
            spans.ends[record->cells] =
                begin + (uint32_t)text_trim(between(cursor, begin, cursor->at)).size;
        }
        record->cells++;
        record->filled = is_filled ? record->cells : record->filled;
        if (at_line_end(cursor)) {
            return true;
        }
    }
}

static void split_word_or_line(Cursor *cursor, Spans spans, Record *record) {
    const uint32_t begin = cursor->at;
    while (!at_line_end(cursor) && !record_is_gap(cursor->dialect, cursor->text + cursor->at)) {
        cursor->at++;
    }
    if (spans.room) {
        spans.begins[0] = begin;
        spans.ends[0] = cursor->at;
    }
    record->cells = record->filled = 1;
}

RecordState record_split(const Dialect *dialect, Text text, uint32_t from, bool is_last,
                         Spans spans, Record *record) {
    /* Looking no further than the limit keeps the answer the same however much text is at hand. */
    const bool is_capped = text.size - from > MAX_ROW_BYTES;
    Cursor cursor = {dialect, text.data, from,
                     is_capped ? from + MAX_ROW_BYTES + 1 : (uint32_t)text.size};
    *record = (Record){0};
    if (!dialect->lines) {
        skip_blanks(&cursor);
    }
    if (dialect->words || dialect->lines) {
        split_word_or_line(&cursor, spans, record);
    } else if (is_at(&cursor, dialect->comment)) {
        skip_line(&cursor);
    } else if (!split_cells(&cursor, spans, record)) {
        record->is_torn = record->has_quoted_cell = true;
        cursor.at = is_last && !is_capped ? cursor.at : cursor.end;
        skip_line(&cursor);
    }
    record->end = cursor.at;
    record->is_blank = !record->filled && !record->has_quoted_cell;
    if (cursor.at < cursor.end) {
        return RECORD_WHOLE;
    }
    return is_capped ? RECORD_TOO_LONG : is_last ? RECORD_WHOLE : RECORD_UNFINISHED;
}

Text record_cell(const Dialect *dialect, Text raw, Arena *arena) {
    raw = text_trim(raw);
    Cursor cursor = {dialect, raw.data, 0, (uint32_t)raw.size};
    if (!is_at(&cursor, dialect->quote) || !skip_quoted(&cursor) || cursor.at < cursor.end) {
        return raw;
    }
    const Text inner = text_trim((Text){raw.data + 1, raw.size - 2});
    if (!dialect->escape && !memchr(inner.data, dialect->quote, inner.size)) {
        return inner;
    }
    char *const plain = arena_bytes(arena, inner.size + 1);
    const char *const end = inner.data + inner.size;
    size_t size = 0;
    for (const char *at = inner.data; plain && at < end; at++) {
        at += escapes_next(dialect, at, end);
        plain[size++] = *at;
    }
    return (Text){plain, size};
}

const Text *record_cells(const Dialect *dialect, Text line, uint32_t count, Arena *arena) {
    uint32_t *const places = arena_array(arena, 2 * (size_t)count, sizeof *places);
    Text *const cells = arena_array(arena, count, sizeof *cells);
    if (!places || !cells) {
        return NULL;
    }
    Record record;
    record_split(dialect, line, 0, true, (Spans){places, places + count, count}, &record);
    for (uint32_t i = 0; i < count; i++) {
        cells[i] = record_cell(dialect,
                               (Text){line.data + places[i], places[count + i] - places[i]}, arena);
        if (!cells[i].data) {
            return NULL;
        }
    }
    return cells;
}

bool record_fits(const Record *record, uint32_t columns) {
    return record->cells >= columns && record->filled <= columns && !record->is_torn;
}

static size_t count_leading(Text text, const char *bytes) {
    size_t count = 0;
    while (count < text.size && text.data[count] && strchr(bytes, text.data[count])) {
        count++;
    }
    return count;
}

bool record_is_decoration(Text line) {
    line = text_trim(line);
    if (count_leading(line, "-+=|: \t") == line.size) {
        return memmem(line.data, line.size, "--", 2) || memmem(line.data, line.size, "===", 3);
    }
    if (count_leading(line, "`") == 3) {
        return true;
    }
    if (line.data[0] != '(') {
        return false;
    }
    const size_t digits = count_leading((Text){line.data + 1, line.size - 1}, "0123456789");
    const Text rest = {line.data + 1 + digits, line.size - 1 - digits};
    return digits && (text_equal(rest, text_of(" rows)")) || text_equal(rest, text_of(" row)")) ||
                      text_equal(rest, text_of(" rows affected)")));
}
