#include "io/stream.h"

#include "io/file.h"
#include "io/line_breaks.h"
#include "io/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum { PEEK_BYTES = 512, PIPE_BYTES = 1 << 20 };

typedef struct FileReader {
    Reader reader;
    StreamSource source;
    uint64_t offset;
    uint64_t mark; /* no read goes from before it to after it */
    bool has_ended;
} FileReader;

/* Shows the first bytes of a stage, and then gives them like the rest. */
typedef struct PeekReader {
    Reader reader;
    Reader *source;
    size_t size, given;
    char bytes[PEEK_BYTES];
} PeekReader;

struct Stream {
    FileReader file;
    PeekReader stored, unpacked;
    Reader *decompressor, *converter; /* or NULL */
    Reader *last;
    StreamFacts facts;
    LineBreaks breaks;
    uint64_t given, marked_size;
};

typedef struct Signature {
    size_t offset;
    Text bytes;
    const char *meaning;
} Signature;

#define BYTES(literal) \
    { literal, sizeof(literal) - 1 }

static const Signature COMPRESSIONS[] = {
    {0, BYTES("\x1f\x8b"), "gzip"},
    {0, BYTES("\x28\xb5\x2f\xfd"), "zstd"},
    {0, BYTES("\x50\x2a\x4d\x18"), "zstd"},
    {0, BYTES("\xfd\x37zXZ\0"), "xz"},
    {0, BYTES("PK\3\4"), "zip"},
    {4, BYTES("1AY&SY"), "bzip2"},
    {4, BYTES("\x17rE8P\x90"), "bzip2"},
};

static const Signature BYTE_ORDER_MARKS[] = {
    {0, BYTES("\xff\xfe\0\0"), "UTF-32LE"},
    {0, BYTES("\0\0\xfe\xff"), "UTF-32BE"},
    {0, BYTES("\xff\xfe"), "UTF-16LE"},
    {0, BYTES("\xfe\xff"), "UTF-16BE"},
};

static const Signature FOREIGN_FORMATS[] = {
    {0, BYTES("\x89HDF\r\n\x1a\n"), "HDF5, which cannot be read compressed or through a pipe"},
    {0, BYTES("PAR1\x15"), "Parquet, which is not supported; export it as CSV or HDF5"},
    {0, BYTES("ARROW1\0"), "an Arrow file, which is not supported; export it as CSV or HDF5"},
    {0, BYTES("CDF\1\0"), "NetCDF-3; `nccopy -k nc4` converts it to NetCDF-4, which is supported"},
    {0, BYTES("CDF\2\0"), "NetCDF-3; `nccopy -k nc4` converts it to NetCDF-4, which is supported"},
    {0, BYTES("CDF\5\0"), "CDF-5; `nccopy -k nc4` converts it to NetCDF-4, which is supported"},
    {0, BYTES("\x0e\x03\x13\x01"), "HDF4; `h4toh5` converts it to HDF5"},
    {0, BYTES("\x93NUMPY"), "a NumPy array, which is not supported; save it as CSV or HDF5"},
    {0, BYTES("\xd0\xcf\x11\xe0"), "a spreadsheet or an office document; save it as CSV"},
    {0, BYTES("SQLite format 3\0"), "an SQLite database; export a table as CSV"},
    {0, BYTES("SEQ\6"), "a Hadoop sequence file; `hadoop fs -text` prints it as text"},
    {0, BYTES("%PDF-1."), "a PDF document, not a table"},
    {0, BYTES("\x04\x22\x4d\x18"), "compressed with LZ4; unpack it first"},
    {0, BYTES("7z\xbc\xaf"), "a 7-Zip archive; unpack it first"},
    {257, BYTES("ustar\0"), "a tar archive; unpack it first"},
    {257, BYTES("ustar  \0"), "a tar archive; unpack it first"},
};

static const char *recognise(const PeekReader *peek, const Signature *signatures, size_t count) {
    for (const Signature *each = signatures; each < signatures + count; each++) {
        if (peek->size >= each->offset + each->bytes.size &&
            text_equal((Text){peek->bytes + each->offset, each->bytes.size}, each->bytes)) {
            return each->meaning;
        }
    }
    return NULL;
}

static Status read_file(Reader *reader, char *into, size_t size, size_t *got, Error *err) {
    FileReader *const file = (FileReader *)reader;
    *got = 0;
    size = min_u64(size, file->source.size - min_u64(file->offset, file->source.size));
    size = file->offset < file->mark ? min_u64(size, file->mark - file->offset) : size;
    TRY(file_read_at(file->source.fd, file->source.path, into, size, file->offset, err));
    file->offset += size;
    *got = size;
    return OK;
}

static Status read_pipe(Reader *reader, char *into, size_t size, size_t *got, Error *err) {
    FileReader *const file = (FileReader *)reader;
    for (*got = 0; *got == 0 && !file->has_ended;) {
        const ssize_t result = read(file->source.fd, into, size);
        if (result >= 0) {
            *got = (size_t)result;
            file->has_ended = result == 0;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = file->source.fd, .events = POLLIN}, 1, -1);
        } else if (errno != EINTR) {
            return fail_errno(err, file->source.path, "read");
        }
    }
    file->offset += *got;
    return OK;
}

static Status read_peeked(Reader *reader, char *into, size_t size, size_t *got, Error *err) {
    PeekReader *const peek = (PeekReader *)reader;
    if (peek->given == peek->size) {
        return peek->source->read(peek->source, into, size, got, err);
    }
    *got = min_u64(size, peek->size - peek->given);
    memcpy(into, peek->bytes + peek->given, *got);
    peek->given += *got;
    return OK;
}

