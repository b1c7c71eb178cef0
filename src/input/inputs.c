#include "input/inputs.h"

#include "comm/comm.h"
#include "input/hdf5/hdf5_table.h"
#include "input/text/text_table.h"
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

Status inputs_list(Runtime *runtime, const char *const *paths, size_t count, Inputs *inputs,
                   Error *err) {
    inputs->runtime = runtime;
    TRY(listing_make(runtime, paths, count, &inputs->listing, err));
    inputs->held = arena_array(&inputs->arena, inputs->listing.count, sizeof(Table *));
    return comm_agree(runtime, inputs->held ? OK : fail_memory(err), err);
}

Status inputs_from_table(Runtime *runtime, const char *name, const Schema *schema, uint64_t rows,
                         OpenFunction *open, void *context, Inputs *inputs, Error *err) {
    const bool is_local = rows == ROWS_ARE_LOCAL;
    const uint64_t size = is_local ? (uint64_t)runtime->ranks : rows;
    *inputs = (Inputs){.runtime = runtime,
                       .listing = {.files = malloc(sizeof(ListedFile)), .count = 1, .bytes = size},
                       .schema = *schema,
                       .open = open,
                       .open_context = context};
    if (!inputs->listing.files) {
        return fail_memory(err);
    }
    inputs->listing.files[0] = (ListedFile){.file = {.path = name, .size = size}};
    TRY(inputs_cut(inputs, err));
    inputs->total = is_local ? 0 : rows;
    return OK;
}

void inputs_free(Inputs *inputs) {
    for (size_t file = 0; file < inputs->listing.count; file++) {
        if (inputs->held && inputs->held[file]) {
            inputs->held[file]->functions->close(inputs->held[file]);
        }
        if (inputs->copies && inputs->copies[file] >= 0) {
            close(inputs->copies[file]);
        }
    }
    if (inputs->schema_owner) {
        inputs->schema_owner->functions->close(inputs->schema_owner);
    }
    listing_free(&inputs->listing);
    buffer_free(&inputs->packed_schema);
    arena_free(&inputs->arena);
    *inputs = (Inputs){0};
}

static int open_path(const char *path) {
    return strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
}

static Status copy_pipe(Inputs *inputs, InputFile *file, int *copy, Error *err) {
    const char *const folder = inputs->runtime->spill_folder;
    TRY(file_open_scratch(folder, copy, err));
    const int fd = open_path(file->path);
    if (fd < 0) {
        return fail_errno(err, file->path, "open");
    }
    Status status = OK;
    char block[1 << 16];
    for (ssize_t got = 1; status == OK && got != 0;) {
        got = read(fd, block, sizeof block);
        if (got > 0) {
            status = file_write_at(*copy, folder, (Text){block, (size_t)got}, file->size, err);
            file->size += (uint64_t)got;
        } else if (got < 0 && errno != EINTR) {
            status = fail_errno(err, file->path, "read");
        }
    }
    close(fd);
    file->is_pipe = false;
    inputs->runtime->counters.spill_bytes += file->size;
    return status;
}

static Status copy_pipes(Inputs *inputs, Error *err) {
    const size_t count = inputs->listing.count;
    inputs->copies = arena_array(&inputs->arena, count, sizeof(int));
    if (!inputs->copies) {
        return fail_memory(err);
    }
    memset(inputs->copies, -1, count * sizeof(int));
    for (size_t i = 0; i < count; i++) {
        InputFile *const file = &inputs->listing.files[i].file;
        TRY(file->is_pipe ? copy_pipe(inputs, file, &inputs->copies[i], err) : OK);
    }
    return OK;
}

Status inputs_copy_pipes(Inputs *inputs, Error *err) {
    return comm_agree(inputs->runtime, inputs->runtime->rank ? OK : copy_pipes(inputs, err), err);
}

static bool has_stamp(const Inputs *inputs, size_t file) {
    return !inputs->open && !inputs_file(inputs, file)->is_pipe &&
           !(inputs->copies && inputs->copies[file] >= 0);
}

static Status fail_changed(const char *path, Error *err) {
    return fail_data(err, "%s: the file changed while the job was reading it", path);
}

