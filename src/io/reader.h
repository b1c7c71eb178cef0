/* One stage of reading a file from its start: its own bytes, or a decoding of another stage's. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct Reader Reader;

/* The first member of each stage's own state. */
struct Reader {
    /* Gives 1 to `size` bytes, or 0 at the end. */
    Status (*read)(Reader *reader, char *into, size_t size, size_t *got, Error *err);
    void (*close)(Reader *reader); /* leaves the stage before it open */
};

/* `source` and the strings outlive the new reader. */

/* One or more gzip members. */
Status gzip_reader_open(Reader *source, const char *path, Reader **reader, Error *err);
/* `format` is "zstd", "bzip2", "xz", or "zip" for an archive of one file. */
Status archive_reader_open(Reader *source, const char *path, const char *format, Reader **reader,
                           Error *err);
/* From `encoding` to UTF-8. */
Status iconv_reader_open(Reader *source, const char *path, const char *encoding, Reader **reader,
                         Error *err);
/* Forgets what it has read, since its source now stands at `offset`. */
void iconv_reader_restart(Reader *reader, uint64_t offset);
