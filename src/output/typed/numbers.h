/* The values that cells in the plain style spell. */
#pragma once

#include "output/slice.h"

typedef enum NumberCells {
    CELLS_TEXT,    /* one has a leading zero, is no number, or is lost by the double it reads as */
    CELLS_NUMBERS, /* all are numbers */
    CELLS_PLAIN /* and each prints as its cell, but for zeros that end a fraction or a sign of zero
                 */
} NumberCells;

/* Reads `cells` into `values`, in the slice's scratch arena, unless they are CELLS_TEXT. */
Status numbers_read(Slice *slice, const Vector *cells, Vector *values, NumberCells *kind,
                    Error *err);