static Status fail_on_node(const Inputs *inputs, Error *err) {
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    return fail_data(err, "%s (rank %d, on %s; every node must see the same files as rank 0)",
                     err->message, inputs->runtime->rank, host);
}

/* Copies of a file on each node's own disk are fine, and only their sizes can be compared. */
static Status check_as_listed(const Inputs *inputs, size_t file, int fd, Stamp *stamp, Error *err) {
    const ListedFile *const listed = &inputs->listing.files[file];
    struct stat status;
    if (fstat(fd, &status) != 0) {
        return fail_errno(err, listed->file.path, "read");
    }
    *stamp = stamp_of(&status);
    if (inputs->runtime->rank == 0 || comm_nodes(inputs->runtime) == 1) {
        return memcmp(stamp, &listed->stamp, sizeof *stamp) ? fail_changed(listed->file.path, err)
                                                            : OK;
    }
    if (stamp->size != listed->file.size) {
        error_set(err, MPIMR_ERROR_DATA, "%s: its size is %" PRIu64 " bytes, not %" PRIu64,
                  listed->file.path, stamp->size, listed->file.size);
        return fail_on_node(inputs, err);
    }
    return OK;
}

Status inputs_check_unchanged(const Inputs *inputs, size_t file, Stamp stamp, Error *err) {
    if (!has_stamp(inputs, file)) {
        return OK;
    }
    const char *const path = inputs_file(inputs, file)->path;
    struct stat status;
    const Stamp now = stat(path, &status) == 0 ? stamp_of(&status) : (Stamp){0};
    return memcmp(&now, &stamp, sizeof now) ? fail_changed(path, err) : OK;
}

static const InputOptions *options_for(const Inputs *inputs, size_t file) {
    return file > inputs->first_file ? &inputs->later_options : &inputs->options;
}

Status inputs_open_if_text(Inputs *inputs, size_t file, Table **table, Stamp *stamp, Error *err) {
    *table = NULL;
    const InputFile *const input = inputs_file(inputs, file);
    const bool is_copy = inputs->copies && inputs->copies[file] >= 0;
    const int fd = is_copy ? dup(inputs->copies[file]) : open_path(input->path);
    if (fd < 0) {
        error_set_errno(err, input->path, "open");
        return inputs->runtime->rank && errno == ENOENT ? fail_on_node(inputs, err)
                                                        : MPIMR_ERROR_DATA;
    }
    Status status = has_stamp(inputs, file) ? check_as_listed(inputs, file, fd, stamp, err) : OK;
    bool is_hdf5 = false;
    if (status == OK && has_stamp(inputs, file)) {
        status = hdf5_is_file(fd, input, &is_hdf5, err);
    }
    if (status == OK && !is_hdf5 && input->table) {
        status = fail_usage(err, "%s is not an HDF5 file, so it has no table %s", input->path,
                            input->table);
    }
    if (status == OK && !is_hdf5) {
        inputs->has_text = true;
        return text_table_open(inputs->runtime, input, fd, options_for(inputs, file), table, err);
    }
    close(fd);
    inputs->has_hdf5 |= is_hdf5;
    return status;
}

Status inputs_open_file(Inputs *inputs, size_t file, Table **table, Stamp *stamp, Error *err) {
    *stamp = inputs->listing.files[file].stamp;
    if (inputs->open) {
        return inputs->open(inputs->open_context, table, err);
    }
    if (inputs->held[file]) {
        *table = inputs->held[file];
        inputs->held[file] = NULL;
        return OK;
    }
    TRY(inputs_open_if_text(inputs, file, table, stamp, err));
    return *table ? OK
                  : hdf5_table_open(inputs->runtime, inputs_file(inputs, file),
                                    options_for(inputs, file), table, err);
}

bool inputs_match_column(const Inputs *inputs, const Schema *own, uint32_t column,
                         uint32_t *index) {
    const Schema *const shared = &inputs->schema;
    const char *const name = shared->columns[column].field.name;
    *index = column;
    if (!shared->has_names || !own->has_names) {
        return shared->has_names ? own->count == shared->count : column < own->count;
    }
    return (column < own->count && strcmp(own->columns[column].field.name, name) == 0) ||
           schema_find_name(own, name, index);
}
