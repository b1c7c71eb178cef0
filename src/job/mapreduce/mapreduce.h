/* A job whose map and reduce steps are the caller's functions. */
#pragma once

#include "job/plan.h"
#include "job/stats.h"

/* Collective. `pass` lacks only its sink, and is unused by a job of numbered tasks. */
Status mapreduce_execute(const Plan *plan, Pass pass, Output *output, Stopwatch *stopwatch,
                         Error *err);
