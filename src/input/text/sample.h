/* The first records of a file, as one dialect splits them. */
#pragma once

#include "base/buffer.h"
#include "input/text/layout.h"

enum { MOST_TITLE_ROWS = 100 };

typedef struct SampleRow {
    uint32_t begin;
    Record record;
} SampleRow;

/* Zero-initialise it. A failed allocation sticks until sample_check(). */
typedef struct Sample {
    Dialect dialect;
    Text text;
    const SampleRow *rows; /* none is blank */
    uint32_t count;
    uint32_t body;     /* the rows before this one are the leading lines that begin with # */
    RecordState state; /* of the record after the rows */
    uint32_t stop;     /* where that record begins */
    uint32_t width;    /* the commonest number of cells in the body */
    uint32_t filled;   /* how many of those any row fills */
    bool has_rule;     /* a line such as ---+--- follows the body's first row */
    Buffer memory, spans, cells;
    Arena arena;
    bool has_failed;
} Sample;

void sample_split(Sample *sample, const LayoutRequest *request, Dialect dialect, uint32_t from);
/* A row's cells, less its first `skipped` bytes. The array lasts until the next call, and the cells
 * until the next split. */
const Text *sample_cells(Sample *sample, uint32_t row, uint32_t skipped, uint32_t *count);
Text sample_line(const Sample *sample, uint32_t row);
/* Whether a line that begins with # looks like nothing but a comment. */
bool sample_is_remark(Text line);
Status sample_check(const Sample *sample, Error *err);
void sample_free(Sample *sample);
