/* Column names for formats in which each must be different. */
#pragma once

#include "output/output.h"

/* A name that is taken gets _2, _3, ... With `for_hdf5`, / becomes _ and a name that cannot be a
 * link's becomes the column's position, as c3. A name that needs no change never gets one. */
Status names_make_unique(const OutputSchema *schema, bool for_hdf5, Arena *arena,
                         const char ***names, Error *err);
