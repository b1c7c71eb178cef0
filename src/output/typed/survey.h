/* The first look at a result whose columns get their types from all rows. */
#pragma once

#include "output/typed/layout.h"
#include "output/typed/stash.h"
#include "output/writer.h"

typedef struct Survey {
    uint64_t rows; /* of this rank */
    /* A Findings per column, as an array per member so that one call combines each over ranks. */
    uint64_t *facts, *widest, *bytes;
    Stash stash;
} Survey;

Status survey_begin(Survey *survey, Writer *writer, Error *err);
/* Looks at the writer's slice, and stashes it unless this is a rehearsal. */
Status survey_add(Survey *survey, Writer *writer, Error *err);

static inline Findings survey_findings(const Survey *survey, uint32_t column) {
    return (Findings){survey->facts[column], survey->widest[column], survey->bytes[column]};
}
