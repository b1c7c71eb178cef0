/* Decides when a key table is worth its cost. The table gets trials, each until it has so many
 * groups. After one that it fails, a stretch of rows goes past it: as loose rows if they can be
 * words, and else each as a partial result of its own. No result depends on any of this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Pace {
    bool may_loosen;
    bool has_frequent_keys; /* so that rows try the table before they are left loose */
    uint32_t bypass_rows;   /* until the next trial */
    uint32_t failed_trials;
    uint64_t rows;
    uint64_t table_rows; /* since the last flush */
    uint64_t trial_groups, trial_rows, trial_hits;
} Pace;

Pace pace_start(bool may_loosen);
/* The table, which has so many groups, is about to get the loose rows. */
void pace_stop_loosening(Pace *pace, uint64_t groups);
void pace_resume_loosening(Pace *pace);

void pace_count_table_rows(Pace *pace, uint32_t rows, uint32_t new_groups);
void pace_count_bypass_rows(Pace *pace, uint32_t rows);
/* Call after rows went into the table. True if it must be flushed. */
bool pace_judge(Pace *pace, uint64_t groups, bool is_full, int32_t ranks);
/* Whether so many loose rows would be better off in the table. */
bool pace_pays(uint64_t rows, uint64_t groups);
