#include "op/shuffle_join.h"

#include "base/ordered.h"
#include "comm/comm.h"
#include "op/hot_keys.h"
#include "op/outbox.h"
#include "op/row_codec.h"
#include "op/sort_key.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* Right rows sort first, so they are at hand when the left rows of their key come by. */
typedef enum Side { SIDE_RIGHT, SIDE_LEFT, SIDES } Side;

/* A meeting's sort key is the row's keys and then this tail. */
typedef struct __attribute__((packed)) Tail {
    uint8_t side;
    uint64_t big_endian_position;
    int32_t rank;
} Tail;

struct ShuffleJoin {
    Runtime *runtime;
    const Field *keys;
    uint32_t key_count;
    uint32_t position_bits;
    Spool *left; /* each row's position, its keys' size as uint32_t, and its keys */
    RowBytes encoded;
    Buffer key; /* of the current meeting */
    HotKeys hot;
    Outbox meetings, answers;
    Buffer few_matches;  /* of the current key: each one's position, size and payload */
    Spool *many_matches; /* its earlier ones, if there are many */
    const Record *answered;
    uint32_t answered_count;
    bool is_exhausted;
};

enum { FEW_MATCH_BYTES = 1 << 18, ENTRY_HEAD = sizeof(uint64_t) + sizeof(uint32_t) };

static Tail tail_of(Text key) {
    Tail tail;
    memcpy(&tail, key.data + key.size - sizeof tail, sizeof tail);
    return tail;
}

static int32_t route_meeting(void *context, Text key) {
    (void)context;
    return tail_of(key).rank;
}

static int32_t route_answer(void *context, Text key) {
    return (int32_t)(be64toh(load_u64(key.data)) >> ((const ShuffleJoin *)context)->position_bits);
}

Status shuffle_join_create(Runtime *runtime, const Field *keys, uint32_t key_count,
                           uint32_t position_bits, ShuffleJoin **join, Error *err) {
    ShuffleJoin *const self = *join = calloc(1, sizeof *self);
    if (!self) {
        return fail_memory(err);
    }
    self->runtime = runtime;
    self->keys = keys;
    self->key_count = key_count;
    self->position_bits = position_bits;
    TRY(sorter_create(runtime, route_meeting, NULL, &self->meetings.sorter, err));
    return sorter_create(runtime, route_answer, self, &self->answers.sorter, err);
}

void shuffle_join_free(ShuffleJoin *join) {
    if (!join) {
        return;
    }
    spool_free(join->left);
    spool_free(join->many_matches);
    sorter_free(join->meetings.sorter);
    sorter_free(join->answers.sorter);
    buffer_free(&join->meetings.bytes);
    buffer_free(&join->answers.bytes);
    row_bytes_free(&join->encoded);
    buffer_free(&join->key);
    buffer_free(&join->few_matches);
    hot_keys_free(&join->hot);
    free(join);
}

Status shuffle_join_restart(ShuffleJoin *join, Error *err) {
    spool_free(join->left);
    hot_keys_free(&join->hot);
    return spool_create(join->runtime, &join->left, err);
}

static Status encode_keys(ShuffleJoin *join, Batch keys, const Text **encoded, Error *err) {
    TRY(sort_keys_begin(&join->encoded, keys, join->key_count, 0, err));
    for (uint32_t i = 0; i < join->key_count; i++) {
        sort_keys_add(&join->encoded, keys.columns[i], false);
    }
    *encoded = row_bytes_end(&join->encoded);
    return OK;
}

static uint64_t hash_of(Text key) {
    return XXH3_64bits(key.data, key.size);
}

static void write_entry(char *out, uint64_t position, Text bytes) {
    const uint32_t size = (uint32_t)bytes.size;
    memcpy(out, &position, sizeof position);
    memcpy(out + sizeof position, &size, sizeof size);
    memcpy(out + ENTRY_HEAD, bytes.data, size);
}

static Text take_entry(Text *entries, uint64_t *position) {
    uint32_t size = 0;
    *position = load_u64(entries->data);
    memcpy(&size, entries->data + sizeof *position, sizeof size);
    const Text bytes = {entries->data + ENTRY_HEAD, size};
    *entries = (Text){bytes.data + size, entries->size - ENTRY_HEAD - size};
    return bytes;
}

