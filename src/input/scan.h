/* One pass of all ranks over the inputs.
 *
 * A rank that starts in the middle of a text file guesses where a row begins. The guess is checked
 * against where the rank before really ended, and the slice is read again if it was wrong. Until
 * then nothing may leave the rank, errors included. */
#pragma once

#include "input/cursor.h"

typedef struct Consumer {
    void *context;
    const char *phase;
    /* Forgets any earlier attempt, and sets the caller's members of the cursor. May be NULL. */
    Status (*start)(void *context, Cursor *cursor, Error *err);
    /* Setting `*is_enough` on rank 0 ends the whole scan. May be NULL. */
    Status (*consume)(void *context, Cursor *cursor, bool *is_enough, Error *err);
    bool takes_any_blocks; /* a rank's rows need not be one slice, though they rise */
} Consumer;

/* Collective. A failure is the first in input order. Gives how many rows this rank's slice has. */
Status scan_inputs(Inputs *inputs, const Consumer *consumer, uint64_t *rows, Error *err);
