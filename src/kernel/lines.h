/* Joining cells of text into lines, and finding the cells that cannot stand there as they are. */
#pragma once

#include "kernel/isa.h"

/* One column. Each text is followed by READ_PAD readable bytes. */
typedef struct Cells {
    const char **texts;
    uint32_t *sizes;
    Text after; /* joined on after each cell; padded likewise */
} Cells;

typedef enum Unusual {
    UNUSUAL_IN_CSV,    /* holds a comma, a quote or a line break */
    UNUSUAL_IN_TSV,    /* the same, with a tab for the comma */
    UNUSUAL_IN_JSON,   /* holds a quote, a backslash or a byte below 0x20 */
    UNUSUAL_IN_C,      /* holds a NUL */
    UNUSUAL_ON_SCREEN, /* holds a byte that is not printable ASCII */
    /* Is not empty, nor -?(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+]?[0-9]+)? within 32 bytes. */
    UNUSUAL_AS_NUMBER
} Unusual;

typedef struct LineKernels {
    /* Lists the rows whose cell is unusual, rising, and returns how many there are. */
    uint32_t (*find)(Cells cells, uint32_t rows, Unusual unusual, uint32_t *found);
    /* Writes the rows one after the other, and returns the end. It may scribble on READ_PAD more
     * bytes. */
    char *(*join)(const Cells *columns, uint32_t count, uint32_t rows, char *out);
    /* How many bytes are `separator`, a quote or a line break. */
    uint64_t (*count_delimiting)(Text text, char separator);
    /* The sum of `sizes`, and their largest. */
    uint64_t (*measure)(const uint32_t *sizes, uint32_t rows, uint32_t *largest);
} LineKernels;

KERNEL_DECLARE(LineKernels, lines);
