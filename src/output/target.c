#include "output/target.h"

#include "comm/comm.h"
#include "io/file.h"
#include "output/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

Status target_join(const Target *target, const char *folder, const char *name, char *joined,
                   Error *err) {
    const char *const slash = strcmp(folder, "/") == 0 ? "" : "/";
    if (snprintf(joined, PATH_MAX, "%s%s%s", folder, slash, name) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return fail_errno(err, target->shown, "write");
    }
    return OK;
}

Status target_temporary(const Target *target, char *path, Error *err) {
    uint64_t random = 0;
    if (getentropy(&random, sizeof random) != 0) {
        return fail_errno(err, target->shown, "choose a temporary name");
    }
    char name[32];
    snprintf(name, sizeof name, ".mpimr-%016" PRIx64, random);
    return target_join(target, target->parent, name, path, err);
}

void target_pass_on_access(const Target *target, int fd) {
    if (target->exists) {
        const bool keeps_group = fchown(fd, target->owner, target->group) == 0 ||
                                 fchown(fd, (uid_t)-1, target->group) == 0;
        /* What one group was allowed must not fall to another. */
        fchmod(fd, keeps_group ? target->mode : target->mode & ~(mode_t)(S_IRWXG | S_ISGID));
    }
}

Status target_sync(const Target *target, int fd, Error *err) {
    /* EINVAL is from a file system that has no such thing. */
    return !target->exists || fsync(fd) == 0 || errno == EINVAL
               ? OK
               : fail_errno(err, target->shown, "write");
}

static Status fail_exists(const Target *target, Error *err) {
    return fail_usage(err, "%s exists already (--overwrite replaces it)", target->shown);
}

Status target_claim(const Target *target, const char *from, Error *err) {
    if (renameat2(AT_FDCWD, from, AT_FDCWD, target->path, RENAME_NOREPLACE) == 0) {
        return OK;
    }
    /* Network file systems lack that flag, but a hard link is as safe. */
    if (link(from, target->path) == 0) {
        unlink(from);
        return OK;
    }
    if (lstat(target->path, &(struct stat){0}) == 0) {
        return fail_exists(target, err);
    }
    return rename(from, target->path) == 0 ? OK : fail_errno(err, target->shown, "create");
}

/* The descriptor of this process that `path` names, or -1. Opened anew, a redirected standard
 * output would look like a file that exists, and would lose its position. */
static int named_descriptor(const char *path) {
    if (path_is_standard_output(path) || strcmp(path, "/dev/stdout") == 0) {
        return STDOUT_FILENO;
    }
    static const char *const FOLDERS[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++) {
        const size_t size = strlen(FOLDERS[i]);
        if (strncmp(path, FOLDERS[i], size) == 0 && path[size]) {
            char *end = NULL;
            const long number = strtol(path + size, &end, 10);
            return !*end && number >= 0 && number <= INT_MAX ? (int)number : -1;
        }
    }
    return strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO : -1;
}

/* Sets the target's parent and path from `path`, whose last part need not exist. */
static Status split(Target *target, char *path, Error *err) {
    char *const slash = strrchr(path, '/');
    if (slash) {
        *slash = '\0';
    }
    if (!realpath(!slash ? "." : slash == path ? "/" : path, target->parent)) {
        return fail_errno(err, target->shown, "create");
    }
    return target_join(target, target->parent, slash ? slash + 1 : path, target->path, err);
}

static void drop_last_slashes(char *path) {
    for (size_t size = strlen(path); size > 1 && path[size - 1] == '/'; size--) {
        path[size - 1] = '\0';
    }
}

/* Follows symbolic links as a shell's > does, also to a name that is not there yet. */
static Status resolve(Target *target, Error *err) {
    enum { MOST_LINKS = 40 };
    char path[PATH_MAX];
    if (!realpath(target->shown, path)) {
        memcpy(path, target->shown, sizeof path);
    }
    for (int32_t links = 0; links < MOST_LINKS; links++) {
        drop_last_slashes(path);
        TRY(split(target, path, err));
        char link_text[PATH_MAX] = {0};
        if (readlink(target->path, link_text, sizeof link_text - 1) < 0) {
            return OK;
        }
        const bool is_absolute = *link_text == '/';
        TRY(target_join(target, is_absolute ? "/" : target->parent, link_text + is_absolute, path,
                        err));
    }
    errno = ELOOP;
    return fail_errno(err, target->shown, "create");
}

