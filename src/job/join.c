#include "job/join.h"

#include "comm/comm.h"

/* On any number of ranks. Its table takes about as much again as the rows do. */
static uint64_t small_enough_to_copy(const Runtime *runtime) {
    return min_u64(runtime_share(runtime) / 2, 64 << 20);
}

/* Copying costs every rank the whole right side, and a shuffle costs it a share of both sides at
 * several times the price. */
static bool pays_to_copy(const Runtime *runtime, uint64_t row_bytes, const Listing *left,
                         const Listing *right) {
    enum { SHUFFLE_PRICE = 2, TABLE_FACTOR = 3, LARGEST_COPY = 512 << 20 };
    const bool is_cheaper =
        !right->has_pipe && (double)right->bytes * runtime->ranks <=
                                SHUFFLE_PRICE * (double)(left->bytes + right->bytes);
    const uint64_t largest =
        is_cheaper ? min_u64(runtime_share(runtime) / TABLE_FACTOR, LARGEST_COPY) : 0;
    return row_bytes <= max_u64(largest, small_enough_to_copy(runtime));
}

bool join_may_shuffle(const Runtime *runtime, const Listing *right) {
    enum { USUAL_INFLATION = 32 };
    return right->has_pipe || right->bytes > small_enough_to_copy(runtime) / USUAL_INFLATION;
}

typedef struct Loader {
    Join *join;
    const Frame *left;
    RowCodec *key_codec;
    Spool *rows;
} Loader;

static Status start_right(void *context, Error *err) {
    Loader *const loader = context;
    spool_free(loader->rows);
    return spool_create(loader->left->runtime, &loader->rows, err);
}

static Status take_right(void *context, Rows *rows, Error *err) {
    const Loader *const loader = context;
    const Join *const join = loader->join;
    Batch key_batch;
    Batch payload_batch;
    TRY(rows_batch(rows, &join->right_keys, &key_batch, err));
    TRY(rows_batch(rows, &loader->left->joined, &payload_batch, err));
    const Text *keys = NULL;
    const Text *payloads = NULL;
    TRY(row_codec_encode(loader->key_codec, key_batch, &keys, err));
    TRY(row_codec_encode(join->payload_codec, payload_batch, &payloads, err));
    for (uint32_t row = 0; row < rows->count; row++) {
        if (join_key_is_missing(key_batch, slot_list_count(&join->right_keys), row)) {
            continue;
        }
        const RightRow head = {(uint32_t)keys[row].size, (uint32_t)payloads[row].size};
        const size_t size = sizeof head + head.key_size + head.payload_size;
        char *out = NULL;
        TRY(spool_reserve(loader->rows, size, &out, err));
        out = mempcpy(mempcpy(out, &head, sizeof head), keys[row].data, head.key_size);
        memcpy(out, head.payload_size ? payloads[row].data : "", head.payload_size);
        spool_commit(loader->rows, size);
    }
    return OK;
}

static Status start_left(void *context, Error *err) {
    return shuffle_join_restart(((Join *)context)->shuffled, err);
}

static Status take_left(void *context, Rows *rows, Error *err) {
    const Join *const join = context;
    Batch keys;
    TRY(rows_batch(rows, &join->left_keys, &keys, err));
    return shuffle_join_add_left(join->shuffled, keys,
                                 row_position(rows->frame->runtime, rows->cursor->row),
                                 rows->in_block, err);
}

static Status encode_no_match(Join *join, const SlotList *payload, Vector blanks[2], Error *err) {
    TRY(vector_prepare(&blanks[0], STORE_INT, 1, err));
    TRY(vector_prepare(&blanks[1], STORE_TEXT, 1, err));
    vector_set_missing(&blanks[0], 0);
    vector_set_missing(&blanks[1], 0);
    const uint32_t count = slot_list_count(payload);
    const Vector **const columns = arena_array(&join->frame.arena, count, sizeof *columns);
    if (!columns) {
        return fail_memory(err);
    }
    for (uint32_t i = 0; i < count; i++) {
        columns[i] = &blanks[field_holds_text(&slot_list_fields(payload)[i])];
    }
    const Text *encoded = NULL;
    TRY(row_codec_encode(join->payload_codec, (Batch){columns, 1}, &encoded, err));
    buffer_append(&join->no_match, encoded->data, encoded->size);
    join->pairs.no_match = join->keeps_unmatched ? join->no_match.data : NULL;
    return buffer_check(&join->no_match, err);
}

