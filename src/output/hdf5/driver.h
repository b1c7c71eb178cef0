/* An HDF5 file driver that writes to an open descriptor and never tells the library of a failure.
 *
 * The default driver needs a file with a name. Worse, after a full disk the library cannot close
 * the file, and version 1.10 then crashes when the process ends. */
#pragma once

#include "io/hdf5_support.h"

typedef struct Driver {
    int fd;
    const char *shown;
    Status status; /* of the first failure, after which nothing more is written */
    Error error;
    hid_t id; /* to be released after the file is closed */
} Driver;

/* A file access list that leads to `driver`, or a negative value. */
hid_t driver_access(Driver *driver);
