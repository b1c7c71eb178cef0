/* A piece of a file that is converted to UTF-8 as it is read. No rank knows where its text lies in
 * the whole, so the file is cut at lines, and a piece's start and stop count from those cuts. */
#pragma once

#include "input/text/layout.h"
#include "input/text/window.h"

/* Whether a file is one to be read so. */
bool converted_piece_suits(const Window *window, const InputFile *file);
/* Moves a window that has read only the sample to the piece's first record, or to the gap before
 * it. `has_text` is false for a piece with nothing to read. */
Status converted_piece_enter(Window *window, const Layout *layout, const InputFile *file,
                             const Piece *piece, bool *has_text, Error *err);
/* An offset in the window as Extent.start, and as Extent.stop. */
uint64_t converted_piece_start(uint64_t offset);
uint64_t converted_piece_stop(const Window *window, uint64_t offset);
