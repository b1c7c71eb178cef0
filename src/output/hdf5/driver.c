#include "output/hdf5/driver.h"

#include "io/file.h"

#include <stdlib.h>
#include <unistd.h>

#if H5_VERSION_GE(1, 14, 0)
#include <H5FDdevelop.h>
#endif

typedef struct OpenFile {
    H5FD_t common;
    Driver *driver;
    haddr_t allocated; /* where the library's addresses end */
    haddr_t written;   /* where the file is known to reach; other ranks may have made it longer */
} OpenFile;

static H5FD_t *open_file(const char *name, unsigned flags, hid_t access, haddr_t limit) {
    (void)name, (void)flags, (void)limit;
    Driver *const *const driver = H5Pget_driver_info(access);
    OpenFile *const file = driver ? calloc(1, sizeof *file) : NULL;
    if (file) {
        file->driver = *driver;
    } else if (driver) {
        (*driver)->status = fail_memory(&(*driver)->error);
    }
    return (H5FD_t *)file;
}

static herr_t close_file(H5FD_t *file) {
    free(file);
    return 0;
}

static herr_t query(const H5FD_t *file, unsigned long *features) {
    (void)file;
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA |
                H5FD_FEAT_AGGREGATE_SMALLDATA;
    return 0;
}

static haddr_t get_allocated(const H5FD_t *file, H5FD_mem_t kind) {
    (void)kind;
    return ((const OpenFile *)file)->allocated;
}

static herr_t set_allocated(H5FD_t *file, H5FD_mem_t kind, haddr_t end) {
    (void)kind;
    ((OpenFile *)file)->allocated = end;
    return 0;
}

static haddr_t get_written(const H5FD_t *file, H5FD_mem_t kind) {
    (void)kind;
    return ((const OpenFile *)file)->written;
}

static herr_t read_at(H5FD_t *common, H5FD_mem_t kind, hid_t transfer, haddr_t offset, size_t size,
                      void *into) {
    (void)kind, (void)transfer;
    const OpenFile *const file = (OpenFile *)common;
    Driver *const driver = file->driver;
    const size_t there = min_u64(size, file->written - min_u64(file->written, offset));
    memset(into, 0, size);
    Error error;
    if (file_read_at(driver->fd, driver->shown, into, there, offset, &error) != OK &&
        driver->status == OK) {
        driver->status = error.status;
        driver->error = error;
    }
    return 0;
}

static herr_t write_at(H5FD_t *common, H5FD_mem_t kind, hid_t transfer, haddr_t offset, size_t size,
                       const void *bytes) {
    (void)kind, (void)transfer;
    OpenFile *const file = (OpenFile *)common;
    Driver *const driver = file->driver;
    if (driver->status == OK) {
        driver->status =
            file_write_at(driver->fd, driver->shown, (Text){bytes, size}, offset, &driver->error);
        file->written = max_u64(file->written, offset + size);
    }
    return 0;
}

static herr_t cut_to_size(H5FD_t *common, hid_t transfer, hbool_t is_closing) {
    (void)transfer, (void)is_closing;
    OpenFile *const file = (OpenFile *)common;
    Driver *const driver = file->driver;
    if (driver->status == OK && ftruncate(driver->fd, (off_t)file->allocated) != 0) {
        driver->status = fail_errno(&driver->error, driver->shown, "write");
    }
    file->written = file->allocated;
    return 0;
}

static const H5FD_class_t CLASS = {
#if H5_VERSION_GE(1, 14, 0)
    .version = H5FD_CLASS_VERSION,
    .value = 511, /* of those kept for private use; it is not stored in the file */
#endif
    .name = "mpimr",
    .maxaddr = INT64_MAX,
    .fc_degree = H5F_CLOSE_WEAK,
    .fapl_size = sizeof(Driver *),
    .open = open_file,
    .close = close_file,
    .query = query,
    .get_eoa = get_allocated,
    .set_eoa = set_allocated,
    .get_eof = get_written,
    .read = read_at,
    .write = write_at,
    .truncate = cut_to_size,
    .fl_map = H5FD_FLMAP_DICHOTOMY};

hid_t driver_access(Driver *driver) {
    driver->id = H5FDregister(&CLASS);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    if (H5Pset_driver(access, driver->id, (const void *)&driver) < 0) {
        hdf5_release(access);
        return H5I_INVALID_HID;
    }
    return access;
}
