/* Finding the cells of regular rows of text. The rules are those of input/text/record.h; a scan
 * stops before the first row that it cannot vouch for. */
#pragma once

#include "kernel/isa.h"

/* Each of the first four takes all that those before it take, and is slower. */
typedef enum ScanMode {
    SCAN_PLAIN,       /* rows end in one LF, and hold no quote or blank */
    SCAN_PADDED,      /* blanks, and quotes that open no cell */
    SCAN_LINES,       /* any line ends, and empty lines */
    SCAN_QUOTED,      /* quoted cells */
    SCAN_BLANKS,      /* runs of blanks separate cells, which may be quoted */
    SCAN_WORDS,       /* each run of bytes that are not white space is a row */
    SCAN_WHOLE_LINES, /* each line is a row, even an empty one */
    SCAN_MODES
} ScanMode;

/* In these modes a cell begins right after the end of the one before, so only ends are listed. */
static inline bool scan_lists_only_ends(ScanMode mode) {
    return mode <= SCAN_PADDED;
}

/* What the rows may hold. */
typedef enum ScanTrait {
    TRAIT_BLANKS = 1,  /* or quotes that open no cell */
    TRAIT_PADDING = 2, /* a blank at the edge of a cell, outside or inside its quotes */
    TRAIT_QUOTES = 4,
    TRAIT_INNER_QUOTES = 8, /* a cell that needs more than its outer quotes taken off */
    TRAIT_INITIAL = 16,     /* a cell that begins with Scan.initial */
    TRAIT_NON_ASCII = 32,
    TRAIT_BARE_ROWS = 64 /* of only separators and blanks, which the caller must drop */
} ScanTrait;

enum { SCAN_SLACK = 1280 }; /* entries past the last row's that a scan may write */

typedef struct Scan {
    const char *text;
    uint32_t from, to; /* a row starts at `from`; the rows found end before `to` */
    /* 0 for none. Only SCAN_QUOTED and SCAN_BLANKS stop at a comment or an escape. */
    char separator, quote, comment, escape;
    char initial;
    bool has_strays;  /* later modes take those quotes only with this, and are slower for it */
    uint32_t cells;   /* in each row */
    uint32_t density; /* a guess at the cells in 64 bytes, which matters only for speed */
    uint32_t most_rows;
    /* These receive each cell's place in `text`. Where only ends are listed, ends[-1] must be one
     * less than `from`. */
    uint32_t *begins, *ends;
    uint32_t traits; /* are added to */
} Scan;

typedef struct ScanKernels {
    /* Returns the number of rows. Reads READ_PAD bytes past `to`, which must be more of the
     * text or zeros. */
    uint32_t (*find_rows[SCAN_MODES])(Scan *scan);
} ScanKernels;

KERNEL_DECLARE(ScanKernels, scan);
