/* count_distinct, where it takes a second grouper to spread one group's values over all ranks.
 *
 * Texts are grouped by (keys, text), and those groups are counted like rows. Numbers go into sets
 * (see bag.h), and only a giant's are grouped again, by their hash. */
#pragma once

#include "op/group/giants.h"

Status distinct_plan_texts(Grouper *grouper, Error *err);
Status distinct_add_texts(Grouper *grouper, Batch keys, Batch values, Error *err);
/* It sends messages, but the status that it returns is this rank's alone. */
Status distinct_count_texts(Grouper *grouper, Status so_far, Error *err);

/* Collective, after giants_select(): turns the sizes of the giants' sets into numbers of distinct
 * values, and uses up their runs. */
Status distinct_count_giants(Giants *giants, Error *err);
