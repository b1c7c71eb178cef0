#include "io/reader.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 32 << 10 };

typedef struct IconvReader {
    Reader reader;
    Reader *source;
    const char *path;
    const char *encoding;
    iconv_t converter;
    uint64_t source_bytes;
    char *next_input;
    size_t input_left;
    Text ready; /* in `output` */
    bool has_ended;
    char input[BLOCK_BYTES];
    char output[4 * BLOCK_BYTES];
} IconvReader;

static Status fail_encoding(const IconvReader *self, Error *err) {
    return fail_usage(
        err, "%s: the text is not valid %s at byte %" PRIu64 "; --encoding names the right one",
        self->path, self->encoding, self->source_bytes - self->input_left);
}

static Status convert(IconvReader *self, Error *err) {
    char *out = self->output;
    size_t room = sizeof self->output;
    const size_t result = iconv(self->converter, &self->next_input, &self->input_left, &out, &room);
    self->ready = (Text){self->output, (size_t)(out - self->output)};
    if (self->ready.size) {
        return OK;
    }
    if (result == (size_t)-1 && errno != EINVAL) {
        return fail_encoding(self, err);
    }
    size_t got = 0;
    self->next_input = memmove(self->input, self->next_input, self->input_left);
    TRY(self->source->read(self->source, self->input + self->input_left,
                           BLOCK_BYTES - self->input_left, &got, err));
    self->input_left += got;
    self->source_bytes += got;
    if (got == 0) {
        /* Some encodings hold a letter back until they know that no accent follows. */
        if (self->input_left || iconv(self->converter, NULL, NULL, &out, &room) == (size_t)-1) {
            return fail_encoding(self, err);
        }
        self->ready.size = (size_t)(out - self->output);
        self->has_ended = true;
    }
    return OK;
}

static Status read_converted(Reader *reader, char *into, size_t size, size_t *got, Error *err) {
    IconvReader *const self = (IconvReader *)reader;
    while (self->ready.size == 0 && !self->has_ended) {
        TRY(convert(self, err));
    }
    *got = min_u64(size, self->ready.size);
    memcpy(into, self->ready.data, *got);
    self->ready = (Text){self->ready.data + *got, self->ready.size - *got};
    return OK;
}

static void close_converter(Reader *reader) {
    iconv_close(((IconvReader *)reader)->converter);
    free(reader);
}

Status iconv_reader_open(Reader *source, const char *path, const char *encoding, Reader **reader,
                         Error *err) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return errno == EINVAL ? fail_usage(err,
                                            "--encoding: \"%s\" is not known; `iconv -l` lists "
                                            "the names",
                                            encoding)
                               : fail_errno(err, path, "convert its encoding");
    }
    IconvReader *const self = calloc(1, sizeof *self);
    if (!self) {
        iconv_close(converter);
        return fail_memory(err);
    }
    self->reader = (Reader){read_converted, close_converter};
    self->source = source;
    self->path = path;
    self->encoding = encoding;
    self->converter = converter;
    self->next_input = self->input;
    *reader = &self->reader;
    return OK;
}

void iconv_reader_restart(Reader *reader, uint64_t offset) {
    IconvReader *const self = (IconvReader *)reader;
    iconv(self->converter, NULL, NULL, NULL, NULL);
    self->source_bytes = offset;
    self->input_left = self->ready.size = 0;
    self->has_ended = false;
}