Status shuffle_join_add_left(ShuffleJoin *join, Batch keys, uint64_t first_position,
                             const uint32_t *places, Error *err) {
    const Text *encoded = NULL;
    TRY(encode_keys(join, keys, &encoded, err));
    for (uint32_t row = 0; row < keys.rows; row++) {
        if (join_key_is_missing(keys, join->key_count, row)) {
            continue;
        }
        const Text key = encoded[row];
        if (hot_keys_wants(&join->hot, SIDE_LEFT)) {
            hot_keys_add(&join->hot, SIDE_LEFT, hash_of(key));
        }
        char *room = NULL;
        TRY(spool_reserve(join->left, ENTRY_HEAD + key.size, &room, err));
        write_entry(room, first_position + (places ? places[row] : row), key);
        spool_commit(join->left, ENTRY_HEAD + key.size);
    }
    return OK;
}

static Status send_to_meeting(ShuffleJoin *join, Side side, Text key, uint64_t position,
                              Text payload, Error *err) {
    const Runtime *const runtime = join->runtime;
    const uint64_t hash = hash_of(key);
    int32_t first = (int32_t)((hash >> 32) * (uint64_t)runtime->ranks >> 32);
    int32_t last = first;
    uint32_t hot_side = 0;
    if (hot_keys_find(&join->hot, hash, &hot_side)) {
        first = hot_side == side ? runtime->rank : 0;
        last = hot_side == side ? runtime->rank : runtime->ranks - 1;
    }
    for (Tail tail = {side, htobe64(position), first}; tail.rank <= last; tail.rank++) {
        TRY(outbox_add(&join->meetings, key, (Text){(const char *)&tail, sizeof tail}, payload,
                       err));
    }
    return OK;
}

/* The first walk samples the right keys, and the second sends them. */
static Status walk_right(ShuffleJoin *join, Spool *right, RowCodec *codec, bool sends, Error *err) {
    uint64_t position = (uint64_t)join->runtime->rank << join->position_bits;
    spool_rewind(right);
    for (Text block = {0};;) {
        TRY(block.size ? OK : (sends ? spool_take : spool_read)(right, &block, err));
        if (!block.size) {
            return OK;
        }
        const char *cursors[BATCH_ROWS];
        Text payloads[BATCH_ROWS];
        const uint32_t count = right_rows_take(&block, cursors, payloads);
        Batch keys;
        TRY(row_codec_decode(codec, cursors, count, &keys, err));
        const Text *encoded = NULL;
        TRY(encode_keys(join, keys, &encoded, err));
        for (uint32_t row = 0; row < count; row++) {
            const Text key = encoded[row];
            if (sends) {
                TRY(send_to_meeting(join, SIDE_RIGHT, key, position++, payloads[row], err));
            } else if (hot_keys_wants(&join->hot, SIDE_RIGHT)) {
                hot_keys_add(&join->hot, SIDE_RIGHT, hash_of(key));
            }
        }
    }
}

static Status send_left(ShuffleJoin *join, Error *err) {
    for (Text block = {0};;) {
        TRY(block.size ? OK : spool_take(join->left, &block, err));
        if (!block.size) {
            return outbox_flush(&join->meetings, err);
        }
        uint64_t position = 0;
        const Text key = take_entry(&block, &position);
        TRY(send_to_meeting(join, SIDE_LEFT, key, position, (Text){EMPTY_TEXT, 0}, err));
    }
}

static Status keep_match(ShuffleJoin *join, uint64_t position, Text payload, Error *err) {
    Buffer *const few = &join->few_matches;
    if (few->size >= FEW_MATCH_BYTES) {
        TRY(join->many_matches ? OK : spool_create(join->runtime, &join->many_matches, err));
        char *room = NULL;
        TRY(spool_reserve(join->many_matches, few->size, &room, err));
        memcpy(room, few->data, few->size);
        spool_commit(join->many_matches, few->size);
        few->size = 0;
    }
    char *const room = buffer_room(few, ENTRY_HEAD + payload.size);
    if (!room) {
        return fail_memory(err);
    }
    write_entry(room, position, payload);
    few->size += ENTRY_HEAD + payload.size;
    return OK;
}

