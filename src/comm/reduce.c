#include "comm/communicator.h"

#include <stdio.h>
#include <stdlib.h>

/* A user operator gets no context, so each rank's copy of the element's type carries it as an
 * attribute. The attribute's key, which may differ between ranks, is kept in the type's name. */
static const Reduction *reduction_of(MPI_Datatype type) {
    char name[MPI_MAX_OBJECT_NAME];
    int length = 0;
    MPI_Type_get_name(type, name, &length);
    const Reduction *reduction = NULL;
    int found = 0;
    MPI_Type_get_attr(type, (int)strtol(name, NULL, 10), (void *)&reduction, &found);
    return reduction;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature. */
static void apply_merge(void *from, void *into, int *count, MPI_Datatype *type) {
    const Reduction *const reduction = reduction_of(*type);
    int size = 0;
    MPI_Type_size(*type, &size);
    for (size_t at = 0; at < (size_t)*count * (size_t)size; at += (size_t)size) {
        reduction->merge((const char *)from + at, (char *)into + at, reduction->context);
    }
}

void comm_reduction_create(Reduction *reduction, size_t size, MergeFunction *merge, void *context) {
    *reduction = (Reduction){.merge = merge, .context = context};
    /* MPI may split a buffer between elements, so the whole list is one element. */
    MPI_Type_contiguous((int)size, MPI_BYTE, &reduction->type);
    MPI_Type_commit(&reduction->type);
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &reduction->key, NULL);
    MPI_Type_set_attr(reduction->type, reduction->key, reduction);
    char name[16];
    snprintf(name, sizeof name, "%d", reduction->key);
    MPI_Type_set_name(reduction->type, name);
    MPI_Op_create(apply_merge, 1, &reduction->op);
}

void comm_reduction_free(Reduction *reduction) {
    MPI_Op_free(&reduction->op);
    MPI_Type_free(&reduction->type);
    MPI_Type_free_keyval(&reduction->key);
}

void comm_reduce(Runtime *runtime, void *element, size_t size, MergeFunction *merge,
                 void *context) {
    Reduction reduction;
    comm_reduction_create(&reduction, size, merge, context);
    const bool is_root = runtime->rank == 0;
    runtime->counters.shuffle_bytes += is_root ? 0 : size;
    MPI_Reduce(is_root ? MPI_IN_PLACE : element, is_root ? element : NULL, 1, reduction.type,
               reduction.op, 0, comm_for_call(runtime));
    comm_reduction_free(&reduction);
}

void comm_reduce_all(Runtime *runtime, const Reduction *reduction, void *element) {
    MPI_Allreduce(MPI_IN_PLACE, element, 1, reduction->type, reduction->op, comm_for_call(runtime));
}
