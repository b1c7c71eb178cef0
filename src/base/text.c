#include "base/text.h"

#include <stdio.h>
#include <unicase.h>
#include <unistr.h>

Text text_trim(Text text) {
    while (text.size && is_space_or_tab(text.data[0])) {
        text.data++;
        text.size--;
    }
    while (text.size && is_space_or_tab(text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

bool text_equal_folded(Text a, Text b) {
    /* A name is compared with every column's, and most differ within their leading ASCII. */
    for (size_t i = 0; i < a.size && i < b.size && !((a.data[i] | b.data[i]) & 0x80); i++) {
        if ((a.data[i] ^ b.data[i]) & ~('a' ^ 'A')) {
            return false;
        }
    }
    int order = 1;
    return u8_casecmp((const uint8_t *)a.data, a.size, (const uint8_t *)b.data, b.size, NULL, NULL,
                      &order) == 0 &&
           order == 0;
}

bool text_is_utf8(Text text) {
    return u8_check((const uint8_t *)text.data, text.size) == NULL;
}

Excerpt text_excerpt(Text text) {
    Excerpt excerpt;
    if (text_escape(text, false, excerpt.text, sizeof excerpt.text - 3) < text.size) {
        memcpy(excerpt.text + strlen(excerpt.text), "...", 4);
    }
    return excerpt;
}

/* C0 and C1 controls, and the marks that make a terminal reorder a line. */
static bool is_control(ucs4_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x202a && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

size_t text_escape(Text text, bool keep_line_breaks, char *out, size_t room) {
    enum { LONGEST_ESCAPE = 6 };
    size_t taken = 0;
    size_t used = 0;
    while (taken < text.size && used + LONGEST_ESCAPE < room) {
        const uint8_t *const at = (const uint8_t *)text.data + taken;
        ucs4_t code = 0;
        const int size = u8_mbtoucr(&code, at, text.size - taken);
        if (size > 0 && (!is_control(code) || (keep_line_breaks && code == '\n'))) {
            memcpy(out + used, at, (size_t)size);
            used += (size_t)size;
        } else if (size > 1) {
            used += (size_t)snprintf(out + used, room - used, "\\u%04x", code);
        } else if (*at == '\t' || *at == '\n' || *at == '\r') {
            out[used++] = '\\';
            out[used++] = (char)(*at == '\t' ? 't' : *at == '\n' ? 'n' : 'r');
        } else {
            used += (size_t)snprintf(out + used, room - used, "\\x%02x", *at);
        }
        taken += size > 0 ? (size_t)size : 1;
    }
    out[used] = '\0';
    return taken;
}
