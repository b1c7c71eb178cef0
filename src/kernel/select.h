/* Finding the rows of a batch that may be among the best. A row's score is its value as an integer
 * that orders alike, exclusive-or `flip`: 0 when large values win, and all ones when small ones do.
 * Arrays have a vector's padding. */
#pragma once

#include "base/number.h"
#include "kernel/isa.h"

enum { MAXIMA_STEP = 8 };

/* A coarse score: the upper half of a double's place. */
static inline uint32_t grade_of(int64_t ordered) {
    return (uint32_t)((uint64_t)ordered >> 32) ^ UINT32_C(1) << 31;
}

typedef struct SelectKernels {
    /* These list in `rows`, rising, the rows that are not missing and score at least `floor`, and
     * return how many there are. Reals score by ordered_real(), and text by ordered_prefix(). */
    uint32_t (*ints)(const int64_t *values, const uint8_t *missing, uint32_t count, int64_t flip,
                     int64_t floor, uint32_t *rows);
    uint32_t (*reals)(const double *values, const uint8_t *missing, uint32_t count, int64_t flip,
                      int64_t floor, uint32_t *rows);
    uint32_t (*texts)(const char *const *texts, const uint32_t *sizes, uint32_t count, int64_t flip,
                      UInt128 floor, uint32_t *rows);

    /* The scores of rising `rows`. NaN gets INT64_MIN, and no integer gets less than one more. */
    void (*score_ints)(const int64_t *values, const uint32_t *rows, uint32_t count, int64_t flip,
                       int64_t *scores);
    void (*score_reals)(const double *values, const uint32_t *rows, uint32_t count, int64_t flip,
                        int64_t *scores);
    /* maxima[i] is the highest of the scores at i, i + width, i + 2 * width, and so on. `width` is
     * a multiple of MAXIMA_STEP, and at most `count`. */
    void (*maxima)(const int64_t *scores, uint32_t count, uint32_t width, int64_t *maxima);

    /* The grade_of() each value times `factor`, raised past any error of rounding. */
    void (*int_grades)(const int64_t *values, uint32_t count, double factor, uint32_t *grades);
    void (*real_grades)(const double *values, uint32_t count, double factor, uint32_t *grades);
} SelectKernels;

KERNEL_DECLARE(SelectKernels, select);
