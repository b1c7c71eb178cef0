/* A table over arrays in the caller's memory. Its last two columns are _rank and _index. */
#pragma once

#include "input/table.h"
#include "kernel/elements.h"

typedef struct NamedArray {
    const char *name;
    mpimr_array array;
} NamedArray;

/* `arrays`, at least one, outlive the table. */
Status array_table_open(Runtime *runtime, const NamedArray *arrays, uint32_t count, Table **table,
                        Error *err);

/* How the elements of an array lie, if its description makes sense. */
Status array_layout(const NamedArray *named, Strided *elements, Machine *type, Error *err);
