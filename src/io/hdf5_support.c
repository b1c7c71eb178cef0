#include "io/hdf5_support.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

Hdf5Reporting hdf5_silence(void) {
    Hdf5Reporting reporting = {0};
    reporting.is_known = H5Eget_auto2(H5E_DEFAULT, &reporting.print, &reporting.data) >= 0;
    if (reporting.is_known) {
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    }
    return reporting;
}

void hdf5_restore(Hdf5Reporting reporting) {
    if (reporting.is_known) {
        H5Eset_auto2(H5E_DEFAULT, reporting.print, reporting.data);
    }
}

typedef struct Cause {
    char text[256];
} Cause;

/* The innermost entry says most, but for those about folders where a plug-in was looked for. */
static herr_t keep_first_cause(unsigned depth, const H5E_error2_t *entry, void *context) {
    (void)depth;
    Cause *const cause = context;
    if (*cause->text || !entry->desc || entry->maj_num == H5E_PLUGIN) {
        return 0;
    }
    /* A failed system call comes with a dump of its arguments around the system's own words. */
    static const char SYSTEM_WORDS[] = "error message = '";
    const char *const quoted = strstr(entry->desc, SYSTEM_WORDS);
    const char *const start = quoted ? quoted + strlen(SYSTEM_WORDS) : entry->desc;
    snprintf(cause->text, sizeof cause->text, "%.*s", (int)strcspn(start, quoted ? "'" : "\n"),
             start);
    return 0;
}

void hdf5_error_set(Error *err, const char *path, const char *action, ...) {
    Cause cause = {{0}};
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first_cause, &cause);
    H5Eclear2(H5E_DEFAULT);
    char doing[1024];
    va_list arguments;
    va_start(arguments, action);
    vsnprintf(doing, sizeof doing, action, arguments);
    va_end(arguments);
    error_set(err, MPIMR_ERROR_DATA, "%s: cannot %s: %s", path, doing,
              *cause.text ? cause.text : "the HDF5 library gave no reason");
}

hid_t hdf5_file_access(void) {
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    /* Readers use this driver's descriptor, and since 1.14 HDF5_DRIVER can change the default. */
    bool is_set = H5Pset_fapl_sec2(access) >= 0;
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
    is_set = is_set && H5Pset_file_locking(access, false, true) >= 0;
#endif
    if (!is_set) {
        hdf5_release(access);
        return H5I_INVALID_HID;
    }
    return access;
}

void hdf5_release(hid_t id) {
    if (id > 0) {
        H5Idec_ref(id);
    }
}
