/* Each way of storing a table. A layout adds the node's columns to an empty spec, and names itself.
 */
#pragma once

#include "input/hdf5/spec.h"

typedef Status Layout(TableSpec *table, Node *node, Error *err);

Layout layout_group, layout_array, layout_pandas_fixed, layout_pandas_table, layout_vaex,
    layout_anndata;

/* The part that a dataset plays among those beside it. */
typedef enum Role {
    ROLE_NONE,   /* a single value, or a NetCDF dimension without values */
    ROLE_COLUMN, /* one or more columns of its group */
    ROLE_SCALE,  /* a column that is also a dimension scale */
    ROLE_GRID,   /* columns of its group, but better seen as an array over its scales */
    ROLE_TABLE   /* a table of its own */
} Role;

Status layout_role(const Node *dataset, Role *role, Error *err);
/* The columns that the job names; past its first file, as that file calls them. */
Status layout_used_names(Hdf5File *file, Names *used, Error *err);
/* Whether one of those may be a column of the dataset with this name. */
bool layout_is_named(Names used, const char *name);
