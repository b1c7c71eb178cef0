/* Small tests on the bytes of UTF-8 text, free of the C locale. */
#pragma once

#include "base/cell_cursor.h"

static inline bool byte_continues_character(char byte) {
    return ((uint8_t)byte & 0xc0) == 0x80;
}

/* `word` is in lower-case ASCII. */
static inline bool text_is_word(Text text, const char *word) {
    Cursor cursor = cursor_of(text);
    return cursor_take_word(&cursor, word) && cursor_left(&cursor) == 0;
}
