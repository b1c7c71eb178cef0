/* A text file's layout in words, for `info`. */
#pragma once

#include "input/text/layout.h"
#include "io/stream.h"

/* `lines_above` stand before the header, or before the rows if there is none. */
void describe_layout(const Findings *found, StreamFacts facts, uint64_t lines_above, Buffer *out);
