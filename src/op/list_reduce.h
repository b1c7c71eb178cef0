/* Merges the ranks' top-K lists by MPI_Reduce. */
#pragma once

#include "op/cut.h"

/* Collective. On the way in, `*is_final` says whether `list` holds just this rank's winners, in
 * order. On the way out it says whether that was so on all ranks and the merged list is small
 * enough: it has then replaced rank 0's list, and the others are empty. Else all lists keep their
 * records. */
Status list_reduce(Runtime *runtime, Status so_far, const RankSpec *spec, Pile *list,
                   bool *is_final, Error *err);
