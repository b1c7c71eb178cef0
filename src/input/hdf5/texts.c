#include "input/hdf5/texts.h"

#include "input/hdf5/numbers.h"

#include <inttypes.h>

static Status copy_bytes(Vector *out, const char **bytes, size_t size, Error *err) {
    char *const copy = arena_bytes(&out->heap, size);
    if (!copy) {
        return fail_memory(err);
    }
    *bytes = memcpy(copy, *bytes, size);
    return OK;
}

static Status load_fixed(Reader *reader, const ColumnSpec *column, Rows rows, Vector *out,
                         uint32_t *flags, Error *err) {
    Strided stored;
    TRY(reader_bytes(reader, column, rows, &stored, err));
    const uint32_t *picks = rows.picks;
    if (stored.bytes == reader->raw.data) {
        char *const copy = arena_bytes(&out->heap, rows.count * column->width);
        if (!copy) {
            return fail_memory(err);
        }
        reader->kernels->pack(copy, stored, column->width, picks, rows.count);
        stored.bytes = copy;
        picks = NULL;
    }
    *flags = padded_kernels(reader->decoder.isa)
                 ->strings(out->texts, out->sizes, stored, column->width, column->padding, picks,
                           rows.count);
    return OK;
}

/* The library's strings last only as long as their tiles, so they are copied a reach at a time. */
static Status copy_pointees(Reader *reader, const ColumnSpec *column, Rows rows, Vector *out,
                            Error *err) {
    for (uint32_t i = 0; i < rows.count;) {
        const uint64_t first = rows.first + rows_pick(rows, i);
        uint64_t end = rows.first + rows_span(rows);
        Strided stored;
        TRY(reader_reach(reader, column, first, &end, err));
        TRY(reader_bytes(reader, column, (Rows){first, NULL, (uint32_t)(end - first)}, &stored,
                         err));
        for (; i < rows.count && rows.first + rows_pick(rows, i) < end; i++) {
            const char *string = NULL;
            memcpy(&string,
                   stored.bytes + (rows.first + rows_pick(rows, i) - first) * stored.stride,
                   sizeof string);
            const Text text = text_of(string ? string : "");
            if (text.size > MAX_ROW_BYTES) {
                return fail_data(err, "%s: a string of %s is past the limit of 64 MiB",
                                 reader->file->path, column->dataset->path);
            }
            TRY(vector_copy_text(out, i, text, err));
        }
    }
    return OK;
}

static Status load_variable(Reader *reader, const ColumnSpec *column, Rows rows, Vector *out,
                            uint32_t *flags, Error *err) {
    TRY(reader_open_tiles(reader, column->dataset, err));
    Tiles *const tiles = column->dataset->tiles;
    if (!tiles->heap) {
        *flags = STRINGS_HAVE_EMPTY | STRINGS_NOT_ASCII;
        return copy_pointees(reader, column, rows, out, err);
    }
    Strided stored;
    TRY(reader_bytes(reader, column, rows, &stored, err));
    TRY(heap_load(tiles->heap, &tiles->store, stored, rows.picks, out, err));
    const char *const end = out->texts[rows.count - 1] + out->sizes[rows.count - 1];
    *flags =
        padded_kernels(reader->decoder.isa)
            ->text_flags((Text){*out->texts, (size_t)(end - *out->texts)}, out->sizes, rows.count);
    return OK;
}

