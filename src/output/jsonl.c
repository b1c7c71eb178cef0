/* JSON Lines: an object for each row. */
#include "output/names.h"
#include "output/writer.h"

typedef struct Jsonl {
    Writer writer;
    Cells *columns; /* an empty one, after which a line starts, and then the table's */
    Text *keys; /* per column and for the line's end: what stands between two values, in quotes */
    const char *no_texts[SLICE_ROWS];
    uint32_t no_sizes[SLICE_ROWS];
} Jsonl;

static const char NULL_WORD[4 + READ_PAD] = "null";

static size_t string_room(Text text) {
    return 6 * text.size + 2;
}

static char *put_escaped(char *out, Text text) {
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t byte = (uint8_t)text.data[i];
        if (byte == '"' || byte == '\\' || byte == '\n' || byte == '\r' || byte == '\t') {
            *out++ = '\\';
            *out++ = (char)(byte == '\n' ? 'n' : byte == '\r' ? 'r' : byte == '\t' ? 't' : byte);
        } else if (byte < 0x20) {
            out = mempcpy(out, "\\u00", 4);
            *out++ = (char)('0' + byte / 16);
            *out++ = "0123456789abcdef"[byte % 16];
        } else {
            *out++ = (char)byte;
        }
    }
    return out;
}

static char *put_string(char *out, Text text) {
    *out = '"';
    out = put_escaped(out + 1, text);
    *out = '"';
    return out + 1;
}

static Text take_digits(Text *text) {
    size_t size = 0;
    while (size < text->size && text->data[size] >= '0' && text->data[size] <= '9') {
        size++;
    }
    const Text digits = {text->data, size};
    *text = (Text){text->data + size, text->size - size};
    return digits;
}

static bool take_either(Text *text, char one, char other) {
    const bool is_there = text->size && (*text->data == one || *text->data == other);
    *text = (Text){text->data + is_there, text->size - is_there};
    return is_there;
}

/* JSON has no +5, .5 or 5., so those are respelled, digit for digit. What has a leading zero, or is
 * no finite number, is written as a string. */
static char *put_number(char *out, Text cell) {
    Text rest = cell;
    take_either(&rest, '+', '-');
    const Text whole = take_digits(&rest);
    const Text fraction = take_either(&rest, '.', '.') ? take_digits(&rest) : (Text){0};
    const Text exponent = rest;
    bool is_number = (whole.size || fraction.size) && (whole.size < 2 || *whole.data != '0');
    if (take_either(&rest, 'e', 'E')) {
        take_either(&rest, '+', '-');
        is_number &= take_digits(&rest).size > 0;
    }
    if (!is_number || rest.size) {
        return put_string(out, cell);
    }
    if (*cell.data == '-') {
        *out++ = '-';
    }
    out = whole.size ? mempcpy(out, whole.data, whole.size) : mempcpy(out, "0", 1);
    if (fraction.size) {
        out = mempcpy(out, fraction.data - 1, fraction.size + 1);
    }
    return mempcpy(out, exponent.data, exponent.size);
}

static Status respell_unusual(Slice *slice, uint32_t column, bool as_number, Cells *cells,
                              Error *err) {
    uint32_t found[SLICE_ROWS];
    const Unusual unusual = as_number ? UNUSUAL_AS_NUMBER : UNUSUAL_IN_JSON;
    const uint32_t count = lines_kernels(slice->isa)->find(*cells, slice->rows, unusual, found);
    TRY(count ? slice_own(slice, column, cells, err) : OK);
    size_t room = 0;
    for (uint32_t i = 0; i < count; i++) {
        room += string_room(cells_at(*cells, found[i]));
    }
    char *out = arena_bytes(&slice->scratch, room);
    for (uint32_t i = 0; out && i < count; i++) {
        const Text cell = cells_at(*cells, found[i]);
        char *const start = out;
        out = as_number ? put_number(out, cell) : put_escaped(out, cell);
        cells_set(*cells, found[i], start, out);
    }
    return out ? OK : fail_memory(err);
}

