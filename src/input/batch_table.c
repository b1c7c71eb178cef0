#include "input/batch_table.h"

static Status begin(Table *table, const Piece *piece, const bool *wanted, Error *err) {
    (void)table, (void)piece, (void)wanted, (void)err;
    return OK;
}

static Status next(Table *table, const Cutoff *cutoff, RowBlock *block, Error *err) {
    (void)cutoff;
    BatchTable *const self = (BatchTable *)table;
    TRY(self->next(self->context, &self->batch, err));
    block->rows = self->batch.rows;
    table->extent.done += block->rows;
    return OK;
}

static Status load(Table *table, uint32_t column, const uint32_t *rows, uint32_t count, Vector *out,
                   Error *err) {
    const Vector *const from = ((const BatchTable *)table)->batch.columns[column];
    if (rows) {
        return vector_gather(out, from, rows, count, err);
    }
    vector_view(out, from);
    out->rows = count;
    return OK;
}

static void close_nothing(Table *table) {
    (void)table;
}

Status batch_table_open(void *context, Table **table, Error *err) {
    (void)err;
    static const TableFunctions FUNCTIONS = {
        .begin = begin, .next = next, .load = load, .close = close_nothing};
    *table = &((BatchTable *)context)->table;
    (*table)->functions = &FUNCTIONS;
    return OK;
}
