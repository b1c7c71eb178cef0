/* What the job is told of a table's columns. */
#pragma once

#include "input/hdf5/reader.h"

/* Applies --type to the specs, and samples strings to see whether they hold dates or numbers. A
 * field may then hold text where its spec gives numbers: those are to be printed. */
Status columns_schema(const TableSpec *table, Schema *schema, Error *err);
