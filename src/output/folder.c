#include "output/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_part_name(const char *name) {
    const size_t prefix = strlen(FOLDER_PART_PREFIX);
    return strncmp(name, FOLDER_PART_PREFIX, prefix) == 0 && name[prefix] &&
           !name[prefix + strspn(name + prefix, "0123456789")];
}

static bool is_job_file(DIR *folder, const char *name) {
    struct stat status;
    return (is_part_name(name) || !strcmp(name, FOLDER_HEADER) || !strcmp(name, FOLDER_SUCCESS)) &&
           fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(status.st_mode);
}

/* NULL at the end, with errno 0 unless reading failed. */
static const char *next_name(DIR *folder) {
    for (;;) {
        errno = 0;
        const struct dirent *const entry = readdir(folder);
        if (!entry || (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)) {
            return entry ? entry->d_name : NULL;
        }
    }
}

Status folder_check_is_output(const Target *target, Error *err) {
    DIR *const folder = opendir(target->path);
    if (!folder) {
        return fail_errno(err, target->shown, "list");
    }
    const char *name = next_name(folder);
    while (name && is_job_file(folder, name)) {
        name = next_name(folder);
    }
    Status status = OK;
    if (name) {
        status = fail_usage(err, "%s holds %s, which is no job's output, so it is not replaced",
                            target->shown, name);
    } else if (errno) {
        status = fail_errno(err, target->shown, "list");
    }
    closedir(folder);
    return status;
}

void folder_remove(const char *path) {
    DIR *const folder = opendir(path);
    if (folder) {
        for (const char *name; (name = next_name(folder));) {
            if (is_job_file(folder, name)) {
                unlinkat(dirfd(folder), name, 0);
            }
        }
        closedir(folder);
    }
    rmdir(path);
}

/* The old files go only once the swap is on the disk, as far as that can be had: the new output
 * stands by now, so nothing here may fail the job. */
static void remove_replaced(const Target *target, const char *old) {
    const int parent = open(target->parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent >= 0) {
        fsync(parent);
        close(parent);
    }
    folder_remove(old);
}

static Status replace(const Target *target, const char *path, Error *err) {
    if (renameat2(AT_FDCWD, path, AT_FDCWD, target->path, RENAME_EXCHANGE) == 0) {
        remove_replaced(target, path);
        return OK;
    }
    char aside[PATH_MAX];
    TRY(target_temporary(target, aside, err));
    if (rename(target->path, aside) != 0) {
        return fail_errno(err, target->shown, "replace");
    }
    if (rename(path, target->path) != 0) {
        const Status status = fail_errno(err, target->shown, "replace");
        return rename(aside, target->path) == 0
                   ? status
                   : error_prefix(status, err, "the old output is now %s", aside);
    }
    remove_replaced(target, aside);
    return OK;
}

Status folder_publish(const Target *target, const char *path, Error *err) {
    const int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) {
        return fail_errno(err, target->shown, "create");
    }
    target_pass_on_access(target, fd);
    const Status synced = target_sync(target, fd, err);
    close(fd);
    TRY(synced);
    if (!target->may_replace || access(target->path, F_OK) != 0) {
        return target_claim(target, path, err);
    }
    /* Again, since someone may have put a file there while the job ran. */
    TRY(folder_check_is_output(target, err));
    return replace(target, path, err);
}
