/* Turns a piece of text into blocks of rows. It guesses nothing: the layout says what a row is. */
#pragma once

#include "input/text/cell_index.h"
#include "input/text/layout.h"
#include "input/text/window.h"
#include "kernel/scan.h"

/* Zero-initialise it, set the first group of members, and move the window to where a record or a
 * gap begins. */
typedef struct Scanner {
    const char *path;
    const Layout *layout;
    Window *window;
    Isa isa;
    uint64_t end;        /* records that begin here or later are left */
    uint64_t most_bytes; /* that it will scan at once, so that a small file takes little memory */
    uint64_t lines;      /* before the window's unused bytes */

    ScanMode mode;     /* for the next block */
    uint32_t run_rows; /* how many rows to try at once; few after a row that had to be redone */
    uint32_t density;  /* of the last block, as in Scan */
    bool has_strays;   /* likewise; since a row was seen to have one */
    Vector checked;

    /* The current block. */
    CellIndex index;
    uint32_t size;
    uint64_t lines_before;
    uint32_t counted_size, counted_lines; /* up to the last row whose line was asked for */
    Buffer broken;
    bool has_endless_row;
} Scanner;

/* Moves the window to the next record, or to the end of the text. */
Status scanner_skip_gap(Scanner *scanner, Error *err);
/* After the last block the window stands at the first record from `end` on. */
Status scanner_next(Scanner *scanner, RowBlock *block, Error *err);
Status scanner_load(Scanner *scanner, uint32_t column, const uint32_t *rows, uint32_t count,
                    Vector *out, Error *err);
void scanner_origin(Scanner *scanner, uint32_t row, RowOrigin *origin);
void scanner_free(Scanner *scanner);

Status scanner_fail_long_row(const char *path, uint64_t offset, Error *err);
