#include "input/hdf5/attributes.h"

typedef struct Attribute {
    const Node *node;
    const char *name;
    hid_t id, type;
    H5T_class_t class; /* H5T_NO_CLASS if it is absent or empty */
    size_t count;
} Attribute;

static Status fail_attribute(const Attribute *attribute, Error *err) {
    return fail_hdf5(err, attribute->node->file->path, "read the attribute %s of %s",
                     attribute->name, attribute->node->path);
}

static Status open_attribute(Attribute *attribute, Error *err) {
    const Node *const node = attribute->node;
    attribute->class = H5T_NO_CLASS;
    const htri_t exists = node->has_attributes ? H5Aexists(node->id, attribute->name) : 0;
    if (exists == 0) {
        return OK;
    }
    attribute->id = exists < 0 ? H5I_INVALID_HID : H5Aopen(node->id, attribute->name, H5P_DEFAULT);
    attribute->type = attribute->id < 0 ? H5I_INVALID_HID : H5Aget_type(attribute->id);
    const hid_t space = attribute->type < 0 ? H5I_INVALID_HID : H5Aget_space(attribute->id);
    if (space < 0) {
        return fail_attribute(attribute, err);
    }
    const hssize_t count = H5Sget_simple_extent_npoints(space);
    hdf5_release(space);
    if (count > 0) {
        attribute->count = (size_t)count;
        attribute->class = H5Tget_class(attribute->type);
    }
    return OK;
}

typedef Status ReadValues(const Attribute *attribute, void *result, Error *err);

static Status with_attribute(const Node *node, const char *name, ReadValues *read, void *result,
                             Error *err) {
    Attribute attribute = {.node = node, .name = name};
    Status status = open_attribute(&attribute, err);
    if (status == OK) {
        status = read(&attribute, result, err);
    }
    hdf5_release(attribute.type);
    hdf5_release(attribute.id);
    return status;
}

static Status read_as(const Attribute *attribute, hid_t type, void **values, Error *err) {
    *values = arena_array(&attribute->node->file->arena, attribute->count, H5Tget_size(type));
    if (!*values) {
        return fail_memory(err);
    }
    return H5Aread(attribute->id, type, *values) < 0 ? fail_attribute(attribute, err) : OK;
}

static Status read_texts(const Attribute *attribute, void *result, Error *err) {
    if (attribute->class != H5T_STRING) {
        return OK;
    }
    Arena *const arena = &attribute->node->file->arena;
    const char **const items = arena_array(arena, attribute->count, sizeof *items);
    if (!items) {
        return fail_memory(err);
    }
    void *values = NULL;
    TRY(read_as(attribute, attribute->type, &values, err));
    const bool is_variable = H5Tis_variable_str(attribute->type) > 0;
    const bool has_spaces = H5Tget_strpad(attribute->type) == H5T_STR_SPACEPAD;
    const size_t width = H5Tget_size(attribute->type);
    bool is_whole = true;
    for (size_t i = 0; i < attribute->count; i++) {
        char *const string = is_variable ? ((char **)values)[i] : (char *)values + i * width;
        const Text text = {string,
                           string ? strnlen(string, is_variable ? SIZE_MAX / 2 : width) : 0};
        items[i] = arena_string(arena, has_spaces ? text_trim(text) : text);
        is_whole = is_whole && items[i];
        if (is_variable) {
            H5free_memory(string);
        }
    }
    *(Names *)result = (Names){items, attribute->count};
    return is_whole ? OK : fail_memory(err);
}

Status attribute_texts(const Node *node, const char *name, Names *texts, Error *err) {
    *texts = (Names){0};
    return with_attribute(node, name, read_texts, texts, err);
}

Status attribute_text(const Node *node, const char *name, const char **text, Error *err) {
    Names texts;
    TRY(attribute_texts(node, name, &texts, err));
    *text = texts.count ? texts.items[0] : "";
    return OK;
}

static Status read_numbers(const Attribute *attribute, void *result, Error *err) {
    const bool is_real = attribute->class == H5T_FLOAT;
    const bool is_bits = attribute->class == H5T_BITFIELD;
    if (!is_real && !is_bits && attribute->class != H5T_INTEGER && attribute->class != H5T_ENUM) {
        return OK;
    }
    const bool is_signed = !is_real && !is_bits && H5Tget_sign(attribute->type) != H5T_SGN_NONE;
    const hid_t wide = is_real     ? H5T_NATIVE_DOUBLE
                       : is_bits   ? H5T_NATIVE_B64
                       : is_signed ? H5T_NATIVE_INT64
                                   : H5T_NATIVE_UINT64;
    void *values = NULL;
    TRY(read_as(attribute, wide, &values, err));
    Number *const items =
        arena_array(&attribute->node->file->arena, attribute->count, sizeof *items);
    if (!items) {
        return fail_memory(err);
    }
    for (size_t i = 0; i < attribute->count; i++) {
        items[i] = is_real     ? number_real(((double *)values)[i])
                   : is_signed ? number_exact(((int64_t *)values)[i], 0)
                               : number_exact(((uint64_t *)values)[i], 0);
    }
    const bool is_single = is_real && H5Tget_size(attribute->type) == sizeof(float);
    *(Numbers *)result = (Numbers){items, attribute->count, is_single};
    return OK;
}

Status attribute_numbers(const Node *node, const char *name, Numbers *numbers, Error *err) {
    *numbers = (Numbers){0};
    return with_attribute(node, name, read_numbers, numbers, err);
}

static Status read_node(const Attribute *attribute, void *result, Error *err) {
    if (attribute->class != H5T_REFERENCE) {
        return OK;
    }
    void *references = NULL;
    TRY(read_as(attribute, H5T_STD_REF_OBJ, &references, err));
    return node_dereference(attribute->node->file, *(hobj_ref_t *)references, result, err);
}

Status attribute_node(const Node *node, const char *name, Node **target, Error *err) {
    *target = NULL;
    return with_attribute(node, name, read_node, target, err);
}

static Status read_scales(const Attribute *attribute, void *result, Error *err) {
    if (attribute->class != H5T_VLEN || attribute->count != attribute->node->rank) {
        return OK;
    }
    const hid_t type = H5Tvlen_create(H5T_STD_REF_OBJ);
    void *values = NULL;
    const Status status =
        type < 0 ? fail_attribute(attribute, err) : read_as(attribute, type, &values, err);
    hdf5_release(type);
    TRY(status);
    const hvl_t *const lists = values;
    for (size_t d = 0; d < attribute->count; d++) {
        ((hobj_ref_t *)result)[d] = lists[d].len ? *(hobj_ref_t *)lists[d].p : 0;
        H5free_memory(lists[d].p);
    }
    return OK;
}

Status attribute_scales(const Node *node, hobj_ref_t scales[H5S_MAX_RANK], Error *err) {
    memset(scales, 0, H5S_MAX_RANK * sizeof *scales);
    return with_attribute(node, "DIMENSION_LIST", read_scales, scales, err);
}
