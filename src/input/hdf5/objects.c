#include "input/hdf5/objects.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

Visit visit_begin(Runtime *runtime, const char *path) {
    const Visit visit = {runtime, runtime->hdf5_input, hdf5_silence()};
    runtime->hdf5_input = path;
    return visit;
}

void visit_end(Visit visit) {
    hdf5_restore(visit.reporting);
    visit.runtime->hdf5_input = visit.outer_input;
}

Status hdf5_file_open(Hdf5File *file, Runtime *runtime, const char *path,
                      const InputOptions *options, Error *err) {
    *file = (Hdf5File){.runtime = runtime, .options = options, .path = path};
    const hid_t access = hdf5_file_access();
    /* Chunks are kept here, so the library's own cache would only hold second copies. */
    const bool is_ready = access >= 0 && H5Pset_cache(access, 0, 1, 0, 1) >= 0;
    file->id = is_ready ? H5Fopen(path, H5F_ACC_RDONLY, access) : H5I_INVALID_HID;
    const Status status = file->id < 0 ? fail_hdf5(err, path, "open it as HDF5") : OK;
    hdf5_release(access);
    return status;
}

Status hdf5_file_open_source(Hdf5File *file, const Node *dataset, const char *path, Error *err) {
    *file = (Hdf5File){.runtime = dataset->file->runtime, .path = dataset->file->path};
    if (path && !(file->path = arena_string(&file->arena, text_of(path)))) {
        return fail_memory(err);
    }
    const hid_t holder = H5Iget_file_id(dataset->id);
    if (!path) {
        file->id = holder;
        return holder < 0 ? fail_hdf5(err, file->path, "find the file of %s", dataset->path) : OK;
    }
    const hid_t access = holder < 0 ? H5I_INVALID_HID : H5Fget_access_plist(holder);
    file->id = access < 0 ? H5I_INVALID_HID : H5Fopen(path, H5F_ACC_RDONLY, access);
    const Status status = file->id < 0 ? fail_hdf5(err, path, "open it as HDF5") : OK;
    hdf5_release(access);
    hdf5_release(holder);
    return status;
}

static hid_t release_last(Hdf5File *file) {
    hid_t id;
    file->kept.size -= sizeof id;
    memcpy(&id, file->kept.data + file->kept.size, sizeof id);
    hdf5_release(id);
    return id;
}

void hdf5_file_rest(Hdf5File *file) {
    while (file->kept.size) {
        release_last(file);
    }
    hdf5_release(file->id);
    buffer_free(&file->kept);
    file->id = H5I_INVALID_HID;
    file->is_resting = true;
    file->fd = -1;
}

Status hdf5_file_wake(Hdf5File *file, Error *err) {
    file->fd = open(file->path, O_RDONLY | O_CLOEXEC);
    return file->fd < 0 ? fail_errno(err, file->path, "open") : OK;
}

void hdf5_file_close(Hdf5File *file) {
    if (file->is_resting && file->fd >= 0) {
        close(file->fd);
    }
    hdf5_file_rest(file);
    arena_free(&file->arena);
}

void node_close(Node *node) {
    while (node && release_last(node->file) != node->id) {
    }
}

Status hdf5_file_keep(Hdf5File *file, hid_t id, Error *err) {
    const size_t before = file->kept.size;
    buffer_append(&file->kept, &id, sizeof id);
    if (file->kept.size == before) {
        hdf5_release(id);
        return fail_memory(err);
    }
    return OK;
}

static Status read_shape(Node *node, Error *err) {
    Hdf5File *const file = node->file;
    hsize_t dims[H5S_MAX_RANK];
    const hid_t space = H5Dget_space(node->id);
    const int rank = space < 0 ? -1 : H5Sget_simple_extent_dims(space, dims, NULL);
    const Status status = rank < 0 ? fail_hdf5(err, file->path, "read %s", node->path) : OK;
    node->elements = rank >= 0 && H5Sget_simple_extent_type(space) != H5S_NULL;
    hdf5_release(space);
    TRY(status);
    hsize_t *const copy = arena_array(&file->arena, (size_t)rank + 1, sizeof *copy);
    if (!copy) {
        return fail_memory(err);
    }
    for (int d = 0; d < rank; d++) {
        copy[d] = dims[d];
        if (__builtin_mul_overflow(node->elements, dims[d], &node->elements) ||
            node->elements >> 62) {
            return fail_data(err, "%s: %s claims more than 2^62 values", file->path, node->path);
        }
    }
    node->rank = (uint32_t)rank;
    node->dims = copy;
    node->step = 1;
    node->type = H5Dget_type(node->id);
    return node->type < 0 ? fail_hdf5(err, file->path, "read the type of %s", node->path)
                          : hdf5_file_keep(file, node->type, err);
}

