/* Whole reads and writes, with errors that name the file. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <sys/stat.h>

/* Fails if the file ends before `size` bytes. */
Status file_read_at(int fd, const char *path, void *into, size_t size, uint64_t offset, Error *err);
Status file_write_at(int fd, const char *path, Text bytes, uint64_t offset, Error *err);
/* At the current position. On failure errno is kept, so that EPIPE can be told. */
Status file_write(int fd, const char *path, Text bytes, Error *err);
/* A new file in `folder` with no name, which vanishes however the process ends. */
Status file_open_scratch(const char *folder, int *fd, Error *err);

static inline bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}
