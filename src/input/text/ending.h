/* Where a file's rows end: at the end of its text, or before a row of totals. */
#pragma once

#include "input/text/layout.h"
#include "input/text/window.h"

/* Zero-initialise it and set the first group of members. */
typedef struct Ending {
    Runtime *runtime;
    const InputFile *file;
    const Findings *found;
    uint64_t data_offset; /* of the first row */
    Choice has_totals;    /* as the user says */
    bool is_long;         /* past TOTALS_MOST_BYTES, whatever its offsets say */

    bool is_known;
    uint64_t offset; /* of the row of totals, or 0 if there is none */
    bool is_unsure;
    Excerpt line;
} Ending;

/* Finds it if that is possible and matters to a reader that stops at `end`. `window` stands at the
 * first row, or in a stream that cannot seek anywhere up to ending_limit(). */
Status ending_find(Ending *ending, const Window *window, uint64_t end, Error *err);
/* Records that begin before this offset are rows. Until the end is known, the last ones in the
 * window are held back. */
uint64_t ending_limit(const Ending *ending, const Window *window);
/* For the one reader that has come to a row of totals: gives the notice, or fails if unsure. */
Status ending_report(const Ending *ending, Error *err);
