/* Stored strings to vectors. */
#pragma once

#include "input/hdf5/reader.h"

/* As UTF-8 without padding; empty strings and the column's fill are missing. */
Status texts_load(Reader *reader, ColumnSpec *column, Rows rows, Vector *out, Error *err);
