/* Lets ranks that are busy with local work learn how far the others are, and whether one has
 * failed, without waiting for them. */
#pragma once

#include "base/runtime.h"

typedef enum Failure {
    FAILURE_NONE,
    FAILURE_IN_ROWS, /* the lower ranks go on, since they may find an earlier one */
    FAILURE_FOR_ALL
} Failure;

typedef struct Pulse {
    Runtime *runtime;
    mpimr_progress progress;
    int32_t first_failure; /* ranks above it have no reason to go on */

    double started, round_started, tested;
    uint64_t sums[2]; /* units done, ranks still working */
    int failure;
    MPI_Request requests[2];
    bool is_in_round;
} Pulse;

/* Every rank starts, beats as often as it likes, and finishes, with no other message between. */
void pulse_start(Pulse *pulse, Runtime *runtime, const char *phase, const char *unit,
                 uint64_t total);
void pulse_beat(Pulse *pulse, uint64_t done);
void pulse_finish(Pulse *pulse, uint64_t done, Failure failure);

static inline bool pulse_says_stop(const Pulse *pulse) {
    return pulse->first_failure < pulse->runtime->rank;
}
