/* What attributes say of a dataset's values: the CF conventions of NetCDF, and NumPy's times. */
#pragma once

#include "input/hdf5/spec.h"

/* Missing values, packing, signedness and time units, from the column's dataset. */
Status conventions_apply(ColumnSpec *column, Error *err);
/* Makes an int64 column a time if `dtype` is like datetime64[us] or timedelta64. */
void conventions_numpy_time(ColumnSpec *column, const char *dtype);
