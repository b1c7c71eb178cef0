/* What reading and writing HDF5 share. */
#pragma once

#include "base/error.h"

#include <hdf5.h>
#include <stdbool.h>

/* How the host program has HDF5 report errors. */
typedef struct Hdf5Reporting {
    H5E_auto2_t print;
    void *data;
    bool is_known;
} Hdf5Reporting;

/* Stops HDF5 from printing its error stack. Every entry point that calls HDF5 stands between these
 * two, so that a host program keeps its own setting. They nest. */
Hdf5Reporting hdf5_silence(void);
void hdf5_restore(Hdf5Reporting reporting);

/* "PATH: cannot ACTION: <the cause on HDF5's error stack>"; ACTION is a printf format. Use it
 * straight after the call that failed: nearly every HDF5 call, a close too, empties the stack. */
#define fail_hdf5(err, path, ...) (hdf5_error_set(err, path, __VA_ARGS__), MPIMR_ERROR_DATA)
void hdf5_error_set(Error *err, const char *path, const char *action, ...) PRINTF_LIKE(3, 4);

/* A file access list for the default driver without locks, which many cluster file systems lack.
 * Negative on failure. */
hid_t hdf5_file_access(void);

/* Closes an identifier of any kind, where failing to loses nothing. 0 and negative ones are fine.
 */
void hdf5_release(hid_t id);
