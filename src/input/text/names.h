/* The names of a text file's columns. */
#pragma once

#include "input/table.h"

/* Whether the job names a column by one of `cells`. Positions do not count. */
bool names_are_used(const InputOptions *options, const Text *cells, uint32_t count);
/* The highest position that the job uses, from 1, or 0. */
uint32_t names_last_position(const InputOptions *options);
/* Makes `columns` columns called by `names`: c3 for the third if it has no name, and sal_2 for the
 * second sal. NULL gives a schema without names. */
Status names_make_schema(const Text *names, uint32_t name_count, uint32_t columns, Arena *arena,
                         Schema *schema, Error *err);
