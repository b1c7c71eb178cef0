#include "output/hdf5/file.h"

#include "output/hdf5/chunk.h"
#include "output/hdf5/driver.h"
#include "output/names.h"

#include <stdlib.h>

struct Hdf5File {
    Driver driver;
    FilePlan plan;
    hid_t id;
    Buffer strings; /* const char * */
    hid_t datasets[];
};

static Status fail_writing(const Hdf5File *file, Error *err) {
    return fail_hdf5(err, file->driver.shown, "write");
}

/* What the driver kept from the library comes first, as the likely cause of anything else. */
static Status leave_library(const Hdf5File *file, Hdf5Reporting reporting, Status status,
                            Error *err) {
    hdf5_restore(reporting);
    if (file->driver.status != OK) {
        *err = file->driver.error;
        return file->driver.status;
    }
    return status;
}

static hid_t or_release(hid_t id, bool is_good) {
    if (!is_good) {
        hdf5_release(id);
    }
    return is_good ? id : H5I_INVALID_HID;
}

static hid_t text_type(size_t width) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    return or_release(type, H5Tset_size(type, width ? width : H5T_VARIABLE) >= 0 &&
                                H5Tset_cset(type, H5T_CSET_UTF8) >= 0 &&
                                (!width || H5Tset_strpad(type, H5T_STR_NULLPAD) >= 0));
}

/* As h5py stores NumPy's bool. */
static hid_t boolean_type(void) {
    const hid_t type = H5Tenum_create(H5T_NATIVE_INT8);
    return or_release(type, H5Tenum_insert(type, "FALSE", &(int8_t){0}) >= 0 &&
                                H5Tenum_insert(type, "TRUE", &(int8_t){1}) >= 0);
}

static hid_t element_type(Layout layout) {
    const hid_t natives[] = {[TYPE_INT8] = H5T_NATIVE_INT8,     [TYPE_INT16] = H5T_NATIVE_INT16,
                             [TYPE_INT32] = H5T_NATIVE_INT32,   [TYPE_INT64] = H5T_NATIVE_INT64,
                             [TYPE_UINT8] = H5T_NATIVE_UINT8,   [TYPE_UINT16] = H5T_NATIVE_UINT16,
                             [TYPE_UINT32] = H5T_NATIVE_UINT32, [TYPE_UINT64] = H5T_NATIVE_UINT64,
                             [TYPE_FLOAT32] = H5T_NATIVE_FLOAT, [TYPE_FLOAT64] = H5T_NATIVE_DOUBLE};
    return layout.type == TYPE_TEXT   ? text_type(layout.width)
           : layout.type == TYPE_BOOL ? boolean_type()
                                      : H5Tcopy(natives[layout.type]);
}

static Status put_attribute(const Hdf5File *file, hid_t owner, const char *name, Layout layout,
                            const void *value, Error *err) {
    const hid_t type = element_type(layout);
    const hid_t space = H5Screate(H5S_SCALAR);
    const hid_t attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    const Status status =
        attribute >= 0 && H5Awrite(attribute, type, value) >= 0 ? OK : fail_writing(file, err);
    hdf5_release(attribute);
    hdf5_release(space);
    hdf5_release(type);
    return status;
}

static bool set_storage(hid_t creation, const FilePlan *plan, Layout layout) {
    if (H5Pset_obj_track_times(creation, false) < 0) {
        return false;
    }
    if (!layout.width) {
        return true; /* such text lies in a heap, which filters do not reach */
    }
    if (plan->chunk_rows) {
        return H5Pset_chunk(creation, 1, &(hsize_t){plan->chunk_rows}) >= 0 &&
               H5Pset_shuffle(creation) >= 0 && H5Pset_deflate(creation, GZIP_LEVEL) >= 0;
    }
    return H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY) >= 0 &&
           H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER) >= 0;
}

static Status close_dataset(Hdf5File *file, uint32_t column, Error *err) {
    const hid_t dataset = file->datasets[column];
    file->datasets[column] = 0;
    return dataset > 0 && H5Dclose(dataset) < 0 ? fail_writing(file, err) : OK;
}

static Status create_dataset(Hdf5File *file, uint32_t column, const char *name, uint64_t *offset,
                             Error *err) {
    const FilePlan *const plan = &file->plan;
    const Layout layout = plan->layouts[column];
    const hid_t type = element_type(layout);
    const hid_t space = H5Screate_simple(1, &(hsize_t){plan->rows}, NULL);
    const hid_t linking = H5Pcreate(H5P_LINK_CREATE);
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    const hid_t dataset = file->datasets[column] =
        H5Pset_char_encoding(linking, H5T_CSET_UTF8) >= 0 && set_storage(creation, plan, layout)
            ? H5Dcreate2(file->id, name, type, space, linking, creation, H5P_DEFAULT)
            : H5I_INVALID_HID;
    const bool has_place = dataset >= 0 && layout.width && plan->rows && !plan->chunk_rows;
    *offset = has_place ? H5Dget_offset(dataset) : 0;
    const Status status = dataset >= 0 && *offset != HADDR_UNDEF ? OK : fail_writing(file, err);
    hdf5_release(creation);
    hdf5_release(linking);
    hdf5_release(space);
    hdf5_release(type);
    TRY(status);
    TRY(layout.has_fill ? put_attribute(file, dataset, "_FillValue", layout, &layout.fill, err)
                        : OK);
    /* An open dataset takes kilobytes, and there may be 100,000. */
    return has_place ? close_dataset(file, column, err) : OK;
}

