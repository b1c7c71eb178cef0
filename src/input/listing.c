#include "input/listing.h"

#include "base/pack.h"
#include "comm/comm.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

typedef struct Lister {
    Buffer *out;
    Arena arena;
    const char *table;
    const char *tail; /* what follows a ** in the pattern being listed, until a path matches it */
    size_t head_size; /* of the path that the ** follows */
    uint64_t count;
} Lister;

/* The folders being walked, to notice a link that leads back into one. */
typedef struct Ancestor {
    const struct Ancestor *parent;
    dev_t device;
    ino_t inode;
} Ancestor;

Stamp stamp_of(const struct stat *status) {
    return (Stamp){status->st_ino, (uint64_t)status->st_size, status->st_mtim.tv_sec,
                   status->st_mtim.tv_nsec};
}

/* Moves past a run of digits, and gives it without its leading zeros. */
static Text take_digits(const char **at) {
    while (**at == '0') {
        ++*at;
    }
    const char *const first = *at;
    while (is_digit(**at)) {
        ++*at;
    }
    return (Text){first, (size_t)(*at - first)};
}

/* Runs of digits compare by value; strverscmp would put part-010 before part-9. */
static int compare_names(const void *left, const void *right) {
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    for (;;) {
        for (; *a && *a == *b && !is_digit(*a); a++) {
            b++;
        }
        if (!is_digit(*a) || !is_digit(*b)) {
            return *a != *b ? (uint8_t)*a - (uint8_t)*b
                            : strcmp(*(const char *const *)left, *(const char *const *)right);
        }
        const Text x = take_digits(&a);
        const Text y = take_digits(&b);
        const int order = x.size == y.size ? text_compare(x, y) : x.size < y.size ? -1 : 1;
        if (order) {
            return order;
        }
    }
}

static bool is_hidden(const char *name) {
    return *name == '_' || *name == '.';
}

