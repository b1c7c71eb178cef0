#include "output/backlog.h"

#include "comm/comm.h"
#include "io/file.h"

#include <unistd.h>

enum { HEAD_BYTES = 2 << 20, LEAST_SEGMENT_BYTES = 32 << 20 };

typedef struct Segment {
    int fd;
    uint64_t begin, end; /* its place among the backlog's bytes; the last one may not be full */
} Segment;

static size_t segment_count(const Backlog *backlog) {
    return backlog->segments.size / sizeof(Segment);
}

static Segment *segment_at(const Backlog *backlog, size_t index) {
    return (Segment *)backlog->segments.data + index;
}

static bool spills(const Backlog *backlog) {
    return backlog->target->kind == TARGET_STREAM;
}

static const char *shown_name(const Backlog *backlog) {
    return spills(backlog) ? backlog->runtime->spill_folder : backlog->target->shown;
}

/* Segments grow with the whole, so that a terabyte needs under a hundred descriptors. */
static Status add_segment(Backlog *backlog, Error *err) {
    if (!buffer_room(&backlog->segments, sizeof(Segment))) {
        return fail_memory(err);
    }
    const uint64_t room = (1 + backlog->size / 8 / LEAST_SEGMENT_BYTES) * LEAST_SEGMENT_BYTES;
    Segment segment = {.begin = backlog->size, .end = backlog->size + room};
    if (spills(backlog)) {
        TRY(file_open_scratch(backlog->runtime->spill_folder, &segment.fd, err));
    } else if (file_open_scratch(backlog->target->parent, &segment.fd, err) != OK) {
        return fail_errno(err, backlog->target->shown, "write");
    }
    buffer_append(&backlog->segments, &segment, sizeof segment);
    return OK;
}

Status backlog_write(Backlog *backlog, Text bytes, Error *err) {
    const uint64_t head_room = backlog->target->kind == TARGET_MEMORY
                                   ? UINT64_MAX
                                   : min_u64(HEAD_BYTES, runtime_share(backlog->runtime) / 4);
    if (!segment_count(backlog) && backlog->size + bytes.size <= head_room) {
        buffer_append(&backlog->head, bytes.data, bytes.size);
        backlog->size += bytes.size;
        return buffer_check(&backlog->head, err);
    }
    backlog->runtime->counters.spill_bytes += spills(backlog) ? bytes.size : 0;
    while (bytes.size) {
        if (!segment_count(backlog) ||
            segment_at(backlog, segment_count(backlog) - 1)->end == backlog->size) {
            TRY(add_segment(backlog, err));
        }
        const Segment *const last = segment_at(backlog, segment_count(backlog) - 1);
        const size_t size = min_u64(bytes.size, last->end - backlog->size);
        TRY(file_write(last->fd, shown_name(backlog), (Text){bytes.data, size}, err));
        backlog->size += size;
        bytes = (Text){bytes.data + size, bytes.size - size};
    }
    return OK;
}

/* Reads up to `*size` bytes from one place, and says how many. */
static Status read_some(Backlog *backlog, char *into, size_t *size, Error *err) {
    if (backlog->read < backlog->head.size) {
        *size = min_u64(*size, backlog->head.size - backlog->read);
        memcpy(into, backlog->head.data + backlog->read, *size);
        return OK;
    }
    const Segment *const segment = segment_at(backlog, backlog->read_segment);
    *size = min_u64(*size, segment->end - backlog->read);
    TRY(file_read_at(segment->fd, shown_name(backlog), into, *size, backlog->read - segment->begin,
                     err));
    if (backlog->read + *size == min_u64(segment->end, backlog->size)) {
        backlog->read_segment++;
        if (close(segment->fd) != 0) {
            return fail_errno(err, shown_name(backlog), "write");
        }
    }
    return OK;
}

Status backlog_read(Backlog *backlog, size_t size, Buffer *into, Error *err) {
    size = min_u64(size, backlog_left(backlog));
    into->size = 0;
    if (!buffer_room(into, size)) {
        return fail_memory(err);
    }
    while (into->size < size) {
        size_t some = size - into->size;
        TRY(read_some(backlog, into->data + into->size, &some, err));
        into->size += some;
        backlog->read += some;
    }
    return OK;
}

Status backlog_write_record(Backlog *backlog, Text record, Error *err) {
    const uint64_t size = record.size;
    TRY(backlog_write(backlog, (Text){(const char *)&size, sizeof size}, err));
    return backlog_write(backlog, record, err);
}

Status backlog_read_record(Backlog *backlog, Buffer *record, Error *err) {
    TRY(backlog_read(backlog, sizeof(uint64_t), record, err));
    return record->size ? backlog_read(backlog, load_u64(record->data), record, err) : OK;
}

Status backlog_share(Backlog *backlog, Status so_far, Error *err) {
    Buffer all = {0};
    const Status status =
        comm_gather_all(backlog->runtime, so_far, buffer_text(&backlog->head), &all, err);
    buffer_free(&backlog->head);
    backlog->head = all;
    backlog->size = all.size;
    return status;
}

void backlog_clear(Backlog *backlog) {
    for (size_t i = backlog->read_segment; i < segment_count(backlog); i++) {
        close(segment_at(backlog, i)->fd);
    }
    buffer_free(&backlog->head);
    buffer_free(&backlog->segments);
    *backlog = backlog_for(backlog->runtime, backlog->target);
}
