#include "io/reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>

enum { INPUT_BYTES = 64 << 10 };

typedef struct ArchiveReader {
    Reader reader;
    Reader *source;
    const char *path;
    const char *format;
    struct archive *archive;
    bool is_zip;
    bool has_ended;
    Error source_error;
    char input[INPUT_BYTES];
} ArchiveReader;

static la_ssize_t feed(struct archive *archive, void *context, const void **bytes) {
    (void)archive;
    ArchiveReader *const self = context;
    size_t got = 0;
    *bytes = self->input;
    const Status status =
        self->source->read(self->source, self->input, INPUT_BYTES, &got, &self->source_error);
    return status == OK ? (la_ssize_t)got : ARCHIVE_FATAL;
}

static Status fail_archive(ArchiveReader *self, Error *err) {
    if (self->source_error.status != OK) {
        *err = self->source_error;
        return MPIMR_ERROR_DATA;
    }
    const char *const reason = archive_error_string(self->archive);
    return fail_data(err, "%s: the %s data is damaged or cut short%s%s", self->path, self->format,
                     reason ? ": " : "", reason ? reason : "");
}

static bool starts_with(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static bool is_office_part(const char *name) {
    return starts_with(name, "[Content_Types].xml") || starts_with(name, "_rels/") ||
           starts_with(name, "docProps/") || starts_with(name, "xl/") ||
           strcmp(name, "mimetype") == 0;
}

/* Moves to the next file, passing over folders and what macOS adds to an archive. */
static Status next_file(ArchiveReader *self, bool *found, Error *err) {
    for (*found = false; !*found;) {
        struct archive_entry *entry = NULL;
        const int result = archive_read_next_header(self->archive, &entry);
        if (result == ARCHIVE_EOF) {
            return OK;
        }
        /* The warning is for a name that the locale cannot spell, which is then absent. */
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN) {
            return fail_archive(self, err);
        }
        const char *const name = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
        if (is_office_part(name)) {
            return fail_data(err, "%s: this is a spreadsheet or an office document; save it as CSV",
                             self->path);
        }
        *found = archive_entry_filetype(entry) == AE_IFREG && !starts_with(name, "__MACOSX/") &&
                 !strstr(name, ".DS_Store");
    }
    return OK;
}

static Status read_archive(Reader *reader, char *into, size_t size, size_t *got, Error *err) {
    ArchiveReader *const self = (ArchiveReader *)reader;
    *got = 0;
    if (self->has_ended) {
        return OK;
    }
    const la_ssize_t result = archive_read_data(self->archive, into, size);
    if (result < 0) {
        return fail_archive(self, err);
    }
    *got = (size_t)result;
    self->has_ended = result == 0;
    bool has_more = false;
    if (self->has_ended && self->is_zip) {
        TRY(next_file(self, &has_more, err));
    }
    return has_more ? fail_data(err, "%s: this zip archive holds several files; unpack it first",
                                self->path)
                    : OK;
}

static void close_archive(Reader *reader) {
    ArchiveReader *const self = (ArchiveReader *)reader;
    archive_read_free(self->archive);
    free(self);
}

static int support(struct archive *archive, const char *format) {
    if (strcmp(format, "zip") == 0) {
        return archive_read_support_format_zip_streamable(archive);
    }
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    if (strcmp(format, "zstd") == 0) {
        return archive_read_support_filter_zstd(archive);
    }
    return strcmp(format, "xz") == 0 ? archive_read_support_filter_xz(archive)
                                     : archive_read_support_filter_bzip2(archive);
}

static Status start(ArchiveReader *self, Error *err) {
    if (!self->archive) {
        return fail_memory(err);
    }
    /* Anything but OK means that libarchive would run an outside program. */
    if (support(self->archive, self->format) != ARCHIVE_OK) {
        return fail_data(err, "%s: this build of libarchive cannot read %s", self->path,
                         self->format);
    }
    if (archive_read_open(self->archive, self, NULL, feed, NULL) != ARCHIVE_OK) {
        return fail_archive(self, err);
    }
    if (!self->is_zip && archive_filter_code(self->archive, 0) == ARCHIVE_FILTER_NONE) {
        return fail_archive(self, err);
    }
    bool found = false;
    TRY(next_file(self, &found, err));
    self->has_ended = !found;
    return OK;
}

Status archive_reader_open(Reader *source, const char *path, const char *format, Reader **reader,
                           Error *err) {
    ArchiveReader *const self = calloc(1, sizeof *self);
    if (!self) {
        return fail_memory(err);
    }
    self->reader = (Reader){read_archive, close_archive};
    self->source = source;
    self->path = path;
    self->format = format;
    self->is_zip = strcmp(format, "zip") == 0;
    self->archive = archive_read_new();
    const Status status = start(self, err);
    if (status != OK) {
        close_archive(&self->reader);
        return status;
    }
    *reader = &self->reader;
    return OK;
}
