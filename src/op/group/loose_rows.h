/* Rows that are kept as they came, in codes, because their groups are too small on this rank to be
 * worth a partial result each. Zero-initialise it. */
#pragma once

#include "io/spool.h"
#include "op/group/row_words.h"

enum { SKETCH_BITS = 8 };

typedef struct LooseRows {
    Spool *spool; /* made for the first row */
    uint64_t count;
    /* The keys' hashes are dealt into so many parts, and each part keeps its largest. */
    uint64_t sketch[1 << SKETCH_BITS];
    Text unread;
} LooseRows;

/* Adds the listed rows, or all for NULL. */
Status loose_rows_add(LooseRows *loose, Runtime *runtime, uint32_t key_count,
                      const CodedRows *coded, const uint32_t *rows, uint32_t count, Error *err);
/* How many distinct keys they have, within about a tenth if there are thousands. */
uint64_t loose_rows_groups(const LooseRows *loose);

/* The next rows, and none at the end. After that, reading starts again; taking leaves no rows. */
Status loose_rows_read(LooseRows *loose, CodedRows *coded, Error *err);
Status loose_rows_take(LooseRows *loose, CodedRows *coded, Error *err);
void loose_rows_clear(LooseRows *loose);
