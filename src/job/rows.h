/* The values of a frame's slots for some rows of the current block. A slot is worked out when it is
 * first asked for, and only for the rows that are left by then. */
#pragma once

#include "input/cursor.h"
#include "job/frame.h"
#include "op/row_codec.h"

enum {
    /* After --where, after bad rows, and to the rows that may win. */
    MAX_NARROWINGS = 3,
    ROW_LIST = BATCH_ROWS + VECTOR_PAD,
    /* A position is the rank above the row's number within its slice, so it follows input order. */
    POSITION_BITS = 43
};

static inline uint64_t row_position(const Runtime *runtime, uint64_t row) {
    return (uint64_t)runtime->rank << POSITION_BITS | row;
}

/* Why a row of the block is bad. */
typedef struct Flaw {
    uint32_t row;
    uint32_t slot; /* NO_SLOT for the wrong number of cells */
    Excerpt cell;
    bool needs_decimal_mark;
} Flaw;

typedef struct Rows {
    const Frame *frame;
    Cursor *cursor;
    uint32_t count;
    const uint32_t *in_block; /* each row's place in the block; NULL when that is its own */

    struct SlotState *states;
    const Vector **values;   /* per slot, as programs want them */
    const Vector **gathered; /* the batches that rows_batch() gave */
    size_t gathered_count;
    uint64_t selection; /* counts rows_select() calls, to tell stale values */
    uint32_t narrowings;
    uint32_t in_earlier[MAX_NARROWINGS][ROW_LIST]; /* each row's place before each narrowing */
    uint32_t places[ROW_LIST];

    const char **matches; /* each selected row's match in a join, as RowCodec wrote it */
    RowCodec *match_codec;
    Batch decoded;
    uint64_t decoded_selection;
    uint32_t decoded_narrowings;

    /* The bad rows found so far in the block. */
    uint32_t bad_count;
    uint8_t is_bad[BATCH_ROWS];
    Flaw first_flaw;
    Flaw first_invalid; /* text that is not UTF-8, if its slot is not NO_SLOT */
    Vector parsed;
    Arena arena;
} Rows;

/* `batch_room` bounds the slots in all the batches asked for under one selection. */
Status rows_create(const Frame *frame, size_t batch_room, RowCodec *match_codec, Rows **rows,
                   Error *err);
void rows_free(Rows *rows); /* NULL is fine */

/* Starts on the cursor's block, with its broken rows marked bad and none selected. */
void rows_start_block(Rows *rows, Cursor *cursor);
/* Forgets all values. `in_block` and `matches` (or NULL) must last as long as the selection. */
void rows_select(Rows *rows, const uint32_t *in_block, uint32_t count, const char **matches);
/* Keeps only these rows, which rise. Vectors given earlier stay valid. */
void rows_narrow(Rows *rows, const uint32_t *kept, uint32_t count);
/* Takes the bad rows out of a list of rows, and gives how many are left. */
uint32_t rows_without_bad(const Rows *rows, uint32_t *list, uint32_t count);

Status rows_get(Rows *rows, uint32_t slot, const Vector **vector, Error *err);
Status rows_batch(Rows *rows, const SlotList *list, Batch *batch, Error *err);

static inline uint32_t rows_place(const Rows *rows, uint32_t row) {
    return rows->in_block ? rows->in_block[row] : row;
}
