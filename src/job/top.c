/* The top k of one array, without the set-up that a whole job takes. */
#include "base/ordered.h"
#include "comm/comm.h"
#include "input/array_table.h"
#include "job/session.h"
#include "op/ranker.h"

#include <stdlib.h>

enum { MAX_HITS = 1000000, VALUE_COLUMN = 0, INDEX_COLUMN = 2 };

struct mpimr_top {
    Runtime all;
    Runtime alone; /* for this rank's own list */
    size_t k;
    RankKey key;
    Reduction reduction;
    Vector keys, payload[2];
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

mpimr_status mpimr_top_create(MPI_Comm comm, size_t k, mpimr_order order, mpimr_top **top,
                              mpimr_error *error) {
    Error unwanted;
    Error *const err = error ? error : &unwanted;
    Runtime all = {0};
    Runtime alone = {0};
    mpimr_top *const self = calloc(1, sizeof *self);
    Status status = self ? check_request(k, order, err) : fail_memory(err);
    status = session_open(&alone, MPI_COMM_SELF, status, 1 << 30, NULL, err);
    status = session_open(&all, comm, status, 1 << 30, NULL, err);
    if (status != OK || !self) {
        session_close(&alone);
        session_close(&all);
        free(self);
        *top = NULL;
        return status;
    }
    *self = (mpimr_top){all, alone, k, .key.descending = order == MPIMR_LARGEST};
    comm_reduction_create(&self->reduction, k * sizeof(mpimr_hit), merge_hits, self);
    *top = self;
    return OK;
}

void mpimr_top_free(mpimr_top *top) {
    if (top) {
        comm_reduction_free(&top->reduction);
        vector_free(&top->keys);
        vector_free(&top->payload[0]);
        vector_free(&top->payload[1]);
        session_close(&top->alone);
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

static Status offer_all(mpimr_top *top, Table *table, Ranker *ranker, Error *err) {
    const TableFunctions *const read = table->functions;
    const Vector *const keys = &top->keys;
    const Vector *const payload[] = {&top->payload[0], &top->payload[1]};
    Cutoff cutoff = {.column = VALUE_COLUMN, .descending = top->key.descending};
    for (uint64_t position = 0;;) {
        RowBlock block;
        TRY(read->next(table, &cutoff, &block, err));
        if (!block.rows) {
            return OK;
        }
        TRY(read->load(table, VALUE_COLUMN, NULL, block.rows, &top->keys, err));
        const uint32_t *wanted = NULL;
        uint32_t count = 0;
        TRY(ranker_offer(ranker, (Batch){NULL, block.rows}, (Batch){&keys, block.rows}, position,
                         &wanted, &count, err));
        position += block.rows;
        if (count) {
            TRY(vector_gather(&top->payload[0], keys, wanted, count, err));
            TRY(read->load(table, INDEX_COLUMN, wanted, count, &top->payload[1], err));
            TRY(ranker_keep(ranker, (Batch){payload, count}, err));
            cutoff.is_set = ranker_bound(ranker, &cutoff.bound);
        }
    }
}

static uint64_t merit_of(Number value, mpimr_type type, bool descending) {
    const uint64_t bits = (uint64_t)(value.is_real ? ordered_real(value.real) : value.coefficient);
    const uint64_t rising = type == MPIMR_UINT64 ? bits : bits ^ UINT64_C(1) << 63;
    return descending ? rising : ~rising;
}

static Status list_hits(const mpimr_top *top, Ranker *ranker, mpimr_type type, mpimr_hit *hits,
                        Error *err) {
    Batch batch = {0};
    do {
        TRY(ranker_next(ranker, &batch, err));
        for (uint32_t row = 0; row < batch.rows && !vector_is_missing(batch.columns[0], row);
             row++) {
            const Number value = vector_number(batch.columns[0], row);
            *hits++ = (mpimr_hit){
                merit_of(value, type, top->key.descending), number_to_double(value),
                (uint64_t)vector_number(batch.columns[1], row).coefficient, top->all.rank};
        }
    } while (batch.rows);
    return OK;
}

mpimr_status mpimr_top_local(mpimr_top *top, mpimr_array array, mpimr_hit *hits,
                             mpimr_error *error) {
    Error unwanted;
    Error *const err = error ? error : &unwanted;
    if (array.type == MPIMR_TEXT) {
        return fail_usage(err, "this ranks numbers; a topn job ranks text");
    }
    for (size_t i = 0; i < top->k; i++) {
        hits[i] = (mpimr_hit){.rank = -1};
    }
    const NamedArray named = {"of values", array};
    Table *table = NULL;
    TRY(array_table_open(&top->alone, &named, 1, &table, err));
    const Column *const columns = table->schema.columns;
    const Field payload[] = {columns[VALUE_COLUMN].field, columns[INDEX_COLUMN].field};
    const RankSpec spec = {.keys = &top->key,
                           .key_count = 1,
                           .payload = payload,
                           .payload_count = COUNT_OF(payload),
                           .limit = top->k};
    Ranker *ranker = NULL;
    Status status = ranker_create(&top->alone, &spec, &ranker, err);
    status = status == OK ? ranker_finish(ranker, offer_all(top, table, ranker, err), err) : status;
    status = status == OK ? list_hits(top, ranker, array.type, hits, err) : status;
    ranker_free(ranker);
    table->functions->close(table);
    return status;
}

mpimr_status mpimr_top_run(mpimr_top *top, mpimr_array array, mpimr_hit *hits, mpimr_error *error) {
    Error unwanted;
    Error *const err = error ? error : &unwanted;
    TRY(comm_agree(&top->all, mpimr_top_local(top, array, hits, err), err));
    comm_reduce_all(&top->all, &top->reduction, hits);
    return OK;
}