static Status add_quotes(Slice *slice, Cells cells, Error *err) {
    static const char QUOTES[2 + READ_PAD] = "\"\"";
    const LineKernels *const kernels = lines_kernels(slice->isa);
    const uint64_t size = kernels->measure(cells.sizes, slice->rows, &(uint32_t){0});
    char *out = arena_bytes(&slice->scratch, size + 2 * (size_t)slice->rows + 1 + READ_PAD);
    if (!out) {
        return fail_memory(err);
    }
    *out = '"';
    cells.after = (Text){QUOTES, 2};
    kernels->join(&cells, 1, slice->rows, out + 1);
    for (uint32_t row = 0; row < slice->rows; row++) {
        cells.texts[row] = out;
        cells.sizes[row] += 2;
        out += cells.sizes[row];
    }
    return OK;
}

/* `*lacks_quotes` says that all cells are strings, whose quotes can stand with the keys. */
static Status prepare_column(Slice *slice, uint32_t column, Type type, Cells *cells,
                             bool *lacks_quotes, Error *err) {
    const Vector *const vector = &slice->columns[column];
    const bool is_string = type == TYPE_TEXT || type == TYPE_DATE;
    TRY(slice_print(slice, column, type, cells, err));
    if (vector->storage == STORE_TEXT || (vector->storage != STORE_INT && type_is_number(type))) {
        TRY(respell_unusual(slice, column, !is_string, cells, err));
    }
    const bool has_nulls = vector->missing && memchr(vector->missing, 1, slice->rows);
    *lacks_quotes = is_string && !has_nulls;
    if (has_nulls) {
        TRY(slice_own(slice, column, cells, err));
        TRY(is_string ? add_quotes(slice, *cells, err) : OK);
        for (uint32_t row = 0; row < slice->rows; row++) {
            const char *const choices[] = {cells->texts[row], NULL_WORD};
            const uint32_t is_null = vector->missing[row];
            cells->texts[row] = choices[is_null];
            cells->sizes[row] = (cells->sizes[row] & (is_null - 1)) | 4 * is_null;
        }
    }
    return OK;
}

static Text with_quotes(Text key, bool first, bool last) {
    return (Text){key.data + !first, key.size - !first - !last};
}

static Status add(Writer *writer, Error *err) {
    Jsonl *const self = (Jsonl *)writer;
    Slice *const slice = &writer->slice;
    bool closes = false;
    for (uint32_t i = 0; i < slice->count; i++) {
        bool opens = false;
        TRY(prepare_column(slice, i, writer->schema->fields[i].type, &self->columns[i + 1], &opens,
                           err));
        self->columns[i].after = with_quotes(self->keys[i], closes, opens);
        closes = opens;
    }
    self->columns[slice->count].after = with_quotes(self->keys[slice->count], closes, false);
    TRY(cells_join(slice->isa, self->columns, slice->count + 1, slice->rows, &writer->sink->pending,
                   err));
    return sink_drain(writer->sink, err);
}

static Status begin(Writer *writer, Error *err) {
    static const char LAST[4 + READ_PAD] = "\"}\n\"";
    Jsonl *const self = (Jsonl *)writer;
    const uint32_t count = writer->schema->count;
    const char **names = NULL;
    TRY(names_make_unique(writer->schema, false, &writer->arena, &names, err));
    self->columns = arena_array(&writer->arena, count + 1, sizeof *self->columns);
    self->keys = arena_array(&writer->arena, count + 1, sizeof *self->keys);
    if (!self->columns || !self->keys) {
        return fail_memory(err);
    }
    for (uint32_t i = 0; i < count; i++) {
        char *const key = arena_bytes(&writer->arena, string_room(text_of(names[i])) + 4);
        if (!key) {
            return fail_memory(err);
        }
        char *const end = put_string(mempcpy(key, i ? "\"," : "\"{", 2), text_of(names[i]));
        self->keys[i] = (Text){key, (size_t)((char *)mempcpy(end, ":\"", 2) - key)};
    }
    self->keys[count] = text_of(LAST);
    for (size_t row = 0; row < SLICE_ROWS; row++) {
        self->no_texts[row] = EMPTY_TEXT;
    }
    self->columns[0] = (Cells){.texts = self->no_texts, .sizes = self->no_sizes};
    return OK;
}

const WriterFunctions JSONL_WRITER = {.size = sizeof(Jsonl), .begin = begin, .add = add};
