#include "comm/pulse.h"

#include "base/clock.h"
#include "comm/communicator.h"

static const double ROUND_SECONDS = 0.25;
static const double TEST_SECONDS = 0.005;

void pulse_start(Pulse *pulse, Runtime *runtime, const char *phase, const char *unit,
                 uint64_t total) {
    const double now = clock_seconds();
    *pulse = (Pulse){.runtime = runtime,
                     .progress = {.phase = phase, .unit = unit, .total = total},
                     .first_failure = runtime->ranks,
                     .started = now,
                     .round_started = now};
}

static void start_round(Pulse *pulse, uint64_t done, bool is_working, Failure failure) {
    Runtime *const runtime = pulse->runtime;
    pulse->sums[0] = done;
    pulse->sums[1] = is_working;
    pulse->failure = failure == FAILURE_NONE      ? runtime->ranks
                     : failure == FAILURE_IN_ROWS ? runtime->rank
                                                  : -1;
    MPI_Iallreduce(MPI_IN_PLACE, pulse->sums, 2, MPI_UINT64_T, MPI_SUM, comm_for_call(runtime),
                   &pulse->requests[0]);
    MPI_Iallreduce(MPI_IN_PLACE, &pulse->failure, 1, MPI_INT, MPI_MIN, comm_for_call(runtime),
                   &pulse->requests[1]);
    pulse->is_in_round = true;
    pulse->round_started = clock_seconds();
}

static void test_round(Pulse *pulse) {
    int is_over = 0;
    MPI_Status statuses[2];
    MPI_Testall(2, pulse->requests, &is_over, statuses);
    pulse->tested = clock_seconds();
    if (!is_over) {
        return;
    }
    const Runtime *const runtime = pulse->runtime;
    pulse->is_in_round = false;
    pulse->first_failure = pulse->failure;
    if (runtime->rank == 0 && runtime->on_progress && pulse->sums[1]) {
        pulse->progress.done = pulse->sums[0];
        pulse->progress.seconds = pulse->tested - pulse->started;
        runtime->on_progress(&pulse->progress, runtime->progress_context);
    }
}

void pulse_beat(Pulse *pulse, uint64_t done) {
    const double now = clock_seconds();
    if (!pulse->is_in_round && now - pulse->round_started >= ROUND_SECONDS) {
        start_round(pulse, done, true, FAILURE_NONE);
    }
    if (pulse->is_in_round && now - pulse->tested >= TEST_SECONDS) {
        test_round(pulse);
    }
}

static void wait_for_round(Pulse *pulse) {
    if (pulse->is_in_round) {
        comm_wait_gently(pulse->requests, 2);
        test_round(pulse);
    }
}

void pulse_finish(Pulse *pulse, uint64_t done, Failure failure) {
    const double since = clock_seconds();
    wait_for_round(pulse);
    do {
        start_round(pulse, done, false, failure);
        wait_for_round(pulse);
    } while (pulse->sums[1]);
    pulse->runtime->waiting += clock_seconds() - since;
}
