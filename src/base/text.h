/* A run of bytes that someone else owns. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Kernels read whole registers, so this many bytes are readable past the end of everything in a
 * Buffer, an Arena, a Spool block or a Vector. */
enum { READ_PAD = 64 };

typedef struct Text {
    const char *data;
    size_t size;
} Text;

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline Text text_of(const char *string) {
    return (Text){string, strlen(string)};
}

static inline bool text_equal(Text a, Text b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline int text_compare(Text a, Text b) {
    const size_t shared = a.size < b.size ? a.size : b.size;
    const int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline uint64_t load_u64(const void *from) {
    uint64_t value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* For qsort() and bsearch(). */
static inline int compare_u64(const void *left, const void *right) {
    return (load_u64(left) > load_u64(right)) - (load_u64(left) < load_u64(right));
}

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline bool is_digit(char byte) {
    return (uint8_t)(byte - '0') < 10;
}

static inline bool is_space_or_tab(char byte) {
    return byte == ' ' || byte == '\t';
}

/* Without leading and trailing spaces and tabs. */
Text text_trim(Text text);
/* Letter case is ignored in all scripts. */
bool text_equal_folded(Text a, Text b);
bool text_is_utf8(Text text);

/* A value as a message shows it: escaped, and cut short with "..." when long. */
typedef struct Excerpt {
    char text[128];
} Excerpt;
Excerpt text_excerpt(Text text);

/* Writes as much of `text` as fits, with control characters and invalid UTF-8 as escapes such as
 * \t and \x1b, and a NUL. Returns how many bytes of `text` it took. Four bytes of room for each
 * byte, plus ten, always suffice. */
size_t text_escape(Text text, bool keep_line_breaks, char *out, size_t room);
