/* Which rows a piece of a file stands for. */
#pragma once

#include "input/hdf5/spec.h"

/* The rows *begin..*end, cut between chunks. The cuts are the same whichever columns are read. */
Status slices_rows(const TableSpec *table, const Piece *piece, uint64_t file_size, uint64_t *begin,
                   uint64_t *end, Error *err);
