/* Delimited text, compressed or not, from a file or a pipe. */
#pragma once

#include "input/table.h"

/* Finds the layout from the first rows. It takes over `fd`, on failure too. `file` and `options`
 * outlive the table. */
Status text_table_open(Runtime *runtime, const InputFile *file, int fd, const InputOptions *options,
                       Table **table, Error *err);
