/* Times a job's phases, and reports them with its counters. */
#pragma once

#include "base/runtime.h"

typedef enum Phase { PHASE_OPEN, PHASE_JOIN, PHASE_SCAN, PHASE_SHUFFLE, PHASE_WRITE, PHASES } Phase;

typedef struct Stopwatch {
    Phase phase;
    double since;
    double waited; /* the runtime's `waiting` at that time */
    double seconds[PHASES];
} Stopwatch;

void stopwatch_start(Stopwatch *stopwatch);
void stopwatch_enter(Stopwatch *stopwatch, const Runtime *runtime, Phase phase);

/* Collective. Appends the same figures to both, for reading and as JSON, on every rank. */
void stats_report(Runtime *runtime, Stopwatch *stopwatch, Buffer *text, Buffer *json);