static Status make_codecs(Loader *loader, Error *err) {
    Join *const join = loader->join;
    const SlotList *const payload = &loader->left->joined;
    TRY(row_codec_create(slot_list_fields(&join->right_keys), slot_list_count(&join->right_keys),
                         &loader->key_codec, err));
    TRY(row_codec_create(slot_list_fields(payload), slot_list_count(payload), &join->payload_codec,
                         err));
    Vector blanks[2] = {0};
    const Status status = encode_no_match(join, payload, blanks, err);
    vector_free(&blanks[0]);
    vector_free(&blanks[1]);
    return status;
}

static Status load(Loader *loader, Inputs *left_inputs, const BadRows *bad_rows, Error *err) {
    Join *const join = loader->join;
    Runtime *const runtime = loader->left->runtime;
    TRY(comm_agree(runtime, make_codecs(loader, err), err));
    const Pass right = {
        "join",
        &join->inputs,
        &join->frame,
        .condition = NO_SLOT,
        .bad_rows = bad_rows,
        .sink = {
            loader, {&join->right_keys, &loader->left->joined}, start_right, .take = take_right}};
    TRY(pass_run(&right, err));

    const Field *const keys = slot_list_fields(&join->right_keys);
    const uint32_t key_count = slot_list_count(&join->right_keys);
    const uint64_t row_bytes = comm_sum(runtime, spool_size(loader->rows));
    if (pays_to_copy(runtime, row_bytes, &left_inputs->listing, &join->inputs.listing) ||
        (left_inputs->listing.has_pipe && !join_may_shuffle(runtime, &join->inputs.listing))) {
        return hash_join_create(runtime, keys, key_count, loader->rows, &join->copied, err);
    }
    TRY(comm_agree(
        runtime, shuffle_join_create(runtime, keys, key_count, POSITION_BITS, &join->shuffled, err),
        err));
    const Pass left = {"join", left_inputs, loader->left, .condition = NO_SLOT,
                       .sink = {join, {&join->left_keys}, start_left, .take = take_left}};
    TRY(pass_run(&left, err));
    return shuffle_join_match(join->shuffled, loader->rows, err);
}

Status join_load(Join *join, Inputs *left_inputs, const Frame *left, const BadRows *bad_rows,
                 Error *err) {
    Loader loader = {.join = join, .left = left};
    const Status status = load(&loader, left_inputs, bad_rows, err);
    row_codec_free(loader.key_codec);
    spool_free(loader.rows);
    return status;
}

void join_free(Join *join) {
    hash_join_free(join->copied);
    shuffle_join_free(join->shuffled);
    row_codec_free(join->payload_codec);
    buffer_free(&join->no_match);
    slot_list_free(&join->left_keys);
    slot_list_free(&join->right_keys);
    frame_free(&join->frame);
    inputs_free(&join->inputs);
}

Status join_probe(Join *join, Rows *rows, Error *err) {
    Pairs *const pairs = &join->pairs;
    pairs->left_count = rows->count;
    pairs->next_left = 0;
    for (uint32_t row = 0; row < rows->count; row++) {
        pairs->left[row] = rows_place(rows, row);
    }
    /* A shuffled join has its answers already, but a key's cell may still be a bad one. */
    Batch keys;
    TRY(rows_batch(rows, &join->left_keys, &keys, err));
    return join->copied ? hash_join_probe(join->copied, keys, err) : OK;
}

Status join_select_next(Join *join, Rows *rows, Error *err) {
    Pairs *const pairs = &join->pairs;
    if (join->copied) {
        hash_join_next(join->copied, pairs);
    } else {
        const uint64_t first = row_position(rows->frame->runtime, rows->cursor->row);
        TRY(shuffle_join_next(join->shuffled, first, pairs, err));
    }
    /* Columns load fastest when no rows are picked. */
    uint32_t differences = 0;
    for (uint32_t row = 0; row < pairs->count; row++) {
        differences |= pairs->rows[row] ^ row;
    }
    rows_select(rows, differences ? pairs->rows : NULL, pairs->count, pairs->payloads);
    return OK;
}
