#include "input/text/converted_piece.h"

#include "input/text/piece_start.h"
#include "input/text/totals_row.h"

enum {
    CUT_OFFSET = 1, /* in a restarted stream, which begins with the line break before the cut */
    LEAST_LAST_BYTES = 8 * TOTALS_TAIL_BYTES /* so that one piece has the whole tail */
};

/* A shorter file is soon converted, and checking its totals needs offsets from its top. */
bool converted_piece_suits(const Window *window, const InputFile *file) {
    return stream_facts(window->stream).can_restart && file->size > TOTALS_MOST_BYTES;
}

/* The first piece keeps all that was read for the sample. */
static Status find_cut(const Stream *stream, uint64_t size, uint64_t *offset, Error *err) {
    if (*offset == 0) {
        return OK;
    }
    *offset = max_u64(*offset, stream_source_offset(stream));
    TRY(stream_find_line(stream, offset, err));
    *offset = *offset + LEAST_LAST_BYTES > size ? size : *offset;
    return OK;
}

Status converted_piece_enter(Window *window, const Layout *layout, const InputFile *file,
                             const Piece *piece, bool *has_text, Error *err) {
    uint64_t from = piece->begin;
    uint64_t to = piece->end;
    TRY(find_cut(window->stream, file->size, &from, err));
    TRY(find_cut(window->stream, file->size, &to, err));
    *has_text = from < file->size;
    if (to < file->size) {
        stream_set_mark(window->stream, to);
    }
    if (from == 0 || !*has_text) {
        return OK;
    }
    stream_restart(window->stream, from);
    window_restart(window);
    if (piece->has_start) {
        return window_advance(window, CUT_OFFSET + piece->start, err);
    }
    TRY(window_fill(window, WINDOW_BLOCK, err));
    return piece_start_guess(window, layout, CUT_OFFSET, err);
}

uint64_t converted_piece_start(uint64_t offset) {
    return offset - CUT_OFFSET;
}

uint64_t converted_piece_stop(const Window *window, uint64_t offset) {
    return offset - min_u64(offset, stream_marked_size(window->stream));
}
