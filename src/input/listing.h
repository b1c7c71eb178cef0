/* Turns the paths, folders and globs that a user gave into files. */
#pragma once

#include "input/table.h"

#include <sys/stat.h>

/* Enough to tell that a file was replaced or written to. */
typedef struct Stamp {
    uint64_t inode;
    uint64_t size;
    int64_t seconds, nanoseconds;
} Stamp;

typedef struct ListedFile {
    InputFile file;
    Stamp stamp;
} ListedFile;

typedef struct Listing {
    ListedFile *files;
    size_t count;
    uint64_t bytes;
    bool has_pipe;
    Buffer packed; /* holds the strings */
} Listing;

/* Collective: rank 0 looks, and tells the others. */
Status listing_make(Runtime *runtime, const char *const *paths, size_t path_count, Listing *listing,
                    Error *err);
void listing_free(Listing *listing);

Stamp stamp_of(const struct stat *status);