static bool lies_in(const char *path, const struct stat *folder) {
    char real[PATH_MAX];
    struct stat parent;
    if (!realpath(path, real)) {
        return false;
    }
    strrchr(real, '/')[1] = '\0';
    return stat(real, &parent) == 0 && same_file(&parent, folder);
}

static Status spare_inputs(const Target *target, const OutputOptions *options,
                           const struct stat *old, Error *err) {
    for (size_t i = 0; i < options->input_count; i++) {
        const char *const path =
            strcmp(options->inputs[i], "-") ? options->inputs[i] : "/dev/stdin";
        struct stat input;
        if (stat(path, &input) == 0 && same_file(&input, old)) {
            return fail_usage(err, "%s is an input, which is never replaced", target->shown);
        }
        if (target->kind == TARGET_FOLDER && lies_in(path, old)) {
            return fail_usage(err, "%s holds the input %s, which is never replaced", target->shown,
                              options->inputs[i]);
        }
    }
    return OK;
}

static Status check_folder_can_move(const Target *target, const struct stat *old, Error *err) {
    struct stat other;
    const bool is_mount = stat(target->parent, &other) == 0 && other.st_dev != old->st_dev;
    if (is_mount || (stat(".", &other) == 0 && same_file(&other, old))) {
        return fail_usage(err, "%s is %s and cannot be replaced; name a new folder inside it",
                          target->shown, is_mount ? "a mount point" : "the working folder");
    }
    return folder_check_is_output(target, err);
}

static Status check_existing(Target *target, const OutputOptions *options, const struct stat *old,
                             Error *err) {
    if (S_ISDIR(old->st_mode) != (target->kind == TARGET_FOLDER)) {
        return fail_usage(err, "%s exists as a %s", target->shown,
                          S_ISDIR(old->st_mode) ? "folder; a name that ends in / asks for one"
                                                : "file, not as a folder");
    }
    TRY(spare_inputs(target, options, old, err));
    if (!options->overwrite) {
        return fail_exists(target, err);
    }
    if (target->kind == TARGET_FOLDER) {
        TRY(check_folder_can_move(target, old, err));
    }
    if (faccessat(AT_FDCWD, target->path, W_OK, AT_EACCESS) != 0) {
        return fail_errno(err, target->shown, "replace");
    }
    target->exists = true;
    target->mode = old->st_mode & (target->kind == TARGET_FOLDER ? ALLPERMS : ACCESSPERMS);
    target->owner = old->st_uid;
    target->group = old->st_gid;
    return OK;
}

