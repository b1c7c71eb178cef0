/* Exact quantiles with linear interpolation. */
#pragma once

#include "op/group/exact.h"
#include "op/keys/codes.h"

/* `weight` of the way from the value at `index` in rising order to the next one. */
typedef struct QuantilePlace {
    uint64_t index;
    Number weight;
} QuantilePlace;

static inline bool place_is_between(QuantilePlace place) {
    return place.weight.coefficient != 0;
}

/* Among `count` values, at least one. */
QuantilePlace quantile_place(Workspace *work, Number fraction, uint64_t count);
/* Exact if both are and it fits 38 digits, else rounded once; a date is cut to nine decimals. */
Number quantile_between(Workspace *work, Number lower, Number upper, Number weight, Type type);
/* Reorders the codes, at least one. */
Number quantile_of_codes(Workspace *work, Coding coding, int64_t *codes, size_t count,
                         Number fraction, Type type, uint64_t *random);
