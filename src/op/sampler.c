#include "op/sampler.h"

#include "base/random.h"
#include "comm/comm.h"

/* So many samples are kept however long their keys, so that a sort always finds a splitter. */
enum { FEWEST_SAMPLES = 3 };
enum { LEAST_SAMPLE_BYTES = 64 << 10, MOST_SAMPLE_BYTES = 256 << 20 };

static int64_t draw_below(Sampler *sampler, int64_t limit) {
    return (int64_t)random_below(random_at(sampler->stream, sampler->draws++), (uint64_t)limit);
}

static void set_stride(Sampler *sampler, uint64_t stride) {
    sampler->stride = (int64_t)max_u64(stride, 1);
    sampler->until_next = draw_below(sampler, sampler->stride);
}

Sampler sampler_start(const Runtime *runtime, uint64_t most_count, uint64_t stride) {
    Sampler sampler = {.most_count = most_count, .stream = (uint64_t)runtime->rank};
    sampler.most_bytes =
        min_u64(max_u64(runtime_share(runtime) / 8, LEAST_SAMPLE_BYTES), MOST_SAMPLE_BYTES);
    set_stride(&sampler, stride);
    return sampler;
}

void sampler_free(Sampler *sampler) {
    record_list_free(&sampler->samples);
}

/* The weight of the sample that is due. The jitter keeps periodic input from fooling it. */
static uint64_t advance(Sampler *sampler) {
    const int64_t stride = sampler->stride;
    const int64_t weight = (1 + (-sampler->until_next - 1) / stride) * stride;
    const int64_t jitter = draw_below(sampler, stride | 1);
    sampler->until_next += weight + jitter - stride / 2;
    return (uint64_t)weight;
}

/* Samples the samples, in place. */
static void thin(Sampler *sampler) {
    Buffer *const packed = &sampler->samples.packed;
    set_stride(sampler, 2 * (uint64_t)sampler->stride);
    Text left = buffer_text(packed);
    packed->size = 0;
    sampler->count = 0;
    while (left.size) {
        const Record sample = record_take(&left);
        sampler->until_next -= (int64_t)sample_weight(sample);
        if (sampler->until_next < 0) {
            const uint64_t weight = advance(sampler);
            const Text bytes = record_packed(sample);
            memmove(packed->data + packed->size, bytes.data, bytes.size);
            packed->size += bytes.size;
            memcpy(packed->data + packed->size - sizeof weight, &weight, sizeof weight);
            sampler->count++;
        }
    }
}

void sampler_take(Sampler *sampler, Text key) {
    Buffer *const packed = &sampler->samples.packed;
    const uint64_t weight = advance(sampler);
    record_append(packed, (Record){key, {(const char *)&weight, sizeof weight}});
    sampler->count++;
    while (sampler->count > FEWEST_SAMPLES &&
           (sampler->count > sampler->most_count || packed->size > sampler->most_bytes)) {
        thin(sampler);
    }
}

Status sampler_offer_pile(Sampler *sampler, Pile *pile, bool by_weight, Error *err) {
    for (;;) {
        Text block = {0};
        TRY(pile_read(pile, &block, err));
        if (!block.size) {
            return OK;
        }
        while (block.size) {
            const Record record = record_take(&block);
            sampler_offer(sampler, record.key, by_weight ? record_weight(record) : 1);
        }
    }
}

uint64_t sampler_weight(const Sampler *sampler) {
    uint64_t weight = 0;
    for (Text left = buffer_text(&sampler->samples.packed); left.size;) {
        weight += sample_weight(record_take(&left));
    }
    return weight;
}

Status sampler_gather(Runtime *runtime, Status so_far, const Sampler *mine, uint64_t total_weight,
                      uint64_t wanted, size_t tail, Sampler *all, Error *err) {
    Sampler fewer = sampler_start(runtime, mine->most_count, total_weight / wanted);
    /* No rank has more than FEWEST_SAMPLES keys that are long beside its budget. */
    const size_t longest_key = MOST_SAMPLE_BYTES / FEWEST_SAMPLES / (size_t)runtime->ranks;
    for (Text left = buffer_text(&mine->samples.packed); left.size;) {
        const Record sample = record_take(&left);
        const size_t size = sample.key.size - min_u64(tail, sample.key.size);
        const Text key = {sample.key.data, min_u64(size, longest_key)};
        sampler_offer(&fewer, key, sample_weight(sample));
    }
    if (so_far == OK && (mine->samples.packed.failed || fewer.samples.packed.failed)) {
        so_far = fail_memory(err);
    }
    const Status status =
        comm_gather(runtime, so_far, buffer_text(&fewer.samples.packed), &all->samples.packed, err);
    sampler_free(&fewer);
    return status;
}
