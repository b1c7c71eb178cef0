/* Where the cells of a block of rows lie in its text. */
#pragma once

#include "base/runtime.h"
#include "base/vector.h"
#include "input/text/record.h"
#include "kernel/cut.h"

/* Zero-initialise it and set the first three members. */
typedef struct CellIndex {
    const Dialect *dialect;
    Isa isa;
    uint32_t cells; /* entries for each row */

    const char *text;
    uint32_t rows, most_rows;
    uint32_t traits;      /* of ScanTrait */
    bool lists_only_ends; /* see scan_lists_only_ends() */
    uint32_t *begins, *ends;
    Arena arena; /* for cells that had to be rewritten */
} CellIndex;

/* Makes room, once, for as many rows as suit the cache, but no more than `most_rows`. */
Status cell_index_reserve(CellIndex *index, uint64_t most_rows, Error *err);
void cell_index_clear(CellIndex *index, const char *text);
CellPlaces cell_index_places(const CellIndex *index, uint32_t column, uint32_t first_row);
/* The trimmed, unquoted cells of `rows`, or for NULL of the first `count` rows at `places`. */
Status cell_index_cut(CellIndex *index, CellPlaces places, const uint32_t *rows, uint32_t count,
                      Vector *out, Error *err);
/* As typed. */
Text cell_index_raw(const CellIndex *index, uint32_t row, uint32_t column);
void cell_index_free(CellIndex *index);
