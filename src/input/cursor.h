/* Walks one rank's slice a block at a time, showing every file under the shared schema. Local. */
#pragma once

#include "input/inputs.h"

/* How a job uses a column; each way has its own refusal. */
enum { USE_ANY = 1, USE_NUMBER = 2, USE_DATE = 4, USE_ORDER = 8 };

typedef struct Cursor {
    /* The caller's. */
    Inputs *inputs;
    const uint8_t *uses; /* per column of the shared schema; NULL for none */
    bool uses_all;       /* so a column that only a later file has would be lost */
    Cutoff cutoff;
    uint64_t next_wanted; /* after a first scan, parts that end before this row are not opened */

    bool is_dealt; /* its blocks come from anywhere, and `row` counts from the top of the input */

    /* The current block. */
    RowBlock block;
    uint64_t row;      /* of its first row, within the slice */
    uint64_t part_row; /* the same within the part */
    size_t part;
    Table *table;

    uint64_t done; /* bytes of the parts before this one */
    Extent first_extent, last_extent;
    Stamp stamp;
    Buffer own_columns; /* uint32_t per shared column */
    Buffer wanted;      /* bool per own column */
    Vector unprinted;

    /* Where a failure lies. The lines of the slices before this one are known only later. */
    bool has_fault;
    uint64_t fault_line;
    uint64_t fault_row;
} Cursor;

Status column_check_use(const Column *column, uint8_t use, Error *err);

/* Opens the next part, as cursor_next() does. It leaves `table` NULL if that has nothing to give.
 */
Status cursor_enter_part(Cursor *cursor, Error *err);
/* `block.rows` is 0 at the end. */
Status cursor_next(Cursor *cursor, Error *err);
void cursor_close(Cursor *cursor);

/* As TableFunctions.load, with text wherever the shared schema promises it. */
Status cursor_load(Cursor *cursor, uint32_t column, const uint32_t *rows, uint32_t count,
                   Vector *out, Error *err);
/* As TableFunctions.peek; `out` has no bytes where that gives none. */
Status cursor_peek_numbers(Cursor *cursor, uint32_t column, StoredNumbers *out, Error *err);
/* How the current file spells a column's cells. */
const CellStyle *cursor_style(const Cursor *cursor, uint32_t column);
const InputFile *cursor_file(const Cursor *cursor);
/* Of a row of the block. A binary format gives no bytes. */
RowOrigin cursor_origin(Cursor *cursor, uint32_t row);
/* Has the failure that is about to be returned start with this row's file and line. */
void cursor_blame(Cursor *cursor, uint32_t row);
