#include "input/text/window.h"

#include <stdlib.h>

enum { CACHE_LINE = 64, PAGE = 4096, DOS_END_MARK = 0x1a };

/* Moves the unused bytes to end on a cache line with room behind it, which makes copying from the
 * page cache fastest. Returns that place. */
static char *make_room(Window *window, size_t more) {
    const size_t kept = window_text(window).size + WINDOW_BEHIND;
    const size_t needed = CACHE_LINE + kept + more + READ_PAD;
    char *memory = window->memory;
    if (needed > window->capacity) {
        memory = malloc(needed + PAGE);
        if (!memory) {
            return NULL;
        }
        window->capacity = needed + PAGE;
    }
    char *const end = memory + kept + (-(uintptr_t)(memory + kept) & (CACHE_LINE - 1));
    if (window->at) {
        memmove(end - kept, window->at - WINDOW_BEHIND, kept);
    } else {
        memset(end - kept, 0, kept);
    }
    if (memory != window->memory) {
        free(window->memory);
        window->memory = memory;
    }
    window->at = end - kept + WINDOW_BEHIND;
    return end;
}

Status window_fill(Window *window, size_t more, Error *err) {
    if (window->failure.status != OK) {
        *err = window->failure;
        return err->status;
    }
    more = max_u64(more, window_text(window).size);
    more += -(window->end_offset + more) & (PAGE - 1);
    char *const room = make_room(window, more);
    if (!room) {
        return fail_memory(err);
    }
    size_t got = 0;
    const Status status = stream_read(window->stream, room, more, &got, &window->failure);
    window->is_last = status == OK && got < more;
    char *end = room + got;
    window->end_offset += got;
    if (window->is_last && !window->keeps_end_mark && end > window->at && end[-1] == DOS_END_MARK) {
        end[-1] = '\n';
    }
    window->end = memset(end, 0, READ_PAD);
    return OK;
}

Status window_seek(Window *window, uint64_t offset, Error *err) {
    if (offset >= window_offset(window) && offset <= window->end_offset) {
        window->at += offset - window_offset(window);
        return OK;
    }
    const size_t behind = min_u64(offset, WINDOW_BEHIND);
    stream_seek(window->stream, offset - behind);
    window->at = window->end = NULL;
    window->end_offset = offset - behind;
    TRY(window_fill(window, WINDOW_BLOCK, err));
    window->at += min_u64(behind, window_text(window).size);
    return OK;
}

Status window_advance(Window *window, uint64_t offset, Error *err) {
    while (!window->at || (window->end_offset < offset && !window->is_last)) {
        window->at = window->end;
        TRY(window_fill(window, WINDOW_BLOCK, err));
    }
    return window_seek(window, min_u64(offset, window->end_offset), err);
}

void window_restart(Window *window) {
    window->at = window->end = NULL;
    window->end_offset = 0;
    window->is_last = false;
    window->failure.status = OK;
}

void window_free(Window *window) {
    stream_close(window->stream);
    free(window->memory);
}
