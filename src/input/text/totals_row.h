/* Telling a row of totals at the end of a file, as spreadsheets have, from a row of data. */
#pragma once

#include "input/text/layout.h"
#include "input/text/window.h"

enum {
    TOTALS_TAIL_BYTES = 16 << 10, /* it begins no further from the end */
    TOTALS_MOST_BYTES = 64 << 20, /* of rows that are read once more, to add them up */
    TOTALS_MOST_COLUMNS = 8
};

/* A last row that looks like totals. */
typedef struct TotalsRow {
    uint64_t offset;
    Excerpt line;
    bool has_label;      /* it begins with a word such as Total; else it holds only numbers */
    bool has_only_label; /* nothing follows that word in its cell */
    bool is_bare;        /* it has no other text */
    bool has_gap;        /* it is bare where the rows have text, dates or numbers of their own */
    uint32_t count;
    struct {
        uint32_t column;
        Number value;
    } numbers[TOTALS_MOST_COLUMNS];
} TotalsRow;

/* Looks in the end of a file's rows, which lies at `offset` and follows a byte that can be read. */
Status totals_row_find(const Findings *found, Text tail, uint64_t offset, TotalsRow *row,
                       bool *is_found, Error *err);
/* CHOICE_YES for totals, CHOICE_NO for data, or CHOICE_AUTO if only the user can tell. `above`
 * stands at the first row, or is NULL if the rows cannot be read again. */
Status totals_row_judge(const TotalsRow *row, const Findings *found, Isa isa, Window *above,
                        Choice *verdict, Error *err);
