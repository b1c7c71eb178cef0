/* A slice's column as the elements of its dataset. */
#pragma once

#include "output/hdf5/layout.h"
#include "output/slice.h"

/* Appends the column, whose values are of `type`, to `out`, which holds whole elements. Text of
 * variable length is given as strings that end in NUL. */
Status encode_column(Slice *slice, uint32_t column, Type type, Layout layout, Buffer *out,
                     Error *err);
