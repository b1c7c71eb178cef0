/* HDF5. A dataset's type and length must be known before its first row is written, so all rows are
 * surveyed first, and then come again from a stash or from the caller. */
#include "comm/comm.h"
#include "output/hdf5/columns.h"
#include "output/typed/survey.h"

typedef struct Hdf5Writer {
    Writer writer;
    Survey survey;
    Layout *layouts;
    Columns *columns; /* once the survey is over */
} Hdf5Writer;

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

static Status begin(Writer *writer, Error *err) {
    Hdf5Writer *const self = (Hdf5Writer *)writer;
    self->layouts = arena_array(&writer->arena, writer->schema->count, sizeof *self->layouts);
    return self->layouts ? survey_begin(&self->survey, writer, err) : fail_memory(err);
}

static Status add(Writer *writer, Error *err) {
    Hdf5Writer *const self = (Hdf5Writer *)writer;
    if (self->columns) {
        return columns_add(self->columns, &writer->slice, err);
    }
    TRY(survey_add(&self->survey, writer, err));
    for (uint32_t i = 0; i < writer->slice.count; i++) {
        const bool may_be_words = writer->slice.columns[i].storage == STORE_TEXT &&
                                  self->survey.facts[i] & FACT_NO_NUMBER;
        TRY(may_be_words ? refuse_nul(writer, i, err) : OK);
    }
    return OK;
}

static Status end_survey(Writer *writer, Error *err) {
    Hdf5Writer *const self = (Hdf5Writer *)writer;
    Runtime *const runtime = writer->runtime;
    const OutputSchema *const schema = writer->schema;
    comm_combine(runtime, COMBINE_OR, self->survey.facts, schema->count);
    comm_combine(runtime, COMBINE_MAX, self->survey.widest, schema->count);
    comm_combine(runtime, COMBINE_SUM, self->survey.bytes, schema->count);
    const uint64_t rows = comm_sum(runtime, self->survey.rows);
    for (uint32_t i = 0; i < schema->count; i++) {
        self->layouts[i] =
            layout_choose(survey_findings(&self->survey, i), schema->fields[i].type, rows);
    }
    return columns_open(runtime, writer->sink->target, schema, self->layouts, self->survey.rows,
                        writer->options->compress, &self->columns, err);
}

static Status replay(Hdf5Writer *self, Error *err) {
    Slice *const slice = &self->writer.slice;
    TRY(stash_close(&self->survey.stash, err));
    for (;;) {
        TRY(stash_take(&self->survey.stash, slice, err));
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
    stash_free(&self->survey.stash);
}

const WriterFunctions HDF5_WRITER = {.size = sizeof(Hdf5Writer),
                                     .begin = begin,
                                     .add = add,
                                     .end_rehearsal = end_survey,
                                     .commit = commit,
                                     .release = release};
