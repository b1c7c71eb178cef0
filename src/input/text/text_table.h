/* Delimited text, compressed or not, from a file or a pipe. */
#pragma once

#include "input/table.h"

/* Finds the layout from the first rows. It takes over `fd`, on failure too. `file` and `options`
 * outlive the table. */
Status text_table_open(Runtime *runtime, const InputFile *file, int fd, const InputOptions *options,
                       Table **table, Error *err);

/* Whole records, which another rank can read in this one's place. */
typedef struct TextBlock {
    Text bytes;
    uint64_t lines_before;
} TextBlock;

/* The current block of a table from text_table_open(). */
TextBlock text_table_block(const Table *table);
/* Appends what text_table_open_fed() needs to know of such a table, free of pointers. */
void text_table_pack_layout(const Table *table, Buffer *out);

/* A table that reads only what it is fed. `file` and the columns of `schema` outlive it. */
Status text_table_open_fed(Runtime *runtime, const InputFile *file, const Schema *schema,
                           Text layout, Table **table, Error *err);
/* next() then gives the block's rows, and after them none until it is fed again. Eight line feeds
 * stand before the bytes and READ_PAD zeros after them. */
void text_table_feed(Table *table, TextBlock block);
