/* HDF5. A dataset's type and length must be known before its first row is written, so all rows are
 * surveyed first, and then come again from a stash or from the caller. */
#include "comm/comm.h"
#include "output/hdf5/columns.h"
#include "output/hdf5/numbers.h"
#include "output/hdf5/stash.h"
#include "output/writer.h"

typedef struct Hdf5Writer {
    Writer writer;
    uint64_t rows;
    Survey survey;
    Layout *layouts;
    Stash stash;
    Columns *columns; /* once the survey is over */
} Hdf5Writer;

static uint64_t survey_sizes(Hdf5Writer *self, uint32_t column, const uint32_t *sizes) {
    const Slice *const slice = &self->writer.slice;
    uint32_t widest = 0;
    const uint64_t bytes = lines_kernels(slice->isa)->measure(sizes, slice->rows, &widest);
    self->survey.widest[column] = max_u64(self->survey.widest[column], widest);
    self->survey.bytes[column] += bytes;
    return bytes;
}

static Status refuse_nul(const Writer *writer, uint32_t column, Error *err) {
    const Slice *const slice = &writer->slice;
    const Cells cells = {.texts = slice->columns[column].texts,
                         .sizes = slice->columns[column].sizes};
    uint32_t found[SLICE_ROWS];
    if (lines_kernels(slice->isa)->find(cells, slice->rows, UNUSUAL_IN_C, found)) {
        return fail_data(err, "%s: column %s: \"%s\" holds a NUL byte, where HDF5 text would end",
                         writer->sink->target->shown, writer->schema->fields[column].name,
                         text_excerpt(cells_at(cells, *found)).text);
    }
    return OK;
}

/* The cells must be kept in case the column ends up as text, unless their values print as them. */
static Status prefer_values(Slice *slice, uint32_t column, const Vector *values, uint64_t bytes,
                            Error *err) {
    const Vector cells = slice->columns[column];
    slice->columns[column] = *values;
    Cells printed;
    TRY(slice_print(slice, column, TYPE_NUMBER, &printed, err));
    if (lines_kernels(slice->isa)->measure(printed.sizes, slice->rows, &(uint32_t){0}) != bytes) {
        slice->columns[column] = cells;
    }
    return OK;
}

static Status survey_cells(Hdf5Writer *self, uint32_t column, Type type, Error *err) {
    Slice *const slice = &self->writer.slice;
    uint64_t *const facts = &self->survey.facts[column];
    const uint64_t bytes = survey_sizes(self, column, slice->columns[column].sizes);
    Vector values;
    NumberCells kind = CELLS_TEXT;
    if (type_is_number(type) && !(*facts & FACT_NO_NUMBER)) {
        TRY(numbers_read(slice, &slice->columns[column], &values, &kind, err));
    }
    if (kind == CELLS_TEXT) {
        *facts |= FACT_NO_NUMBER;
        return refuse_nul(&self->writer, column, err);
    }
    *facts |= layout_facts(slice->isa, &values, type);
    return kind == CELLS_PLAIN ? prefer_values(slice, column, &values, bytes, err) : OK;
}

static Status survey_column(Hdf5Writer *self, uint32_t column, Error *err) {
    Slice *const slice = &self->writer.slice;
    const Type type = self->writer.schema->fields[column].type;
    if (slice->columns[column].storage == STORE_TEXT) {
        return survey_cells(self, column, type, err);
    }
    if (type == TYPE_DATE) {
        Cells cells;
        TRY(slice_print(slice, column, type, &cells, err));
        survey_sizes(self, column, cells.sizes);
    }
    self->survey.facts[column] |= layout_facts(slice->isa, &slice->columns[column], type);
    return OK;
}

static Status begin(Writer *writer, Error *err) {
    Hdf5Writer *const self = (Hdf5Writer *)writer;
    const size_t count = writer->schema->count;
    uint64_t *const entries = arena_array(&writer->arena, 3 * count, sizeof *entries);
    self->layouts = arena_array(&writer->arena, count, sizeof *self->layouts);
    if (!entries || !self->layouts) {
        return fail_memory(err);
    }
    self->survey = (Survey){entries, entries + count, entries + 2 * count};
    self->stash.records = backlog_for(writer->runtime, writer->sink->target);
    return OK;
}

static Status add(Writer *writer, Error *err) {
    Hdf5Writer *const self = (Hdf5Writer *)writer;
    if (self->columns) {
        return columns_add(self->columns, &writer->slice, err);
    }
    for (uint32_t i = 0; i < writer->slice.count; i++) {
        TRY(survey_column(self, i, err));
    }
    self->rows += writer->slice.rows;
    return writer->is_rehearsal ? OK : stash_put(&self->stash, &writer->slice, err);
}

static Status end_survey(Writer *writer, Error *err) {
    Hdf5Writer *const self = (Hdf5Writer *)writer;
    Runtime *const runtime = writer->runtime;
    const OutputSchema *const schema = writer->schema;
    comm_combine(runtime, COMBINE_OR, self->survey.facts, schema->count);
    comm_combine(runtime, COMBINE_MAX, self->survey.widest, schema->count);
    comm_combine(runtime, COMBINE_SUM, self->survey.bytes, schema->count);
    const uint64_t rows = comm_sum(runtime, self->rows);
    for (uint32_t i = 0; i < schema->count; i++) {
        self->layouts[i] = layout_choose(&self->survey, i, schema->fields[i].type, rows);
    }
    return columns_open(runtime, writer->sink->target, schema, self->layouts, self->rows,
                        writer->compress, &self->columns, err);
}

static Status replay(Hdf5Writer *self, Error *err) {
    Slice *const slice = &self->writer.slice;
    TRY(stash_close(&self->stash, err));
    for (;;) {
        TRY(stash_take(&self->stash, slice, err));
        if (!slice->rows) {
            return OK;
        }
        TRY(columns_add(self->columns, slice, err));
    }
}

static Status commit(Writer *writer, Error *err) {
    Hdf5Writer *const self = (Hdf5Writer *)writer;
    TRY(self->columns ? OK : end_survey(writer, err));
    return columns_commit(self->columns, replay(self, err), err);
}

static void release(Writer *writer) {
    Hdf5Writer *const self = (Hdf5Writer *)writer;
    columns_free(self->columns);
    stash_free(&self->stash);
}

const WriterFunctions HDF5_WRITER = {.size = sizeof(Hdf5Writer),
                                     .begin = begin,
                                     .add = add,
                                     .end_rehearsal = end_survey,
                                     .commit = commit,
                                     .release = release};
