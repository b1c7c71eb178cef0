/* What the command says of itself: in a terminal, in its man page and to the shell. */
#pragma once

#include <stdio.h>

#define HELP_SYNOPSIS "[mpirun -np N] mpimr COMMAND [OPTION...] INPUT..."
#define HELP_SUMMARY "MapReduce for HDF5 and delimited text, with the same result at any rank count"
#define HELP_INPUTS                                                                            \
    "An INPUT is a file, a folder, a quoted glob, or - for standard input. A column goes by\n" \
    "its name, or by its position as 6 or c6."

typedef struct CommandHelp {
    const char *name;
    const char *synopsis;
    const char *summary;
    const char *examples;
} CommandHelp;

enum { HELP_COMMAND_COUNT = 6 };
extern const CommandHelp HELP_COMMANDS[HELP_COMMAND_COUNT];

/* Help on one command, or on all if `command` is none of them. */
void help_print(FILE *out, const char *command);
