/* Choosing the dialect that splits a sample most evenly. */
#pragma once

#include "input/text/sample.h"

/* Leaves `sample` split by the dialect found. */
void separator_find(const LayoutRequest *request, Sample *sample);
/* Whether a file is called .tsv and yet is split by something else. It may be one column. */
bool separator_belies_name(const char *path, char separator);
