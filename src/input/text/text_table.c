#include "input/text/text_table.h"

#include "input/text/converted_piece.h"
#include "input/text/describe.h"
#include "input/text/ending.h"
#include "input/text/fed_table.h"
#include "input/text/piece_start.h"
#include "input/text/scanner.h"
#include "input/text/top.h"

#include <stdlib.h>
#include <unistd.h>

enum { FEW_ROWS_BYTES = 4 << 10, LEAST_STREAM_STEP = 32 << 10 };

typedef struct TextTable {
    Table table;
    Runtime *runtime;
    const InputFile *file;
    Arena arena;
    Top top;
    Window window;
    Scanner scanner;
    Ending ending;
    Piece piece;
    bool is_converted; /* and yet cut into pieces */
    bool is_reading;
    uint64_t bytes_counted;
} TextTable;

static uint64_t offset_among_rows(const TextTable *self) {
    return min_u64(window_offset(&self->window),
                   self->ending.offset ? self->ending.offset : UINT64_MAX);
}

static Status enter_plain_piece(TextTable *self, Error *err) {
    const Piece *const piece = &self->piece;
    self->is_reading = true;
    TRY(ending_find(&self->ending, &self->window, piece->end, err));
    self->scanner.most_bytes = piece->end - piece->begin;
    if (piece->has_start && piece->begin) {
        return window_seek(&self->window, piece->start, err);
    }
    return piece->begin > self->top.data_offset
               ? piece_start_guess(&self->window, &self->top.found.layout, piece->begin, err)
               : OK;
}

static Status enter_converted_piece(TextTable *self, Error *err) {
    self->ending.is_long = true;
    self->ending.data_offset = 0;
    return converted_piece_enter(&self->window, &self->top.found.layout, self->file, &self->piece,
                                 &self->is_reading, err);
}

static Status begin(Table *table, const Piece *piece, const bool *wanted, Error *err) {
    (void)wanted;
    TextTable *const self = (TextTable *)table;
    Scanner *const scanner = &self->scanner;
    self->piece = *piece;
    *scanner = (Scanner){.path = self->file->path,
                         .layout = &self->top.found.layout,
                         .window = &self->window,
                         .isa = self->runtime->isa,
                         .end = UINT64_MAX,
                         .most_bytes = UINT64_MAX,
                         .lines = self->top.data_lines};
    if (table->schema.count == 0) {
        return OK;
    }
    if (table->schema.is_stream) {
        const uint64_t middle = self->file->size / 2;
        self->is_reading = self->file->is_pipe || (piece->begin <= middle && middle < piece->end);
        return OK;
    }
    TRY(self->is_converted ? enter_converted_piece(self, err) : enter_plain_piece(self, err));
    if (!self->is_reading) {
        return OK;
    }
    TRY(scanner_skip_gap(scanner, err));
    scanner->lines = piece->begin == 0 && piece->end > 0 ? scanner->lines : 0;
    const uint64_t start = offset_among_rows(self);
    table->extent.start = piece->has_start     ? piece->start
                          : self->is_converted ? converted_piece_start(start)
                                               : start;
    return OK;
}

static void note_progress(TextTable *self, bool is_done) {
    Extent *const extent = &self->table.extent;
    const Piece *const piece = &self->piece;
    uint64_t done = stream_source_offset(self->window.stream);
    if (!self->table.schema.is_stream) {
        const uint64_t offset = offset_among_rows(self);
        extent->stop = self->is_converted ? converted_piece_stop(&self->window, offset) : offset;
        const uint64_t reached = self->is_converted ? done : offset;
        done = (is_done ? piece->end : min_u64(reached, piece->end)) - piece->begin;
    }
    self->runtime->counters.bytes_read += done - self->bytes_counted;
    self->bytes_counted = done;
    extent->done = self->file->is_pipe ? done : min_u64(done, piece->end - piece->begin);
    extent->lines = self->scanner.lines;
    const bool is_misencoded = self->window.failure.status == MPIMR_ERROR_USAGE;
    extent->has_failed_on_row |= self->scanner.has_endless_row || is_misencoded;
}

/* In the window. Records that begin here or later are the next piece's. */
static uint64_t piece_end(const TextTable *self) {
    const Stream *const stream = self->window.stream;
    return stream_facts(stream).can_seek ? self->piece.end : stream_marked_size(stream);
}

/* A stream is decoded a block of rows at a time, so that another rank can work on each block while
 * this one decodes the next. */
