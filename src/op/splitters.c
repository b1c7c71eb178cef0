#include "op/splitters.h"

#include "base/ordered.h"

#include <stdlib.h>

enum { CELLS_PER_SPLITTER = 8 };

typedef struct Splitter {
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

static inline uint64_t first_word(UInt128 prefix) {
    return (uint64_t)(prefix >> 64);
}

static void fill_cells(Splitters *splitters) {
    const UInt128 *const prefixes = splitters->prefixes;
    const uint64_t low = first_word(prefixes[0]);
    const uint64_t reach = first_word(prefixes[splitters->count - 1]) - low;
    while (reach >> splitters->shift >= (uint64_t)CELLS_PER_SPLITTER * splitters->count) {
        splitters->shift++;
    }
    uint32_t most_within = 1;
    for (uint32_t cell = 0, next = 0; next < splitters->count; cell++) {
        splitters->cells[cell] = next;
        while (next < splitters->count &&
               (first_word(prefixes[next]) - low) >> splitters->shift == cell) {
            next++;
        }
        most_within = (uint32_t)max_u64(most_within, next - splitters->cells[cell]);
    }
    splitters->first_step = UINT32_C(1) << (31 - __builtin_clz(most_within));
}

Status splitters_index(Splitters *splitters, Error *err) {
    uint32_t count = 0;
    for (Text left = buffer_text(&splitters->packed); left.size; count++) {
        record_take(&left);
    }
    if (!count) {
        return OK;
    }
    Splitter *const keys = splitters->keys = calloc(count + 1, sizeof *keys);
    UInt128 *const prefixes = splitters->prefixes = malloc(2 * sizeof *prefixes * count);
    splitters->cells = malloc(sizeof *splitters->cells * CELLS_PER_SPLITTER * count);
    if (!keys || !prefixes || !splitters->cells) {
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
    keys[count].prefix_end = count;
    memset(prefixes + count, 0xff, count * sizeof *prefixes);
    for (uint32_t i = count; i-- > 0;) {
        prefixes[i] = ordered_prefix(key_after(keys[i].key, splitters->shared));
        keys[i].prefix_end = prefixes[i] == prefixes[i + 1] ? keys[i + 1].prefix_end : i + 1;
    }
    fill_cells(splitters);
    return OK;
}

void splitters_free(Splitters *splitters) {
    buffer_free(&splitters->packed);
    free(splitters->keys);
    free(splitters->prefixes);
    free(splitters->cells);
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

static inline void start_searches(const Splitters *splitters, const char *words, size_t stride,
                                  uint32_t count, uint32_t *restrict starts) {
    const uint64_t low = first_word(splitters->prefixes[0]);
    const uint64_t high = first_word(splitters->prefixes[splitters->count - 1]);
    const uint32_t *const cells = splitters->cells;
    const uint32_t shift = splitters->shift;
    for (size_t i = 0; i < count; i++) {
        starts[i] =
            cells[(min_u64(max_u64(load_u64(words + i * stride), low), high) - low) >> shift];
    }
}

/* Counts the splitters whose prefixes are lower. It takes one step at a time for all keys, so that
 * no search waits for its own loads. */
static void count_lower(const Splitters *splitters, const UInt128 *prefixes, uint32_t count,
                        uint32_t *restrict lower) {
    const UInt128 *const known = splitters->prefixes;
    start_searches(splitters, (const char *)prefixes + sizeof(uint64_t), sizeof *prefixes, count,
                   lower);
    for (uint32_t step = splitters->first_step; step; step /= 2) {
        for (uint32_t i = 0; i < count; i++) {
            lower[i] += step & -(uint32_t)(known[lower[i] + step - 1] < prefixes[i]);
        }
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
    count_lower(splitters, prefixes, count, ranges);
    for (uint32_t i = 0; i < count; i++) {
        if (splitters->prefixes[ranges[i]] == prefixes[i]) {
            ranges[i] = search_whole_keys(splitters->keys, ranges[i], records[i].key);
        }
    }
}

/* The same search, on first words alone. */
void splitters_find_words(const Splitters *splitters, const char *words, size_t stride,
                          uint32_t count, uint32_t *restrict ranges) {
    if (!splitters->count) {
        memset(ranges, 0, count * sizeof *ranges);
        return;
    }
    const UInt128 *const known = splitters->prefixes;
    start_searches(splitters, words, stride, count, ranges);
    for (uint32_t step = splitters->first_step; step; step /= 2) {
        for (size_t i = 0; i < count; i++) {
            const uint64_t word = first_word(known[ranges[i] + step - 1]);
            ranges[i] += step & -(uint32_t)(word < load_u64(words + i * stride));
        }
    }
    for (size_t i = 0, last = splitters->count - 1; i < count; i++) {
        ranges[i] +=
            (ranges[i] <= last) & (first_word(known[ranges[i]]) == load_u64(words + i * stride));
    }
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