static Status adopt(Hdf5File *file, hid_t id, const char *path, Node **adopted, Error *err) {
    TRY(hdf5_file_keep(file, id, err));
    Node *const node = arena_array(&file->arena, 1, sizeof *node);
    if (!node || !path) {
        return fail_memory(err);
    }
    const char *const slash = strrchr(path, '/');
    *node = (Node){.file = file, .id = id, .path = path, .name = slash ? slash + 1 : path};
#if H5_VERSION_GE(1, 12, 0)
    H5O_info2_t info = {0};
    const herr_t result = H5Oget_info3(id, &info, H5O_INFO_BASIC | H5O_INFO_NUM_ATTRS);
    node->identity = (Identity){info.fileno, load_u64(&info.token)};
#else
    H5O_info_t info = {0};
    const herr_t result = H5Oget_info2(id, &info, H5O_INFO_BASIC | H5O_INFO_NUM_ATTRS);
    node->identity = (Identity){info.fileno, info.addr};
#endif
    if (result < 0) {
        return fail_hdf5(err, file->path, "read %s", path);
    }
    node->has_attributes = info.num_attrs > 0;
    node->is_dataset = info.type == H5O_TYPE_DATASET;
    if (node->is_dataset) {
        TRY(read_shape(node, err));
    }
    node->is_group = info.type == H5O_TYPE_GROUP;
    *adopted = node;
    return OK;
}

/* With one slash before each part, and none at the end but for the root. */
static char *join_path(Arena *arena, const Node *parent, const char *path) {
    char *const joined = arena_printf(arena, "/%s/%s", parent ? parent->path : "", path);
    if (joined) {
        size_t size = 1;
        for (const char *from = joined + 1; *from; from++) {
            if (*from != '/' || joined[size - 1] != '/') {
                joined[size++] = *from;
            }
        }
        joined[size - (size > 1 && joined[size - 1] == '/')] = '\0';
    }
    return joined;
}

Status node_find(Hdf5File *file, const Node *parent, const char *path, Node **node, Error *err) {
    *node = NULL;
    const char *const whole = join_path(&file->arena, parent, path);
    if (!whole) {
        return fail_memory(err);
    }
    const hid_t start = parent ? parent->id : file->id;
    const char *const relative = parent ? path : whole;
    const hid_t id = H5Oopen(start, relative, H5P_DEFAULT);
    if (id >= 0) {
        return adopt(file, id, whole, node, err);
    }
    const Status status = fail_hdf5(err, file->path, "open %s", whole);
    return H5Lexists(start, relative, H5P_DEFAULT) > 0 ? status : OK;
}

Status node_dataset(const Node *parent, const char *path, Node **node, Error *err) {
    TRY(node_find(parent->file, parent, path, node, err));
    if (!*node || !(*node)->is_dataset) {
        return fail_data(err, "%s: %s lacks its dataset \"%s\"", parent->file->path, parent->path,
                         path);
    }
    return OK;
}

Status node_dereference(Hdf5File *file, hobj_ref_t reference, Node **node, Error *err) {
    *node = NULL;
    const hid_t id = H5Rdereference2(file->id, H5P_DEFAULT, H5R_OBJECT, &reference);
    char path[PATH_MAX];
    if (id < 0 || H5Iget_type(id) != H5I_DATASET || H5Iget_name(id, path, sizeof path) <= 0) {
        hdf5_release(id);
        return OK;
    }
    return adopt(file, id, arena_string(&file->arena, text_of(path)), node, err);
}

typedef struct Listing {
    Arena *arena;
    Names names;
    size_t room;
} Listing;

static herr_t list_link(hid_t group, const char *name, const H5L_info_t *info, void *context) {
    (void)group;
    (void)info;
    Listing *const listing = context;
    const char *const copy = arena_string(listing->arena, text_of(name));
    if (!copy || listing->names.count == listing->room) {
        return -1;
    }
    listing->names.items[listing->names.count++] = copy;
    return 0;
}

Status node_links(const Node *group, Names *names, Error *err) {
    Hdf5File *const file = group->file;
    H5G_info_t info;
    if (H5Gget_info(group->id, &info) < 0) {
        return fail_hdf5(err, file->path, "list %s", group->path);
    }
    Listing listing = {.arena = &file->arena, .room = info.nlinks};
    listing.names.items = arena_array(&file->arena, info.nlinks, sizeof(char *));
    if (!listing.names.items) {
        return fail_memory(err);
    }
    const H5_index_t order = info.max_corder > 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME;
    if (H5Literate(group->id, order, H5_ITER_INC, NULL, list_link, &listing) < 0) {
        return fail_hdf5(err, file->path, "list %s", group->path);
    }
    *names = listing.names;
    return OK;
}

bool node_same_shape(const Node *a, const Node *b) {
    return a->rank == b->rank && a->elements == b->elements &&
           memcmp(a->dims, b->dims, a->rank * sizeof *a->dims) == 0;
}

Status node_child(const Node *group, const char *name, Node **child, Error *err) {
    const Status status = node_find(group->file, group, name, child, err);
    H5L_info_t link;
    const bool dangles = status != OK && H5Lget_info(group->id, name, &link, H5P_DEFAULT) >= 0 &&
                         link.type != H5L_TYPE_HARD;
    return dangles ? OK : status;
}

Status node_look_beside_file(Node *dataset, Error *err) {
    Hdf5File *const file = dataset->file;
    hid_t *kept = (hid_t *)file->kept.data;
    while (*kept != dataset->id) {
        kept++;
    }
    /* The library refuses a second prefix for a dataset that is open. */
    hdf5_release(dataset->id);
    const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    *kept = dataset->id = access >= 0 && H5Pset_efile_prefix(access, "${ORIGIN}") >= 0
                              ? H5Dopen2(file->id, dataset->path, access)
                              : H5I_INVALID_HID;
    const Status status =
        dataset->id < 0 ? fail_hdf5(err, file->path, "open %s", dataset->path) : OK;
    hdf5_release(access);
    return status;
}
