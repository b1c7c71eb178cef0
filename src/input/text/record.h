/* The exact rules of delimited text, a record at a time. Layout finding and the scanner both follow
 * them, and the vector kernels take only records on which they agree with these. */
#pragma once

#include "base/arena.h"

/* A zero means that there is no such character. */
typedef struct Dialect {
    char separator; /* ' ' is runs of blanks */
    char quote;
    char escape;  /* within quotes it stands before a quote or itself */
    char comment; /* begins a line to pass over */
    bool words;   /* every run of bytes that are not white space is a record */
    bool lines;   /* every line is a record of one cell, just as it is, even if empty */
} Dialect;

typedef enum RecordState {
    RECORD_WHOLE,
    RECORD_UNFINISHED, /* more text is needed */
    RECORD_TOO_LONG
} RecordState;

typedef struct Record {
    uint32_t end; /* before its line break */
    uint32_t cells;
    uint32_t filled; /* the cells up to the last one that is not empty */
    bool is_blank;   /* a comment, or nothing but separators and blanks */
    bool has_quoted_cell;
    bool has_stray_quote; /* within a cell that is not quoted */
    bool has_loose_quote; /* a cell goes on after its closing quote, so it is taken as typed */
    /* A quote is never closed, or loosely on a later line. It was surely not meant to open a cell,
     * so the record is bad and ends with that line, rather than swallow those that follow. */
    bool is_torn;
} Record;

/* Where a record's first `room` cells lie, trimmed but with their quotes. */
typedef struct Spans {
    uint32_t *begins, *ends;
    uint32_t room;
} Spans;

/* Without a byte order mark at its start. */
static inline Text without_mark(Text text) {
    const size_t mark = text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (Text){text.data + mark, text.size - mark};
}

static inline bool is_line_break(char byte) {
    return byte == '\n' || byte == '\r';
}

/* Whether a byte stands between records. A line takes the first byte of its line end with it. */
static inline bool record_is_gap(const Dialect *dialect, const char *at) {
    if (dialect->lines) {
        return *at == '\n' && at[-1] == '\r';
    }
    return dialect->words ? *at == ' ' || (*at >= '\t' && *at <= '\r') : is_line_break(*at);
}

/* Splits the record at text.data[from], which is no gap. `is_last` says that nothing follows
 * `text`. */
RecordState record_split(const Dialect *dialect, Text text, uint32_t from, bool is_last,
                         Spans spans, Record *record);
/* The place after the quote that closes a cell which is open at `from`, or 0. */
uint32_t record_closing_quote(const Dialect *dialect, Text text, uint32_t from);
/* What a cell says: without quotes and blanks around it. `data` is NULL when memory runs out. */
Text record_cell(const Dialect *dialect, Text raw, Arena *arena);
/* The first `count` cells of a whole record that has so many. NULL when memory runs out. */
const Text *record_cells(const Dialect *dialect, Text line, uint32_t count, Arena *arena);
/* Whether it is a good row of a table with so many columns. */
bool record_fits(const Record *record, uint32_t columns);
/* Whether a line is what a database shell or Markdown puts around a table: ---+---, (3 rows) or
 * ```. */
bool record_is_decoration(Text line);