static Status answer_with(ShuffleJoin *join, uint64_t left, Text matches, Error *err) {
    while (matches.size) {
        uint64_t positions[] = {left, 0};
        const Text payload = take_entry(&matches, &positions[1]);
        const Text tail = {(const char *)positions, sizeof positions};
        TRY(outbox_add(&join->answers, (Text){EMPTY_TEXT, 0}, tail, payload, err));
    }
    return OK;
}

static Status answer(ShuffleJoin *join, uint64_t left, Error *err) {
    if (join->many_matches) {
        spool_rewind(join->many_matches);
        Text block = {0};
        do {
            TRY(spool_read(join->many_matches, &block, err));
            TRY(answer_with(join, left, block, err));
        } while (block.size);
    }
    return answer_with(join, left, buffer_text(&join->few_matches), err);
}

static Status meet(ShuffleJoin *join, const Record *record, Error *err) {
    const Tail tail = tail_of(record->key);
    const Text key = {record->key.data, record->key.size - sizeof tail};
    const bool is_current = padded_texts_equal(key, buffer_text(&join->key));
    if (tail.side == SIDE_LEFT) {
        return is_current ? answer(join, tail.big_endian_position, err) : OK;
    }
    if (!is_current) {
        join->key.size = 0;
        buffer_append(&join->key, key.data, key.size);
        TRY(buffer_check(&join->key, err));
        join->few_matches.size = 0;
        spool_free(join->many_matches);
        join->many_matches = NULL;
    }
    return keep_match(join, tail.big_endian_position, record->value, err);
}

static Status hold_meetings(ShuffleJoin *join, Error *err) {
    for (uint32_t count = 1; count;) {
        const Record *records = NULL;
        TRY(sorter_next(join->meetings.sorter, &records, &count, err));
        for (uint32_t i = 0; i < count; i++) {
            TRY(meet(join, &records[i], err));
        }
    }
    sorter_free(join->meetings.sorter);
    join->meetings.sorter = NULL;
    return outbox_flush(&join->answers, err);
}

Status shuffle_join_match(ShuffleJoin *join, Spool *right, Error *err) {
    RowCodec *codec = NULL;
    Status status = row_codec_create(join->keys, join->key_count, &codec, err);
    status = status == OK ? walk_right(join, right, codec, false, err) : status;
    status = hot_keys_settle(&join->hot, join->runtime, status, err);
    status = status == OK ? walk_right(join, right, codec, true, err) : status;
    row_codec_free(codec);
    TRY(sorter_finish(join->meetings.sorter, status == OK ? send_left(join, err) : status, err));
    return sorter_finish(join->answers.sorter, hold_meetings(join, err), err);
}

Status shuffle_join_next(ShuffleJoin *join, uint64_t first_position, Pairs *pairs, Error *err) {
    pairs->count = 0;
    while (pairs->next_left < pairs->left_count && pairs->count < BATCH_ROWS) {
        if (!join->answered_count && !join->is_exhausted) {
            if (pairs->count) {
                return OK; /* their payloads last only until the next records come */
            }
            TRY(sorter_next(join->answers.sorter, &join->answered, &join->answered_count, err));
            join->is_exhausted = !join->answered_count;
        }
        const uint32_t row = pairs->left[pairs->next_left];
        const uint64_t answered =
            join->is_exhausted ? UINT64_MAX : be64toh(load_u64(join->answered->key.data));
        pairs->rows[pairs->count] = row;
        if (answered > first_position + row) {
            pairs->payloads[pairs->count] = pairs->no_match;
            pairs->count += pairs->no_match && !pairs->given;
            pairs->given = 0;
            pairs->next_left++;
            continue;
        }
        if (answered == first_position + row) {
            pairs->payloads[pairs->count++] = join->answered->value.data;
            pairs->given = 1;
        }
        join->answered++;
        join->answered_count--;
    }
    return OK;
}
