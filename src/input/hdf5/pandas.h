/* What the two kinds of pandas store share. */
#pragma once

#include "input/hdf5/pickle.h"
#include "input/hdf5/spec.h"

/* The attribute NAME + SUFFIX, which PyTables may have pickled; NULL if there is none. */
Status pandas_attribute(const Node *node, const char *name, const char *suffix,
                        const Pickled **value, Error *err);
/* The same as a name; `otherwise` if it is absent, None or an object. */
Status pandas_name(const Node *node, const char *name, const char *suffix, const char *otherwise,
                   const char **text, Error *err);
/* Sets how the column is decoded, from pandas' word for its type and the store's encoding. */
Status pandas_decode(ColumnSpec *column, const Node *store, const char *kind, Error *err);
/* Gives the columns from `start` on, which one block holds, its names; NULL ones are left alone. */
Status pandas_rename(TableSpec *table, uint32_t start, Names names, Error *err);
/* Renames an unnamed index, as pandas does, where a column is called "index" too. */
void pandas_name_index(TableSpec *table);
