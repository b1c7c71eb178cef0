/* Choosing the dialect that splits a sample most evenly. */
#pragma once

#include "input/text/sample.h"

/* Leaves `sample` split by the dialect found. */
void separator_find(const LayoutRequest *request, Sample *sample);
