/* Writes this rank's rows to datasets whose layouts are known.
 *
 * Elements are gathered into blocks. A block of an uncompressed dataset is written in place by the
 * rank that made it. Compressed chunks and text of variable length go to rank 0 as parcels. */
#pragma once

#include "output/backlog.h"
#include "output/hdf5/file.h"
#include "output/slice.h"

typedef struct Columns Columns;

/* Collective. This rank has `rows` rows. The schema and the layouts outlive the columns, which are
 * to be freed also after a failure. */
Status columns_open(Runtime *runtime, Target *target, const OutputSchema *schema,
                    const Layout *layouts, uint64_t rows, bool compress, Columns **columns,
                    Error *err);
Status columns_add(Columns *self, Slice *slice, Error *err);
/* Collective. */
Status columns_commit(Columns *self, Status so_far, Error *err);
void columns_free(Columns *self); /* NULL is fine */
