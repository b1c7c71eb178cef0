/* A small table in memory, and a scope over it, for running expressions without a job. */
#pragma once

#include "expr/expr.h"

enum { EXPR_TABLE_COLUMNS = 16, EXPR_TABLE_READINGS = READ_TEXT + 1 };

typedef struct ExprColumn {
    const char *name;
    Type type;
    const char *cells; /* each ends in "|" */
} ExprColumn;

typedef struct ExprTable {
    const ExprColumn *columns; /* up to one without a name */
    Isa isa;
    uint32_t batch_rows; /* 0 for as many as a batch holds */
    bool is_wide;        /* numbers come as STORE_NUMBER even where they could be narrowed */
} ExprTable;

typedef struct ExprOutcome {
    Buffer values;   /* printed, each ending in "|", with "?" for a missing one */
    Buffer readings; /* "name:how " for each column and aggregate that the compiler asked for */
    Type type;
} ExprOutcome;

/* A cell that is not what its reading needs comes as missing. An aggregate comes as the first
 * column. Fails if a result breaks the rules of vectors. */
Status expr_table_run(const ExprTable *table, const char *text, Reading reading,
                      ExprOutcome *outcome, Error *err);
void expr_outcome_free(ExprOutcome *outcome);
