/* Column names that come from outside a file: from --names, or a job output folder's _header. */
#pragma once

#include "input/text/layout.h"

/* Sets the request's names and is_job_output. They live in `arena`. */
Status given_names_read(const InputFile *file, Arena *arena, LayoutRequest *request, Error *err);
