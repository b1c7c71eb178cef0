/* What a job was asked to do, before any input is looked at. */
#pragma once

#include "expr/expr.h"
#include "input/array_table.h"
#include "input/gen/gen_table.h"
#include "job/session.h"
#include "output/output.h"

typedef enum Command {
    COMMAND_TOPN,
    COMMAND_GROUPBY,
    COMMAND_SORT,
    COMMAND_CONVERT,
    COMMAND_INFO,
    COMMAND_GEN,
    COMMAND_MAPREDUCE
} Command;

typedef struct OrderOption {
    const char *column;
    bool descending;
} OrderOption;

typedef struct JoinKeyOption {
    const char *left, *right;
} JoinKeyOption;

typedef struct Options {
    Command command;
    const char *command_name;
    Buffer paths;  /* const char * */
    Buffer arrays; /* NamedArray */
    mpimr_mapreduce mapreduce;

    uint64_t limit;
    Buffer order;            /* OrderOption */
    Buffer groups;           /* const char * */
    Buffer select;           /* const char * */
    Buffer aggregates, lets; /* NamedExpr */
    const Expr *where, *having;
    bool ties, distinct;

    const char *join_path;
    bool is_left_join;
    Buffer join_keys;  /* JoinKeyOption */
    Buffer join_names; /* const char * */

    InputOptions input;      /* its lists are kept in these three */
    Buffer names;            /* const char * */
    Buffer types;            /* TypeOption */
    Buffer nulls;            /* NullOption */
    const char *text_option; /* the name of one that was given and needs a text input */

    OutputOptions output;
    GenOptions gen;
    bool skips_bad_rows, fails_bad_rows;
    const char *rejects_path, *stats_path;
    Resources resources;
    bool shows_stats, is_quiet;

    Buffer typed; /* the options and inputs as shell words, to suggest a command */
    Arena arena;
} Options;

Status options_init(Options *options, const char *command, Error *err);
Status options_set(Options *options, const char *name, const char *value, Error *err);
Status options_add_path(Options *options, const char *path, Error *err);
Status options_set_array(Options *options, const char *name, mpimr_array array, Error *err);
/* What can be checked once all are given. */
Status options_check(Options *options, Error *err);
void options_free(Options *options);
