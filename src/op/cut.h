/* The limit, --ties and --distinct, applied to ranked records in order.
 *
 * A ranked record's key is its group's sort key, the sort key of its values, and its position. With
 * groups it ends in the size of the first of these. */
#pragma once

#include "op/pile.h"
#include "op/ranker.h"
#include "op/sorter.h"

enum { GROUP_SIZE_BYTES = sizeof(uint32_t) };

/* Start it as {spec}. */
typedef struct Cut {
    const RankSpec *spec;
    Text last;      /* the key before; empty at the start */
    uint64_t count; /* rows, or distinct values, in its group so far */
    uint64_t ahead; /* those of them that rank strictly higher than it */
    bool keeps_all; /* of the records that cut_across_ranks() left on this rank */
    Buffer saved;
} Cut;

/* Without its position, so that it is equal for rows that tie. */
static inline Text ranked_values(const RankSpec *spec, Text key) {
    return (Text){key.data, key.size - POSITION_BYTES - (spec->group_count ? GROUP_SIZE_BYTES : 0)};
}

/* Whether the next record stays. Its key is padded, and must last until the next call. */
bool cut_keeps(Cut *cut, Text key);
/* Whether no later record can stay. */
bool cut_is_over(const Cut *cut);
/* Copies those of the next records, at most RECORD_BATCH, that stay into `kept`, which may be
 * `records`. They need not outlast the call. */
Status cut_records(Cut *cut, const Record *records, uint32_t *count, Record *kept, Error *err);
void cut_free(Cut *cut);

/* Collective: moves into `kept` the sorter's records that may stay, as far as this rank can tell,
 * and brings the new `cut` to where the lower ranks leave off. It then tells which do stay. */
Status cut_across_ranks(Runtime *runtime, Cut *cut, Sorter *sorter, Pile *kept, Error *err);
