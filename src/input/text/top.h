/* Reading the top of a file of text: the lines to skip, and the sample that shows its layout. */
#pragma once

#include "input/text/layout.h"
#include "input/text/window.h"

/* Zero-initialise it. */
typedef struct Top {
    Findings found;
    bool is_job_output;
    uint64_t lines_above;             /* the header, or the rows if there is none */
    uint64_t data_offset, data_lines; /* before the rows */
} Top;

/* Moves a new window to the first row, and gives the notices. What is found lives in `arena`. */
Status top_read(Runtime *runtime, const InputFile *file, const InputOptions *options,
                Window *window, Arena *arena, Top *top, Error *err);
