/* The common spellings of numbers and dates, many cells at a time. A cell that a kernel accepts has
 * the value that base/cell.h gives it; the rest are left to that parser. */
#pragma once

#include "base/number.h"
#include "base/type.h"
#include "kernel/isa.h"

/* A byte that says what a cell's 64-bit value is: an integer with that many decimals, or else... */
enum {
    TAG_DECIMALS = 0x1f,
    TAG_REAL = 0x20,                    /* the bits of a double */
    TAG_WIDE = TAG_REAL | TAG_DECIMALS, /* nothing, since the number does not fit */
    TAG_MISSING = 0x40,                 /* zero */
    TAG_UNREAD = 0x80                   /* zero */
};

/* For any tag but TAG_WIDE. */
static inline void tagged_number(uint8_t tag, int64_t value, Number *number) {
    const int64_t real_bits = tag == TAG_REAL ? value : 0;
    number->coefficient = value ^ real_bits;
    memcpy(&number->real, &real_bits, sizeof real_bits);
    number->scale = tag & TAG_DECIMALS;
    number->is_real = tag == TAG_REAL;
}

/* All four arrays are padded as a Vector's are. */
typedef struct CellRun {
    const char *const *texts;
    const uint32_t *sizes;
    int64_t *values;
    uint8_t *tags;
    uint32_t count;
} CellRun;

typedef struct TagSummary {
    uint8_t any; /* the bits of all the tags */
    uint8_t least;
    uint8_t most_decimals;
} TagSummary;

typedef struct CellKernels {
    /* Digits with a minus sign and a decimal mark, both optional. */
    void (*read_decimals)(const CellRun *run, char mark);
    /* The same, more slowly, with an optional exponent. */
    void (*read_scientific)(const CellRun *run, char mark);
    /* Decimals without a sign, in thousands unless `group` is NUL. */
    void (*read_magnitudes)(const CellRun *run, char mark, char group);
    /* Dates in digits with a full year, and a time to the second or microsecond. */
    void (*read_dates)(const CellRun *run, DateOrder order);
    TagSummary (*summarize)(const uint8_t *tags, uint32_t count);
    /* Lists the rows with TAG_UNREAD, and returns their number. */
    uint32_t (*list_unread)(const uint8_t *tags, uint32_t count, uint32_t *rows);
    void (*mark_missing)(const uint8_t *tags, uint32_t count, uint8_t *missing);
    /* Gives all values the most decimals that any has. False, and no change, if one overflows. */
    bool (*rescale)(const CellRun *run, TagSummary summary);
} CellKernels;

KERNEL_DECLARE(CellKernels, cell_values);

/* Picks the kernel by a few cells. A wrong choice costs only time. */
static inline void cell_values_read_numbers(const CellKernels *kernels, const CellRun *run,
                                            char mark) {
    bool has_exponents = false;
    for (uint32_t row = 0; row < run->count; row += 1 + run->count / 8) {
        const uint32_t size = run->sizes[row];
        for (uint32_t at = size > 5 ? size - 5 : 0; at + 1 < size; at++) {
            has_exponents |= (run->texts[row][at] | 0x20) == 'e';
        }
    }
    (has_exponents ? kernels->read_scientific : kernels->read_decimals)(run, mark);
}
