/* The top k of one array, without the set-up that a whole job takes. */
#include "comm/comm.h"
#include "input/array_table.h"
#include "job/session.h"
#include "op/array_top.h"

#include <stdlib.h>

enum { MAX_HITS = 1000000 };

struct mpimr_top {
    Runtime all;
    size_t k;
    bool largest_wins;
    ArrayTop *finder;
    Reduction reduction;
};

static bool is_before(const mpimr_hit *a, const mpimr_hit *b) {
    if (a->merit != b->merit) {
        return a->merit > b->merit;
    }
    /* Unsigned, so that a place left over comes last. */
    return a->rank != b->rank ? (uint64_t)a->rank < (uint64_t)b->rank : a->index < b->index;
}

/* Counts what each list contributes, and then merges from the back, so that it needs no room. */
static void merge_hits(const void *from, void *into, void *context) {
    const size_t k = ((const mpimr_top *)context)->k;
    const mpimr_hit *const theirs = from;
    mpimr_hit *const ours = into;
    size_t taken = 0;
    size_t kept = 0;
    while (taken + kept < k) {
        ++*(is_before(&theirs[taken], &ours[kept]) ? &taken : &kept);
    }
    while (taken) {
        mpimr_hit *const last = &ours[taken + kept - 1];
        *last =
            kept && is_before(&theirs[taken - 1], &ours[kept - 1]) ? ours[--kept] : theirs[--taken];
    }
}

static Status check_request(size_t k, mpimr_order order, Error *err) {
    if (k < 1 || k > MAX_HITS) {
        return fail_usage(err, "k is %zu, and must be 1 to %d; a topn job takes any k", k,
                          MAX_HITS);
    }
    return order == MPIMR_LARGEST || order == MPIMR_SMALLEST
               ? OK
               : fail_usage(err, "the order is neither MPIMR_LARGEST nor MPIMR_SMALLEST");
}

static Status check_agreement(Runtime *runtime, size_t k, mpimr_order order, Error *err) {
    const uint64_t request = 2 * k + (order == MPIMR_LARGEST);
    uint64_t bits[] = {request, ~request};
    comm_combine(runtime, COMBINE_OR, bits, COUNT_OF(bits));
    return bits[0] & bits[1] ? fail_usage(err, "k or the order differs between ranks") : OK;
}

mpimr_status mpimr_top_create(MPI_Comm comm, size_t k, mpimr_order order, mpimr_top **top,
                              mpimr_error *error) {
    Error unwanted;
    Error *const err = error ? error : &unwanted;
    *top = NULL;
    Runtime all = {0};
    mpimr_top *const self = malloc(sizeof *self);
    ArrayTop *finder = NULL;
    Status status = session_open(&all, comm, check_request(k, order, err), &(Resources){0}, err);
    status = status == OK ? check_agreement(&all, k, order, err) : status;
    if (status == OK) {
        finder = array_top_create(all.isa, k);
        status = comm_agree(&all, self && finder ? OK : fail_memory(err), err);
    }
    if (status != OK || !self) {
        array_top_free(finder);
        session_close(&all);
        free(self);
        return status;
    }
    *self = (mpimr_top){all, k, order == MPIMR_LARGEST, .finder = finder};
    comm_reduction_create(&self->reduction, k * sizeof(mpimr_hit), merge_hits, self);
    *top = self;
    return OK;
}

void mpimr_top_free(mpimr_top *top) {
    if (top) {
        comm_reduction_free(&top->reduction);
        array_top_free(top->finder);
        session_close(&top->all);
        free(top);
    }
}

MPI_Datatype mpimr_top_datatype(const mpimr_top *top) {
    return top->reduction.type;
}

MPI_Op mpimr_top_op(const mpimr_top *top) {
    return top->reduction.op;
}

#define RETURN_AS(Value)                  \
    {                                     \
        Value value;                      \
        memcpy(&value, at, sizeof value); \
        return (double)value;             \
    }

static double value_at(const char *at, Machine type) {
    /* clang-format off */
    switch (type) {
    case MACHINE_I8: RETURN_AS(int8_t)
    case MACHINE_I16: RETURN_AS(int16_t)
    case MACHINE_I32: RETURN_AS(int32_t)
    case MACHINE_I64: RETURN_AS(int64_t)
    case MACHINE_U8: RETURN_AS(uint8_t)
    case MACHINE_U16: RETURN_AS(uint16_t)
    case MACHINE_U32: RETURN_AS(uint32_t)
    case MACHINE_U64: RETURN_AS(uint64_t)
    case MACHINE_F32: RETURN_AS(float)
    default: RETURN_AS(double)
    }
    /* clang-format on */
}

mpimr_status mpimr_top_local(mpimr_top *top, mpimr_array array, mpimr_hit *hits,
                             mpimr_error *error) {
    Error unwanted;
    Error *const err = error ? error : &unwanted;
    if (array.type == MPIMR_TEXT) {
        return fail_usage(err, "this ranks numbers; a topn job ranks text");
    }
    Contest contest = {.largest_wins = top->largest_wins};
    TRY(array_layout(&(NamedArray){"of values", array}, &contest.elements, &contest.type, err));
    const Candidate *best = NULL;
    const size_t found = array_top_find(top->finder, contest, array.count, &best);
    for (size_t i = 0; i < found; i++) {
        const char *const at = contest.elements.bytes + best[i].index * contest.elements.stride;
        hits[i] = (mpimr_hit){(uint64_t)best[i].score ^ UINT64_C(1) << 63,
                              value_at(at, contest.type), best[i].index, top->all.rank};
    }
    for (size_t i = found; i < top->k; i++) {
        hits[i] = (mpimr_hit){.rank = -1};
    }
    return OK;
}

mpimr_status mpimr_top_run(mpimr_top *top, mpimr_array array, mpimr_hit *hits, mpimr_error *error) {
    Error unwanted;
    Error *const err = error ? error : &unwanted;
    const Status status = mpimr_top_local(top, array, hits, err);
    /* One message tells both that all went well and that the merits compare. */
    uint64_t types = status != OK ? UINT64_MAX : (uint64_t)(array.count > 0) << array.type;
    comm_combine(&top->all, COMBINE_OR, &types, 1);
    if (types & (types - 1)) {
        TRY(comm_agree(&top->all, status, err));
        return fail_usage(err, "the array's type differs between ranks");
    }
    comm_reduce_all(&top->all, &top->reduction, hits);
    return OK;
}
