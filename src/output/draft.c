#include "output/draft.h"

#include "comm/comm.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool create_nameless(const Target *target, mode_t mode, Draft *draft) {
    draft->fd = open(target->parent, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (draft->fd < 0) {
        return false;
    }
    /* /proc knows this process's number there, which in a container need not be getpid(). */
    char process[32] = {0};
    if (readlink("/proc/self", process, sizeof process - 1) < 0) {
        close(draft->fd);
        return false;
    }
    snprintf(draft->path, sizeof draft->path, "/proc/%s/fd/%d", process, draft->fd);
    return true;
}

Status draft_create(const Target *target, Draft *draft, Error *err) {
    const mode_t mode =
        target->exists ? (target->mode & DEFFILEMODE) | S_IRUSR | S_IWUSR : DEFFILEMODE;
    draft->is_nameless = create_nameless(target, mode, draft);
    if (!draft->is_nameless) {
        TRY(target_temporary(target, draft->path, err));
        draft->fd = open(draft->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (draft->fd < 0) {
            return fail_errno(err, target->shown, "create");
        }
        draft->owns_name = true;
    }
    draft->is_open = true;
    return OK;
}

static Status give_name(const Target *target, Draft *draft, Error *err) {
    if (draft->is_nameless) {
        char path[PATH_MAX];
        TRY(target_temporary(target, path, err));
        if (linkat(AT_FDCWD, draft->path, AT_FDCWD, path, AT_SYMLINK_FOLLOW) != 0) {
            return fail_errno(err, target->shown, "create");
        }
        memcpy(draft->path, path, sizeof path);
        draft->is_nameless = false;
        draft->owns_name = true;
    }
    return OK;
}

/* Replaces every rank's path by rank 0's. */
static Status send_path(Runtime *runtime, Status so_far, Draft *draft, Error *err) {
    Buffer path = {0};
    buffer_append(&path, draft->path, strlen(draft->path) + 1);
    const Status status = comm_broadcast(runtime, so_far, &path, err);
    if (status == OK) {
        memcpy(draft->path, path.data, path.size);
    }
    buffer_free(&path);
    return status;
}

/* Whether the path leads to one and the same file on all ranks. */
static bool all_reach(Runtime *runtime, const char *path) {
    struct stat file = {0};
    const bool is_lost = stat(path, &file) != 0;
    uint64_t seen[] = {is_lost, file.st_dev, ~(uint64_t)file.st_dev, file.st_ino,
                       ~(uint64_t)file.st_ino};
    comm_combine(runtime, COMBINE_OR, seen, COUNT_OF(seen));
    return !seen[0] && !(seen[1] & seen[2]) && !(seen[3] & seen[4]);
}

Status draft_share(Runtime *runtime, const Target *target, Status so_far, bool joins, Draft *draft,
                   Error *err) {
    TRY(send_path(runtime, so_far, draft, err));
    if (comm_nodes(runtime) > 1 || !all_reach(runtime, draft->path)) {
        TRY(send_path(runtime, give_name(target, draft, err), draft, err));
    }
    Status status = OK;
    if (runtime->rank && joins) {
        draft->fd = open(draft->path, O_WRONLY | O_CLOEXEC);
        draft->is_open = draft->fd >= 0;
        status = draft->is_open ? OK : fail_errno(err, target->shown, "write");
    }
    return comm_agree(runtime, status, err);
}

void draft_reserve(const Draft *draft, uint64_t offset, uint64_t size) {
    /* If it fails for want of space, so will the writes. */
    fallocate(draft->fd, 0, (off_t)offset, (off_t)size);
}

/* Each rank syncs its own bytes, which may lie in its own node's cache. */
static Status make_durable(const Target *target, const Draft *draft, Error *err) {
    return draft->is_open ? target_sync(target, draft->fd, err) : OK;
}

/* A network file system may report a failed write only here. */
static Status close_checked(const Target *target, Draft *draft, Error *err) {
    const bool was_open = draft->is_open;
    draft->is_open = false;
    return was_open && close(draft->fd) != 0 ? fail_errno(err, target->shown, "write") : OK;
}

static Status hand_over(Target *target, Draft *draft, Error *err) {
    TRY(give_name(target, draft, err));
    target_pass_on_access(target, draft->fd);
    TRY(close_checked(target, draft, err));
    memcpy(target->ready, draft->path, sizeof target->ready);
    draft->owns_name = false;
    return OK;
}

Status draft_finish(Runtime *runtime, Target *target, Status so_far, Draft *draft, Error *err) {
    so_far = so_far == OK ? make_durable(target, draft, err) : so_far;
    if (so_far == OK && runtime->rank) {
        so_far = close_checked(target, draft, err);
    }
    TRY(comm_agree(runtime, so_far, err));
    return comm_agree(runtime, runtime->rank ? OK : hand_over(target, draft, err), err);
}

Status draft_move(const Target *target, Draft *draft, const char *folder, const char *name,
                  Error *err) {
    char path[PATH_MAX];
    TRY(target_join(target, folder, name, path, err));
    TRY(make_durable(target, draft, err));
    TRY(give_name(target, draft, err));
    TRY(close_checked(target, draft, err));
    if (rename(draft->path, path) != 0) {
        return fail_errno(err, target->shown, "create");
    }
    draft->owns_name = false;
    return OK;
}

void draft_discard(Draft *draft) {
    if (draft->is_open) {
        close(draft->fd);
    }
    if (draft->owns_name) {
        unlink(draft->path);
    }
    draft->is_open = draft->owns_name = draft->is_nameless = false;
}
