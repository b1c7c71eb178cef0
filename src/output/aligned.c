/* A table aligned for reading. Its cells wait in a backlog until all ranks know the widths. */
#include "comm/comm.h"
#include "output/writer.h"

#include <uniwidth.h>

enum {
    GAP = 2,
    WIDEST = 200 /* a longer cell sticks out, so that one essay does not pad every line */
};

/* A record holds a number of rows, then each cell's extent and then their bytes, row by row. */
typedef struct CellExtent {
    uint32_t size, width;
} CellExtent;

typedef struct Aligned {
    Writer writer;
    uint64_t *widths;
    Cells *columns;
    Buffer record;
    Backlog records;
} Aligned;

static Status escape(Slice *slice, Cells cells, uint32_t row, uint32_t *width, Error *err) {
    const size_t room = 4 * (size_t)cells.sizes[row] + 10;
    char *const escaped = arena_bytes(&slice->scratch, room);
    if (!escaped) {
        return fail_memory(err);
    }
    text_escape(cells_at(cells, row), false, escaped, room);
    cells_set(cells, row, escaped, escaped + strlen(escaped));
    *width = (uint32_t)u8_width((const uint8_t *)escaped, cells.sizes[row], "UTF-8");
    return OK;
}

/* `extents` is the column's entry of the first row. */
static Status measure_column(Aligned *self, uint32_t column, CellExtent *extents, Error *err) {
    Slice *const slice = &self->writer.slice;
    Cells *const cells = &self->columns[column];
    TRY(slice_print(slice, column, self->writer.schema->fields[column].type, cells, err));
    uint32_t widths[SLICE_ROWS];
    memcpy(widths, cells->sizes, slice->rows * sizeof *widths);
    if (slice->columns[column].storage == STORE_TEXT) {
        uint32_t found[SLICE_ROWS];
        const uint32_t count =
            lines_kernels(slice->isa)->find(*cells, slice->rows, UNUSUAL_ON_SCREEN, found);
        TRY(count ? slice_own(slice, column, cells, err) : OK);
        for (uint32_t i = 0; i < count; i++) {
            TRY(escape(slice, *cells, found[i], &widths[found[i]], err));
        }
    }
    uint64_t widest = self->widths[column];
    for (size_t row = 0; row < slice->rows; row++) {
        extents[row * slice->count] = (CellExtent){cells->sizes[row], widths[row]};
        widest = max_u64(widest, widths[row] <= WIDEST ? widths[row] : 0);
    }
    self->widths[column] = widest;
    return OK;
}

static Status add(Writer *writer, Error *err) {
    Aligned *const self = (Aligned *)writer;
    const Slice *const slice = &writer->slice;
    const uint64_t rows = slice->rows;
    const size_t head = sizeof rows + rows * slice->count * sizeof(CellExtent);
    self->record.size = 0;
    char *const record = buffer_room(&self->record, head);
    if (!record) {
        return fail_memory(err);
    }
    CellExtent *const extents = mempcpy(record, &rows, sizeof rows);
    for (uint32_t i = 0; i < slice->count; i++) {
        TRY(measure_column(self, i, extents + i, err));
    }
    self->record.size = head;
    TRY(cells_join(slice->isa, self->columns, slice->count, slice->rows, &self->record, err));
    return backlog_write_record(&self->records, buffer_text(&self->record), err);
}

static Status begin(Writer *writer, Error *err) {
    Aligned *const self = (Aligned *)writer;
    const uint32_t count = writer->schema->count;
    self->records = backlog_for(writer->runtime, writer->sink->target);
    self->widths = arena_array(&writer->arena, count, sizeof *self->widths);
    self->columns = arena_array(&writer->arena, count, sizeof *self->columns);
    if (!self->widths || !self->columns) {
        return fail_memory(err);
    }
    for (uint32_t i = 0; i < count; i++) {
        self->columns[i].after = (Text){EMPTY_TEXT, 0};
    }
    if (!writer->has_header || writer->runtime->rank) {
        return OK;
    }
    TRY(slice_of_names(&writer->slice, writer->schema->fields, err));
    return add(writer, err);
}

/* Takes one row's cells from `*text`. Blanks are written only before a cell, never at the end. */
static char *put_line(const Aligned *self, const CellExtent *extents, const char **text,
                      char *out) {
    const OutputSchema *const schema = self->writer.schema;
    size_t blanks = 0;
    for (uint32_t i = 0; i < schema->count; i++) {
        const size_t spare = self->widths[i] - min_u64(self->widths[i], extents[i].width);
        const size_t before = type_is_number(schema->fields[i].type) ? spare : 0;
        blanks += before;
        if (extents[i].size) {
            memset(out, ' ', blanks);
            out = mempcpy(out + blanks, *text, extents[i].size);
            *text += extents[i].size;
            blanks = 0;
        }
        blanks += spare - before + GAP;
    }
    *out = '\n';
    return out + 1;
}

static Status write_record(Aligned *self, size_t line_size, Error *err) {
    const uint32_t count = self->writer.schema->count;
    Buffer *const pending = &self->writer.sink->pending;
    const uint64_t rows = load_u64(self->record.data);
    const CellExtent *const extents = (const CellExtent *)(self->record.data + sizeof rows);
    const char *text = (const char *)(extents + rows * count);
    char *out = buffer_room(pending, self->record.size + rows * line_size);
    if (!out) {
        return fail_memory(err);
    }
    for (uint64_t row = 0; row < rows; row++) {
        out = put_line(self, extents + row * count, &text, out);
    }
    pending->size = (size_t)(out - pending->data);
    return OK;
}

static void write_rule(Aligned *self) {
    const uint32_t count = self->writer.schema->count;
    char dashes[WIDEST];
    memset(dashes, '-', sizeof dashes);
    for (uint32_t i = 0; i < count; i++) {
        buffer_printf(&self->writer.sink->pending, "%.*s%s", (int)self->widths[i], dashes,
                      i + 1 < count ? "  " : "\n");
    }
}

static Status write_records(Aligned *self, Error *err) {
    Writer *const writer = &self->writer;
    size_t line_size = 1;
    for (uint32_t i = 0; i < writer->schema->count; i++) {
        line_size += self->widths[i] + GAP;
    }
    bool is_header = writer->has_header && writer->runtime->rank == 0;
    for (; backlog_left(&self->records) && !writer->sink->is_abandoned; is_header = false) {
        TRY(backlog_read_record(&self->records, &self->record, err));
        TRY(write_record(self, line_size, err));
        if (is_header) {
            write_rule(self);
        }
        TRY(sink_drain(writer->sink, err));
    }
    return OK;
}

static Status commit(Writer *writer, Error *err) {
    Aligned *const self = (Aligned *)writer;
    comm_combine(writer->runtime, COMBINE_MAX, self->widths, writer->schema->count);
    writer->sink->may_stream = true;
    return sink_commit(writer->sink, write_records(self, err), err);
}

static void release(Writer *writer) {
    Aligned *const self = (Aligned *)writer;
    buffer_free(&self->record);
    backlog_clear(&self->records);
}

const WriterFunctions ALIGNED_WRITER = {
    .size = sizeof(Aligned), .begin = begin, .add = add, .commit = commit, .release = release};
