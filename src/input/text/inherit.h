/* Passing the first file's layout on to later files that are shaped like it. */
#pragma once

#include "input/text/layout.h"

/* What Schema.layout holds for a text file. */
typedef struct Notes {
    char format[4];
    Dialect dialect;
    char decimal;
    bool has_header;
    bool has_stray_quotes;
    bool has_footer;
    uint32_t cells;
} Notes;

/* False if the job's first file is this one, or is not text. */
bool inherit_notes(const InputOptions *options, Notes *notes);
Status inherit_leave_notes(Findings *found, Arena *arena, Error *err);
/* Takes the first file's layout if this one has its header or none, and the whole sample reads
 * without a fault in its styles. That costs at most a scan of the sample, far less than a search.
 */
Status inherit_layout(const LayoutRequest *request, Arena *arena, Findings *found, bool *fits,
                      Error *err);