static Status create_columns(Hdf5File *file, Arena *arena, uint64_t *offsets, Error *err) {
    const OutputSchema *const schema = file->plan.schema;
    const char **names = NULL;
    TRY(names_make_unique(schema, true, arena, &names, err));
    const char *signal = NULL;
    for (uint32_t i = 0; i < schema->count; i++) {
        TRY(create_dataset(file, i, names[i], &offsets[i], err));
        if (!signal && schema->signal && strcmp(schema->fields[i].name, schema->signal) == 0) {
            signal = names[i];
        }
    }
    return signal ? put_attribute(file, file->id, "signal", (Layout){.type = TYPE_TEXT},
                                  (const void *)&signal, err)
                  : OK;
}

static Status create_file(Hdf5File *file, Error *err) {
    /* Large datasets start where file systems like large writes to. */
    enum { ALIGNED_FROM = 16 << 20, ALIGNMENT = 1 << 20 };
    const hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    const hid_t access = driver_access(&file->driver);
    const bool is_set =
        H5Pset_alignment(access, ALIGNED_FROM, ALIGNMENT) >= 0 &&
        H5Pset_obj_track_times(creation, false) >= 0 &&
        H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED) >= 0;
    file->id =
        is_set ? H5Fcreate(file->driver.shown, H5F_ACC_TRUNC, creation, access) : H5I_INVALID_HID;
    const Status status = file->id >= 0 ? OK : fail_writing(file, err);
    hdf5_release(access);
    hdf5_release(creation);
    return status;
}

Status hdf5_file_create(const Target *target, const Draft *draft, FilePlan plan, uint64_t *offsets,
                        Hdf5File **file, Error *err) {
    *file = calloc(1, sizeof **file + plan.schema->count * sizeof(hid_t));
    if (!*file) {
        return fail_memory(err);
    }
    (*file)->driver = (Driver){.fd = draft->fd, .shown = target->shown};
    (*file)->plan = plan;
    const Hdf5Reporting reporting = hdf5_silence();
    Arena arena = {0};
    Status status = create_file(*file, err);
    if (status == OK) {
        status = create_columns(*file, &arena, offsets, err);
    }
    arena_free(&arena);
    return leave_library(*file, reporting, status, err);
}

static Status put_rows(Hdf5File *file, Parcel parcel, const void *elements, Error *err) {
    const hid_t dataset = file->datasets[parcel.column];
    const hsize_t first = parcel.first;
    const hsize_t rows = parcel.rows;
    const hid_t type = element_type(file->plan.layouts[parcel.column]);
    const hid_t given = H5Screate_simple(1, &rows, NULL);
    const hid_t place = H5Dget_space(dataset);
    const bool is_done =
        H5Sselect_hyperslab(place, H5S_SELECT_SET, &first, NULL, &rows, NULL) >= 0 &&
        H5Dwrite(dataset, type, given, place, H5P_DEFAULT, elements) >= 0;
    const Status status = is_done ? OK : fail_writing(file, err);
    hdf5_release(place);
    hdf5_release(given);
    hdf5_release(type);
    return status;
}

static Status put_parcel(Hdf5File *file, Parcel parcel, Text bytes, Error *err) {
    if (parcel.is_chunk) {
        return H5Dwrite_chunk(file->datasets[parcel.column], H5P_DEFAULT, 0,
                              &(hsize_t){parcel.first}, bytes.size, bytes.data) >= 0
                   ? OK
                   : fail_writing(file, err);
    }
    if (file->plan.layouts[parcel.column].width) {
        return put_rows(file, parcel, bytes.data, err);
    }
    const char **const strings =
        (const char **)buffer_room(&file->strings, parcel.rows * sizeof *strings);
    if (!strings) {
        return fail_memory(err);
    }
    for (uint64_t row = 0; row < parcel.rows; row++) {
        strings[row] = row ? strings[row - 1] + strlen(strings[row - 1]) + 1 : bytes.data;
    }
    return put_rows(file, parcel, (const void *)strings, err);
}

Status hdf5_file_put(Hdf5File *file, Text parcel, Error *err) {
    Parcel heading;
    memcpy(&heading, parcel.data, sizeof heading);
    const Text bytes = {parcel.data + sizeof heading, parcel.size - sizeof heading};
    const Hdf5Reporting reporting = hdf5_silence();
    const Status status = put_parcel(file, heading, bytes, err);
    return leave_library(file, reporting, status, err);
}

Status hdf5_file_finish(Hdf5File *file, Error *err) {
    const Hdf5Reporting reporting = hdf5_silence();
    Status status = OK;
    for (uint32_t i = 0; i < file->plan.schema->count; i++) {
        status = close_dataset(file, i, err) == OK ? status : MPIMR_ERROR_DATA;
    }
    if (file->id > 0 && H5Fclose(file->id) < 0 && status == OK) {
        status = fail_writing(file, err);
    }
    hdf5_release(file->driver.id);
    file->id = file->driver.id = 0;
    return leave_library(file, reporting, status, err);
}

void hdf5_file_free(Hdf5File *file) {
    if (file) {
        Error ignored;
        hdf5_file_finish(file, &ignored);
        buffer_free(&file->strings);
        free(file);
    }
}
