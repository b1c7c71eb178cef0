/* What the sampled cells of one column look like. */
#pragma once

#include "base/text.h"
#include "base/type.h"

enum { PROFILE_UNITS = 5 };

/* The dates that need an order of day and month, tried as yy/mm/dd. */
typedef struct ShortDates {
    Text first;
    bool has_misfit;      /* one cannot be read so */
    bool has_inner_day;   /* one would be neither the first nor the last day of its month */
    uint32_t years, days; /* a bit for each value that they would have */
} ShortDates;

/* Counts of cells. Zero-initialise it. */
typedef struct Profile {
    uint32_t present; /* not missing */
    uint32_t numbers; /* in any style */
    uint32_t begin_like_numbers;
    uint32_t decimal_points, decimal_commas; /* that can be nothing else */
    uint32_t dates;
    uint32_t day_first, month_first; /* likewise */
    /* The first of each kind that can be read in two ways, such as 1.250, 1,250 and 01/02/2024. */
    Text unsure_point, unsure_comma, unsure_date;
    ShortDates short_dates;
    Text like_number; /* the first that only begins like one */
    struct {
        Text sign;
        uint32_t count;
    } units[PROFILE_UNITS];
} Profile;

/* `cell` outlives the profile. `date_format` is for strptime, or NULL. */
void profile_add(Profile *profile, Text cell, const char *date_format);
/* TYPE_NUMBER, TYPE_DATE or TYPE_TEXT. */
Type profile_type(const Profile *profile);
/* Whether its dates are as likely to be yy/mm/dd as to end in their year. */
bool profile_may_begin_with_year(const Profile *profile);
/* The commonest, or empty text. */
Text profile_unit(const Profile *profile);
/* The type of a cell alone: TYPE_TEXT for a missing one. */
Type profile_cell_type(Text cell);
