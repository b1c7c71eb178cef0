/* Turns away, on their raw keys, most rows of a batch that cannot be among the first k of all. */
#pragma once

#include "op/ranker.h"

/* Start it as {spec, isa}. */
typedef struct Screen {
    const RankSpec *spec;
    Isa isa;
    bool has_bound; /* for the first key, and not a missing one */
    Number bound;
    UInt128 text_bound;
    /* The bound as the lowest score that passes, in the storage and scale of the last batch. */
    bool has_floor;
    Storage storage;
    int32_t scale;
    Int128 floor;
} Screen;

/* `key` is a sort key that k earlier rows match or beat. */
void screen_set_bound(Screen *screen, Text key);
/* Lists the rows that may still win, rising, and returns how many there are. `rows` has room for
 * BATCH_ROWS + VECTOR_PAD. */
uint32_t screen_rows(Screen *screen, Batch keys, uint32_t *rows);
