/* TSV and CSV. */
#include "output/writer.h"

typedef struct Delimited {
    Writer writer;
    Cells *columns;
    Unusual unusual;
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
    TRY(count ? slice_own(slice, column, cells, err) : OK);
    for (uint32_t i = 0; i < count; i++) {
        TRY(quote(slice, *cells, found[i], err));
    }
    return OK;
}

static bool is_blank(Text cell) {
    return !cell.size || ((*cell.data == ' ' || *cell.data == '\t') && !text_trim(cell).size);
}

/* Readers pass over a line of nothing but blanks and separators, so its first cell is quoted. */
static Status mark_blank_rows(Delimited *self, Error *err) {
    Slice *const slice = &self->writer.slice;
    for (uint32_t column = 0; column < slice->count; column++) {
        if (slice->columns[column].storage != STORE_TEXT && !slice->columns[column].missing) {
            return OK;
        }
    }
    for (uint32_t row = 0; row < slice->rows; row++) {
        uint32_t column = 0;
        while (column < slice->count && is_blank(cells_at(self->columns[column], row))) {
            column++;
        }
        if (column == slice->count) {
            TRY(slice_own(slice, 0, self->columns, err));
            TRY(quote(slice, *self->columns, row, err));
        }
    }
    return OK;
}

static Status write_slice(Delimited *self, Buffer *out, Error *err) {
    Slice *const slice = &self->writer.slice;
    for (uint32_t i = 0; i < slice->count; i++) {
        TRY(slice_print(slice, i, self->writer.schema->fields[i].type, &self->columns[i], err));
        if (slice->columns[i].storage == STORE_TEXT) {
            TRY(quote_column(self, i, err));
        }
    }
    TRY(mark_blank_rows(self, err));
    return cells_join(slice->isa, self->columns, slice->count, slice->rows, out, err);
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

static Status add(Writer *writer, Error *err) {
    TRY(write_slice((Delimited *)writer, &writer->sink->pending, err));
    return sink_drain(writer->sink, err);
}

const WriterFunctions DELIMITED_WRITER = {.size = sizeof(Delimited), .begin = begin, .add = add};
