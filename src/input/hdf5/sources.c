#include "input/hdf5/sources.h"

#include "input/hdf5/filters.h"
#include "io/file.h"

#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_NESTING = 8, OTHER_DESCRIPTORS = 128 };

typedef struct Path {
    char text[PATH_MAX];
} Path;

static Status check_dataset(const Node *dataset, uint32_t depth, Error *err);

static bool try_path(Path *path, Text folder, const char *name) {
    const int size = snprintf(path->text, sizeof path->text, "%.*s%s%s", (int)folder.size,
                              folder.data, folder.size ? "/" : "", name);
    return size < (int)sizeof path->text && access(path->text, F_OK) == 0;
}

static Text folder_of(const char *path) {
    const char *const slash = strrchr(path, '/');
    return slash ? (Text){path, max_u64(1, (size_t)(slash - path))} : text_of(".");
}

/* Looks where the library does, in its order. `prefixes` is a list parted by colons. */
static bool find_source(const char *holder, const char *prefixes, const char *name, Path *path) {
    static const char ORIGIN[] = "${ORIGIN}";
    if (*name == '/') {
        if (try_path(path, text_of(""), name)) {
            return true;
        }
        name = strrchr(name, '/') + 1;
    }
    for (const char *rest = prefixes; rest && *rest; rest += *rest == ':') {
        const Text prefix = {rest, strcspn(rest, ":")};
        const size_t skip = strncmp(rest, ORIGIN, strlen(ORIGIN)) == 0 ? strlen(ORIGIN) : 0;
        const Text origin = skip ? folder_of(holder) : text_of("");
        Path folder;
        snprintf(folder.text, sizeof folder.text, "%.*s%.*s", (int)origin.size, origin.data,
                 (int)(prefix.size - skip), rest + skip);
        if (try_path(path, text_of(folder.text), name)) {
            return true;
        }
        rest += prefix.size;
    }
    Path real;
    return try_path(path, folder_of(holder), name) || try_path(path, text_of(""), name) ||
           (realpath(holder, real.text) && try_path(path, folder_of(real.text), name));
}

/* Turns %% into %. False for a pattern with %b. */
static bool unescape(Path *name) {
    char *to = name->text;
    for (const char *from = name->text; *from; from++) {
        if (*from == '%' && from[1] == 'b') {
            return false;
        }
        from += *from == '%' && from[1] == '%';
        *to++ = *from;
    }
    *to = '\0';
    return true;
}

Status sources_open(const Node *dataset, hid_t creation, size_t mapping, Hdf5File *file,
                    Node **source, Error *err) {
    Path holder = {""};
    Path path = {""};
    Path name = {""};
    *file = (Hdf5File){0};
    *source = NULL;
    if (H5Fget_name(dataset->id, holder.text, PATH_MAX - 1) < 0 ||
        H5Pget_virtual_filename(creation, mapping, path.text, PATH_MAX - 1) < 0 ||
        H5Pget_virtual_dsetname(creation, mapping, name.text, PATH_MAX - 1) < 0) {
        return fail_hdf5(err, dataset->file->path, "read its name");
    }
    if (!unescape(&path) || !unescape(&name)) {
        return OK;
    }
    Path found;
    const bool is_own = strcmp(path.text, ".") == 0;
    if (!is_own && !find_source(holder.text, getenv("HDF5_VDS_PREFIX"), path.text, &found)) {
        return fail_data(err, "%s is missing", path.text);
    }
    TRY(hdf5_file_open_source(file, dataset, is_own ? NULL : found.text, err));
    TRY(node_find(file, NULL, name.text, source, err));
    return *source && (*source)->is_dataset
               ? OK
               : fail_data(err, "%s has no dataset %s", file->path, name.text);
}

Status sources_blame(const Node *dataset, Status status, Error *err) {
    return error_prefix(status, err, "%s: a source of the virtual dataset %s", dataset->file->path,
                        dataset->path);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(a, b);
}

/* The library keeps all sources open, and takes one that it has no descriptor for as absent. */
static Status count_file(const char *path, void **paths, uint64_t *count, Error *err) {
    if (tfind(path, paths, compare_paths)) {
        return OK;
    }
    char *const copy = strdup(path);
    if (!copy || !tsearch(copy, paths, compare_paths)) {
        free(copy);
        return fail_memory(err);
    }
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && ++*count + OTHER_DESCRIPTORS > limit.rlim_cur) {
        return fail_data(err, "%s is more than can be open at once; raise `ulimit -n`", path);
    }
    return OK;
}

