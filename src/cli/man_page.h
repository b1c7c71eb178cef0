#pragma once

#include <stdio.h>

/* mpimr(1), as roff. */
void man_page_print(FILE *out);
