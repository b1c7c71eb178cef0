/* One run of bytes for each row of a batch, written a column at a time. */
#pragma once

#include "base/vector.h"

/* Bytes that a writer may scribble on past the end of its row. */
enum { ROW_BYTES_SLACK = 16 };

/* Zero-initialise it. */
typedef struct RowBytes {
    Buffer memory;
    uint32_t count;
    char *ends[BATCH_ROWS]; /* where each row's next byte goes */
    Text rows[BATCH_ROWS];  /* set by row_bytes_end() */
} RowBytes;

/* Starts empty rows, each with room for `fixed` bytes and `per_byte` for each byte of its text. */
Status row_bytes_begin(RowBytes *bytes, Batch batch, uint32_t columns, size_t fixed,
                       size_t per_byte, Error *err);
/* The rows, each followed by READ_PAD readable bytes. */
const Text *row_bytes_end(RowBytes *bytes);
void row_bytes_free(RowBytes *bytes);