static Status check_virtual(const Node *dataset, hid_t creation, uint32_t depth, Error *err) {
    size_t count = 0;
    if (H5Pget_virtual_count(creation, &count) < 0) {
        return fail_hdf5(err, dataset->file->path, "list the sources of %s", dataset->path);
    }
    if (depth == MAX_NESTING) {
        return fail_data(err, "virtual datasets nest more than %d deep, or in a circle",
                         MAX_NESTING);
    }
    void *paths = NULL;
    uint64_t files = 0;
    Status status = OK;
    for (size_t i = 0; status == OK && i < count; i++) {
        Hdf5File file;
        Node *source = NULL;
        status = sources_open(dataset, creation, i, &file, &source, err);
        if (status == OK && source) {
            status = count_file(file.path, &paths, &files, err);
        }
        if (status == OK && source) {
            status = check_dataset(source, depth + 1, err);
        }
        hdf5_file_close(&file);
    }
    tdestroy(paths, free);
    return depth ? status : sources_blame(dataset, status, err);
}

/* The outputs were checked against the listed inputs, but not against what those lead to. */
static Status check_not_replaced(const Node *dataset, const char *path, Error *err) {
    const Buffer *const replaced = &dataset->file->runtime->replaced_files;
    for (uint32_t i = 0; i < BUFFER_COUNT(replaced, char *); i++) {
        struct stat source;
        struct stat output;
        if (stat(path, &source) == 0 && stat(BUFFER_ITEMS(replaced, char *)[i], &output) == 0 &&
            same_file(&source, &output)) {
            return fail_usage(
                err, "%s holds the values of %s, so it is an input, which is never replaced", path,
                dataset->path);
        }
    }
    return OK;
}

Status sources_check_not_replaced(const Node *dataset, Error *err) {
    Path holder;
    return dataset->file->runtime->replaced_files.size &&
                   H5Fget_name(dataset->id, holder.text, sizeof holder.text) >= 0
               ? check_not_replaced(dataset, holder.text, err)
               : OK;
}

/* The library looks for these only in the working folder, or under the one prefix it was given. */
static Status check_external(const Node *dataset, hid_t creation, Error *err) {
    const char *const own_path = dataset->file->path;
    const hid_t access = H5Dget_access_plist(dataset->id);
    Path prefix = {""};
    const ssize_t result = H5Pget_efile_prefix(access, prefix.text, sizeof prefix.text);
    hdf5_release(access);
    uint64_t left = dataset->elements * H5Tget_size(dataset->type);
    for (unsigned i = 0; left && (int)i < H5Pget_external_count(creation); i++) {
        Path name = {""};
        off_t offset = 0;
        hsize_t size = 0;
        if (result < 0 ||
            H5Pget_external(creation, i, sizeof name.text - 1, name.text, &offset, &size) < 0) {
            return fail_hdf5(err, own_path, "list the external files of %s", dataset->path);
        }
        Path path;
        struct stat facts;
        size = min_u64(size, left);
        left -= size;
        const bool is_there =
            try_path(&path, text_of(*name.text == '/' ? "" : prefix.text), name.text) &&
            stat(path.text, &facts) == 0;
        if (!is_there || (uint64_t)facts.st_size < (uint64_t)offset + size) {
            return fail_data(err, "%s: the external file %s of %s is %s", own_path, path.text,
                             dataset->path, is_there ? "cut short" : "missing");
        }
        TRY(check_not_replaced(dataset, path.text, err));
    }
    return OK;
}

static Status check_dataset(const Node *dataset, uint32_t depth, Error *err) {
    TRY(sources_check_not_replaced(dataset, err));
    const hid_t creation = H5Dget_create_plist(dataset->id);
    if (creation < 0) {
        return fail_hdf5(err, dataset->file->path, "read the layout of %s", dataset->path);
    }
    Pipeline pipeline;
    Status status = pipeline_read(dataset, creation, &pipeline, err);
    if (status == OK) {
        status = pipeline_register(dataset, &pipeline, err);
    }
    if (status == OK && H5Pget_layout(creation) == H5D_VIRTUAL) {
        status = check_virtual(dataset, creation, depth, err);
    } else if (status == OK && H5Pget_external_count(creation) > 0) {
        status = check_external(dataset, creation, err);
    }
    hdf5_release(creation);
    return status;
}

/* Whether the first external file lies beside the file that names it. */
static bool has_raw_file_beside(const Node *dataset) {
    const hid_t creation = H5Dget_create_plist(dataset->id);
    Path name = {""};
    Path holder;
    Path found;
    const bool is_beside =
        H5Pget_external_count(creation) > 0 &&
        H5Pget_external(creation, 0, sizeof name.text - 1, name.text, NULL, NULL) >= 0 &&
        H5Fget_name(dataset->id, holder.text, sizeof holder.text) >= 0 &&
        try_path(&found, folder_of(holder.text), name.text);
    hdf5_release(creation);
    return is_beside;
}

Status sources_ready(Node *dataset, Error *err) {
    if (has_raw_file_beside(dataset)) {
        TRY(node_look_beside_file(dataset, err));
    }
    return check_dataset(dataset, 0, err);
}
