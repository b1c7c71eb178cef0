#include "input/text/fed_table.h"

#include "base/pack.h"
#include "input/text/scanner.h"
#include "input/text/text_table.h"

#include <stdlib.h>

typedef struct FedTable {
    Table table;
    Arena arena;
    Layout layout;
    Window window;
    Scanner scanner;
} FedTable;

void fed_table_pack(const Layout *layout, Buffer *out) {
    buffer_append(out, layout, sizeof *layout);
    for (uint32_t i = 0; layout->repeated && i < layout->columns; i++) {
        buffer_append(out, &layout->repeated[i].size, sizeof(size_t));
        buffer_append(out, layout->repeated[i].data, layout->repeated[i].size);
    }
}

static Status unpack_layout(FedTable *self, Text packed, Error *err) {
    const char *at = arena_string(&self->arena, packed);
    if (!at) {
        return fail_memory(err);
    }
    unpack_bytes(&at, &self->layout, sizeof self->layout);
    if (!self->layout.repeated) {
        return OK;
    }
    Text *const cells = arena_array(&self->arena, self->layout.columns, sizeof *cells);
    for (uint32_t i = 0; cells && i < self->layout.columns; i++) {
        unpack_bytes(&at, &cells[i].size, sizeof(size_t));
        cells[i].data = at;
        at += cells[i].size;
    }
    self->layout.repeated = cells;
    return cells ? OK : fail_memory(err);
}

static Status begin(Table *table, const Piece *piece, const bool *wanted, Error *err) {
    (void)table, (void)piece, (void)wanted, (void)err;
    return OK;
}

static Status next(Table *table, const Cutoff *cutoff, RowBlock *block, Error *err) {
    (void)cutoff;
    return scanner_next(&((FedTable *)table)->scanner, block, err);
}

static Status load(Table *table, uint32_t column, const uint32_t *rows, uint32_t count, Vector *out,
                   Error *err) {
    return scanner_load(&((FedTable *)table)->scanner, column, rows, count, out, err);
}

static void origin(Table *table, uint32_t row, RowOrigin *found) {
    scanner_origin(&((FedTable *)table)->scanner, row, found);
}

static void close_table(Table *table) {
    FedTable *const self = (FedTable *)table;
    scanner_free(&self->scanner);
    arena_free(&self->arena);
    free(self);
}

Status text_table_open_fed(Runtime *runtime, const InputFile *file, const Schema *schema,
                           Text layout, Table **table, Error *err) {
    static const TableFunctions FUNCTIONS = {
        .begin = begin, .next = next, .load = load, .origin = origin, .close = close_table};
    FedTable *const self = calloc(1, sizeof *self);
    if (!self) {
        return fail_memory(err);
    }
    self->table = (Table){.functions = &FUNCTIONS, .schema = *schema};
    self->window = (Window){.at = EMPTY_TEXT, .end = EMPTY_TEXT, .is_last = true};
    self->scanner = (Scanner){.path = file->path,
                              .layout = &self->layout,
                              .window = &self->window,
                              .isa = runtime->isa,
                              .end = UINT64_MAX,
                              .most_bytes = UINT64_MAX};
    const Status status = unpack_layout(self, layout, err);
    if (status != OK) {
        close_table(&self->table);
        return status;
    }
    *table = &self->table;
    return OK;
}

void text_table_feed(Table *table, TextBlock block) {
    FedTable *const self = (FedTable *)table;
    self->window.at = block.bytes.data;
    self->window.end = block.bytes.data + block.bytes.size;
    self->window.end_offset = block.bytes.size;
    self->scanner.lines = block.lines_before;
}
