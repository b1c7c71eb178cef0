/* Headers that come again, as in files joined by cat. */
#pragma once

#include "input/text/layout.h"

/* Sets which rows the scanner passes over as repeats of `header`, which has a cell per column. */
Status repeats_watch(const Text *header, Findings *found, Arena *arena, Error *err);
