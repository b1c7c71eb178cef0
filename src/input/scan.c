#include "input/scan.h"

#include "comm/comm.h"
#include "comm/pulse.h"
#include "input/dealt_scan.h"

#include <inttypes.h>
#include <stdlib.h>

/* Reading the clock for every block would show in a scan that loads nothing. */
enum { BLOCKS_PER_BEAT = 16 };

typedef enum Outcome { OUTCOME_DONE, OUTCOME_FAILED, OUTCOME_STOPPED, OUTCOME_ENOUGH } Outcome;

/* What each rank tells the others of its attempt. */
typedef struct Report {
    Outcome outcome;
    Failure failure;
    bool has_parts;
    bool continues_file; /* its first part is not the top of a file */
    bool has_one_part;
    bool has_start; /* it got as far as finding a row to start at */
    uint64_t start, stop;
    uint64_t rows;
    uint64_t last_rows, last_lines; /* of its last part */
} Report;

typedef struct Attempt {
    Cursor cursor;
    Report report;
    Error err;
} Attempt;

static uint64_t units_done(const Cursor *cursor) {
    return cursor->done + (cursor->table ? cursor->table->extent.done : 0);
}

static Status read_slice(const Consumer *consumer, Pulse *pulse, Attempt *attempt) {
    Cursor *const cursor = &attempt->cursor;
    Error *const err = &attempt->err;
    TRY(consumer->start ? consumer->start(consumer->context, cursor, err) : OK);
    for (uint32_t blocks = 1;; blocks++) {
        TRY(cursor_next(cursor, err));
        if (!cursor->block.rows) {
            return OK;
        }
        bool is_enough = false;
        TRY(consumer->consume ? consumer->consume(consumer->context, cursor, &is_enough, err) : OK);
        if (blocks % BLOCKS_PER_BEAT == 0 || cursor->block.skipped) {
            pulse_beat(pulse, units_done(cursor));
        }
        if (is_enough || pulse_says_stop(pulse)) {
            attempt->report.outcome = is_enough ? OUTCOME_ENOUGH : OUTCOME_STOPPED;
            return OK;
        }
    }
}

static void make_attempt(Inputs *inputs, const Consumer *consumer, Pulse *pulse, Attempt *attempt) {
    Cursor *const cursor = &attempt->cursor;
    Report *const report = &attempt->report;
    cursor_close(cursor);
    *cursor = (Cursor){.inputs = inputs, .first_extent.start = UINT64_MAX};
    *report = (Report){.outcome = OUTCOME_DONE};
    if (read_slice(consumer, pulse, attempt) != OK) {
        const bool is_in_rows =
            cursor->has_fault || (cursor->table && cursor->table->extent.has_failed_on_row);
        report->outcome = OUTCOME_FAILED;
        report->failure = is_in_rows ? FAILURE_IN_ROWS : FAILURE_FOR_ALL;
    }
    report->rows = cursor->row;
    report->has_parts = inputs->part_count > 0;
    if (report->has_parts) {
        report->continues_file = inputs->parts[0].piece.begin > 0;
        report->has_one_part = inputs->part_count == 1;
        report->has_start = cursor->first_extent.start != UINT64_MAX;
        report->start = cursor->first_extent.start;
        report->stop = cursor->last_extent.stop;
        report->last_rows = inputs->parts[inputs->part_count - 1].rows;
        report->last_lines = cursor->last_extent.lines;
    }
}

typedef struct Verdict {
    bool is_final;
    int32_t failed_rank; /* or -1 */
    bool must_repeat;    /* on this rank */
    bool has_start;      /* where the rank before it stopped, if that is known */
    uint64_t start;
} Verdict;

