/* Merges the ranks' top-K lists by MPI_Reduce. */
#pragma once

#include "op/cut.h"

/* Collective. Each rank's `list` holds its winners in order. If the merged list is small enough,
 * `*is_merged` is set, and it replaces rank 0's list and empties the others. Else all lists keep
 * their records. */
Status list_reduce(Runtime *runtime, Status so_far, const RankSpec *spec, Pile *list,
                   bool *is_merged, Error *err);
