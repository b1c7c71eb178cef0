/* Tables inside HDF5 files. */
#pragma once

#include "input/table.h"

/* Whether the open regular file has HDF5's signature, at its start or after a user block. */
Status hdf5_is_file(int fd, const InputFile *file, bool *is_hdf5, Error *err);

/* Opens the table that the file or the options name, or the only one. Where it is absent the schema
 * has no columns, and there is a notice. `file` and `options` outlive the table. */
Status hdf5_table_open(Runtime *runtime, const InputFile *file, const InputOptions *options,
                       Table **table, Error *err);

/* Appends all that `info` says of a file: each table with its columns, and a command to try. */
Status hdf5_describe(Runtime *runtime, const InputFile *file, const InputOptions *options,
                     Buffer *out, Error *err);
