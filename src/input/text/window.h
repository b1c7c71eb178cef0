/* The part of a stream that is in memory. */
#pragma once

#include "io/stream.h"

enum {
    WINDOW_BLOCK = 192 << 10, /* stays in the second-level cache along with its index */
    WINDOW_BEHIND = 8         /* bytes before `at` that are kept */
};

/* Zero-initialise it and set `stream`. READ_PAD zeros follow `end`. */
typedef struct Window {
    Stream *stream;
    bool keeps_end_mark;  /* else a Ctrl-Z at the very end, as DOS left it, becomes a line break */
    const char *at, *end; /* the bytes not yet used */
    uint64_t end_offset;  /* in the stream */
    bool is_last;         /* nothing follows `end` */
    char *memory;
    size_t capacity;
    Error failure; /* of a read that gave some bytes, kept until those are used */
} Window;

static inline Text window_text(const Window *window) {
    return (Text){window->at, (size_t)(window->end - window->at)};
}

static inline uint64_t window_offset(const Window *window) {
    return window->end_offset - window_text(window).size;
}

/* Reads about `more` bytes, or if that is more as many as it holds unused. Those move. */
Status window_fill(Window *window, size_t more, Error *err);
/* Moves `at` to an offset, for a stream that can seek. */
Status window_seek(Window *window, uint64_t offset, Error *err);
/* Reads on to an offset, or to the end of the text. */
Status window_advance(Window *window, uint64_t offset, Error *err);
/* Empties it, for a stream that has begun anew. */
void window_restart(Window *window);
void window_free(Window *window);
