/* Sets the scanner, with each kernel, against reading the same text a record at a time. */
#pragma once

#include "input/text/scanner.h"

static inline void note_cell(Buffer *out, Text cell) {
    buffer_append(out, &cell.size, sizeof cell.size);
    buffer_append(out, cell.data, cell.size);
}

static inline void note_row(Buffer *out, uint64_t line, Text bytes, bool is_broken) {
    buffer_append(out, &line, sizeof line);
    buffer_append(out, &is_broken, sizeof is_broken);
    note_cell(out, bytes);
}

enum { MOST_CHECKED_CELLS = 80 };

static inline void read_record(const Layout *layout, Text text, uint32_t at, uint64_t line,
                               Record *record, Buffer *out) {
    uint32_t begins[MOST_CHECKED_CELLS];
    uint32_t ends[MOST_CHECKED_CELLS];
    Text cells[MOST_CHECKED_CELLS];
    Arena arena = {0};
    record_split(&layout->dialect, text, at, true, (Spans){begins, ends, layout->columns}, record);
    const Text bytes = {text.data + at, record->end - at};
    const bool fits = record_fits(record, layout->columns);
    bool is_repeat = fits && layout->repeated;
    for (uint32_t i = 0; i < layout->columns; i++) {
        const Text raw = fits ? (Text){text.data + begins[i], ends[i] - begins[i]} : text_of("");
        cells[i] = layout->dialect.lines ? raw : record_cell(&layout->dialect, raw, &arena);
        const Text name = i == 0 && layout->witness ? without_mark(raw) : raw;
        is_repeat = is_repeat &&
                    text_equal(record_cell(&layout->dialect, name, &arena), layout->repeated[i]);
    }
    const bool may_be_footer = layout->has_footer && !layout->dialect.comment && *bytes.data == '(';
    if (!record->is_blank && !is_repeat &&
        ((fits && !may_be_footer) || !record_is_decoration(bytes))) {
        note_row(out, line, bytes, !fits);
        for (uint32_t i = 0; i < layout->columns; i++) {
            note_cell(out, cells[i]);
        }
    }
    arena_free(&arena);
}

static inline void read_by_records(const Layout *layout, Text text, Buffer *out) {
    uint64_t line = 1;
    uint32_t next = 0;
    for (uint32_t at = 0; at < text.size; at++) {
        if (at >= next && !record_is_gap(&layout->dialect, text.data + at)) {
            Record record;
            read_record(layout, text, at, line, &record, out);
            next = record.end + 1;
        }
        line += text.data[at] == '\r' || (text.data[at] == '\n' && (text.data + at)[-1] != '\r');
    }
}

/* False if it fails, or passes a cell that is not UTF-8 as valid. */
static inline bool read_by_scanner(const Layout *layout, Text text, Isa isa, Buffer *out) {
    Window window = {
        .at = text.data, .end = text.data + text.size, .end_offset = text.size, .is_last = true};
    Scanner scanner = {"", layout, &window, isa, .end = UINT64_MAX, .most_bytes = text.size};
    Vector columns[MOST_CHECKED_CELLS] = {0};
    RowBlock block = {.rows = 1};
    Error err;
    bool is_good = true;
    while (is_good && block.rows) {
        is_good = scanner_next(&scanner, &block, &err) == OK;
        for (uint32_t i = 0; is_good && block.rows && i < layout->columns; i++) {
            is_good = scanner_load(&scanner, i, NULL, block.rows, &columns[i], &err) == OK;
        }
        for (uint32_t row = 0, broken = 0; is_good && row < block.rows; row++) {
            RowOrigin origin;
            scanner_origin(&scanner, row, &origin);
            const bool is_broken = broken < block.broken_count && block.broken[broken] == row;
            broken += is_broken;
            note_row(out, origin.line, origin.bytes, is_broken);
            for (uint32_t i = 0; i < layout->columns; i++) {
                const Text cell = vector_text(&columns[i], row);
                note_cell(out, cell);
                is_good &= vector_is_missing(&columns[i], row) == (cell.size == 0);
                is_good &= block.has_invalid_text || layout->dialect.lines || text_is_utf8(cell);
            }
        }
    }
    for (uint32_t i = 0; i < layout->columns; i++) {
        vector_free(&columns[i]);
    }
    scanner_free(&scanner);
    return is_good;
}

/* One of every kind of layout, picked by the bits of `choice`. */
static inline Layout layout_of(uint32_t choice) {
    static const Text HEADER[] = {{"a", 1}, {"b", 1}, {"ab", 2}, {"b", 1}};
    static const uint32_t COLUMNS[] = {1, 2, 2, 3, 4, 9, 64, 70};
    const uint32_t kind = choice & 7;
    Layout layout = {.dialect = {.words = kind == 0, .lines = kind == 1}, .columns = 1, .cells = 1};
    if (kind < 2) {
        return layout;
    }
    layout.dialect.separator = "\0\t ,, "[kind - 2];
    /* A colon is one that the quickest mode cannot look for. */
    layout.dialect.separator =
        (char)(kind == 6 && choice >> 3 & 1 ? ':' : layout.dialect.separator);
    layout.dialect.quote = (char)(choice >> 3 & 7 ? '"' : 0);
    layout.dialect.escape = (char)((choice >> 3 & 7) == 1 ? '\\' : 0);
    layout.dialect.comment = (char)(choice >> 6 & 7 ? 0 : '#');
    layout.columns = layout.dialect.separator ? COLUMNS[choice >> 9 & 7] : 1;
    layout.cells = layout.columns + (layout.dialect.separator && !(choice >> 12 & 3));
    if (layout.columns <= COUNT_OF(HEADER) && choice >> 14 & 1) {
        layout.repeated = HEADER;
        layout.witness = choice >> 15 & 1 ? layout.columns - 1 : 0;
    }
    return layout;
}

/* A copy with the margins of a Window. */
static inline Text with_margins(Text text, Buffer *memory) {
    buffer_append(memory, EMPTY_TEXT, WINDOW_BEHIND);
    buffer_append(memory, text.data, text.size);
    buffer_append(memory, EMPTY_TEXT, READ_PAD);
    return (Text){memory->data + WINDOW_BEHIND, text.size};
}

static inline bool scanner_agrees(const Layout *layout, Text text) {
    Buffer memory = {0};
    Buffer expected = {0};
    Buffer found = {0};
    text = with_margins(text, &memory);
    read_by_records(layout, text, &expected);
    bool agrees = true;
    for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        found.size = 0;
        agrees &= read_by_scanner(layout, text, isa, &found) &&
                  text_equal(buffer_text(&found), buffer_text(&expected));
    }
    buffer_free(&memory);
    buffer_free(&expected);
    buffer_free(&found);
    return agrees;
}
