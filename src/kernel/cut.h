/* Cutting one column's cells out of scanned text, and checks on such text. All of these may read
 * READ_PAD bytes past a text's end. */
#pragma once

#include "kernel/isa.h"

/* Row r's cell is text[begins[r * stride] + shift] up to text[ends[r * stride]]. A shift, of 1,
 * says that `begins` is `ends` - 1. */
typedef struct CellPlaces {
    const char *text;
    const uint32_t *begins, *ends;
    uint32_t stride, shift;
} CellPlaces;

typedef struct CutKernels {
    /* The cells of `rows`, or for NULL of the first `count` rows. Unless `quote` is 0, a cell that
     * begins with it is known to end with it too, and loses both. Says whether any did. */
    bool (*cut)(const CellPlaces *places, const uint32_t *rows, uint32_t count, char quote,
                const char **texts, uint32_t *sizes);
    /* The first row from `from` on whose cell has `byte` first or second, or `count`. */
    uint32_t (*find_initial)(const CellPlaces *places, uint32_t from, uint32_t count, char byte);
    /* Takes spaces and tabs off both ends. */
    void (*trim)(const char **texts, uint32_t *sizes, uint32_t count);
    /* Takes `quote` off the cells that have it at both ends, and says whether any did. */
    bool (*unwrap)(const char **texts, uint32_t *sizes, uint32_t count, char quote);
    /* The first cell from `from` on that holds `a` or `b`, or `count`. */
    uint32_t (*find_holding)(const char *const *texts, const uint32_t *sizes, uint32_t from,
                             uint32_t count, char a, char b);
    bool (*any_empty)(const uint32_t *sizes, uint32_t count);
    void (*mark_empty)(const uint32_t *sizes, uint32_t count, uint8_t *missing);

    /* Each CR, and each LF that follows no CR. It reads one byte before the text. */
    uint64_t (*count_lines)(Text text);
    /* Whether any byte is not ASCII, or is one of the four. */
    bool (*holds_any)(Text text, const char bytes[4]);
    /* For text between two ASCII bytes. It reads three bytes before the text, and may be false
     * because of them. */
    bool (*is_utf8)(Text text);
} CutKernels;

KERNEL_DECLARE(CutKernels, cut);
