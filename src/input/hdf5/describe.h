/* The words of `info`. */
#pragma once

#include "input/hdf5/spec.h"

/* How a column is stored, as a phrase; nothing for one that is not stored. */
void describe_storage(const ColumnSpec *column, Buffer *out);
