#pragma once

#include "job/mapreduce/task.h"
#include "output/output.h"

/* Local. Runs the reduce side's callbacks over a finished sorter, and adds what they emit to an
 * output that has begun with two text columns. */
Status reducer_run(const mpimr_mapreduce *callbacks, Sorter *sorter, Output *output,
                   bool needs_utf8, Error *err);
