/* Finding the tables in a file, and the layout of each. */
#pragma once

#include "input/hdf5/spec.h"

/* The paths of all tables, each once however many links lead to it. */
Status catalog_list(Hdf5File *file, Names *paths, Error *err);
/* The table at a node, with every set of its columns. */
Status catalog_describe(Node *node, TableSpec *table, Error *err);
/* The table that the input or the options name, or NULL. */
const char *catalog_choice(const InputFile *input, const InputOptions *options);
