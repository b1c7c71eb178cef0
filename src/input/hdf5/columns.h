/* What the job is told of a table's columns. */
#pragma once

#include "input/hdf5/reader.h"

/* Applies --type to the specs: a field may then hold text where its spec gives numbers, which are
 * to be printed. Strings are sampled for dates and numbers only if the job names them, since any
 * other column is merely copied, or with `types_all`. */
Status columns_schema(const TableSpec *table, bool types_all, Schema *schema, Error *err);
