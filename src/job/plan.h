/* A job's options bound to its inputs: everything that is settled before a row is read. */
#pragma once

#include "job/join.h"
#include "job/options.h"
#include "op/grouper.h"
#include "op/ranker.h"

/* What the last stage does with its rows: order and limit, if it has keys, then write. */
typedef struct Result {
    SlotList groups, keys, columns;
    Buffer rank_keys; /* RankKey */
    SlotList position;
    OutputSchema schema;
} Result;

typedef struct Grouping {
    SlotList keys, values;
    uint32_t first_own_slot; /* of the rows' frame: those before it are the inputs' and --let's */
    Buffer value_types;      /* Type */
    Buffer aggregates;       /* Aggregate */
    Buffer columns;          /* Column: the keys, then the aggregates */
    Frame frame;             /* of the groups */
    uint32_t having;         /* a slot of that frame, or NO_SLOT */
} Grouping;

/* Zero-initialise it, and set the first two. */
typedef struct Plan {
    Runtime *runtime;
    const Options *options;
    Inputs inputs;
    Frame frame;
    uint32_t where;    /* or NO_SLOT */
    Join join;         /* if the options have one */
    Grouping grouping; /* for groupby */
    Result result;
    Buffer used;                     /* const char *: every column that the options name */
    Buffer right_types, right_nulls; /* those that the joined input may have */
    Buffer right_used;
} Plan;

/* Collective, in this order. */
Status plan_list_inputs(Plan *plan, Error *err);
Status plan_survey_inputs(Plan *plan, Error *err);
/* Local. `is_typed` is output_is_typed(). */
Status plan_bind(Plan *plan, bool is_typed, Error *err);
void plan_free(Plan *plan);

/* Steps of plan_bind(). */
Status bind_input(Frame *frame, const Inputs *inputs, Error *err);
Status bind_join(Plan *plan, Error *err);
Status bind_grouping(Plan *plan, Error *err);
/* An expression over the groups, in which a name means one of their columns. */
Status bind_over_groups(Plan *plan, const Expr *expr, Reading reading, uint32_t *slot, Error *err);
Status bind_result(Plan *plan, Frame *frame, bool is_typed, Error *err);
