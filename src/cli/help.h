#pragma once

#include <stdio.h>

/* Help on one command, or on all if `command` is none of them. */
void help_print(FILE *out, const char *command);