static Status open_stream(Target *target, const OutputOptions *options, int descriptor,
                          Error *err) {
    if (options->format == FORMAT_HDF5) {
        return fail_usage(err, "HDF5 cannot be written to %s: it needs a file, as in -o out.h5",
                          target->shown);
    }
    target->kind = TARGET_STREAM;
    target->stream = descriptor >= 0 ? fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                                     : open(options->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return target->stream < 0 ? fail_errno(err, target->shown, "write") : OK;
}

static Status inspect(const OutputOptions *options, Target *target, Error *err) {
    const char *const path = options->path;
    const char *const shown = path_is_standard_output(path) ? "standard output" : path;
    if (!*shown || snprintf(target->shown, PATH_MAX, "%s", shown) >= PATH_MAX) {
        return fail_usage(err, "the name of the output is %s", *shown ? "too long" : "empty");
    }
    const int descriptor = named_descriptor(path);
    struct stat old;
    if (descriptor >= 0 ||
        (stat(path, &old) == 0 && !S_ISREG(old.st_mode) && !S_ISDIR(old.st_mode))) {
        return open_stream(target, options, descriptor, err);
    }
    target->kind = path_is_folder(path) ? TARGET_FOLDER : TARGET_FILE;
    target->may_replace = options->overwrite;
    TRY(resolve(target, err));
    if (stat(target->path, &old) == 0) {
        return check_existing(target, options, &old, err);
    }
    return errno == ENOENT ? OK : fail_errno(err, target->shown, "create");
}

static Status make_probe(const Target *target, char *probe, Error *err) {
    TRY(target_temporary(target, probe, err));
    const int fd = open(probe, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
    if (fd < 0) {
        return fail_errno(err, target->shown, "create");
    }
    close(fd);
    return OK;
}

/* Gives the others what rank 0 found. Only the used part of each path is sent: Open MPI sends a
 * message of all four whole from rank 0 to each of many ranks in turn, and not down a tree. */
static Status share(Runtime *runtime, Status so_far, Target *target, char *probe, Error *err) {
    char *const paths[] = {target->shown, target->path, target->parent, probe};
    const size_t head = offsetof(Target, shown);
    Buffer message = {0};
    buffer_append(&message, target, head);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        buffer_append(&message, paths[i], strlen(paths[i]) + 1);
    }
    const Status status = comm_broadcast(runtime, so_far, &message, err);
    if (status == OK && runtime->rank) {
        memcpy(target, message.data, head);
        target->stream = -1;
        const char *next = message.data + head;
        for (size_t i = 0; i < COUNT_OF(paths); i++) {
            const size_t size = strlen(next) + 1;
            memcpy(paths[i], next, size);
            next += size;
        }
    }
    buffer_free(&message);
    return status;
}

Status target_open(Runtime *runtime, const OutputOptions *options, Target *target, Error *err) {
    if (options->format == FORMAT_MEMORY) {
        *target = (Target){.kind = TARGET_MEMORY, .stream = -1};
        return OK;
    }
    /* A file made for a moment shows that the folder can be written, and is one for all ranks. */
    char probe[PATH_MAX] = "";
    *target = (Target){.stream = -1};
    Status status = runtime->rank == 0 ? inspect(options, target, err) : OK;
    if (status == OK && *target->parent) {
        status = make_probe(target, probe, err);
    }
    status = share(runtime, status, target, probe, err);
    if (status == OK && runtime->rank && *probe && access(probe, F_OK) != 0) {
        status = fail_data(err,
                           "%s: rank %d does not see the folder %s that rank 0 does; write to a "
                           "file system that all nodes share",
                           target->shown, runtime->rank, target->parent);
    }
    if (status == OK && target->exists) {
        BUFFER_PUSH(&runtime->replaced_files, (const char *){target->path});
        status = buffer_check(&runtime->replaced_files, err);
    }
    status = comm_agree(runtime, status, err);
    if (runtime->rank == 0 && *probe) {
        unlink(probe);
    }
    return status;
}

static Status put_in_place(Target *target, Error *err) {
    if (target->kind == TARGET_FOLDER) {
        TRY(folder_publish(target, target->ready, err));
    } else if (!target->may_replace) {
        TRY(target_claim(target, target->ready, err));
    } else if (rename(target->ready, target->path) != 0) {
        return fail_errno(err, target->shown, "create");
    }
    *target->ready = '\0';
    return OK;
}

Status target_publish(Runtime *runtime, Target *target, Error *err) {
    return comm_agree(runtime, *target->ready ? put_in_place(target, err) : OK, err);
}

void target_withdraw(Target *target) {
    if (*target->ready && target->kind == TARGET_FOLDER) {
        folder_remove(target->ready);
    } else if (*target->ready) {
        unlink(target->ready);
    }
    *target->ready = '\0';
}

bool target_overlaps(const Target *a, const Target *b) {
    if (!*a->path || !*b->path) {
        return a->kind == TARGET_STREAM && !strcmp(a->shown, b->shown);
    }
    return !strcmp(a->path, b->path) || !strcmp(a->path, b->parent) || !strcmp(a->parent, b->path);
}

bool target_close(Target *target) {
    const int stream = target->stream;
    target->stream = -1;
    return stream < 0 || close(stream) == 0;
}
