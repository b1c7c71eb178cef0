/* Whole vectors of text cells to values. */
#pragma once

#include "base/runtime.h"
#include "base/vector.h"

/* Reads `cells` as numbers, or as dates if `type` is TYPE_DATE. With TYPE_BOOL, true and false
 * count as numbers too. Missing markers become missing. So do cells that spell no such value, and
 * their rows are listed, rising, in `bad`, which has room for BATCH_ROWS. */
Status cells_parse(Isa isa, const Vector *cells, Type type, const CellStyle *style, Vector *out,
                   uint32_t *bad, uint32_t *bad_count, Error *err);

/* Respells the cells of a number or date column in the plain style, for formats that have types:
 * "$1,250.50" becomes 1250.5, 17-DEC-80 becomes 1980-12-17 and NA becomes missing. Cells that are
 * plain already, have a leading zero or spell no value stay as typed, shared with `cells`. */
Status cells_respell(Isa isa, const Vector *cells, Type type, const CellStyle *style, Vector *out,
                     Error *err);
