/* Drives a bound job through its phases. */
#pragma once

#include "job/plan.h"
#include "job/stats.h"

/* Collective. Adds the result to `output`, but does not commit it. */
Status execute(Plan *plan, Output *output, const BadRows *bad_rows, Stopwatch *stopwatch,
               Error *err);
