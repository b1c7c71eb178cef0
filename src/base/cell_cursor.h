/* The unread part of a cell, for the parsers of numbers and dates. */
#pragma once

#include "base/text.h"

typedef struct Cursor {
    const char *at, *end;
} Cursor;

static inline Cursor cursor_of(Text text) {
    return (Cursor){text.data, text.data + text.size};
}

static inline size_t cursor_left(const Cursor *cursor) {
    return (size_t)(cursor->end - cursor->at);
}

/* NUL at the end. */
static inline char cursor_peek(const Cursor *cursor) {
    return (char)(cursor->at < cursor->end ? *cursor->at : '\0');
}

static inline bool is_letter(char c) {
    return (uint8_t)((c | 0x20) - 'a') < 26;
}

static inline char ascii_lower(char c) {
    return (char)((uint8_t)(c - 'A') < 26 ? c | 0x20 : c);
}

static inline bool cursor_take(Cursor *cursor, char c) {
    const bool is_there = cursor->at < cursor->end && *cursor->at == c;
    cursor->at += is_there;
    return is_there;
}

/* Takes `word`, which is in lower case, in any letter case. */
static inline bool cursor_take_word(Cursor *cursor, const char *word) {
    const char *at = cursor->at;
    for (; *word; word++, at++) {
        if (at == cursor->end || ascii_lower(*at) != *word) {
            return false;
        }
    }
    cursor->at = at;
    return true;
}

static inline bool cursor_take_no_break_space(Cursor *cursor) {
    return cursor_take_word(cursor, "\u00a0") || cursor_take_word(cursor, "\u202f");
}

static inline bool cursor_take_spaces(Cursor *cursor) {
    const char *const start = cursor->at;
    while (cursor_take(cursor, ' ') || cursor_take_no_break_space(cursor)) {
    }
    return cursor->at != start;
}
