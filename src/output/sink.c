#include "output/sink.h"

#include "comm/comm.h"
#include "io/file.h"
#include "output/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    WRITE_BYTES = 256 << 10, /* stays in the cache; files are written at multiples of it */
    SMALL_BYTES = 4 << 20    /* up to here, rank 0 writes all of a result */
};

static Status write_stream(Sink *sink, Text bytes, Error *err) {
    if (sink->is_abandoned) {
        return OK;
    }
    const Status status = file_write(sink->target->stream, sink->target->shown, bytes, err);
    sink->is_abandoned = status != OK && errno == EPIPE;
    return sink->is_abandoned ? OK : status;
}

static Status write_draft(Sink *sink, Text bytes, Error *err) {
    if (!sink->draft.is_open) {
        TRY(draft_create(sink->target, &sink->draft, err));
    }
    sink->draft_size += bytes.size;
    return file_write(sink->draft.fd, sink->target->shown, bytes, err);
}

static Status pass_on(Sink *sink, size_t size, Error *err) {
    const Text bytes = {sink->pending.data, size};
    const TargetKind kind = sink->target->kind;
    const bool is_first = sink->runtime->rank == 0;
    if (kind == TARGET_STREAM && is_first && sink->may_stream) {
        TRY(write_stream(sink, bytes, err));
    } else if (kind == TARGET_FOLDER || (kind == TARGET_FILE && is_first)) {
        TRY(write_draft(sink, bytes, err));
    } else {
        TRY(backlog_write(&sink->backlog, bytes, err));
    }
    sink->pending.size -= size;
    memmove(sink->pending.data, sink->pending.data + size, sink->pending.size);
    return OK;
}

Status sink_drain(Sink *sink, Error *err) {
    TRY(buffer_check(&sink->pending, err));
    const size_t size = sink->pending.size - sink->pending.size % WRITE_BYTES;
    return size ? pass_on(sink, size, err) : OK;
}

static Status flush(Sink *sink, Error *err) {
    TRY(buffer_check(&sink->pending, err));
    TRY(buffer_check(&sink->header, err));
    if (sink->runtime->rank == 0 && sink->target->kind != TARGET_STREAM) {
        TRY(write_draft(sink, (Text){0}, err)); /* an empty result is a file too */
    }
    return sink->pending.size ? pass_on(sink, sink->pending.size, err) : OK;
}

/* Gives what this rank holds that is not in its final place. */
static Status produce(void *context, Text *block, Error *err) {
    Sink *const sink = context;
    if (sink->runtime->rank && sink->draft.is_open) {
        const size_t size = min_u64(WRITE_BYTES, sink->draft_size - sink->draft_read);
        char *const room = buffer_room(&sink->pending, size);
        if (!room) {
            return fail_memory(err);
        }
        *block = (Text){room, size};
        sink->draft_read += size;
        return file_read_at(sink->draft.fd, sink->target->shown, room, size,
                            sink->draft_read - size, err);
    }
    TRY(backlog_read(&sink->backlog, WRITE_BYTES, &sink->pending, err));
    *block = buffer_text(&sink->pending);
    return OK;
}

static Status consume(void *context, Text block, Error *err) {
    Sink *const sink = context;
    return sink->target->kind == TARGET_STREAM ? write_stream(sink, block, err)
                                               : write_draft(sink, block, err);
}

static Status commit_stream(Sink *sink, Error *err) {
    Status status = comm_funnel(sink->runtime, OK, produce, consume, sink, err);
    if (status == OK && !target_close(sink->target)) {
        status = fail_errno(err, sink->target->shown, "write");
    }
    return comm_agree(sink->runtime, status, err);
}

static Status write_backlog_at(Sink *sink, uint64_t offset, Error *err) {
    if (backlog_left(&sink->backlog)) {
        draft_reserve(&sink->draft, offset, backlog_left(&sink->backlog));
    }
    while (backlog_left(&sink->backlog)) {
        TRY(backlog_read(&sink->backlog, WRITE_BYTES - offset % WRITE_BYTES, &sink->pending, err));
        TRY(file_write_at(sink->draft.fd, sink->target->shown, buffer_text(&sink->pending), offset,
                          err));
        offset += sink->pending.size;
    }
    return OK;
}

