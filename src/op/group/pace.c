#include "op/group/pace.h"

#include "base/text.h"

enum {
    /* A table may double unless there seem to be more groups than both this and the rows so far. */
    FEW_GROUPS = 1 << 21,
    /* After a failure it gets trials that fit the cache, and now and then a longer one. */
    LONG_TRIAL_GROUPS = 1 << 18,
    SHORT_TRIAL_GROUPS = 1 << 13,
    SHORT_TRIALS = 64,
    BYPASS_ROWS = 16 * SHORT_TRIAL_GROUPS,
    /* Loose rows are cheap, so against them a large table needs so many rows to a group. */
    PAYING_ROWS = 6,
    FIRST_LOOSE_TRIAL_GROUPS = 1 << 14,
    LOOSE_TRIAL_GROUPS = 1 << 10
};

Pace pace_start(bool may_loosen) {
    return (Pace){.may_loosen = may_loosen,
                  .trial_groups = may_loosen ? FIRST_LOOSE_TRIAL_GROUPS : LONG_TRIAL_GROUPS};
}

static void start_trial(Pace *pace, uint64_t until_groups) {
    pace->trial_groups = until_groups;
    pace->trial_rows = pace->trial_hits = 0;
}

void pace_stop_loosening(Pace *pace, uint64_t groups) {
    pace->may_loosen = false;
    pace->bypass_rows = 0;
    start_trial(pace, max_u64(2 * groups, LONG_TRIAL_GROUPS));
}

void pace_resume_loosening(Pace *pace) {
    pace->may_loosen = true;
    pace->bypass_rows = 0;
}

void pace_count_table_rows(Pace *pace, uint32_t rows, uint32_t new_groups) {
    pace->rows += rows;
    pace->table_rows += rows;
    pace->trial_rows += rows;
    pace->trial_hits += rows - new_groups;
}

void pace_count_bypass_rows(Pace *pace, uint32_t rows) {
    pace->rows += rows;
    pace->bypass_rows -= (uint32_t)min_u64(pace->bypass_rows, rows);
}

bool pace_pays(uint64_t rows, uint64_t groups) {
    return rows / PAYING_ROWS >= groups;
}

/* The share of rows that find their group tells how many groups there may be. */
static bool has_few_hits(const Pace *pace, uint64_t groups) {
    return (double)groups * (double)pace->trial_rows >
           (double)pace->trial_hits * (double)max_u64(pace->rows, FEW_GROUPS);
}

/* A table that fails is kept, since the keys that it has are the likeliest to be frequent. */
static void judge_against_loose_rows(Pace *pace, uint64_t groups, int32_t ranks) {
    const bool is_young = groups < LONG_TRIAL_GROUPS && !pace->failed_trials;
    if (is_young && !has_few_hits(pace, groups)) {
        start_trial(pace, 2 * groups);
        return;
    }
    if (!pace_pays(pace->trial_rows, pace->trial_rows - pace->trial_hits)) {
        /* No key that could overload the rank that gets it may stay loose. */
        pace->has_frequent_keys = pace->trial_hits * 4 * (uint64_t)ranks >= pace->trial_rows;
        pace->failed_trials++;
        pace->bypass_rows = BYPASS_ROWS;
    }
    start_trial(pace, groups + LOOSE_TRIAL_GROUPS);
}

static void restart_against_loose_rows(Pace *pace, uint64_t groups) {
    pace->failed_trials = !pace_pays(pace->table_rows, groups);
    start_trial(pace, pace->failed_trials ? LOOSE_TRIAL_GROUPS : FIRST_LOOSE_TRIAL_GROUPS);
}

/* False if the table fails. */
static bool judge_against_partials(Pace *pace, uint64_t groups) {
    if (!has_few_hits(pace, groups)) {
        start_trial(pace, max_u64(pace->trial_groups, 2 * groups));
        return true;
    }
    pace->bypass_rows = BYPASS_ROWS;
    start_trial(pace,
                ++pace->failed_trials % SHORT_TRIALS ? SHORT_TRIAL_GROUPS : LONG_TRIAL_GROUPS);
    return false;
}

bool pace_judge(Pace *pace, uint64_t groups, bool is_full, int32_t ranks) {
    if (!is_full && groups < pace->trial_groups) {
        return false;
    }
    bool flushes = is_full;
    if (!pace->may_loosen) {
        flushes |= !judge_against_partials(pace, groups);
    } else if (is_full) {
        restart_against_loose_rows(pace, groups);
    } else {
        judge_against_loose_rows(pace, groups, ranks);
    }
    pace->table_rows = flushes ? 0 : pace->table_rows;
    return flushes;
}
