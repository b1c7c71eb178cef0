/* A table whose blocks are the batches that a function gives, such as the groups of a job. */
#pragma once

#include "input/table.h"

/* Gives no rows at the end. */
typedef Status BatchFunction(void *context, Batch *batch, Error *err);

typedef struct BatchTable {
    Table table; /* the caller sets its schema */
    BatchFunction *next;
    void *context;
    Batch batch;
} BatchTable;

/* An OpenFunction (see inputs.h) whose context is a BatchTable. */
Status batch_table_open(void *context, Table **table, Error *err);
