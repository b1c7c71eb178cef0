/* A bounded, seeded sample of a stream of weighted keys, from which to estimate quantiles. */
#pragma once

#include "op/pile.h"
#include "op/record_list.h"

typedef struct Sampler {
    RecordList samples; /* each one's value is the weight that it stands for */
    uint64_t count, most_count, most_bytes;
    int64_t stride; /* the weight between samples, which doubles when they are too many */
    int64_t until_next;
    uint64_t stream, draws; /* of random numbers */
} Sampler;

/* It keeps at most `most_count` samples, and fewer if their keys are too long for the budget. */
Sampler sampler_start(const Runtime *runtime, uint64_t most_count, uint64_t stride);
void sampler_free(Sampler *sampler);

void sampler_take(Sampler *sampler, Text key);

/* A failure shows when the samples are sorted or gathered. */
static inline void sampler_offer(Sampler *sampler, Text key, uint64_t weight) {
    sampler->until_next -= (int64_t)weight;
    if (sampler->until_next < 0) {
        sampler_take(sampler, key);
    }
}

/* Reads the pile, and offers each record at its record_weight(), or else at 1. */
Status sampler_offer_pile(Sampler *sampler, Pile *pile, bool by_weight, Error *err);

static inline uint64_t sample_weight(Record sample) {
    return load_u64(sample.value.data);
}

/* Of all samples together. */
uint64_t sampler_weight(const Sampler *sampler);
/* Collective: gives rank 0, in the zeroed `all`, about `wanted` samples from all ranks, whose
 * offers `total_weight` together. Keys lose their last `tail` bytes, and very long ones more. */
Status sampler_gather(Runtime *runtime, Status so_far, const Sampler *mine, uint64_t total_weight,
                      uint64_t wanted, size_t tail, Sampler *all, Error *err);
