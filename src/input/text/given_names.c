#include "input/text/given_names.h"

#include "io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static Status read_whole(int fd, const char *path, Arena *arena, Text *text, Error *err) {
    struct stat status;
    if (fstat(fd, &status) != 0) {
        return fail_errno(err, path, "read");
    }
    if (status.st_size > MAX_ROW_BYTES) {
        return fail_data(err, "%s: it is longer than the limit of 64 MiB for a row", path);
    }
    char *const bytes = arena_bytes(arena, (size_t)status.st_size + 1);
    *text = (Text){bytes, (size_t)status.st_size};
    return bytes ? file_read_at(fd, path, bytes, text->size, 0, err) : fail_memory(err);
}

static Status read_header_file(const char *path, Arena *arena, LayoutRequest *request, Error *err) {
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return fail_errno(err, path, "open");
    }
    Text text = {0};
    const Status status = read_whole(fd, path, arena, &text, err);
    close(fd);
    /* An empty one says only that the parts are TSV. */
    if (status != OK || !text.size) {
        return status;
    }
    const Dialect dialect = {.separator = '\t', .quote = '"'};
    Record record;
    record_split(&dialect, text, 0, true, (Spans){0}, &record);
    if (record.is_blank || record.is_torn || record.cells > MAX_COLUMNS) {
        return fail_data(err, "%s: it is not one line of column names between tabs", path);
    }
    request->names = record_cells(&dialect, text, record.cells, arena);
    request->name_count = record.cells;
    return request->names ? OK : fail_memory(err);
}

Status given_names_read(const InputFile *file, Arena *arena, LayoutRequest *request, Error *err) {
    const InputOptions *const options = request->options;
    request->is_job_output = file->header_path && !options->words && !options->lines;
    if (options->name_count == 0) {
        return request->is_job_output ? read_header_file(file->header_path, arena, request, err)
                                      : OK;
    }
    Text *const names = arena_array(arena, options->name_count, sizeof *names);
    if (!names) {
        return fail_memory(err);
    }
    for (uint32_t i = 0; i < options->name_count; i++) {
        names[i] = text_of(options->names[i]);
    }
    request->names = names;
    request->name_count = options->name_count;
    return OK;
}
