/* Writes a result that lies across the ranks, in rank order. It appears whole or not at all. */
#pragma once

#include "base/runtime.h"
#include "base/vector.h"

typedef enum OutputFormat {
    FORMAT_AUTO, /* from the path */
    FORMAT_TSV,
    FORMAT_CSV,
    FORMAT_JSONL,
    FORMAT_TABLE,
    FORMAT_HDF5,
    FORMAT_MEMORY, /* no path: see output_take_table() */
    FORMAT_RAW     /* no columns, only output_add_bytes(): for rejects and statistics */
} OutputFormat;

typedef struct OutputOptions {
    const char *path; /* NULL or "-" for standard output; a trailing / means a folder */
    OutputFormat format;
    bool overwrite;
    bool compress;
    bool force_header;
    bool omit_header;
    bool everywhere;           /* FORMAT_MEMORY gives every rank all rows, not just its own */
    const char *const *inputs; /* paths that must never be replaced; needed on rank 0 only */
    size_t input_count;
} OutputOptions;

/* It is copied, but what it points to must last until the commit. */
typedef struct OutputSchema {
    const Field *fields;
    uint32_t count;
    bool has_names;
    const char *signal; /* for HDF5's attribute, or NULL */
    /* Rank 0 may print rows as they come. Otherwise nothing shows before output_commit(). */
    bool may_stream;
    bool is_rehearsal; /* see output_wants_rehearsal() */
} OutputSchema;

typedef struct Output Output;

/* Collective, before any work: refuses an output that exists or cannot be written. */
Status output_open(Runtime *runtime, const OutputOptions *options, Output **output, Error *err);
/* Whether the format has types, so that cell fields must come through cells_respell(). */
bool output_is_typed(const Output *output);

/* Local. Beginning again drops what this rank added; rank 0 never does so. FORMAT_RAW takes NULL.
 */
Status output_begin(Output *output, const OutputSchema *schema, Error *err);
Status output_add(Output *output, Batch batch, Error *err);
Status output_add_bytes(Output *output, Text bytes, Error *err);
/* Local: the reader of a pipe has gone, which is no error, and further rows are dropped. */
bool output_is_abandoned(const Output *output);

/* Rows that are cheap to make twice can save a format that must see them all first from keeping a
 * copy. If it wants that, begin with `is_rehearsal`, add all rows, end the rehearsal, which is
 * collective, and add the very same rows again. */
bool output_wants_rehearsal(const Output *output);
Status output_end_rehearsal(Output *output, Status so_far, Error *err);

/* Collective. The first writes all that is left, and the second only renames it into place, so that
 * a job with several outputs can finish them all before it replaces any. */
Status output_commit(Output *output, Status so_far, Error *err);
Status output_publish(Output *output, Error *err);
/* Whether one would replace the other. Either may be NULL. */
bool output_overlaps(const Output *a, const Output *b);
/* Local. Removes whatever was not published. NULL is fine. */
void output_close(Output *output);

/* After committing FORMAT_MEMORY: hands over the result, which outlives the output. */
const mpimr_table *output_take_table(Output *output);
void output_table_free(const mpimr_table *table); /* NULL is fine */
