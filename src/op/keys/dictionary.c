#include "op/keys/dictionary.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LONG_MARK = 0x80 }; /* in place of the size */
enum { RANGE_FREE = 1 << 16, RANGE_PER_KEY = 4 };

static void forget_range(Dictionary *dictionary) {
    dictionary->extent = (IntRange){INT64_MAX, INT64_MIN};
    dictionary->range.span = 0;
}

Status dictionary_init(Dictionary *dictionary, Isa isa, bool is_text, DictionaryScratch *scratch,
                       Error *err) {
    *dictionary = (Dictionary){.scratch = scratch,
                               .is_text = is_text,
                               .coder = {.kernels = total_kernels(isa), .is_for_keys = true}};
    forget_range(dictionary);
    TRY(random_salt(dictionary->secret, sizeof dictionary->secret, err));
    return word_table_init(&dictionary->table, isa, 1, err);
}

void dictionary_free(Dictionary *dictionary) {
    word_table_free(&dictionary->table);
    slab_free(&dictionary->long_texts);
    arena_free(&dictionary->heap);
    coder_free(&dictionary->coder);
    slab_free(&dictionary->range_ids);
}

void dictionary_clear(Dictionary *dictionary) {
    if (dictionary->long_texts.bytes) {
        memset(dictionary->long_texts.bytes, 0,
               min_u64(dictionary->long_texts.capacity, dictionary->table.size * sizeof(Text)));
    }
    word_table_clear(&dictionary->table);
    arena_reset(&dictionary->heap);
    dictionary->heap_bytes = 0;
    forget_range(dictionary);
}

uint64_t dictionary_bytes(const Dictionary *dictionary) {
    return word_table_bytes(&dictionary->table) + dictionary->heap_bytes +
           (dictionary->heap_bytes ? dictionary->table.size * sizeof(Text) : 0) +
           dictionary->range.span * sizeof(uint32_t);
}

static Text text_with_id(const Dictionary *dictionary, uint32_t id) {
    const uint32_t width = dictionary->table.index.width;
    const uint64_t *const key = dictionary->table.keys.words + (size_t)id * width;
    const size_t size = key[width - 1] >> 56;
    return size == LONG_MARK ? dictionary->long_texts.texts[id] : (Text){(const char *)key, size};
}

static Status widen_texts(Dictionary *dictionary, uint32_t width, Error *err) {
    WordTable *const table = &dictionary->table;
    Slab wider = {0};
    TRY(slab_reserve(&wider, (size_t)table->size * width * sizeof(uint64_t), err));
    for (uint32_t id = 0; id < table->size; id++) {
        const Text text = text_with_id(dictionary, id);
        key_pack_text(text.data, (uint32_t)text.size, width, wider.words + (size_t)id * width);
    }
    slab_free(&table->keys);
    table->keys = wider;
    return word_table_rebuild(table, width, err);
}

/* Checks that the id found by hash is this text's. Texts with one hash differ in their third word.
 */
static Status confirm_long_text(Dictionary *dictionary, Text text, uint64_t *key, bool inserts,
                                uint32_t *id, Error *err) {
    while (*id != KEY_ABSENT) {
        TRY(slab_reserve(&dictionary->long_texts, ((size_t)*id + 1) * sizeof(Text), err));
        Text *const known = &dictionary->long_texts.texts[*id];
        if (!known->data) {
            *known = (Text){arena_string(&dictionary->heap, text), text.size};
            dictionary->heap_bytes += text.size;
            return known->data ? OK : fail_memory(err);
        }
        if (text_equal(*known, text)) {
            break;
        }
        key[2]++;
        TRY(word_table_look_up(&dictionary->table, key, 1, inserts, id, err));
    }
    return OK;
}

static void pack_missed_texts(const Dictionary *dictionary, const Vector *values, uint32_t missed) {
    DictionaryScratch *const scratch = dictionary->scratch;
    const uint32_t width = dictionary->table.index.width;
    for (size_t i = 0; i < missed; i++) {
        const Text text = vector_text(values, scratch->misses[i]);
        uint64_t *const key = scratch->keys + i * width;
        if (text.size <= KEY_TEXT_MAX) {
            key_pack_text(text.data, (uint32_t)text.size, width, key);
        } else {
            key[0] = XXH3_64bits_withSecret(text.data, text.size, dictionary->secret,
                                            sizeof dictionary->secret);
            key[1] = text.size;
            key[2] = 0;
            key[3] = (uint64_t)LONG_MARK << 56;
        }
    }
}

