/* Aggregates by key: partial results on each rank, a shuffle, and a merge. */
#pragma once

#include "base/aggregate.h"
#include "base/runtime.h"
#include "base/vector.h"

typedef struct Aggregate {
    AggregateKind kind;
    uint32_t arguments[2]; /* indexes among the value columns; aggregates may share one */
    Number fraction;       /* of a quantile */
    const char *text;      /* as typed, for messages */
} Aggregate;

/* It and its arrays outlive the grouper. */
typedef struct GroupSpec {
    const Field *keys; /* with none there is exactly one group, even of no rows */
    uint32_t key_count;
    /* Only count, count_distinct, min and max get text. A column that only count() uses may come in
     * any storage. Dates go to those and to quantiles. */
    const Type *values;
    uint32_t value_count;
    const Aggregate *aggregates;
    uint32_t aggregate_count;
} GroupSpec;

typedef struct Grouper Grouper;

/* The type of an aggregate's result, given that of its first argument. */
Type aggregate_type(AggregateKind kind, Type argument);

Status grouper_create(Runtime *runtime, const GroupSpec *spec, Grouper **grouper, Error *err);
void grouper_free(Grouper *grouper); /* NULL is fine */

/* Local: it sends nothing. Both batches have the same `rows`, even with no columns. */
Status grouper_add(Grouper *grouper, Batch keys, Batch values, Error *err);
/* Collective. */
Status grouper_finish(Grouper *grouper, Status so_far, Error *err);
/* Local: this rank's groups in key order, which follow the lower ranks' groups. The columns are the
 * keys, then the aggregates. No rows at the end. A total past 38 digits fails grouper_finish() or
 * this. */
Status grouper_next(Grouper *grouper, Batch *groups, Error *err);
