/* HDF5's types of single values. */
#pragma once

#include "input/hdf5/spec.h"

/* Sets a column's form, and what belongs to it, from the type of its values. */
Status types_describe(ColumnSpec *column, hid_t type, Error *err);
/* Takes a signed integer's bits as unsigned. */
void types_drop_sign(ColumnSpec *column);
/* The library's name for what an odd type is converted to. */
hid_t types_native(Machine machine);