/* Every rank reaches the same verdict. Each round settles at least one more slice. */
static Verdict judge(const Report *reports, const Runtime *runtime, bool is_confirmed) {
    Verdict verdict = {.is_final = true, .failed_rank = -1};
    const Report *before = NULL;
    for (int32_t rank = 0; rank < runtime->ranks; rank++) {
        const Report *const report = &reports[rank];
        const bool can_check =
            !is_confirmed && report->continues_file && before && before->outcome == OUTCOME_DONE;
        const bool is_misplaced = can_check && report->has_start && report->start != before->stop;
        if (verdict.is_final && !is_misplaced &&
            (report->outcome == OUTCOME_FAILED || report->outcome == OUTCOME_ENOUGH)) {
            verdict.failed_rank = report->outcome == OUTCOME_FAILED ? rank : -1;
            return verdict;
        }
        const bool must_repeat = is_misplaced || report->outcome == OUTCOME_STOPPED;
        verdict.is_final &= !must_repeat;
        if (rank == runtime->rank) {
            verdict.must_repeat = must_repeat;
            verdict.has_start = can_check;
            verdict.start = can_check ? before->stop : 0;
        }
        if (report->failure == FAILURE_FOR_ALL) {
            return (Verdict){.is_final = true, .failed_rank = rank};
        }
        before = report->has_parts ? report : before;
    }
    return verdict;
}

/* Sets where this rank's slice lies among all rows, and gives the lines of its file before it. */
static uint64_t place_slice(Inputs *inputs, const Report *reports) {
    const int32_t me = inputs->runtime->rank;
    uint64_t lines = 0;
    inputs->first_row = 0;
    inputs->first_file_row = 0;
    bool is_same_file = reports[me].continues_file;
    for (int32_t rank = me - 1; rank >= 0; rank--) {
        const Report *const report = &reports[rank];
        inputs->first_row += report->rows;
        if (is_same_file && report->has_parts) {
            inputs->first_file_row += report->last_rows;
            lines += report->last_lines;
            is_same_file = report->has_one_part && report->continues_file;
        }
    }
    return lines;
}

static Status locate_failure(const Attempt *attempt, uint64_t lines_before, Error *err) {
    const Cursor *const cursor = &attempt->cursor;
    *err = attempt->err;
    if (!cursor->has_fault) {
        return err->status;
    }
    const char *const path = cursor_file(cursor)->path;
    const bool is_first = cursor->part == 0;
    if (cursor->fault_line) {
        return error_prefix(err->status, err, "%s:%" PRIu64, path,
                            cursor->fault_line + (is_first ? lines_before : 0));
    }
    return error_prefix(err->status, err, "%s: row %" PRIu64, path,
                        cursor->fault_row + (is_first ? cursor->inputs->first_file_row : 0));
}

Status scan_inputs(Inputs *inputs, const Consumer *consumer, uint64_t *rows, Error *err) {
    if (dealt_scan_suits(inputs, consumer)) {
        return dealt_scan(inputs, consumer, rows, err);
    }
    Runtime *const runtime = inputs->runtime;
    Report *const reports = calloc((size_t)runtime->ranks, sizeof *reports);
    Status status = comm_agree(runtime, reports ? OK : fail_memory(err), err);
    Attempt attempt = {0};
    Verdict verdict = {.must_repeat = true, .is_final = status != OK};
    /* Tables that are no files, and slices that an earlier scan confirmed, involve no guess. */
    const bool is_confirmed = inputs->open || inputs->is_scanned;
    while (!verdict.is_final) {
        Pulse pulse;
        pulse_start(&pulse, runtime, consumer->phase, inputs->open ? "rows" : "B", inputs->total);
        if (verdict.must_repeat) {
            make_attempt(inputs, consumer, &pulse, &attempt);
        }
        pulse_finish(&pulse, units_done(&attempt.cursor), attempt.report.failure);
        comm_share(runtime, &attempt.report, sizeof(Report), reports);
        verdict = judge(reports, runtime, is_confirmed);
        if (verdict.has_start) {
            inputs->parts[0].piece.has_start = true;
            inputs->parts[0].piece.start = verdict.start;
        }
    }
    if (status == OK) {
        const uint64_t lines_before = place_slice(inputs, reports);
        const bool is_mine = verdict.failed_rank == runtime->rank;
        status =
            comm_agree(runtime, is_mine ? locate_failure(&attempt, lines_before, err) : OK, err);
    }
    inputs->is_scanned = true;
    *rows = attempt.report.rows;
    cursor_close(&attempt.cursor);
    free(reports);
    return status;
}
