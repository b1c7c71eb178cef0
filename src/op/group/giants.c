#include "op/group/giants.h"

#include "base/random.h"
#include "comm/comm.h"
#include "op/group/quantile.h"
#include "op/group/selection.h"

#include <stdlib.h>

enum {
    GIANT_SAMPLES = 8, /* a group that is sampled this often is a giant */
    GIANTS_USUAL = 256,
    GIANT_BYTES_USUAL = 256 << 10,
    GIANT_BYTES_MIN = 1 << 10
};

void giants_free(Giants *giants) {
    key_table_free(giants->table);
    spool_free(giants->runs);
    slab_free(&giants->sizes);
    slab_free(&giants->extents);
    free(giants->results);
}

/* A group must fit a rank's memory, and be a small part of its work. */
static uint64_t giant_bytes(Runtime *runtime, const Spool *runs) {
    const uint64_t parts = max_u64(GIANTS_USUAL, 4 * (uint64_t)runtime->ranks);
    const uint64_t all = comm_sum(runtime, spool_size(runs));
    uint64_t bytes = min_u64(runtime_share(runtime) / 16, max_u64(GIANT_BYTES_USUAL, all / parts));
    comm_combine(runtime, COMBINE_MIN, &bytes, 1);
    return min_u64(max_u64(bytes, GIANT_BYTES_MIN), BAG_VALUES_MAX);
}

/* The key of about every `stride`-th byte of values, at uneven steps so that no pattern can hide a
 * group. */
static Status sample_keys(PartialReader *runs, uint64_t stride, uint64_t random, Buffer *sample,
                          Error *err) {
    int64_t ahead = (int64_t)random_draw(&random, stride);
    do {
        TRY(partials_read(runs, err));
        for (uint32_t i = 0; i < runs->count; i++) {
            const Text key = partial_key(runs->records[i]);
            for (ahead -= (int64_t)(runs->records[i].size - key.size); ahead < 0;) {
                buffer_append(sample, key.data, key.size);
                ahead += (int64_t)random_draw(&random, 2 * stride) + 1;
            }
        }
    } while (runs->count);
    spool_rewind(runs->spool);
    return buffer_check(sample, err);
}

/* Lists the keys that come GIANT_SAMPLES times. */
static Status list_frequent(RowCodec *codec, Text sample, KeyTable *sampled, Slab *tallies,
                            Buffer *frequent, Error *err) {
    uint32_t ids[BATCH_ROWS + VECTOR_PAD];
    for (const char *cursor = sample.data; cursor < sample.data + sample.size;) {
        const char *const start = cursor;
        Batch key;
        TRY(row_codec_decode(codec, &cursor, 1, &key, err));
        TRY(key_table_insert(sampled, key, ids, err));
        TRY(slab_reserve(tallies, ((size_t)ids[0] + 1) * sizeof(uint32_t), err));
        if (++tallies->ids[ids[0]] == GIANT_SAMPLES) {
            buffer_append(frequent, start, (size_t)(cursor - start));
        }
    }
    return OK;
}

static Status judge_sample(const Giants *giants, RowCodec *codec, Text sample, Buffer *frequent,
                           Error *err) {
    const GroupSpec *const spec = giants->states->spec;
    KeyTable *sampled = NULL;
    Slab tallies = {0};
    TRY(key_table_create(giants->runtime, spec->keys, spec->key_count, &sampled, err));
    const Status status = list_frequent(codec, sample, sampled, &tallies, frequent, err);
    key_table_free(sampled);
    slab_free(&tallies);
    return status;
}

/* Every rank goes through the same list, and so numbers the giants alike. */
static Status enrol(Giants *giants, RowCodec *codec, Text keys, Error *err) {
    const GroupSpec *const spec = giants->states->spec;
    uint32_t ids[BATCH_ROWS + VECTOR_PAD];
    TRY(key_table_create(giants->runtime, spec->keys, spec->key_count, &giants->table, err));
    for (const char *cursor = keys.data; cursor < keys.data + keys.size; giants->count++) {
        Batch key;
        TRY(row_codec_decode(codec, &cursor, 1, &key, err));
        TRY(key_table_insert(giants->table, key, ids, err));
    }
    return OK;
}

static Status choose_by_sample(Giants *giants, PartialReader *runs, Error *err) {
    Runtime *const runtime = giants->runtime;
    Buffer mine = {0};
    Buffer all = {0};
    Buffer frequent = {0};
    Status status =
        sample_keys(runs, giants->bytes / GIANT_SAMPLES, (uint64_t)runtime->rank, &mine, err);
    status = comm_gather(runtime, status, buffer_text(&mine), &all, err);
    if (status == OK && all.size) {
        status = judge_sample(giants, runs->codec, buffer_text(&all), &frequent, err);
    }
    status = comm_broadcast(runtime, status, &frequent, err);
    if (status == OK && frequent.size) {
        status = enrol(giants, runs->codec, buffer_text(&frequent), err);
    }
    buffer_free(&mine);
    buffer_free(&all);
    buffer_free(&frequent);
    return status;
}