static Status commit_file(Sink *sink, bool is_spread, Error *err) {
    Status status = OK;
    if (is_spread) {
        uint64_t offset = sink->draft_size + sink->backlog.size;
        comm_sum_before(sink->runtime, &offset, 1);
        TRY(draft_share(sink->runtime, sink->target, OK, sink->backlog.size > 0, &sink->draft,
                        err));
        status = write_backlog_at(sink, offset, err);
    }
    return draft_finish(sink->runtime, sink->target, status, &sink->draft, err);
}

static Status add_file(Sink *sink, const char *folder, const char *name, Text bytes, Error *err) {
    TRY(write_draft(sink, bytes, err));
    return draft_move(sink->target, &sink->draft, folder, name, err);
}

static Status finish_folder(Sink *sink, const char *folder, Error *err) {
    if (sink->header.size || sink->needs_header) {
        TRY(add_file(sink, folder, FOLDER_HEADER, buffer_text(&sink->header), err));
    }
    return add_file(sink, folder, FOLDER_SUCCESS, (Text){0}, err);
}

static Status fill_folder(Sink *sink, const char *folder, bool has_part, Error *err) {
    Runtime *const runtime = sink->runtime;
    sink->needs_header = comm_max(runtime, sink->needs_header);
    uint64_t number = has_part;
    comm_sum_before(runtime, &number, 1);
    char name[32];
    snprintf(name, sizeof name, FOLDER_PART_PREFIX "%05" PRIu64, number);
    const Status moved = has_part ? draft_move(sink->target, &sink->draft, folder, name, err) : OK;
    TRY(comm_agree(runtime, moved, err));
    return comm_agree(runtime, runtime->rank ? OK : finish_folder(sink, folder, err), err);
}

static Status make_folder(Target *target, Error *err) {
    TRY(target_temporary(target, target->ready, err));
    return mkdir(target->ready, target->exists ? target->mode | S_IRWXU : ACCESSPERMS) == 0
               ? OK
               : fail_errno(err, target->shown, "create");
}

static Status commit_folder(Sink *sink, bool is_spread, Error *err) {
    const bool is_first = sink->runtime->rank == 0;
    Status status = is_first ? make_folder(sink->target, err) : OK;
    Buffer folder = {0};
    buffer_printf(&folder, "%s", sink->target->ready);
    status = comm_broadcast(sink->runtime, status, &folder, err);
    if (status == OK) {
        const bool has_part = is_spread ? sink->draft_size > 0 : is_first;
        status = fill_folder(sink, buffer_string(&folder), has_part, err);
    }
    buffer_free(&folder);
    return status;
}

Status sink_commit(Sink *sink, Status so_far, Error *err) {
    Runtime *const runtime = sink->runtime;
    TRY(comm_agree(runtime, so_far == OK ? flush(sink, err) : so_far, err));
    if (sink->target->kind == TARGET_STREAM) {
        return commit_stream(sink, err);
    }
    const uint64_t size = sink->draft_size + sink->backlog.size;
    uint64_t sizes[] = {size, runtime->rank ? size : 0};
    comm_combine(runtime, COMBINE_SUM, sizes, COUNT_OF(sizes));
    const bool is_spread = sizes[0] > SMALL_BYTES;
    if (!is_spread && sizes[1]) {
        TRY(comm_funnel(runtime, OK, produce, consume, sink, err));
    }
    return sink->target->kind == TARGET_FILE ? commit_file(sink, is_spread, err)
                                             : commit_folder(sink, is_spread, err);
}

void sink_clear(Sink *sink) {
    draft_discard(&sink->draft);
    backlog_clear(&sink->backlog);
    buffer_free(&sink->pending);
    buffer_free(&sink->header);
    *sink = sink_for(sink->runtime, sink->target);
}
