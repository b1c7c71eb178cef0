/* Profiles of all the columns of a sample. */
#pragma once

#include "input/text/profile.h"
#include "input/text/sample.h"

/* Adds the rows from..to that fit `schema` to a profile for each of its columns. The options'
 * missing values and date formats apply, and rows that repeat row `header` are left out. */
Status survey_rows(Sample *sample, const InputOptions *options, const Schema *schema, uint32_t from,
                   uint32_t to, uint32_t header, Profile *profiles, Error *err);
/* Whether a cell is missing by itself or by --null. */
bool survey_is_missing(const InputOptions *options, const Schema *schema, uint32_t column,
                       Text cell);

enum { NO_ROW = INT32_MAX };
