#include "op/hash_join.h"

#include "comm/comm.h"
#include "op/key_table.h"
#include "op/keys/slab.h"
#include "op/record.h"
#include "op/row_codec.h"

#include <stdlib.h>

/* Most keys have one row, so the first is found with no second look-up. */
typedef struct Matches {
    uint32_t first_payload; /* an offset in `rows` */
    uint32_t count;
} Matches;

struct HashJoin {
    Slab rows;
    KeyTable *table;
    Slab matches;  /* per key */
    Slab starts;   /* per key, where its rows begin in `payloads` */
    Slab payloads; /* offsets in `rows`, by key and then in input order; unused if no key repeats */
    uint32_t ids[BATCH_ROWS + VECTOR_PAD];
    Matches found[BATCH_ROWS];
};

static Matches *matches_of(const HashJoin *join) {
    return (Matches *)join->matches.bytes;
}

static void count_rows(HashJoin *join, const uint32_t *offsets, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        Matches *const matches = &matches_of(join)[join->ids[i]];
        matches->first_payload = matches->count++ ? matches->first_payload : offsets[i];
    }
}

/* It leaves each key's start at its end. */
static void list_rows(HashJoin *join, const uint32_t *offsets, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        join->payloads.ids[join->starts.ids[join->ids[i]]++] = offsets[i];
    }
}

/* The first walk numbers the keys and counts their rows, and the second lists the rows by key. */
static Status walk_rows(HashJoin *join, Text rows, RowCodec *codec, bool lists, uint32_t *row_count,
                        Error *err) {
    for (*row_count = 0; rows.size;) {
        const char *cursors[BATCH_ROWS];
        Text payloads[BATCH_ROWS];
        uint32_t offsets[BATCH_ROWS];
        const uint32_t count = right_rows_take(&rows, cursors, payloads);
        for (uint32_t i = 0; i < count; i++) {
            offsets[i] = (uint32_t)(payloads[i].data - join->rows.bytes);
        }
        Batch keys;
        TRY(row_codec_decode(codec, cursors, count, &keys, err));
        TRY(key_table_insert(join->table, keys, join->ids, err));
        TRY(slab_reserve(&join->matches, key_table_size(join->table) * sizeof(Matches), err));
        (lists ? list_rows : count_rows)(join, offsets, count);
        *row_count += count;
    }
    return OK;
}

static Status index_rows(HashJoin *join, Text rows, RowCodec *codec, Error *err) {
    uint32_t row_count = 0;
    TRY(walk_rows(join, rows, codec, false, &row_count, err));
    const uint32_t keys = key_table_size(join->table);
    if (keys == row_count) {
        return OK;
    }
    TRY(slab_reserve(&join->starts, keys * sizeof(uint32_t), err));
    TRY(slab_reserve(&join->payloads, row_count * sizeof(uint32_t), err));
    for (uint32_t id = 1; id < keys; id++) {
        join->starts.ids[id] = join->starts.ids[id - 1] + matches_of(join)[id - 1].count;
    }
    TRY(walk_rows(join, rows, codec, true, &row_count, err));
    for (uint32_t id = 0; id < keys; id++) {
        join->starts.ids[id] -= matches_of(join)[id].count;
    }
    return OK;
}

static Status drain(Spool *spool, char *out, Error *err) {
    for (Text block = {.size = 1}; block.size; out = put_bytes(out, block)) {
        TRY(spool_take(spool, &block, err));
    }
    return OK;
}

Status hash_join_create(Runtime *runtime, const Field *keys, uint32_t key_count, Spool *right,
                        HashJoin **join, Error *err) {
    HashJoin *const self = *join = calloc(1, sizeof *self);
    const uint64_t size = comm_sum(runtime, spool_size(right));
    uint64_t before = spool_size(right);
    comm_sum_before(runtime, &before, 1);
    TRY(comm_agree(runtime, self ? slab_reserve(&self->rows, size, err) : fail_memory(err), err));
    Status status = drain(right, self->rows.bytes + before, err);
    TRY(comm_complete(runtime, status, self->rows.bytes, spool_size(right), err));
    RowCodec *codec = NULL;
    status = key_table_create(runtime, keys, key_count, &self->table, err);
    status = status == OK ? row_codec_create(keys, key_count, &codec, err) : status;
    status = status == OK ? index_rows(self, (Text){self->rows.bytes, size}, codec, err) : status;
    row_codec_free(codec);
    return comm_agree(runtime, status, err);
}

void hash_join_free(HashJoin *join) {
    if (join) {
        key_table_free(join->table);
        slab_free(&join->rows);
        slab_free(&join->matches);
        slab_free(&join->starts);
        slab_free(&join->payloads);
        free(join);
    }
}

Status hash_join_probe(HashJoin *join, Batch keys, Error *err) {
    TRY(key_table_find(join->table, keys, join->ids, err));
    for (uint32_t i = 0; i < keys.rows; i++) {
        join->found[i] = join->ids[i] == KEY_ABSENT ? (Matches){0} : matches_of(join)[join->ids[i]];
    }
    return OK;
}

void hash_join_next(const HashJoin *join, Pairs *pairs) {
    uint32_t count = 0;
    uint32_t left = pairs->next_left;
    uint32_t given = pairs->given;
    while (left < pairs->left_count && count < BATCH_ROWS) {
        const Matches found = join->found[left];
        const uint32_t payload = given
                                     ? join->payloads.ids[join->starts.ids[join->ids[left]] + given]
                                     : found.first_payload;
        pairs->rows[count] = pairs->left[left];
        pairs->payloads[count] = found.count ? join->rows.bytes + payload : pairs->no_match;
        __builtin_prefetch(pairs->payloads[count]);
        count += pairs->payloads[count] != NULL;
        if (++given >= found.count) {
            given = 0;
            left++;
        }
    }
    pairs->count = count;
    pairs->next_left = left;
    pairs->given = given;
}
