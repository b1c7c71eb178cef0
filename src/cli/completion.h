#pragma once

#include <stdio.h>

/* A script that has bash complete mpimr's commands and options. */
void completion_print(FILE *out);
