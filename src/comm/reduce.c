#include "comm/communicator.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Merger {
    MergeFunction *merge;
    void *context;
} Merger;

/* A user operator gets no context, so each rank's copy of the element's type carries it as an
 * attribute. The attribute's key, which may differ between ranks, is kept in the type's name. */
static const Merger *merger_of(MPI_Datatype type) {
    char name[MPI_MAX_OBJECT_NAME];
    int length = 0;
    MPI_Type_get_name(type, name, &length);
    const Merger *merger = NULL;
    int found = 0;
    MPI_Type_get_attr(type, (int)strtol(name, NULL, 10), (void *)&merger, &found);
    return merger;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature. */
static void apply_merge(void *from, void *into, int *count, MPI_Datatype *type) {
    const Merger *const merger = merger_of(*type);
    int size = 0;
    MPI_Type_size(*type, &size);
    for (size_t at = 0; at < (size_t)*count * (size_t)size; at += (size_t)size) {
        merger->merge((const char *)from + at, (char *)into + at, merger->context);
    }
}

void comm_reduce(Runtime *runtime, void *element, size_t size, MergeFunction *merge,
                 void *context) {
    Merger merger = {merge, context};
    /* MPI may split a buffer between elements, so the whole list is one element. */
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous((int)size, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    int key = MPI_KEYVAL_INVALID;
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &key, NULL);
    MPI_Type_set_attr(type, key, &merger);
    char name[16];
    snprintf(name, sizeof name, "%d", key);
    MPI_Type_set_name(type, name);
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(apply_merge, 1, &op);

    const bool is_root = runtime->rank == 0;
    MPI_Reduce(is_root ? MPI_IN_PLACE : element, is_root ? element : NULL, 1, type, op, 0,
               comm_for_call(runtime));

    MPI_Op_free(&op);
    MPI_Type_free(&type);
    MPI_Type_free_keyval(&key);
}
