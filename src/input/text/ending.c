#include "input/text/ending.h"

#include "input/text/totals_row.h"

static Status judge(const Ending *ending, const Window *window, const TotalsRow *row,
                    Choice *verdict, Error *err) {
    const Isa isa = ending->runtime->isa;
    if (ending->is_long ||
        row->offset + TOTALS_TAIL_BYTES - ending->data_offset > TOTALS_MOST_BYTES) {
        return totals_row_judge(row, ending->found, isa, NULL, verdict, err);
    }
    if (window->is_last && window_offset(window) == ending->data_offset) {
        Window view = *window;
        return totals_row_judge(row, ending->found, isa, &view, verdict, err);
    }
    if (ending->file->is_pipe) {
        return totals_row_judge(row, ending->found, isa, NULL, verdict, err);
    }
    Window copy = {0};
    Status status = stream_reopen(window->stream, &copy.stream, err);
    status = status == OK ? window_advance(&copy, ending->data_offset, err) : status;
    status = status == OK ? totals_row_judge(row, ending->found, isa, &copy, verdict, err) : status;
    window_free(&copy);
    return status;
}

static Status examine(Ending *ending, const Window *window, Text tail, uint64_t offset,
                      Error *err) {
    TotalsRow row;
    bool is_found = false;
    TRY(totals_row_find(ending->found, tail, offset, &row, &is_found, err));
    if (!is_found || row.offset <= ending->data_offset) {
        return OK;
    }
    Choice verdict = row.has_label ? ending->has_totals : CHOICE_AUTO;
    TRY(verdict ? OK : judge(ending, window, &row, &verdict, err));
    if (verdict != CHOICE_NO) {
        ending->offset = row.offset;
        ending->is_unsure = !verdict && !ending->has_totals;
        ending->line = row.line;
    }
    return OK;
}

static Status examine_unread(Ending *ending, const Window *window, Error *err) {
    char bytes[1 + TOTALS_TAIL_BYTES];
    const uint64_t size = ending->file->size;
    const size_t wanted = min_u64(size - ending->data_offset, sizeof bytes);
    if (!wanted) {
        return OK;
    }
    TRY(stream_read_at(window->stream, bytes, wanted, size - wanted, err));
    return examine(ending, window, (Text){bytes + 1, wanted - 1}, size - wanted + 1, err);
}

Status ending_find(Ending *ending, const Window *window, uint64_t end, Error *err) {
    const uint64_t size = ending->file->size;
    const bool can_seek = stream_facts(window->stream).can_seek;
    if (ending->is_known || !(can_seek || window->is_last)) {
        return OK;
    }
    ending->is_known = true;
    if (ending->has_totals == CHOICE_NO || (can_seek && end + TOTALS_TAIL_BYTES < size)) {
        return OK;
    }
    if (!window->is_last) {
        return examine_unread(ending, window, err);
    }
    const size_t held = min_u64(window_text(window).size, TOTALS_TAIL_BYTES);
    return examine(ending, window, (Text){window->end - held, held}, window->end_offset - held,
                   err);
}

uint64_t ending_limit(const Ending *ending, const Window *window) {
    /* Rows are not held back from before a failed read, since one of them may be the first fault.
     */
    if (!ending->is_known && window->failure.status == OK) {
        return window->end_offset - min_u64(window->end_offset, TOTALS_TAIL_BYTES);
    }
    return ending->offset ? ending->offset : UINT64_MAX;
}

Status ending_report(const Ending *ending, Error *err) {
    const char *const path = ending->file->path;
    if (ending->is_unsure) {
        return fail_usage(err,
                          "%s: cannot tell whether the last row, \"%s\", holds totals or data; say "
                          "--totals-row skip or --totals-row keep",
                          path, ending->line.text);
    }
    runtime_notice(ending->runtime, "%s: passed over a last row of totals, \"%s\"", path,
                   ending->line.text);
    return OK;
}
