/* Pairs the rows of a scan with their matches in a second input. The scanned rows never move: a
 * small right side is copied to every rank, and with a large one only the keys travel. */
#pragma once

#include "job/pass.h"
#include "op/hash_join.h"
#include "op/shuffle_join.h"

typedef struct Join {
    Inputs inputs;
    Frame frame;
    SlotList left_keys, right_keys;
    bool keeps_unmatched;

    RowCodec *payload_codec;
    Buffer no_match; /* a payload of missing values */
    HashJoin *copied;
    ShuffleJoin *shuffled;
    Pairs pairs;
} Join;

/* Whether a right side of this listing may turn out too large to copy, which takes two scans of the
 * left one. */
bool join_may_shuffle(const Runtime *runtime, const Listing *right);

/* Collective, after all binding: reads the right side. `left` is the frame of `left_inputs`. */
Status join_load(Join *join, Inputs *left_inputs, const Frame *left, const BadRows *bad_rows,
                 Error *err);
void join_free(Join *join);

/* Looks up the selected rows. Each join_select_next() then selects some of them again, once per
 * match, until it selects none. */
Status join_probe(Join *join, Rows *rows, Error *err);
Status join_select_next(Join *join, Rows *rows, Error *err);
