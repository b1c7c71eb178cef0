#include "op/hot_keys.h"

#include "base/number.h"
#include "comm/comm.h"

#include <stdlib.h>

/* A key is hot with a quarter of a rank's share of all rows. */
enum { SAMPLES_PER_RANK = 64, HOT_SAMPLES = SAMPLES_PER_RANK / 4 };

void hot_keys_add(HotKeys *keys, uint32_t side, uint64_t hash) {
    KeySample *const sample = &keys->sides[side];
    sample->hashes[sample->count++] = (hash & ~UINT64_C(1)) | side;
    if (sample->count == HOT_KEY_SAMPLES) {
        sample->count /= 2;
        sample->shift++;
        for (size_t i = 0; i < sample->count; i++) {
            sample->hashes[i] = sample->hashes[2 * i];
        }
    }
    /* Uneven steps, lest the sample fall in step with keys that repeat in a cycle. */
    const uint64_t step = UINT64_C(1) << sample->shift;
    const uint64_t jitter = (sample->rows * UINT64_C(0x9e3779b97f4a7c15) >> 24) % step;
    sample->next_row += (step + 1) / 2 + jitter;
}

static void keep_hot(Buffer *all) {
    uint64_t *const hashes = BUFFER_ITEMS(all, uint64_t);
    const uint32_t count = BUFFER_COUNT(all, uint64_t);
    if (count) {
        qsort(hashes, count, sizeof *hashes, compare_u64);
    }
    size_t kept = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && hashes[end] >> 1 == hashes[first] >> 1) {
            end++;
        }
        if (end - first >= HOT_SAMPLES) {
            hashes[kept++] = hashes[(first + end) / 2];
        }
    }
    all->size = kept * sizeof *hashes;
}

Status hot_keys_settle(HotKeys *keys, Runtime *runtime, Status so_far, Error *err) {
    const uint64_t total = comm_sum(runtime, keys->sides[0].rows + keys->sides[1].rows);
    const uint64_t wanted = SAMPLES_PER_RANK * (uint64_t)runtime->ranks;
    Buffer mine = {0};
    for (const KeySample *side = keys->sides; side < keys->sides + 2; side++) {
        const uint64_t share = side->count ? (uint64_t)((UInt128)side->rows * wanted / total) : 0;
        for (uint64_t i = 0; i < share; i++) {
            BUFFER_PUSH(&mine, side->hashes[i * side->count / share]);
        }
    }
    so_far = so_far == OK ? buffer_check(&mine, err) : so_far;
    const Status status = comm_gather(runtime, so_far, buffer_text(&mine), &keys->hot, err);
    buffer_free(&mine);
    TRY(status);
    keep_hot(&keys->hot);
    return comm_broadcast(runtime, OK, &keys->hot, err);
}

static int compare_without_side(const void *left, const void *right) {
    const uint64_t halves[] = {load_u64(left) >> 1, load_u64(right) >> 1};
    return compare_u64(&halves[0], &halves[1]);
}

bool hot_keys_find(const HotKeys *keys, uint64_t hash, uint32_t *side) {
    const uint32_t count = BUFFER_COUNT(&keys->hot, uint64_t);
    const uint64_t *const found =
        count ? bsearch(&hash, keys->hot.data, count, sizeof hash, compare_without_side) : NULL;
    *side = found ? *found & 1 : 0;
    return found != NULL;
}

void hot_keys_free(HotKeys *keys) {
    buffer_free(&keys->hot);
    *keys = (HotKeys){0};
}
