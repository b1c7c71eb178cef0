/* Takes what mappers emit, gathers each key's values while they are in cache, combines them, and
 * gives them to a sorter. Local. */
#pragma once

#include "job/mapreduce/task.h"

typedef struct Collector Collector;

Status collector_create(Runtime *runtime, const mpimr_mapreduce *callbacks, Sorter *sorter,
                        Collector **collector, Error *err);
void collector_free(Collector *self); /* NULL is fine */

/* Its target is the collector. */
EmitFunction collector_emit;
Status collector_finish(Collector *self, Error *err);
