/* Typed columns in memory, for callers of the library. */
#include "comm/comm.h"
#include "output/typed/encode.h"
#include "output/typed/survey.h"

#include <stdlib.h>

typedef struct OwnedTable {
    mpimr_table table;
    Arena arena; /* everything that the table points to */
} OwnedTable;

typedef struct MemoryWriter {
    Writer writer;
    Survey survey;
    OwnedTable *owned;
    mpimr_column *columns;
    Buffer elements;
} MemoryWriter;

void output_table_free(const mpimr_table *table) {
    OwnedTable *const owned = (OwnedTable *)table;
    if (owned) {
        arena_free(&owned->arena);
        free(owned);
    }
}

static Status begin(Writer *writer, Error *err) {
    return survey_begin(&((MemoryWriter *)writer)->survey, writer, err);
}

static Status add(Writer *writer, Error *err) {
    return survey_add(&((MemoryWriter *)writer)->survey, writer, err);
}

/* Missing rows go in a mask, so they do not change a column's type. */
static Layout layout_of(const MemoryWriter *self, uint32_t column) {
    const Findings findings = {.facts = self->survey.facts[column] & ~(uint64_t)FACT_MISSING};
    return layout_choose(findings, self->writer.schema->fields[column].type, 0);
}

static Status make_table(MemoryWriter *self, Error *err) {
    static const mpimr_type TYPES[] = {
        [TYPE_TEXT] = MPIMR_TEXT,       [TYPE_BOOL] = MPIMR_UINT8,
        [TYPE_INT8] = MPIMR_INT8,       [TYPE_INT16] = MPIMR_INT16,
        [TYPE_INT32] = MPIMR_INT32,     [TYPE_INT64] = MPIMR_INT64,
        [TYPE_UINT8] = MPIMR_UINT8,     [TYPE_UINT16] = MPIMR_UINT16,
        [TYPE_UINT32] = MPIMR_UINT32,   [TYPE_UINT64] = MPIMR_UINT64,
        [TYPE_FLOAT32] = MPIMR_FLOAT32, [TYPE_FLOAT64] = MPIMR_FLOAT64};
    const OutputSchema *const schema = self->writer.schema;
    const size_t rows = self->survey.rows;
    OwnedTable *const owned = self->owned = calloc(1, sizeof *owned);
    self->columns = owned ? arena_array(&owned->arena, schema->count, sizeof(mpimr_column)) : NULL;
    if (!self->columns) {
        return fail_memory(err);
    }
    owned->table = (mpimr_table){rows, schema->count, self->columns};
    for (uint32_t i = 0; i < schema->count; i++) {
        const Layout layout = layout_of(self, i);
        const size_t width = layout.type == TYPE_TEXT ? sizeof(mpimr_bytes) : layout.width;
        self->columns[i] = (mpimr_column){
            .name = arena_string(&owned->arena, text_of(schema->fields[i].name)),
            .values = {TYPES[layout.type], arena_array(&owned->arena, rows, width), rows, 0}};
        if (!self->columns[i].name || !self->columns[i].values.data) {
            return fail_memory(err);
        }
    }
    return OK;
}

static Status copy_mask(MemoryWriter *self, uint32_t column, size_t first, Error *err) {
    const Vector *const vector = &self->writer.slice.columns[column];
    mpimr_column *const to = &self->columns[column];
    if (!vector->missing) {
        return OK;
    }
    if (!to->missing && !(to->missing = arena_array(&self->owned->arena, to->values.count, 1))) {
        return fail_memory(err);
    }
    memcpy((uint8_t *)to->missing + first, vector->missing, vector->rows);
    return OK;
}

static Status copy_values(MemoryWriter *self, uint32_t column, size_t first, Error *err) {
    Slice *const slice = &self->writer.slice;
    const Type type = self->writer.schema->fields[column].type;
    const Layout layout = layout_of(self, column);
    void *const values = (void *)self->columns[column].values.data;
    if (layout.type != TYPE_TEXT) {
        self->elements.size = 0;
        TRY(encode_column(slice, column, type, layout, &self->elements, err));
        memcpy((char *)values + first * layout.width, self->elements.data, self->elements.size);
        return OK;
    }
    Cells cells;
    TRY(slice_print(slice, column, type, &cells, err));
    for (uint32_t row = 0; row < slice->rows; row++) {
        const char *const copy = arena_string(&self->owned->arena, cells_at(cells, row));
        if (!copy) {
            return fail_memory(err);
        }
        ((mpimr_bytes *)values)[first + row] = (mpimr_bytes){copy, cells.sizes[row]};
    }
    return OK;
}

static Status fill_table(MemoryWriter *self, Error *err) {
    Slice *const slice = &self->writer.slice;
    TRY(make_table(self, err));
    for (size_t first = 0; first < self->survey.rows; first += slice->rows) {
        TRY(stash_take(&self->survey.stash, slice, err));
        for (uint32_t i = 0; i < slice->count; i++) {
            TRY(copy_mask(self, i, first, err));
            TRY(copy_values(self, i, first, err));
        }
    }
    return OK;
}

static Status commit(Writer *writer, Error *err) {
    MemoryWriter *const self = (MemoryWriter *)writer;
    Runtime *const runtime = writer->runtime;
    comm_combine(runtime, COMBINE_OR, self->survey.facts, writer->schema->count);
    Status status = stash_close(&self->survey.stash, err);
    if (writer->options->everywhere) {
        self->survey.rows = comm_sum(runtime, self->survey.rows);
        status = backlog_share(&self->survey.stash.records, status, err);
    }
    TRY(comm_agree(runtime, status == OK ? fill_table(self, err) : status, err));
    writer->table = &self->owned->table;
    self->owned = NULL;
    return OK;
}

static void release(Writer *writer) {
    MemoryWriter *const self = (MemoryWriter *)writer;
    output_table_free(self->owned ? &self->owned->table : writer->table);
    stash_free(&self->survey.stash);
    buffer_free(&self->elements);
}

const WriterFunctions MEMORY_WRITER = {
    .size = sizeof(MemoryWriter), .begin = begin, .add = add, .commit = commit, .release = release};