static Status look_up_texts(Dictionary *dictionary, const Vector *values, bool inserts,
                            uint32_t *ids, Error *err) {
    WordTable *const table = &dictionary->table;
    DictionaryScratch *const scratch = dictionary->scratch;
    const uint32_t size_bits = table->kernels->combine_sizes(values->sizes, values->rows);
    const uint32_t width = size_bits < 8 ? 1 : size_bits < 16 ? 2 : KEY_WORDS_MAX;
    if (width > table->index.width) {
        TRY(widen_texts(dictionary, width, err));
    }
    uint32_t missed = 0;
    if (table->size) {
        missed = table->kernels->probe_texts(&table->index, values->texts, values->sizes,
                                             values->rows, ids, scratch->misses);
    } else {
        for (; missed < values->rows; missed++) {
            scratch->misses[missed] = missed;
        }
    }
    pack_missed_texts(dictionary, values, missed);
    TRY(word_table_look_up(table, scratch->keys, missed, inserts, scratch->ids, err));
    for (size_t i = 0; i < missed; i++) {
        const uint32_t row = scratch->misses[i];
        ids[row] = scratch->ids[i];
        if (values->sizes[row] > KEY_TEXT_MAX) {
            TRY(confirm_long_text(dictionary, vector_text(values, row),
                                  scratch->keys + i * KEY_WORDS_MAX, inserts, &ids[row], err));
        }
    }
    return OK;
}

static uint64_t place_in_range(const KeyRange *range, int64_t key) {
    return (uint64_t)key - (uint64_t)range->base;
}

/* Lays the array over all keys if they are close enough, with room to spare on both sides. */
static Status place_range(Dictionary *dictionary, Error *err) {
    KeyRange *const range = &dictionary->range;
    const uint64_t reach = (uint64_t)dictionary->extent.high - (uint64_t)dictionary->extent.low;
    range->span = 0;
    if (reach >= max_u64(RANGE_FREE, (uint64_t)dictionary->table.size * RANGE_PER_KEY) ||
        reach >= INT32_MAX) {
        return OK;
    }
    const uint64_t span = reach < KEY_RANGE_TINY    ? KEY_RANGE_TINY
                          : reach < KEY_RANGE_SMALL ? KEY_RANGE_SMALL
                                                    : 2 * reach;
    range->base = (int64_t)((uint64_t)dictionary->extent.low - (span - reach - 1) / 2);
    if (place_in_range(range, CODE_MISSING) < span) {
        return OK;
    }
    TRY(slab_reserve(&dictionary->range_ids, (span + 2) * sizeof(uint32_t), err));
    range->span = span;
    range->ids = memset(dictionary->range_ids.ids, 0xff, (span + 2) * sizeof(uint32_t));
    memset(range->small_ids, 0xff, sizeof range->small_ids);
    return OK;
}

static Status list_new_integers(Dictionary *dictionary, uint32_t first, Error *err) {
    KeyRange *const range = &dictionary->range;
    IntRange *const extent = &dictionary->extent;
    const int64_t *const keys = dictionary->table.keys.ints;
    const uint32_t size = dictionary->table.size;
    bool is_covered = range->span > 0;
    for (uint32_t id = first; id < size; id++) {
        if (keys[id] != CODE_MISSING) {
            extent->low = keys[id] < extent->low ? keys[id] : extent->low;
            extent->high = keys[id] > extent->high ? keys[id] : extent->high;
            is_covered &= place_in_range(range, keys[id]) < range->span;
        }
    }
    if (!is_covered && extent->low <= extent->high) {
        TRY(place_range(dictionary, err));
        first = 0;
    }
    range->is_small = range->span <= KEY_RANGE_SMALL && size <= UINT8_MAX;
    for (uint32_t id = first; range->span && id < size; id++) {
        const uint64_t at = place_in_range(range, keys[id]);
        if (at < range->span) {
            dictionary->range_ids.ids[at] = id;
            range->small_ids[at % KEY_RANGE_SMALL] = (uint8_t)id;
        } else {
            dictionary->range_ids.ids[range->span + 1] = id; /* the missing key */
        }
    }
    return OK;
}

