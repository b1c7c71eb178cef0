/* TSV and CSV. */
#include "output/writer.h"

typedef struct Delimited {
    Writer writer;
    Cells *columns;
    Unusual unusual;
    bool expects_quotes; /* since the last slice had some */
} Delimited;

static const char TAB[1 + READ_PAD] = "\t";
static const char COMMA[1 + READ_PAD] = ",";
static const char LINE_END[1 + READ_PAD] = "\n";

static Status quote(Slice *slice, Cells cells, uint32_t row, Error *err) {
    Text rest = cells_at(cells, row);
    char *const start = arena_bytes(&slice->scratch, 2 * rest.size + 2);
    if (!start) {
        return fail_memory(err);
    }
    char *out = start;
    *out++ = '"';
    for (char *end; (end = memccpy(out, rest.data, '"', rest.size));) {
        rest = (Text){rest.data + (end - out), rest.size - (size_t)(end - out)};
        *end = '"';
        out = end + 1;
    }
    out[rest.size] = '"';
    cells_set(cells, row, start, out + rest.size + 1);
    return OK;
}

static Status quote_column(Delimited *self, uint32_t column, Error *err) {
    Slice *const slice = &self->writer.slice;
    Cells *const cells = &self->columns[column];
    uint32_t found[SLICE_ROWS];
    const uint32_t count =
        lines_kernels(slice->isa)->find(*cells, slice->rows, self->unusual, found);
    self->expects_quotes |= count > 0;
    TRY(count ? slice_own(slice, column, cells, err) : OK);
    for (uint32_t i = 0; i < count; i++) {
        TRY(quote(slice, *cells, found[i], err));
    }
    return OK;
}

static bool is_blank(Text cell) {
    return !cell.size || ((*cell.data == ' ' || *cell.data == '\t') && !text_trim(cell).size);
}

static uint32_t find_blank_rows(const Delimited *self, uint32_t *found) {
    const Slice *const slice = &self->writer.slice;
    const uint32_t columns = slice->count;
    for (uint32_t column = 0; column < columns; column++) {
        if (slice->columns[column].storage != STORE_TEXT && !slice->columns[column].missing) {
            return 0;
        }
    }
    const Cells first = *self->columns;
    uint32_t count = 0;
    for (uint32_t row = 0, rows = slice->rows; row < rows; row++) {
        if (is_blank(cells_at(first, row))) {
            uint32_t column = 1;
            while (column < columns && is_blank(cells_at(self->columns[column], row))) {
                column++;
            }
            found[count] = row;
            count += column == columns;
        }
    }
    return count;
}

/* Readers pass over a line of nothing but blanks and separators, so its first cell is quoted. */
static Status mark_blank_rows(Delimited *self, const uint32_t *rows, uint32_t count, Error *err) {
    Slice *const slice = &self->writer.slice;
    TRY(slice_own(slice, 0, self->columns, err));
    for (uint32_t i = 0; i < count; i++) {
        const bool is_quoted = !is_blank(cells_at(*self->columns, rows[i])); /* for a tab */
        TRY(is_quoted ? OK : quote(slice, *self->columns, rows[i], err));
    }
    return OK;
}

static Status join_rows(Delimited *self, Buffer *out, Error *err) {
    const Slice *const slice = &self->writer.slice;
    return cells_join(slice->isa, self->columns, slice->count, slice->rows, out, err);
}

/* Counting delimiters in finished lines costs far less than searching each cell for them. */
static Status try_without_quotes(Delimited *self, Buffer *out, Error *err) {
    const Slice *const slice = &self->writer.slice;
    const size_t start = out->size;
    TRY(join_rows(self, out, err));
    const Text lines = {out->data + start, out->size - start};
    const char separator = self->unusual == UNUSUAL_IN_CSV ? ',' : '\t';
    self->expects_quotes = lines_kernels(slice->isa)->count_delimiting(lines, separator) !=
                           (uint64_t)slice->rows * slice->count;
    out->size = self->expects_quotes ? start : out->size;
    return OK;
}

static Status write_slice(Delimited *self, Buffer *out, Error *err) {
    Slice *const slice = &self->writer.slice;
    for (uint32_t i = 0; i < slice->count; i++) {
        TRY(slice_print(slice, i, self->writer.schema->fields[i].type, &self->columns[i], err));
    }
    uint32_t blank[SLICE_ROWS];
    const uint32_t blank_count = find_blank_rows(self, blank);
    if (!blank_count && !self->expects_quotes) {
        TRY(try_without_quotes(self, out, err));
        if (!self->expects_quotes) {
            return OK;
        }
    }
    self->expects_quotes = false;
    for (uint32_t i = 0; i < slice->count; i++) {
        TRY(slice->columns[i].storage == STORE_TEXT ? quote_column(self, i, err) : OK);
    }
    TRY(blank_count ? mark_blank_rows(self, blank, blank_count, err) : OK);
    return join_rows(self, out, err);
}

static Status begin(Writer *writer, Error *err) {
    Delimited *const self = (Delimited *)writer;
    const uint32_t count = writer->schema->count;
    const bool is_csv = writer->options->format == FORMAT_CSV;
    self->unusual = is_csv ? UNUSUAL_IN_CSV : UNUSUAL_IN_TSV;
    self->columns = arena_array(&writer->arena, count, sizeof *self->columns);
    if (!self->columns) {
        return fail_memory(err);
    }
    for (uint32_t i = 0; i < count; i++) {
        self->columns[i].after = (Text){i + 1 == count ? LINE_END : is_csv ? COMMA : TAB, 1};
    }
    if (!writer->has_header || writer->runtime->rank) {
        return OK;
    }
    Sink *const sink = writer->sink;
    TRY(slice_of_names(&writer->slice, writer->schema->fields, err));
    return write_slice(self, sink->target->kind == TARGET_FOLDER ? &sink->header : &sink->pending,
                       err);
}

static bool has_other_separator(Text lines) {
    for (const char *separator = ",;| \x01"; *separator; separator++) {
        if (memchr(lines.data, *separator, lines.size)) {
            return true;
        }
    }
    return false;
}

static Status add(Writer *writer, Error *err) {
    Sink *const sink = writer->sink;
    const size_t start = sink->pending.size;
    TRY(write_slice((Delimited *)writer, &sink->pending, err));
    /* One column has no tab to tell its readers what does not split it. */
    if (sink->target->kind == TARGET_FOLDER && writer->slice.count == 1 && !sink->needs_header) {
        sink->needs_header =
            has_other_separator((Text){sink->pending.data + start, sink->pending.size - start});
    }
    return sink_drain(sink, err);
}

const WriterFunctions DELIMITED_WRITER = {.size = sizeof(Delimited), .begin = begin, .add = add};
