/* Finding where a line begins in a file that is not UTF-8, without converting it. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* How an encoding spells CR and LF: as one byte among zeros. */
typedef struct LineBreaks {
    uint32_t size; /* 0 unless every such unit is a line break, after which converting can begin */
    uint32_t byte; /* where the one byte is */
} LineBreaks;

LineBreaks line_breaks_of(const char *encoding);
/* Moves `offset` to just after the next CR or LF, or to `size`. */
Status line_breaks_pass(LineBreaks breaks, int fd, const char *path, uint64_t size,
                        uint64_t *offset, Error *err);