/* As in /proc, where a file's size is 0 whatever it holds. */
static bool has_unsized_bytes(const char *path, const struct stat *status) {
    struct statfs system;
    return status->st_size == 0 && statfs(path, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

static void add_file(Lister *lister, const char *path, const char *header_path,
                     const struct stat *status) {
    const bool is_pipe = !S_ISREG(status->st_mode) || has_unsized_bytes(path, status);
    const Stamp stamp = is_pipe ? (Stamp){0} : stamp_of(status);
    buffer_append(lister->out, &stamp, sizeof stamp);
    buffer_append(lister->out, &is_pipe, sizeof is_pipe);
    pack_string(lister->out, path);
    pack_string(lister->out, lister->table);
    pack_string(lister->out, header_path);
    lister->count++;
}

/* The paths of a folder's entries, in natural order. */
static Status read_folder(Lister *lister, const char *path, Buffer *entries,
                          const char **header_path, Error *err) {
    DIR *const folder = opendir(path);
    if (!folder) {
        return fail_errno(err, path, "list");
    }
    const char *const slash = path[strlen(path) - 1] == '/' ? "" : "/";
    const struct dirent *entry = NULL;
    while (errno = 0, (entry = readdir(folder))) {
        const char *const child =
            arena_printf(&lister->arena, "%s%s%s", path, slash, entry->d_name);
        entries->failed |= !child;
        if (strcmp(entry->d_name, "_header") == 0) {
            *header_path = child;
        } else if (!is_hidden(entry->d_name)) {
            buffer_append(entries, (const void *)&child, sizeof child);
        }
    }
    const Status status = errno ? fail_errno(err, path, "list") : buffer_check(entries, err);
    closedir(folder);
    if (status == OK && entries->size) {
        qsort(entries->data, entries->size / sizeof(char *), sizeof(char *), compare_names);
    }
    return status;
}

static bool ends_in_tail(const Lister *lister, const char *path) {
    for (const char *at = path + lister->head_size; (at = strchr(at, '/')); at++) {
        if (fnmatch(lister->tail, at + 1, FNM_PATHNAME) == 0) {
            return true;
        }
    }
    return false;
}

static Status add_path(Lister *lister, const char *path, const char *header_path,
                       const Ancestor *parent, Error *err) {
    const char *const tail = lister->tail;
    if (tail && ends_in_tail(lister, path)) {
        lister->tail = NULL;
        const Status result = add_path(lister, path, header_path, parent, err);
        lister->tail = tail;
        return result;
    }
    struct stat status;
    if (stat(path, &status) != 0) {
        return fail_errno(err, path, "open");
    }
    if (!S_ISDIR(status.st_mode)) {
        if (!tail) {
            add_file(lister, path, header_path, &status);
        }
        return OK;
    }
    for (const Ancestor *above = parent; above; above = above->parent) {
        if (above->device == status.st_dev && above->inode == status.st_ino) {
            return fail_data(err, "%s: this link leads back to a folder that holds it", path);
        }
    }
    const Ancestor self = {parent, status.st_dev, status.st_ino};
    Buffer entries = {0};
    const char *own_header = NULL;
    Status result = read_folder(lister, path, &entries, &own_header, err);
    for (size_t i = 0; result == OK && i < entries.size / sizeof(char *); i++) {
        result = add_path(lister, ((const char **)entries.data)[i], own_header, &self, err);
    }
    buffer_free(&entries);
    return result;
}

/* A part named by itself, or by a glob, still takes its names from the folder's _header. */
static Status add_named_path(Lister *lister, const char *path, Error *err) {
    const char *const name = basename(path);
    const char *header_path = NULL;
    if (strncmp(name, "part-", strlen("part-")) == 0) {
        header_path = arena_printf(&lister->arena, "%.*s_header", (int)(name - path), path);
        if (!header_path) {
            return fail_memory(err);
        }
    }
    const bool has_header = header_path && access(header_path, F_OK) == 0;
    return add_path(lister, path, has_header ? header_path : NULL, NULL, err);
}

/* Whether a wildcard, and not the user, spelled a name that starts with _ or a dot. */
static bool matched_hidden(const char *pattern, const char *path) {
    while (*path) {
        if (is_hidden(path) && !is_hidden(pattern)) {
            return true;
        }
        path += strcspn(path, "/");
        path += strspn(path, "/");
        pattern += strcspn(pattern, "/");
        pattern += strspn(pattern, "/");
    }
    return false;
}

/* By default glob() passes over a folder that it cannot list, and so over that folder's rows. */
static int is_loss(const char *folder, int code) {
    return code != ENOENT && code != ENOTDIR && !is_hidden(basename(folder));
}

/* Nor does it tell of a folder that it cannot enter to look for a name without wildcards. */
static Status check_matched_folders(Lister *lister, const char *pattern, Error *err) {
    Status status = OK;
    for (const char *at = pattern;
         status == OK && (at = strpbrk(at, "*?]}")) && (at = strchr(at, '/'));) {
        const char *const head =
            arena_string(&lister->arena, (Text){pattern, (size_t)(at + 1 - pattern)});
        glob_t found = {0};
        const int outcome = head ? glob(head, GLOB_BRACE, NULL, &found) : GLOB_NOSPACE;
        status = outcome == GLOB_NOSPACE ? fail_memory(err) : OK;
        for (size_t i = 0; outcome == 0 && status == OK && i < found.gl_pathc; i++) {
            const char *const path = found.gl_pathv[i];
            if (!matched_hidden(head, path) && access(path, X_OK) != 0 && errno == EACCES &&
                path[strlen(path) - 1] == '/') {
                status = fail_errno(err, path, "enter");
            }
        }
        globfree(&found);
    }
    return status;
}

static Status add_glob(Lister *lister, const char *pattern, Error *err) {
    TRY(check_matched_folders(lister, pattern, err));
    glob_t found = {0};
    const int outcome = glob(pattern, GLOB_NOSORT | GLOB_BRACE, is_loss, &found);
    Status status = outcome == GLOB_NOSPACE   ? fail_memory(err)
                    : outcome == GLOB_ABORTED ? fail_errno(err, pattern, "list a folder on its way")
                                              : OK;
    if (outcome == 0) {
        qsort((void *)found.gl_pathv, found.gl_pathc, sizeof(char *), compare_names);
    }
    for (size_t i = 0; outcome == 0 && status == OK && i < found.gl_pathc; i++) {
        if (!matched_hidden(pattern, found.gl_pathv[i])) {
            lister->head_size = strlen(found.gl_pathv[i]) - 1;
            status = add_named_path(lister, found.gl_pathv[i], err);
        }
    }
    globfree(&found);
    return status;
}

/* A ** between slashes stands for any number of folders. To glob() it would be just one. */
static Status add_pattern(Lister *lister, const char *pattern, Error *err) {
    const char *stars = strstr(pattern, "/**/");
    stars = strncmp(pattern, "**/", 3) == 0 ? pattern : stars ? stars + 1 : NULL;
    if (!stars) {
        return add_glob(lister, pattern, err);
    }
    const char *const tail = stars[3] ? stars + 3 : "*";
    if (strstr(tail, "**/") || strchr(tail, '{')) {
        return fail_usage(err, "%s: neither ** nor { can follow a **", pattern);
    }
    const char *const head =
        stars == pattern ? "./"
                         : arena_string(&lister->arena, (Text){pattern, (size_t)(stars - pattern)});
    lister->tail = tail;
    const Status status = head ? add_glob(lister, head, err) : fail_memory(err);
    lister->tail = NULL;
    return status;
}

static bool exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

static Status add_argument(Lister *lister, const char *path, Error *err) {
    lister->table = NULL;
    if (strcmp(path, "-") == 0) {
        add_file(lister, path, NULL, &(struct stat){.st_mode = S_IFIFO});
        return OK;
    }
    const char *const colon = exists(path) ? NULL : strstr(path, ":/");
    if (colon && colon[2] == '/') {
        return fail_usage(err, "%s: inputs are files that every rank can open, not URLs", path);
    }
    if (colon) {
        lister->table = colon + 1;
        path = arena_string(&lister->arena, (Text){path, (size_t)(colon - path)});
        if (!path) {
            return fail_memory(err);
        }
    }
    if (!exists(path) && strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0) {
        return fail_usage(err, "%s: an MPI launcher does not pass on <(...); pipe it to - instead",
                          path);
    }
    const uint64_t before = lister->count;
    const bool is_glob = !exists(path) && strpbrk(path, "*?[{");
    TRY(is_glob ? add_pattern(lister, path, err) : add_named_path(lister, path, err));
    if (lister->count == before) {
        return fail_data(err, "%s: no files (names that start with _ or . are passed over)", path);
    }
    return OK;
}

static Status pack_files(const char *const *paths, size_t path_count, Buffer *out, Error *err) {
    Lister lister = {.out = out};
    Status status = OK;
    for (size_t i = 0; status == OK && i < path_count; i++) {
        status = add_argument(&lister, paths[i], err);
    }
    buffer_append(out, &lister.count, sizeof lister.count);
    arena_free(&lister.arena);
    return status;
}

static Status unpack_files(Listing *listing, Error *err) {
    const size_t count = load_u64(listing->packed.data + listing->packed.size - sizeof(uint64_t));
    listing->files = calloc(count, sizeof *listing->files);
    if (!listing->files) {
        return fail_memory(err);
    }
    listing->count = count;
    const char *at = listing->packed.data;
    for (ListedFile *listed = listing->files; listed < listing->files + count; listed++) {
        InputFile *const file = &listed->file;
        unpack_bytes(&at, &listed->stamp, sizeof listed->stamp);
        unpack_bytes(&at, &file->is_pipe, sizeof file->is_pipe);
        file->path = unpack_string(&at);
        file->table = unpack_string(&at);
        file->header_path = unpack_string(&at);
        file->size = listed->stamp.size;
        listing->bytes += file->size;
        listing->has_pipe |= file->is_pipe;
    }
    return OK;
}

Status listing_make(Runtime *runtime, const char *const *paths, size_t path_count, Listing *listing,
                    Error *err) {
    const Status listed = runtime->rank ? OK : pack_files(paths, path_count, &listing->packed, err);
    TRY(comm_broadcast(runtime, listed, &listing->packed, err));
    return comm_agree(runtime, unpack_files(listing, err), err);
}

void listing_free(Listing *listing) {
    free(listing->files);
    buffer_free(&listing->packed);
    *listing = (Listing){0};
}
