/* Telling titles, comments and the header from the rows. */
#pragma once

#include "input/text/survey.h"

typedef struct Heading {
    uint32_t header;  /* a row of the sample, or NO_ROW */
    uint32_t skipped; /* bytes of it before the names: a # */
    bool lacks_first_name;
    uint32_t title; /* the first row of a title, or NO_ROW */
    uint32_t first_row;
    Doubt doubt;
    /* Of the rows after `surveyed`, for `profile_count` columns. */
    uint32_t surveyed;
    Profile *profiles;
    uint32_t profile_count;
} Heading;

/* For a sample with rows. The profiles live in the sample's arena. */
Status header_find(const LayoutRequest *request, Sample *sample, Heading *heading, Error *err);