static Status make_room(Giants *giants, Error *err) {
    TRY(spool_create(giants->runtime, &giants->runs, err));
    TRY(slab_reserve(&giants->sizes, giants_set_count(giants) * sizeof(uint64_t), err));
    TRY(slab_reserve(&giants->extents, EXTENT_WORDS * giants_set_count(giants) * sizeof(uint64_t),
                     err));
    giants->results = calloc((size_t)giants->count * giants->states->spec->aggregate_count + 1,
                             sizeof *giants->results);
    return giants->results ? OK : fail_memory(err);
}

Status giants_choose(Giants *giants, PartialReader *runs, Error *err) {
    Runtime *const runtime = giants->runtime;
    giants->bytes = giant_bytes(runtime, runs->spool);
    Status status = OK;
    if (giants->states->spec->key_count) {
        status = choose_by_sample(giants, runs, err);
    } else {
        giants->count = comm_sum(runtime, spool_size(runs->spool)) > giants->bytes;
    }
    return comm_agree(runtime, status == OK ? make_room(giants, err) : status, err);
}

Status giants_find(Giants *giants, Batch keys, uint32_t *ids, Error *err) {
    if (giants->count && giants->table) {
        return key_table_find(giants->table, keys, ids, err);
    }
    memset(ids, giants->count ? 0 : 0xff, keys.rows * sizeof *ids);
    return OK;
}

Status giants_keep(Giants *giants, uint32_t id, const Run *run, Error *err) {
    const Coder *const coder = &giants->states->bags[run->bag].bag.coder;
    const RunHead head = {(uint64_t)id * giants->states->bag_count + run->bag, run_count(run),
                          coding_width(coder->coding)};
    const size_t size = sizeof head + sizeof(int64_t) * head.count * head.width;
    char *room = NULL;
    TRY(spool_reserve(giants->runs, size, &room, err));
    int64_t *const codes = mempcpy(room, &head, sizeof head);
    coder_convert(coder, run->coding, run->codes.data, head.count, codes);
    spool_commit(giants->runs, size);

    IntRange range = {INT64_MIN, INT64_MAX};
    if (head.width == 1) {
        range = coder->kernels->range(codes, head.count);
    }
    extent_widen(giants->extents.words + EXTENT_WORDS * head.set, range);
    giants->sizes.words[head.set] += head.count;
    return OK;
}

/* One quantile of one giant: two neighbouring targets. */
typedef struct Question {
    uint32_t aggregate;
    Number weight;
} Question;

static void ask(const Giants *giants, Workspace *work, uint64_t set, Buffer *questions,
                Buffer *targets) {
    const States *const states = giants->states;
    const uint32_t bag = (uint32_t)(set % states->bag_count);
    const uint64_t *const extent = giants->extents.words + EXTENT_WORDS * set;
    for (uint32_t a = 0; a < states->spec->aggregate_count && giants->sizes.words[set]; a++) {
        const Aggregate *const aggregate = &states->spec->aggregates[a];
        if (aggregate->kind != AGGREGATE_QUANTILE || states->sources[a].bag != bag) {
            continue;
        }
        const QuantilePlace place =
            quantile_place(work, aggregate->fraction, giants->sizes.words[set]);
        Target target = {.set = set,
                         .index = place.index,
                         .width = coding_width(states->bags[bag].bag.coder.coding),
                         .range = extent_range(extent)};
        buffer_append(targets, &target, sizeof target);
        target.index += place_is_between(place);
        buffer_append(targets, &target, sizeof target);
        buffer_append(questions, &(Question){a, place.weight}, sizeof(Question));
    }
}

static void answer(Giants *giants, Workspace *work, const Question *question, const Target *pair) {
    const States *const states = giants->states;
    const BagState *const bag = &states->bags[pair->set % states->bag_count];
    const Coding coding = bag->bag.coder.coding;
    giants->results[pair->set / states->bag_count * states->spec->aggregate_count +
                    question->aggregate] =
        quantile_between(work, code_number(coding, pair[0].code), code_number(coding, pair[1].code),
                         question->weight, states->spec->values[bag->column]);
}

Status giants_select(Giants *giants, Workspace *work, Status so_far, Error *err) {
    Runtime *const runtime = giants->runtime;
    TRY(comm_agree(runtime, so_far, err));
    if (!giants->count) {
        return OK;
    }
    comm_combine(runtime, COMBINE_SUM, giants->sizes.words, giants_set_count(giants));
    comm_combine(runtime, COMBINE_MAX, giants->extents.words,
                 EXTENT_WORDS * giants_set_count(giants));
    Buffer questions = {0};
    Buffer targets = {0};
    for (uint64_t set = 0; set < giants_set_count(giants); set++) {
        ask(giants, work, set, &questions, &targets);
    }
    const size_t count = questions.size / sizeof(Question);
    Status status =
        comm_agree(runtime, questions.failed || targets.failed ? fail_memory(err) : OK, err);
    if (status == OK && count) {
        status = selection_run(runtime, giants->runs, (Target *)targets.data, 2 * count, err);
    }
    for (size_t i = 0; i < count && status == OK; i++) {
        answer(giants, work, (const Question *)questions.data + i,
               (const Target *)targets.data + 2 * i);
    }
    buffer_free(&questions);
    buffer_free(&targets);
    return status;
}

bool giants_result(const Giants *giants, uint32_t id, uint32_t aggregate, Number *result) {
    const States *const states = giants->states;
    *result = giants->results[(size_t)id * states->spec->aggregate_count + aggregate];
    return giants_size(giants, id, states->sources[aggregate].bag) > 0;
}
