#include "op/row_bytes.h"

static void add_sizes(uint64_t *restrict totals, const uint32_t *restrict sizes, uint32_t count) {
    for (uint32_t row = 0; row < count; row++) {
        totals[row] += sizes[row];
    }
}

Status row_bytes_begin(RowBytes *bytes, Batch batch, uint32_t columns, size_t fixed,
                       size_t per_byte, Error *err) {
    uint64_t text_sizes[BATCH_ROWS];
    bool has_text = false;
    for (uint32_t column = 0; column < columns; column++) {
        if (batch.columns[column]->storage == STORE_TEXT) {
            memset(text_sizes, 0, has_text ? 0 : batch.rows * sizeof *text_sizes);
            add_sizes(text_sizes, batch.columns[column]->sizes, batch.rows);
            has_text = true;
        }
    }
    uint64_t total = 0;
    for (uint32_t row = 0; has_text && row < batch.rows; row++) {
        total += text_sizes[row];
    }
    fixed += ROW_BYTES_SLACK;
    char *next = buffer_room(&bytes->memory, batch.rows * fixed + total * per_byte);
    if (!next) {
        return fail_memory(err);
    }
    bytes->count = batch.rows;
    for (uint32_t row = 0; row < batch.rows; row++) {
        bytes->rows[row].data = bytes->ends[row] = next;
        next += fixed + (has_text ? text_sizes[row] * per_byte : 0);
    }
    return OK;
}

const Text *row_bytes_end(RowBytes *bytes) {
    const uint32_t count = bytes->count;
    for (uint32_t row = 0; row < count; row++) {
        bytes->rows[row].size = (size_t)(bytes->ends[row] - bytes->rows[row].data);
    }
    return bytes->rows;
}

void row_bytes_free(RowBytes *bytes) {
    buffer_free(&bytes->memory);
}
