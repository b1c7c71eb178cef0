/* What one trimmed, unquoted cell of text spells. These need no padding after the cell. */
#pragma once

#include "base/number.h"
#include "base/text.h"
#include "base/type.h"

enum { CELL_LONGEST_MARKER = 4 };

/* Empty, or NA, N/A, #N/A, NaN, -NaN, null, None or \N in any letter case. */
bool cell_is_missing(Text cell);
/* Both are false for a missing cell. */
bool cell_to_number(Text cell, const CellStyle *style, Number *number);
bool cell_to_date(Text cell, const CellStyle *style, Number *seconds);
/* 1 for true and 0 for false, in any letter case. */
bool cell_to_boolean(Text cell, Number *number);
/* Whether a cell that is no number in `style` would be one if its marks were explained. */
bool cell_needs_decimal_mark(Text cell, const CellStyle *style);
/* As in 0150 or -007.5, but not in 0 or 0.5. */
bool cell_has_leading_zero(Text cell);
/* The sign of $ € £ ¥ % that stands where a number's unit would, or empty text. */
Text cell_unit(Text cell);
