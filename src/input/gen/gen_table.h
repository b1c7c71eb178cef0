/* The generated tables. A row depends only on the options and its position. */
#pragma once

#include "input/table.h"

typedef struct GenOptions {
    const char *name; /* emp, numbers or groups */
    uint64_t rows;    /* at most INT64_MAX, like the keys */
    uint64_t seed;
    uint64_t keys; /* 0 for the table's default */
    double skew;   /* finite, and 0 or more */
} GenOptions;

/* A piece of this table counts rows, not bytes. */
Status gen_table_open(Runtime *runtime, const GenOptions *options, Table **table, Error *err);
