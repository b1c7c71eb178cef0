/* An open HDF5 file, and the groups and datasets in it. */
#pragma once

#include "input/table.h"
#include "io/hdf5_support.h"

/* Tells objects apart, however many links lead to them. All zeros is no object. */
typedef struct Identity {
    uint64_t file, address;
} Identity;

/* Everything opened through it, or allocated in its arena, lasts until hdf5_file_close(). */
typedef struct Hdf5File {
    Runtime *runtime;
    const InputOptions *options;
    const char *path;
    hid_t id;
    Arena arena;
    Buffer kept;     /* identifiers to release */
    bool is_resting; /* the library has let go of it, so only contiguous datasets can be read */
    int fd;          /* for those, once it is woken; else -1 */
} Hdf5File;

/* A group, a dataset or a named type. */
typedef struct Node {
    Hdf5File *file;
    hid_t id;
    const char *path;
    const char *name; /* the last part of the path */
    Identity identity;
    bool has_attributes;
    bool is_group, is_dataset;

    hid_t type; /* this and the rest are for datasets */
    uint32_t rank;
    const hsize_t *dims;
    uint64_t elements;
    uint64_t step;       /* elements from one row to the next */
    uint32_t users;      /* wanted columns that it holds */
    struct Tiles *tiles; /* its reader, once it has one */
    struct Store *store; /* what store_remember() found, or NULL */
} Node;

typedef struct Names {
    const char **items;
    size_t count;
} Names;

/* A stay in the HDF5 library, during which it prints nothing and a crash is laid to the input. All
 * calls of the library stand between these two, which nest. */
typedef struct Visit {
    Runtime *runtime;
    const char *outer_input;
    Hdf5Reporting reporting;
} Visit;
Visit visit_begin(Runtime *runtime, const char *path);
void visit_end(Visit visit);

Status hdf5_file_open(Hdf5File *file, Runtime *runtime, const char *path,
                      const InputOptions *options, Error *err);
/* Opens a source of a virtual dataset with the very settings that the library will use: some
 * versions lock it, and take a failure to do so for a source that is not there. No path is
 * the dataset's own file. */
Status hdf5_file_open_source(Hdf5File *file, const Node *dataset, const char *path, Error *err);
/* Has the identifier released with the file, or at once on failure. */
Status hdf5_file_keep(Hdf5File *file, hid_t id, Error *err);
/* Releases every identifier, and keeps the arena. */
void hdf5_file_rest(Hdf5File *file);
/* Gives a resting file its descriptor. */
Status hdf5_file_wake(Hdf5File *file, Error *err);
void hdf5_file_close(Hdf5File *file);

/* Opens `path` below `parent`, or from the root if that is NULL. *node is NULL if nothing is there.
 * A link that leads nowhere is an error. */
Status node_find(Hdf5File *file, const Node *parent, const char *path, Node **node, Error *err);
/* As node_find(), for a link that the group lists. *child is NULL if it leads nowhere. */
Status node_child(const Node *group, const char *name, Node **child, Error *err);
/* As node_find(), for a dataset that the layout requires. */
Status node_dataset(const Node *parent, const char *path, Node **node, Error *err);
/* *node is NULL if the reference leads to no dataset. */
Status node_dereference(Hdf5File *file, hobj_ref_t reference, Node **node, Error *err);
/* Has the library look for a dataset's external raw files in the folder of its own file. */
Status node_look_beside_file(Node *dataset, Error *err);
/* Closes the node, and all that was opened after it, without waiting for the file's end. */
void node_close(Node *node);
/* A group's links, in creation order if the file tracks it, else by name. */
Status node_links(const Node *group, Names *names, Error *err);
bool node_same_shape(const Node *a, const Node *b);

static inline bool identity_equal(Identity a, Identity b) {
    return a.file == b.file && a.address == b.address;
}
