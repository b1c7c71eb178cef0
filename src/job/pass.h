/* Runs every block of the inputs through join and filter into a sink, and deals with bad rows. */
#pragma once

#include "job/rows.h"
#include "output/output.h"

typedef struct Sink {
    void *context;
    const SlotList *reads[3]; /* all that take() may ask for; NULL where there are fewer */
    /* Forgets what it took so far. */
    Status (*start)(void *context, Error *err);
    /* Never gets an empty selection, and may narrow it once. */
    Status (*take)(void *context, Rows *rows, Error *err);
    /* Optional: the best slot to rank by, and a bound past which its rows cannot matter. */
    uint32_t bounded_slot;
    bool is_descending;
    bool (*bound)(void *context, Number *bound);
    /* Optional: nothing more is wanted. */
    bool (*is_full)(void *context);
    bool takes_any_blocks; /* see Consumer */
} Sink;

typedef struct BadRows {
    bool are_skipped;
    Output *rejects; /* or NULL */
} BadRows;

typedef struct Pass {
    const char *phase;
    Inputs *inputs;
    const Frame *frame;
    struct Join *join;  /* or NULL */
    uint32_t condition; /* a slot, or NO_SLOT */
    bool uses_all;      /* see Cursor */
    /* NULL for a pass that is not the one to report them; it drops them silently. */
    const BadRows *bad_rows;
    bool cannot_repeat; /* the sink must see each row once, even after a wrong guess at a slice */
    bool is_repeat;     /* its rows have been counted, and its bad ones saved */
    /* After an earlier pass: only the rows at these rising positions, which may be any rank's. */
    const uint64_t *positions;
    size_t position_count;
    Sink sink;
} Pass;

/* Collective. */
Status pass_run(const Pass *pass, Error *err);
