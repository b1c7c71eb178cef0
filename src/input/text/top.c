#include "input/text/top.h"

#include "input/text/given_names.h"
#include "input/text/scanner.h"

#include <inttypes.h>

enum {
    FEWEST_SAMPLE_ROWS = 3,
    MOST_SAMPLE_BYTES = 8 << 20 /* once it has the fewest rows */
};

static Status skip_lines(Window *window, uint64_t lines, Top *top, Error *err) {
    for (;;) {
        for (; window->at < window->end; window->at++) {
            const bool completes_pair = *window->at == '\n' && window->at[-1] == '\r';
            if (top->data_lines == lines && !completes_pair) {
                return OK;
            }
            top->data_lines += is_line_break(*window->at) && !completes_pair;
        }
        if (window->is_last) {
            return OK;
        }
        TRY(window_fill(window, WINDOW_BLOCK, err));
    }
}

static uint64_t count_lines(const Window *window, Isa isa, size_t size) {
    return cut_kernels(isa)->count_lines((Text){window->at, size});
}

/* Reads more until the sample has its rows. Its size depends on nothing but the file. */
static Status find_layout(Window *window, LayoutRequest *request, Arena *arena, Findings *found,
                          Error *err) {
    for (;;) {
        request->sample = window_text(window);
        request->is_whole = window->is_last;
        const size_t size = request->sample.size;
        const bool is_large = size >= MOST_SAMPLE_BYTES;
        if (window->is_last || is_large || request->options->words || request->options->lines ||
            count_lines(window, request->isa, size) > SAMPLE_ROWS) {
            const Status status = layout_find(request, arena, found, err);
            if (found->state == RECORD_TOO_LONG && found->rows < FEWEST_SAMPLE_ROWS) {
                return scanner_fail_long_row(request->path, window_offset(window) + found->stop,
                                             err);
            }
            if (found->state != RECORD_UNFINISHED ||
                (is_large && found->rows >= FEWEST_SAMPLE_ROWS)) {
                return status;
            }
            if (size > 3 * (size_t)MAX_ROW_BYTES) {
                return found->rows ? status
                                   : fail_usage(err,
                                                "%s: it has no row near its start; --skip "
                                                "passes over lines",
                                                request->path);
            }
        }
        TRY(window_fill(window, WINDOW_BLOCK, err));
    }
}

Status top_read(Runtime *runtime, const InputFile *file, const InputOptions *options,
                Window *window, Arena *arena, Top *top, Error *err) {
    Findings *const found = &top->found;
    LayoutRequest request = {.path = file->path, .options = options, .isa = runtime->isa};
    TRY(given_names_read(file, arena, &request, err));
    const bool is_small = stream_facts(window->stream).can_seek && file->size < WINDOW_BLOCK;
    TRY(window_fill(window, is_small ? file->size + 1 : WINDOW_BLOCK, err));
    window->at = without_mark(window_text(window)).data;
    TRY(skip_lines(window, options->skip_lines, top, err));
    TRY(find_layout(window, &request, arena, found, err));
    top->lines_above =
        top->data_lines + count_lines(window, runtime->isa,
                                      found->has_header ? found->header_from : found->data_from);
    top->data_lines += count_lines(window, runtime->isa, found->data_from);
    window->at += found->data_from;
    top->data_offset = window_offset(window);
    top->is_job_output = request.is_job_output;
    if (found->has_title) {
        runtime_notice(runtime, "%s: passed over a title above the header on line %" PRIu64,
                       request.path, top->lines_above + 1);
    }
    if (found->may_be_one_column) {
        runtime_notice(runtime, "%s: tabs do not split it, so it is split at \"%c\"%s",
                       request.path, found->layout.dialect.separator,
                       options->is_join ? "" : "; -d tab reads it as one column");
    }
    if (found->lacks_first_name) {
        runtime_notice(
            runtime, "%s: the header is one name short, so the first column is taken as row names",
            request.path);
    }
    return OK;
}
