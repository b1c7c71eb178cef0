/* The best k numbers of an array in this rank's memory. Local. */
#pragma once

#include "kernel/peaks.h"

typedef struct Candidate {
    int64_t score;
    uint64_t index;
} Candidate;

typedef struct ArrayTop ArrayTop;

/* It takes all its memory now, so that finding cannot fail. NULL if there is too little. */
ArrayTop *array_top_create(Isa isa, size_t k);
void array_top_free(ArrayTop *top); /* NULL is fine */

/* Returns how many there are, at most k. They come best first, and last until the next call. Ties
 * go to the lower index, and NaN never counts. */
size_t array_top_find(ArrayTop *top, Contest contest, size_t count, const Candidate **best);
