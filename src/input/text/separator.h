/* Choosing the dialect that splits a sample most evenly. */
#pragma once

#include "input/text/sample.h"

/* Leaves `sample` split by the dialect found. */
void separator_find(const LayoutRequest *request, Sample *sample);
/* Whether a sample that was split may well be one column, which has no separator to show it. */
bool separator_is_doubtful(const LayoutRequest *request, Sample *sample, bool has_header);
