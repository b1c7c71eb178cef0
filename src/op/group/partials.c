#include "op/group/partials.h"

#include "op/record.h"

/* In a spool, each record follows its size. */
enum { FRAME_BYTES = 2 * sizeof(uint32_t) + 1, CACHE_LINE = 64 };

static Status begin_record(Spool *spool, Text key, bool is_run, size_t room, char **start,
                           char **out, Error *err) {
    if (key.size + room > INT32_MAX / 2) {
        return fail_data(err, "one group's key and partial results pass 1 GiB");
    }
    TRY(spool_reserve(spool, FRAME_BYTES + key.size + room, start, err));
    const uint32_t head = 2 * (uint32_t)key.size + is_run;
    char *at = *start + sizeof(uint32_t);
    *at++ = (char)min_u64(head, PARTIAL_LONG_HEAD);
    at = head < PARTIAL_LONG_HEAD ? at : mempcpy(at, &head, sizeof head);
    *out = put_padded_bytes(at, key);
    return OK;
}

static void end_record(Spool *spool, char *start, const char *end) {
    const uint32_t size = (uint32_t)(end - start) - sizeof size;
    memcpy(start, &size, sizeof size);
    spool_commit(spool, (size_t)(end - start));
}

static Status write_runs(const Bag *bag, uint32_t index, uint32_t id, Text key, Spool *spool,
                         Error *err) {
    const Coding coding = bag->coder.coding;
    size_t count = 0;
    const char *const codes = (const char *)bag_group(bag, id, &count);
    const size_t size = count * coding_width(coding) * sizeof(int64_t);
    for (size_t done = 0; done < size; done += PARTIAL_RUN_BYTES) {
        const size_t run = min_u64(PARTIAL_RUN_BYTES, size - done);
        char *start = NULL;
        char *out = NULL;
        TRY(begin_record(spool, key, true, sizeof index + sizeof coding + run, &start, &out, err));
        out = mempcpy(mempcpy(out, &index, sizeof index), &coding, sizeof coding);
        end_record(spool, start, mempcpy(out, codes + done, run));
    }
    return OK;
}

void partial_run(Text record, Run *run) {
    const Text key = partial_key(record);
    const char *at = key.data + key.size;
    memcpy(&run->bag, at, sizeof run->bag);
    memcpy(&run->coding, at + sizeof run->bag, sizeof run->coding);
    at += sizeof run->bag + sizeof run->coding;
    run->codes = (Text){at, (size_t)(record.data + record.size - at)};
}

Status partials_write(const States *states, uint32_t first, const Text *keys, uint32_t count,
                      Spool *state_spool, Spool *run_spool, Error *err) {
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t id = first + i;
        char *start = NULL;
        char *out = NULL;
        TRY(begin_record(state_spool, keys[i], false, states_export_room(states, id), &start, &out,
                         err));
        end_record(state_spool, start, states_export(states, id, out));
        for (uint32_t b = 0; b < states->bag_count; b++) {
            TRY(write_runs(&states->bags[b].bag, b, id, keys[i], run_spool, err));
        }
    }
    return OK;
}

Status partials_read(PartialReader *reader, Error *err) {
    Text *const block = &reader->block;
    if (!block->size) {
        TRY((reader->takes ? spool_take : spool_read)(reader->spool, block, err));
        /* Each size tells where the next is, which would wait for memory every time. */
        for (size_t at = 0; at < block->size; at += CACHE_LINE) {
            __builtin_prefetch(block->data + at);
        }
    }
    const char *keys[BATCH_ROWS];
    uint32_t count = 0;
    for (; block->size && count < BATCH_ROWS; count++) {
        uint32_t size = 0;
        memcpy(&size, block->data, sizeof size);
        reader->records[count] = (Text){block->data + sizeof size, size};
        keys[count] = partial_key(reader->records[count]).data;
        *block = (Text){block->data + sizeof size + size, block->size - sizeof size - size};
    }
    reader->count = count;
    return count ? row_codec_decode(reader->codec, keys, count, &reader->keys, err) : OK;
}
