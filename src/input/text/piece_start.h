/* Guessing where the first record of a piece begins, without reading what comes before. */
#pragma once

#include "input/text/layout.h"
#include "input/text/window.h"

/* Moves the window to the first record from `offset` on, or to the gap before it. The guess can be
 * wrong only where a quoted cell holds a line break. */
Status piece_start_guess(Window *window, const Layout *layout, uint64_t offset, Error *err);
