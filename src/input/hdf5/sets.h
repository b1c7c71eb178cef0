/* The columns of a group that can share rows: those of one length, on one dimension scale. */
#pragma once

#include "input/hdf5/spec.h"

typedef struct Sets {
    TableSpec *items; /* each also has the columns that fit any rows */
    uint32_t count;
} Sets;

Status sets_split(const TableSpec *table, Sets *sets, Error *err);
/* Leaves the set that has the columns named by the job, or the only one. */
Status sets_choose(TableSpec *table, Error *err);
uint64_t sets_rows(const TableSpec *set);
