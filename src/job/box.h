/* For a formula or a condition of float columns: a range for each column, such that a row inside
 * all of them cannot reach a bound. A condition reaches 1 where it is true. */
#pragma once

#include "input/cursor.h"
#include "job/frame.h"

enum { MAX_BOX_COLUMNS = 8 };

typedef struct Box {
    uint32_t count; /* 0 if the key is no such formula */
    uint32_t columns[MAX_BOX_COLUMNS];
    Range ranges[MAX_BOX_COLUMNS];

    const Frame *frame;
    uint32_t key;
    bool is_descending;
    uint32_t loaded[MAX_BOX_COLUMNS]; /* the columns' slots */
    Buffer derived;                   /* uint32_t: those that lead from them to the key, falling */
    Buffer slot_ranges;
    Vector sample;
} Box;

/* Call box_free() also after a failure. */
Status box_open(Box *box, const Frame *frame, uint32_t key, bool is_descending, Error *err);
/* Sets the ranges, as wide as the bound allows around the values of the cursor's block. */
Status box_fit(Box *box, Cursor *cursor, double bound, bool *is_found, Error *err);
void box_free(Box *box);
