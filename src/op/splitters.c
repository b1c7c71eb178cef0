#include "op/splitters.h"

#include "base/ordered.h"

#include <stdlib.h>

typedef struct Splitter {
    UInt128 prefix;
    Text key;
    uint32_t prefix_end; /* the first splitter with a greater prefix */
} Splitter;

static void append_successor(Buffer *packed, Text key) {
    const size_t size = record_packed_size(key.size + 1, 0);
    char *const room = buffer_room(packed, size);
    if (room) {
        *put_bytes(record_pack_header(room, key.size + 1, 0), key) = '\0';
        packed->size += size;
    }
}

Status splitters_choose(Splitters *splitters, Sampler *sampler, Isa isa, uint32_t ranges,
                        bool isolate, Error *err) {
    TRY(record_list_sort(&sampler->samples, isa, err));
    const uint64_t total = sampler_weight(sampler);
    uint64_t passed = 0;
    uint32_t cuts = 0;
    uint32_t repeats = 0;
    Text last = {0};
    for (uint32_t place = 0; place < sampler->samples.count; place++) {
        const Record sample = record_list_at(&sampler->samples, place);
        passed += sample_weight(sample);
        for (; cuts + 1 < ranges && (UInt128)passed * ranges > (UInt128)total * (cuts + 1);
             cuts++) {
            repeats = cuts && text_equal(sample.key, last) ? repeats + 1 : 0;
            last = sample.key;
            if (!repeats) {
                record_append(&splitters->packed, (Record){.key = last});
            } else if (repeats == 1 && isolate) {
                append_successor(&splitters->packed, last);
            }
        }
    }
    return buffer_check(&splitters->packed, err);
}

static inline Text key_after(Text key, size_t skipped) {
    return (Text){key.data + skipped, key.size - skipped};
}

static size_t shared_size(Text a, Text b) {
    size_t size = 0;
    while (size < a.size && size < b.size && a.data[size] == b.data[size]) {
        size++;
    }
    return size;
}

static void fill_tree(Splitters *splitters) {
    splitters->tree[0] = splitters->keys[splitters->count].prefix;
    for (uint32_t level = 0; level < splitters->levels; level++) {
        for (size_t i = 0; i < (size_t)1 << level; i++) {
            const size_t place = ((2 * i + 1) << (splitters->levels - 1 - level)) - 1;
            splitters->tree[((size_t)1 << level) + i] =
                splitters->keys[min_u64(place, splitters->count)].prefix;
        }
    }
}

Status splitters_index(Splitters *splitters, Error *err) {
    uint32_t count = 0;
    for (Text left = buffer_text(&splitters->packed); left.size; count++) {
        record_take(&left);
    }
    if (!count) {
        return OK;
    }
    splitters->levels = 32 - (uint32_t)__builtin_clz(count);
    Splitter *const keys = splitters->keys = calloc(count + 1, sizeof *keys);
    splitters->tree = malloc(sizeof(UInt128) << splitters->levels);
    if (!keys || !splitters->tree) {
        return fail_memory(err);
    }
    splitters->count = count;
    Text left = buffer_text(&splitters->packed);
    for (uint32_t i = 0; i < count; i++) {
        keys[i].key = record_take(&left).key;
    }
    /* Skipping costs a comparison, which only a long shared start repays. */
    const size_t shared = count > 1 ? shared_size(keys[0].key, keys[count - 1].key) : 0;
    splitters->shared = shared > sizeof(uint64_t) ? shared : 0;
    keys[count] = (Splitter){.prefix = ~(UInt128)0, .prefix_end = count};
    for (uint32_t i = count; i-- > 0;) {
        keys[i].prefix = ordered_prefix(key_after(keys[i].key, splitters->shared));
        keys[i].prefix_end = keys[i].prefix == keys[i + 1].prefix ? keys[i + 1].prefix_end : i + 1;
    }
    fill_tree(splitters);
    return OK;
}

void splitters_free(Splitters *splitters) {
    buffer_free(&splitters->packed);
    free(splitters->keys);
    free(splitters->tree);
    *splitters = (Splitters){0};
}

/* A key that lacks the shared start lies outside all splitters, and gets an extreme prefix. */
static UInt128 prefix_after_shared(const Splitters *splitters, Text key) {
    const size_t shared = splitters->shared;
    const int order = text_compare((Text){key.data, min_u64(key.size, shared)},
                                   (Text){splitters->keys[0].key.data, shared});
    return order ? -(UInt128)(order > 0) : ordered_prefix(key_after(key, shared));
}

static void load_prefixes(const Splitters *splitters, const Record *records, uint32_t count,
                          UInt128 *restrict prefixes) {
    if (splitters->shared) {
        for (uint32_t i = 0; i < count; i++) {
            prefixes[i] = prefix_after_shared(splitters, records[i].key);
        }
    } else {
        for (uint32_t i = 0; i < count; i++) {
            prefixes[i] = ordered_prefix(records[i].key);
        }
    }
}

/* One level at a time for all keys, so that no search waits for its own loads. */
static void descend(const UInt128 *tree, const UInt128 *prefixes, uint32_t count,
                    uint32_t *restrict nodes) {
#pragma GCC unroll 4
    for (uint32_t i = 0; i < count; i++) {
        nodes[i] = 2 * nodes[i] + (tree[nodes[i]] < prefixes[i]);
    }
}

static uint32_t search_whole_keys(const Splitter *keys, uint32_t low, Text key) {
    for (uint32_t high = keys[low].prefix_end; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (text_compare(keys[middle].key, key) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void splitters_find(const Splitters *splitters, const Record *records, uint32_t count,
                    uint32_t *ranges) {
    if (!splitters->count) {
        memset(ranges, 0, count * sizeof *ranges);
        return;
    }
    UInt128 prefixes[RECORD_BATCH];
    load_prefixes(splitters, records, count, prefixes);
    for (uint32_t i = 0; i < count; i++) {
        ranges[i] = 1;
    }
    for (uint32_t level = 0; level < splitters->levels; level++) {
        descend(splitters->tree, prefixes, count, ranges);
    }
    for (uint32_t i = 0; i < count; i++) {
        /* The last node at which the search went left is the splitter that ends the range. */
        const uint32_t ending = ranges[i] >> 1 >> __builtin_ctz(~ranges[i]);
        ranges[i] -= 1U << splitters->levels;
        if (splitters->tree[ending] == prefixes[i]) {
            ranges[i] = search_whole_keys(splitters->keys, ranges[i], records[i].key);
        }
    }
}

Text splitters_key(const Splitters *splitters, uint32_t index) {
    return splitters->keys[index].key;
}

bool splitters_hold_one_key(const Splitters *splitters, uint32_t range) {
    if (!range || range >= splitters->count) {
        return false;
    }
    const Text low = splitters->keys[range - 1].key;
    const Text high = splitters->keys[range].key;
    return high.size == low.size + 1 && !high.data[low.size] &&
           text_equal(low, (Text){high.data, low.size});
}
