#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

Status file_read_at(int fd, const char *path, void *into, size_t size, uint64_t offset,
                    Error *err) {
    for (size_t done = 0; done < size;) {
        const ssize_t got = pread(fd, (char *)into + done, size - done, (off_t)(offset + done));
        if (got == 0) {
            return fail_data(err, "%s: the file ends early: it was cut short or has changed", path);
        }
        if (got < 0 && errno != EINTR) {
            return fail_errno(err, path, "read");
        }
        done += got < 0 ? 0 : (size_t)got;
    }
    return OK;
}

/* A negative offset means the current position. */
static Status write_all(int fd, const char *path, Text bytes, off_t offset, Error *err) {
    for (size_t done = 0; done < bytes.size;) {
        const char *const from = bytes.data + done;
        const size_t left = bytes.size - done;
        const ssize_t put =
            offset < 0 ? write(fd, from, left) : pwrite(fd, from, left, offset + (off_t)done);
        if (put >= 0) {
            done += (size_t)put;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return fail_errno(err, path, "write");
        }
    }
    return OK;
}

Status file_write_at(int fd, const char *path, Text bytes, uint64_t offset, Error *err) {
    return write_all(fd, path, bytes, (off_t)offset, err);
}

Status file_write(int fd, const char *path, Text bytes, Error *err) {
    return write_all(fd, path, bytes, -1, err);
}

Status file_open_scratch(const char *folder, int *fd, Error *err) {
    /* O_TMPFILE would be neater, but NFS and Lustre lack it. */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.mpimr-XXXXXX", folder);
    *fd = mkostemp(path, O_CLOEXEC);
    if (*fd < 0) {
        return fail_errno(err, folder, "make a spill file (--tmp names another folder)");
    }
    unlink(path);
    return OK;
}
