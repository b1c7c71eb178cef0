/* A slice's column as an array of elements. */
#pragma once

#include "output/slice.h"
#include "output/typed/layout.h"

/* Appends the column, whose values are of `type`, to `out`, which holds whole elements. Text of
 * variable length is given as strings that end in NUL. */
Status encode_column(Slice *slice, uint32_t column, Type type, Layout layout, Buffer *out,
                     Error *err);
