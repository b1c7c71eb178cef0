#include "io/reader.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>

enum { INPUT_BYTES = 64 << 10 };

typedef struct GzipReader {
    Reader reader;
    Reader *source;
    const char *path;
    bool in_member, in_header;
    struct isal_gzip_header header;
    struct inflate_state state;
    uint8_t input[INPUT_BYTES];
} GzipReader;

/* Leaves no input only at the file's end. */
static Status refill(GzipReader *gzip, Error *err) {
    if (gzip->state.avail_in == 0) {
        size_t got = 0;
        TRY(gzip->source->read(gzip->source, (char *)gzip->input, INPUT_BYTES, &got, err));
        gzip->state.next_in = gzip->input;
        gzip->state.avail_in = (uint32_t)got;
    }
    return OK;
}

/* Passes over the zeros that tapes and block devices pad a file with. */
static Status begin_member(GzipReader *gzip, Error *err) {
    struct inflate_state *const state = &gzip->state;
    for (;; state->next_in++, state->avail_in--) {
        TRY(refill(gzip, err));
        if (state->avail_in == 0) {
            return OK;
        }
        if (*state->next_in) {
            break;
        }
    }
    uint8_t *const next = state->next_in;
    const uint32_t available = state->avail_in;
    isal_inflate_reset(state);
    state->next_in = next;
    state->avail_in = available;
    state->crc_flag = ISAL_GZIP_NO_HDR_VER;
    isal_gzip_header_init(&gzip->header);
    gzip->in_member = gzip->in_header = true;
    return OK;
}

/* isal_inflate() can read a header too, but loses its place if that comes in two pieces. */
static bool inflate_some(GzipReader *gzip) {
    if (gzip->in_header) {
        const int result = isal_read_gzip_header(&gzip->state, &gzip->header);
        gzip->in_header = result == ISAL_END_INPUT;
        if (result != ISAL_DECOMP_OK) {
            return gzip->in_header;
        }
    }
    return isal_inflate(&gzip->state) == ISAL_DECOMP_OK;
}

static Status read_gzip(Reader *reader, char *into, size_t size, size_t *got, Error *err) {
    GzipReader *const gzip = (GzipReader *)reader;
    struct inflate_state *const state = &gzip->state;
    for (*got = 0; *got == 0;) {
        TRY(gzip->in_member ? refill(gzip, err) : begin_member(gzip, err));
        if (!gzip->in_member) {
            return OK;
        }
        const bool had_input = state->avail_in > 0;
        state->next_out = (uint8_t *)into;
        state->avail_out = (uint32_t)min_u64(size, UINT32_MAX);
        if (!inflate_some(gzip)) {
            return fail_data(err, "%s: the gzip data is damaged", gzip->path);
        }
        *got = (size_t)((char *)state->next_out - into);
        gzip->in_member = state->block_state != ISAL_BLOCK_FINISH;
        if (gzip->in_member && !had_input && *got == 0) {
            return fail_data(err, "%s: the gzip data ends early: the file was cut short",
                             gzip->path);
        }
    }
    return OK;
}

static void close_gzip(Reader *reader) {
    free(reader);
}

Status gzip_reader_open(Reader *source, const char *path, Reader **reader, Error *err) {
    GzipReader *const gzip = malloc(sizeof *gzip);
    if (!gzip) {
        return fail_memory(err);
    }
    gzip->reader = (Reader){read_gzip, close_gzip};
    gzip->source = source;
    gzip->path = path;
    gzip->in_member = false;
    isal_inflate_init(&gzip->state);
    *reader = &gzip->reader;
    return OK;
}
