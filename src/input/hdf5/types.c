#include "input/hdf5/types.h"

#include <stdlib.h>

hid_t types_native(Machine machine) {
    return machine == MACHINE_F64   ? H5T_NATIVE_DOUBLE
           : machine == MACHINE_U64 ? H5T_NATIVE_UINT64
                                    : H5T_NATIVE_INT64;
}

void types_drop_sign(ColumnSpec *column) {
    if (column->machine <= MACHINE_I64 && !column->odd_type) {
        column->machine += MACHINE_U8;
        column->stored_type += TYPE_UINT8 - TYPE_INT8;
    }
}

/* Whether every bit counts, in one of the two usual byte orders. */
static bool is_whole_word(ColumnSpec *column, hid_t type) {
    const H5T_order_t order = H5Tget_order(type);
    const size_t width = column->width;
    column->is_swapped = width > 1 && order != H5Tget_order(H5T_NATIVE_INT);
    return (order == H5T_ORDER_LE || order == H5T_ORDER_BE) && width <= 8 &&
           (width & (width - 1)) == 0 && H5Tget_precision(type) == 8 * width;
}

static Status leave_to_library(ColumnSpec *column, hid_t type, Machine machine, Error *err) {
    Hdf5File *const file = column->dataset->file;
    column->machine = machine;
    column->is_swapped = false;
    column->odd_type = H5Tcopy(type);
    return column->odd_type < 0
               ? fail_hdf5(err, file->path, "read the type of %s", column->dataset->path)
               : hdf5_file_keep(file, column->odd_type, err);
}

static Status describe_integer(ColumnSpec *column, hid_t type, bool is_signed, Error *err) {
    if (H5Tget_precision(type) > 64) {
        column->problem = "holds integers of more than 64 bits";
        return OK;
    }
    const size_t width = column->width;
    const uint32_t size = (width > 1) + (width > 2) + (width > 4);
    column->form = FORM_NUMBER;
    column->stored_type = (is_signed ? TYPE_INT8 : TYPE_UINT8) + size;
    column->machine = (is_signed ? MACHINE_I8 : MACHINE_U8) + size;
    return is_whole_word(column, type)
               ? OK
               : leave_to_library(column, type, is_signed ? MACHINE_I64 : MACHINE_U64, err);
}

static Status describe_float(ColumnSpec *column, hid_t type, Error *err) {
    const size_t width = column->width;
    const size_t mantissa = width == 2 ? 10 : width == 4 ? 23 : 52;
    const size_t exponent = 8 * width - 1 - mantissa;
    size_t fields[5] = {0};
    const size_t ieee[5] = {8 * width - 1, mantissa, exponent, 0, mantissa};
    H5Tget_fields(type, &fields[0], &fields[1], &fields[2], &fields[3], &fields[4]);
    column->form = FORM_NUMBER;
    column->stored_type = width <= 4 ? TYPE_FLOAT32 : TYPE_FLOAT64;
    column->machine = width == 2 ? MACHINE_F16 : width == 4 ? MACHINE_F32 : MACHINE_F64;
    const bool is_ieee = is_whole_word(column, type) && memcmp(fields, ieee, sizeof ieee) == 0 &&
                         H5Tget_ebias(type) == ((size_t)1 << (exponent - 1)) - 1;
    return is_ieee ? OK : leave_to_library(column, type, MACHINE_F64, err);
}

static int compare_members(const void *a, const void *b) {
    const int64_t first = ((const Member *)a)->value;
    const int64_t second = ((const Member *)b)->value;
    return (first > second) - (first < second);
}

static Status read_members(ColumnSpec *column, hid_t type, hid_t base, Error *err) {
    Hdf5File *const file = column->dataset->file;
    const size_t count = (size_t)H5Tget_nmembers(type);
    Member *const members = arena_array(&file->arena, count, sizeof *members);
    if (!members) {
        return fail_memory(err);
    }
    const hid_t wide = types_native(column->machine == MACHINE_U64 ? MACHINE_U64 : MACHINE_I64);
    for (unsigned i = 0; i < count; i++) {
        char *name = NULL;
        if (H5Tget_member_value(type, i, &members[i].value) < 0 ||
            H5Tconvert(base, wide, 1, &members[i].value, NULL, H5P_DEFAULT) < 0 ||
            !(name = H5Tget_member_name(type, i))) {
            return fail_hdf5(err, file->path, "read the labels of %s", column->dataset->path);
        }
        members[i].name = (Text){arena_string(&file->arena, text_of(name)), strlen(name)};
        H5free_memory(name);
        if (!members[i].name.data) {
            return fail_memory(err);
        }
    }
    qsort(members, count, sizeof *members, compare_members);
    if (count == 2 && members[0].value == 0 && members[1].value == 1 &&
        text_equal_folded(members[0].name, text_of("false")) &&
        text_equal_folded(members[1].name, text_of("true"))) {
        column->stored_type = TYPE_BOOL;
    } else {
        column->members = members;
        column->member_count = count;
    }
    return OK;
}

static Status describe_enum(ColumnSpec *column, hid_t type, Error *err) {
    const hid_t base = H5Tget_super(type);
    if (base < 0 || H5Tget_size(base) > sizeof(int64_t)) {
        hdf5_release(base);
        column->problem = "holds labels of more than 64 bits";
        return OK;
    }
    Status status = describe_integer(column, base, H5Tget_sign(base) != H5T_SGN_NONE, err);
    if (status == OK) {
        status = read_members(column, type, base, err);
    }
    hdf5_release(base);
    return status;
}

static void describe_bits(ColumnSpec *column, hid_t type) {
    if (!is_whole_word(column, type)) {
        column->problem = "holds bit fields of an odd width";
        return;
    }
    const uint32_t size = (uint32_t)__builtin_ctzll(column->width);
    column->form = FORM_NUMBER;
    column->stored_type = size ? TYPE_UINT8 + size : TYPE_BOOL;
    column->machine = MACHINE_U8 + size;
}

static void describe_string(ColumnSpec *column, hid_t type) {
    if (column->width > MAX_ROW_BYTES) {
        column->problem = "holds strings past the limit of 64 MiB";
        return;
    }
    column->form = H5Tis_variable_str(type) > 0 ? FORM_VARIABLE_TEXT : FORM_FIXED_TEXT;
    column->padding = H5Tget_strpad(type) == H5T_STR_SPACEPAD ? PAD_WITH_SPACES : PAD_WITH_NULS;
}

Status types_describe(ColumnSpec *column, hid_t type, Error *err) {
    switch (H5Tget_class(type)) {
    case H5T_INTEGER:
        return describe_integer(column, type, H5Tget_sign(type) != H5T_SGN_NONE, err);
    case H5T_FLOAT:
        return describe_float(column, type, err);
    case H5T_ENUM:
        return describe_enum(column, type, err);
    case H5T_BITFIELD:
        describe_bits(column, type);
        return OK;
    case H5T_STRING:
        describe_string(column, type);
        return OK;
    case H5T_VLEN:
        column->problem = "holds lists of varying length";
        return OK;
    case H5T_REFERENCE:
        column->problem = "holds references to other objects";
        return OK;
    default:
        column->problem = "holds values that are neither numbers nor text";
        return OK;
    }
}
