/* Stored numbers to vectors. */
#pragma once

#include "input/hdf5/reader.h"
#include "kernel/search.h"

/* With fill values missing and packing undone; labels, times and masks are the caller's. */
Status numbers_load(Reader *reader, const ColumnSpec *column, Rows rows, Vector *out, Error *err);

/* As TableFunctions.peek. */
Status numbers_peek(Reader *reader, const ColumnSpec *column, Rows rows, StoredNumbers *out,
                    Error *err);
/* The stored values that can pass the cutoff. False if the column cannot be searched as stored. */
bool numbers_interval(const ColumnSpec *column, const Cutoff *cutoff, Interval *interval);
/* Which of the rows is the first with a stored value in the interval; their count if none is. */
Status numbers_find(Reader *reader, const ColumnSpec *column, Rows rows, Interval interval,
                    uint32_t *found, Error *err);