/* The array alone can number keys that lie within it, so the table need not hash them yet. */
static Status insert_in_range(Dictionary *dictionary, uint32_t missed, uint32_t *ids, Error *err) {
    WordTable *const table = &dictionary->table;
    const DictionaryScratch *const scratch = dictionary->scratch;
    TRY(word_table_reserve(table, missed, err));
    for (uint32_t i = 0; i < missed; i++) {
        const uint64_t key = scratch->keys[i];
        uint32_t *const id =
            &dictionary->range_ids.ids[place_in_range(&dictionary->range, (int64_t)key)];
        if (*id == KEY_ABSENT) {
            *id = table->size++;
            table->keys.words[*id] = key;
        }
        ids[scratch->misses[i]] = *id;
    }
    return OK;
}

static Status look_up_in_range(Dictionary *dictionary, const int64_t *codes, uint32_t count,
                               bool inserts, uint32_t *ids, Error *err) {
    DictionaryScratch *const scratch = dictionary->scratch;
    const uint32_t missed = dictionary->table.kernels->probe_range(&dictionary->range, codes, count,
                                                                   ids, scratch->misses);
    bool is_covered = true;
    for (uint32_t i = 0; i < missed; i++) {
        const int64_t code = codes[scratch->misses[i]];
        scratch->keys[i] = (uint64_t)code;
        is_covered &= place_in_range(&dictionary->range, code) < dictionary->range.span;
    }
    if (is_covered) {
        return inserts ? insert_in_range(dictionary, missed, ids, err) : OK;
    }
    TRY(word_table_look_up(&dictionary->table, scratch->keys, missed, inserts, scratch->ids, err));
    for (uint32_t i = 0; i < missed; i++) {
        ids[scratch->misses[i]] = scratch->ids[i];
    }
    return OK;
}

static Status look_up_numbers(Dictionary *dictionary, const Vector *values, bool inserts,
                              uint32_t *ids, Error *err) {
    WordTable *const table = &dictionary->table;
    Coder *const coder = &dictionary->coder;
    const Coding before = coder->coding;
    uint32_t listed = table->size;
    const int64_t *codes = NULL;
    TRY(coder_encode(coder, values, &table->keys, table->size, &codes, err));
    if (!coding_equal(before, coder->coding)) {
        TRY(word_table_rebuild(table, coding_width(coder->coding), err));
        forget_range(dictionary);
        listed = 0;
    }
    TRY(dictionary->range.span
            ? look_up_in_range(dictionary, codes, values->rows, inserts, ids, err)
            : word_table_look_up(table, (const uint64_t *)codes, values->rows, inserts, ids, err));
    return coder->coding.kind == CODES_INT && listed < table->size
               ? list_new_integers(dictionary, listed, err)
               : OK;
}

Status dictionary_look_up(Dictionary *dictionary, const Vector *values, bool inserts, uint32_t *ids,
                          Error *err) {
    return dictionary->is_text ? look_up_texts(dictionary, values, inserts, ids, err)
                               : look_up_numbers(dictionary, values, inserts, ids, err);
}

Status dictionary_values(const Dictionary *dictionary, const uint32_t *ids, uint32_t count,
                         Vector *out, Error *err) {
    if (!dictionary->is_text) {
        return codes_decode(dictionary->coder.coding, dictionary->table.keys.ints, ids, count, out,
                            err);
    }
    TRY(vector_prepare(out, STORE_TEXT, count, err));
    for (uint32_t i = 0; i < count; i++) {
        const Text text = text_with_id(dictionary, ids[i]);
        out->texts[i] = text.data;
        out->sizes[i] = (uint32_t)text.size;
        if (!text.size) {
            vector_set_missing(out, i);
        }
    }
    return OK;
}
