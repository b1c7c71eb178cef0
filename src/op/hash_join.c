#include "op/hash_join.h"

#include "comm/comm.h"
#include "op/key_table.h"
#include "op/row_codec.h"

#include <stdlib.h>

/* Most keys have one row, so the first is found with no second look-up. */
typedef struct Matches {
    uint32_t first_payload; /* an offset in `rows` */
    uint32_t count;
} Matches;

struct HashJoin {
    Buffer rows;
    KeyTable *table;
    Matches *matches;   /* per key */
    uint32_t *starts;   /* per key, where its rows begin in `payloads` */
    uint32_t *payloads; /* offsets in `rows`, by key and then in input order */
    Arena arena;
    uint32_t ids[BATCH_ROWS + VECTOR_PAD];
    Matches found[BATCH_ROWS];
};

typedef struct KeyedRow {
    uint32_t id;
    uint32_t payload;
} KeyedRow;

static Status number_keys(HashJoin *join, RowCodec *codec, Buffer *keyed, Error *err) {
    for (Text rest = buffer_text(&join->rows); rest.size;) {
        const char *cursors[BATCH_ROWS];
        Text payloads[BATCH_ROWS];
        const uint32_t count = right_rows_take(&rest, cursors, payloads);
        Batch keys;
        TRY(row_codec_decode(codec, cursors, count, &keys, err));
        TRY(key_table_insert(join->table, keys, join->ids, err));
        for (uint32_t i = 0; i < count; i++) {
            const KeyedRow row = {join->ids[i], (uint32_t)(payloads[i].data - join->rows.data)};
            BUFFER_PUSH(keyed, row);
        }
    }
    return buffer_check(keyed, err);
}

static Status list_by_key(HashJoin *join, const KeyedRow *rows, uint32_t count, Error *err) {
    const uint32_t keys = key_table_size(join->table);
    join->matches = arena_array(&join->arena, keys, sizeof *join->matches);
    join->starts = arena_array(&join->arena, keys, sizeof *join->starts);
    join->payloads = arena_array(&join->arena, count, sizeof *join->payloads);
    if (!join->matches || !join->starts || !join->payloads) {
        return fail_memory(err);
    }
    for (uint32_t i = 0; i < count; i++) {
        join->matches[rows[i].id].count++;
    }
    for (uint32_t id = 0, end = 0; id < keys; id++) {
        join->starts[id] = end += join->matches[id].count;
    }
    for (uint32_t i = count; i-- > 0;) {
        join->payloads[--join->starts[rows[i].id]] = rows[i].payload;
        join->matches[rows[i].id].first_payload = rows[i].payload;
    }
    return OK;
}

static Status build(Runtime *runtime, HashJoin *join, const Field *keys, uint32_t key_count,
                    Error *err) {
    TRY(key_table_create(runtime, keys, key_count, &join->table, err));
    RowCodec *codec = NULL;
    Buffer keyed = {0};
    Status status = row_codec_create(keys, key_count, &codec, err);
    status = status == OK ? number_keys(join, codec, &keyed, err) : status;
    if (status == OK) {
        status =
            list_by_key(join, BUFFER_ITEMS(&keyed, KeyedRow), BUFFER_COUNT(&keyed, KeyedRow), err);
    }
    row_codec_free(codec);
    buffer_free(&keyed);
    return status;
}

static Status drain(Spool *spool, Buffer *into, Error *err) {
    Text block = {0};
    do {
        TRY(spool_take(spool, &block, err));
        buffer_append(into, block.data, block.size);
    } while (block.size);
    return buffer_check(into, err);
}

Status hash_join_create(Runtime *runtime, const Field *keys, uint32_t key_count, Spool *right,
                        HashJoin **join, Error *err) {
    HashJoin *const self = *join = calloc(1, sizeof *self);
    TRY(comm_agree(runtime, self ? OK : fail_memory(err), err));
    Buffer mine = {0};
    Status status = drain(right, &mine, err);
    status = comm_gather_all(runtime, status, buffer_text(&mine), &self->rows, err);
    buffer_free(&mine);
    TRY(status);
    return comm_agree(runtime, build(runtime, self, keys, key_count, err), err);
}

void hash_join_free(HashJoin *join) {
    if (join) {
        key_table_free(join->table);
        buffer_free(&join->rows);
        arena_free(&join->arena);
        free(join);
    }
}

Status hash_join_probe(HashJoin *join, Batch keys, Error *err) {
    TRY(key_table_find(join->table, keys, join->ids, err));
    for (uint32_t i = 0; i < keys.rows; i++) {
        join->found[i] = join->ids[i] == KEY_ABSENT ? (Matches){0} : join->matches[join->ids[i]];
    }
    return OK;
}

void hash_join_next(const HashJoin *join, Pairs *pairs) {
    uint32_t count = 0;
    uint32_t left = pairs->next_left;
    uint32_t given = pairs->given;
    while (left < pairs->left_count && count < BATCH_ROWS) {
        const Matches found = join->found[left];
        const uint32_t payload =
            given ? join->payloads[join->starts[join->ids[left]] + given] : found.first_payload;
        pairs->rows[count] = pairs->left[left];
        pairs->payloads[count] = found.count ? join->rows.data + payload : pairs->no_match;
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
