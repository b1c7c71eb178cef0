/* The values that cells in the plain style spell. */
#pragma once

#include "output/slice.h"

/* Reads `cells` into `values`, in the slice's scratch arena. `*all_read` is false if one is no
 * number, or is lost by the double that it reads as. */
Status numbers_read(Slice *slice, const Vector *cells, Vector *values, bool *all_read, Error *err);