static Status peek_into(Stream *stream, PeekReader *peek, Error *err) {
    TRY(stream_read(stream, peek->bytes, PEEK_BYTES, &peek->size, err));
    peek->reader.read = read_peeked;
    peek->source = stream->last;
    stream->last = &peek->reader;
    return OK;
}

static Status add_decompressor(Stream *stream, Error *err) {
    const char *const path = stream->file.source.path;
    const char *const format = stream->facts.compression;
    TRY(strcmp(format, "gzip") == 0
            ? gzip_reader_open(stream->last, path, &stream->decompressor, err)
            : archive_reader_open(stream->last, path, format, &stream->decompressor, err));
    stream->last = stream->decompressor;
    TRY(peek_into(stream, &stream->unpacked, err));
    if (recognise(&stream->unpacked, COMPRESSIONS, COUNT_OF(COMPRESSIONS))) {
        return fail_data(err, "%s: this is compressed twice; unpack it first", path);
    }
    return OK;
}

static Status add_stages(Stream *stream, Error *err) {
    const StreamSource *const source = &stream->file.source;
    StreamFacts *const facts = &stream->facts;
    TRY(peek_into(stream, &stream->stored, err));
    facts->compression = recognise(&stream->stored, COMPRESSIONS, COUNT_OF(COMPRESSIONS));
    if (facts->compression) {
        TRY(add_decompressor(stream, err));
    }
    const PeekReader *const start = facts->compression ? &stream->unpacked : &stream->stored;
    const char *const foreign = recognise(start, FOREIGN_FORMATS, COUNT_OF(FOREIGN_FORMATS));
    if (foreign) {
        return fail_data(err, "%s: this is %s", source->path, foreign);
    }
    /* A mark says more about this file than an option that serves all the inputs. */
    facts->encoding = recognise(start, BYTE_ORDER_MARKS, COUNT_OF(BYTE_ORDER_MARKS));
    if (!facts->encoding && source->encoding && strcasecmp(source->encoding, "utf-8") != 0 &&
        strcasecmp(source->encoding, "utf8") != 0 &&
        !recognise(start, &(Signature){0, BYTES("\xef\xbb\xbf"), "UTF-8"}, 1)) {
        facts->encoding = source->encoding;
    }
    if (facts->encoding) {
        TRY(iconv_reader_open(stream->last, source->path, facts->encoding, &stream->converter,
                              err));
        stream->last = stream->converter;
        stream->breaks = line_breaks_of(facts->encoding);
        stream->given = 0;
    }
    const bool is_stored_plainly = !source->is_pipe && !facts->compression;
    facts->can_seek = is_stored_plainly && !facts->encoding;
    facts->can_restart = is_stored_plainly && stream->breaks.size;
    return OK;
}

Status stream_open(const StreamSource *source, Stream **stream, Error *err) {
    Stream *const self = calloc(1, sizeof *self);
    if (!self) {
        close(source->fd);
        return fail_memory(err);
    }
    self->file.reader.read = source->is_pipe ? read_pipe : read_file;
    self->file.source = *source;
    self->file.mark = self->marked_size = UINT64_MAX;
    self->last = &self->file.reader;
    if (source->is_pipe) {
        fcntl(source->fd, F_SETPIPE_SZ, PIPE_BYTES); /* only for speed, so it may fail */
    }
    const Status status = add_stages(self, err);
    if (status != OK) {
        stream_close(self);
        return status;
    }
    *stream = self;
    return OK;
}

Status stream_reopen(const Stream *stream, Stream **copy, Error *err) {
    StreamSource source = stream->file.source;
    source.fd = fcntl(source.fd, F_DUPFD_CLOEXEC, 0);
    return source.fd < 0 ? fail_errno(err, source.path, "open") : stream_open(&source, copy, err);
}

void stream_close(Stream *stream) {
    if (!stream) {
        return;
    }
    if (stream->converter) {
        stream->converter->close(stream->converter);
    }
    if (stream->decompressor) {
        stream->decompressor->close(stream->decompressor);
    }
    close(stream->file.source.fd);
    free(stream);
}

StreamFacts stream_facts(const Stream *stream) {
    return stream->facts;
}

Status stream_read(Stream *stream, char *into, size_t size, size_t *got, Error *err) {
    *got = 0;
    for (size_t more = 1; more && *got < size; *got += more) {
        const Status status =
            stream->last->read(stream->last, into + *got, size - *got, &more, err);
        /* The converter reads on only once it has given all that it had. */
        if (stream->file.offset > stream->file.mark) {
            stream->marked_size = min_u64(stream->marked_size, stream->given);
        }
        TRY(status);
        stream->given += more;
    }
    return OK;
}

void stream_seek(Stream *stream, uint64_t offset) {
    stream->last = &stream->file.reader;
    stream->file.offset = offset;
}

Status stream_read_at(const Stream *stream, char *into, size_t size, uint64_t offset, Error *err) {
    const StreamSource *const source = &stream->file.source;
    return file_read_at(source->fd, source->path, into, size, offset, err);
}

uint64_t stream_source_offset(const Stream *stream) {
    return stream->file.offset;
}

Status stream_find_line(const Stream *stream, uint64_t *offset, Error *err) {
    const StreamSource *const source = &stream->file.source;
    return line_breaks_pass(stream->breaks, source->fd, source->path, source->size, offset, err);
}

void stream_restart(Stream *stream, uint64_t line) {
    stream->file.offset = line - stream->breaks.size;
    stream->given = 0;
    iconv_reader_restart(stream->converter, stream->file.offset);
}

void stream_set_mark(Stream *stream, uint64_t line) {
    stream->file.mark = line;
}

uint64_t stream_marked_size(const Stream *stream) {
    return stream->marked_size;
}
