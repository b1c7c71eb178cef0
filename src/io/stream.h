/* A file or pipe as UTF-8 text, whatever it was compressed with or encoded in. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct StreamSource {
    const char *path;
    int fd;
    bool is_pipe;
    uint64_t size;        /* of a file */
    const char *encoding; /* NULL for UTF-8, or UTF-16 or UTF-32 with a byte order mark */
} StreamSource;

typedef struct StreamFacts {
    const char *compression; /* or NULL */
    const char *encoding;    /* NULL when nothing is converted */
    bool can_seek;
    bool can_restart; /* it is converted, and that can begin at any line */
} StreamFacts;

typedef struct Stream Stream;

/* Takes over the descriptor, on failure too. The strings outlive the stream. Binary formats that
 * people mistake for text are refused by name. */
Status stream_open(const StreamSource *source, Stream **stream, Error *err);
/* The same file from its start, for a stream that is no pipe. */
Status stream_reopen(const Stream *stream, Stream **copy, Error *err);
void stream_close(Stream *stream); /* NULL is fine */

StreamFacts stream_facts(const Stream *stream);
/* Gives fewer than `size` bytes only at the end. On failure `got` bytes are good. */
Status stream_read(Stream *stream, char *into, size_t size, size_t *got, Error *err);
/* These two are for a stream that can seek. The second leaves its position alone. */
void stream_seek(Stream *stream, uint64_t offset);
Status stream_read_at(const Stream *stream, char *into, size_t size, uint64_t offset, Error *err);
/* How far the file or pipe itself has been read. */
uint64_t stream_source_offset(const Stream *stream);

/* The rest is for a stream that can restart, and takes offsets in the file. */

/* Moves `offset` to just after the next line break, or to the file's end. */
Status stream_find_line(const Stream *stream, uint64_t *offset, Error *err);
/* Begins anew with the line break before such an offset. */
void stream_restart(Stream *stream, uint64_t line);
/* Watches for such an offset, which has not been read past. */
void stream_set_mark(Stream *stream, uint64_t line);
/* The bytes of text between the start or restart and the mark; UINT64_MAX until it is passed. */
uint64_t stream_marked_size(const Stream *stream);