static size_t stream_step(const Scanner *scanner) {
    const CellIndex *const last = &scanner->index;
    const uint64_t block =
        last->rows ? (uint64_t)scanner->size * last->most_rows / last->rows : WINDOW_BLOCK;
    return max_u64(min_u64(block / 8 * 7, WINDOW_BLOCK), LEAST_STREAM_STEP);
}

static Status scan_block(TextTable *self, RowBlock *block, Error *err) {
    Ending *const ending = &self->ending;
    Window *const window = &self->window;
    do {
        /* The few rows before those held back are not worth a block. */
        const bool is_low = window_offset(window) + FEW_ROWS_BYTES >= ending_limit(ending, window);
        if (!ending->is_known && !window->is_last && is_low) {
            TRY(window_fill(window, stream_step(&self->scanner), err));
        }
        TRY(ending_find(ending, window, piece_end(self), err));
        self->scanner.end = min_u64(piece_end(self), ending_limit(ending, window));
        TRY(scanner_next(&self->scanner, block, err));
    } while (!block->rows && !ending->is_known && window_offset(window) < piece_end(self));
    const uint64_t begin = stream_facts(window->stream).can_seek ? self->piece.begin : 0;
    const bool is_here = begin <= ending->offset && ending->offset < piece_end(self);
    if (block->rows || !ending->offset || !is_here) {
        return OK;
    }
    self->table.extent.has_failed_on_row = ending->is_unsure;
    return ending_report(ending, err);
}

static Status next(Table *table, const Cutoff *cutoff, RowBlock *block, Error *err) {
    (void)cutoff;
    TextTable *const self = (TextTable *)table;
    *block = (RowBlock){0};
    if (!self->is_reading) {
        table->extent.done = self->piece.end - self->piece.begin;
        return OK;
    }
    const Status status = scan_block(self, block, err);
    note_progress(self, block->rows == 0);
    return status;
}

static Status load(Table *table, uint32_t column, const uint32_t *rows, uint32_t count, Vector *out,
                   Error *err) {
    return scanner_load(&((TextTable *)table)->scanner, column, rows, count, out, err);
}

static void origin(Table *table, uint32_t row, RowOrigin *found) {
    scanner_origin(&((TextTable *)table)->scanner, row, found);
}

static void describe(Table *table, Buffer *out) {
    const TextTable *const self = (const TextTable *)table;
    describe_layout(&self->top.found, stream_facts(self->window.stream), self->top.lines_above,
                    out);
}

static void close_table(Table *table) {
    TextTable *const self = (TextTable *)table;
    scanner_free(&self->scanner);
    window_free(&self->window);
    arena_free(&self->arena);
    free(self);
}

Status text_table_open(Runtime *runtime, const InputFile *file, int fd, const InputOptions *options,
                       Table **table, Error *err) {
    static const TableFunctions FUNCTIONS = {.begin = begin,
                                             .next = next,
                                             .load = load,
                                             .origin = origin,
                                             .describe = describe,
                                             .close = close_table};
    TextTable *const self = calloc(1, sizeof *self);
    if (!self) {
        close(fd);
        return fail_memory(err);
    }
    self->table.functions = &FUNCTIONS;
    self->runtime = runtime;
    self->file = file;
    self->window.keeps_end_mark = options->lines;
    const StreamSource source = {file->path, fd, file->is_pipe, file->size, options->encoding};
    Status status = stream_open(&source, &self->window.stream, err);
    status = status == OK
                 ? top_read(runtime, file, options, &self->window, &self->arena, &self->top, err)
                 : status;
    if (status != OK) {
        close_table(&self->table);
        return status;
    }
    self->table.schema = self->top.found.schema;
    self->ending =
        (Ending){.runtime = runtime,
                 .file = file,
                 .found = &self->top.found,
                 .data_offset = self->top.data_offset,
                 .has_totals = self->top.is_job_output ? CHOICE_NO : options->has_totals};
    self->is_converted = converted_piece_suits(&self->window, file);
    self->table.schema.is_stream =
        !stream_facts(self->window.stream).can_seek && !self->is_converted;
    *table = &self->table;
    return OK;
}

TextBlock text_table_block(const Table *table) {
    const Scanner *const scanner = &((const TextTable *)table)->scanner;
    Text bytes = {scanner->index.text, scanner->size};
    /* With its line end the last row needs no slow path. */
    bytes.size += !scanner->layout->dialect.lines && is_line_break(bytes.data[bytes.size]);
    return (TextBlock){bytes, scanner->lines_before};
}

void text_table_pack_layout(const Table *table, Buffer *out) {
    fed_table_pack(&((const TextTable *)table)->top.found.layout, out);
}