static Status load_joined(Reader *reader, ColumnSpec *column, Rows rows, Vector *out,
                          uint32_t *flags, Error *err) {
    TRY(reader_state(reader, column->offsets, err));
    Vector *const offsets = &column->offsets->state->parts;
    const uint32_t span = rows_span(rows);
    TRY(numbers_load(reader, column->offsets, (Rows){rows.first, NULL, span + 1}, offsets, err));
    const int64_t *const starts = offsets->ints;
    bool is_sound = offsets->storage == STORE_INT && starts[0] >= 0;
    for (uint32_t i = 0; is_sound && i < span; i++) {
        is_sound = starts[i] <= starts[i + 1] && starts[i + 1] - starts[i] <= MAX_ROW_BYTES;
    }
    if (!is_sound || (uint64_t)starts[span] > column->dataset->elements ||
        starts[span] - starts[0] > UINT32_MAX) {
        return fail_data(
            err, "%s: the offsets in %s are damaged, or a string is past the limit of 64 MiB",
            reader->file->path, column->offsets->dataset->path);
    }
    const Rows bytes = {(uint64_t)starts[0], NULL, (uint32_t)(starts[span] - starts[0])};
    Strided stored = {EMPTY_TEXT, 1};
    if (bytes.count) {
        TRY(reader_bytes(reader, column, bytes, &stored, err));
        TRY(copy_bytes(out, &stored.bytes, bytes.count, err));
    }
    for (uint32_t i = 0; i < rows.count; i++) {
        const int64_t *const start = starts + rows_pick(rows, i);
        out->texts[i] = stored.bytes + (start[0] - starts[0]);
        out->sizes[i] = (uint32_t)(start[1] - start[0]);
    }
    *flags = padded_kernels(reader->decoder.isa)
                 ->text_flags((Text){stored.bytes, bytes.count}, out->sizes, rows.count);
    return OK;
}

static Status open_converter(Reader *reader, ColumnSpec *column, const char *encoding, Error *err) {
    TRY(reader_state(reader, column, err));
    if (!column->state->converter) {
        iconv_t converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)converter == -1) {
            return fail_usage(
                err, "%s: unknown encoding \"%s\"; `iconv -l` lists those that --encoding takes",
                reader->file->path, encoding);
        }
        column->state->converter = converter;
    }
    return OK;
}

static Status convert(iconv_t converter, Vector *out, uint32_t row, bool *is_valid, Error *err) {
    char *from = (char *)out->texts[row];
    size_t left = out->sizes[row];
    size_t room = 4 * left + 4;
    char *to = arena_bytes(&out->heap, room);
    if (!to) {
        return fail_memory(err);
    }
    char *const start = to;
    iconv(converter, NULL, NULL, NULL, NULL);
    *is_valid = iconv(converter, &from, &left, &to, &room) != (size_t)-1 &&
                iconv(converter, NULL, NULL, &to, &room) != (size_t)-1;
    if (*is_valid) {
        out->texts[row] = start;
        out->sizes[row] = (uint32_t)(to - start);
    }
    return OK;
}

static Status make_utf8(Reader *reader, ColumnSpec *column, Rows rows, Vector *out, Error *err) {
    const char *const encoding =
        column->encoding ? column->encoding : reader->file->options->encoding;
    if (encoding) {
        TRY(open_converter(reader, column, encoding, err));
    }
    for (uint32_t i = 0; i < rows.count; i++) {
        bool is_valid = false;
        if (encoding) {
            TRY(convert(column->state->converter, out, i, &is_valid, err));
        } else {
            is_valid = text_is_utf8(vector_text(out, i));
        }
        if (!is_valid) {
            return fail_usage(err,
                              "%s: column %s, row %" PRIu64 ": \"%s\" is not %s; name the strings' "
                              "encoding, as in --encoding latin1",
                              reader->file->path, column->name, rows.first + rows_pick(rows, i),
                              text_excerpt(vector_text(out, i)).text,
                              encoding ? encoding : "UTF-8");
        }
    }
    return OK;
}

Status texts_load(Reader *reader, ColumnSpec *column, Rows rows, Vector *out, Error *err) {
    TRY(vector_prepare(out, STORE_TEXT, rows.count, err));
    uint32_t flags = 0;
    TRY(column->form == FORM_FIXED_TEXT      ? load_fixed(reader, column, rows, out, &flags, err)
        : column->form == FORM_VARIABLE_TEXT ? load_variable(reader, column, rows, out, &flags, err)
                                             : load_joined(reader, column, rows, out, &flags, err));
    const Text fill = text_of(column->text_fill ? column->text_fill : "");
    for (uint32_t i = 0; (flags & STRINGS_HAVE_EMPTY || fill.size) && i < rows.count; i++) {
        if (!out->sizes[i] || text_equal(vector_text(out, i), fill)) {
            vector_set_missing(out, i);
        }
    }
    return flags & STRINGS_NOT_ASCII ? make_utf8(reader, column, rows, out, err) : OK;
}
