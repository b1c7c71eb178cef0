#include "kernel/keys.h"
#include "support/unit.h"

enum { ROWS = 700, KNOWN = 40, SLOT_BITS = 8, TEXT_ROOM = 40 + READ_PAD };

typedef struct Probed {
    uint32_t missed;
    uint32_t ids[ROWS], misses[ROWS + 1];
} Probed;

/* Exactly the rows that expect UINT32_MAX must be listed as misses. */
static void expect(const Probed *got, const uint32_t *expected, uint32_t count) {
    uint32_t missed = 0;
    uint32_t wrong = 0;
    for (uint32_t row = 0; row < count; row++) {
        wrong += expected[row] == UINT32_MAX ? got->misses[missed++] != row
                                             : got->ids[row] != expected[row];
    }
    CU_ASSERT_EQUAL(got->missed, missed);
    CU_ASSERT_EQUAL(wrong, 0);
}

static void probes_find_the_keys_in_their_home_slots(void) {
    static char pool[2 * KNOWN][TEXT_ROOM];
    static uint64_t keys[2 * KNOWN * KEY_WORDS_MAX], words[ROWS * KEY_WORDS_MAX];
    static Probed got;
    for (uint64_t round = 0; round < 90; round++) {
        uint64_t seed = round;
        const uint32_t width = 1U << round % 3;
        uint32_t slots[1 << SLOT_BITS] = {0};
        KeyIndex index = {slots, keys, width, 32 - SLOT_BITS, {0}};
        for (size_t word = 0; word < KEY_WORDS_MAX; word++) {
            index.salt[word] = unit_random(&seed);
        }
        uint32_t lengths[2 * KNOWN];
        for (size_t id = 0; id < 2 * KNOWN; id++) {
            memset(pool[id], (int)id + 1, TEXT_ROOM);
            lengths[id] = 1 + (uint32_t)(unit_random(&seed) % (8 * width - 1));
            key_pack_text(pool[id], lengths[id], width, keys + id * width);
            uint32_t *const slot = &slots[key_home(&index, keys + id * width, width)];
            *slot = id < KNOWN && !*slot ? (uint32_t)id | KEY_SLOT_TAKEN : *slot;
        }
        const uint32_t count = (uint32_t)(unit_random(&seed) % ROWS);
        const char *texts[ROWS];
        uint32_t sizes[ROWS], expected[ROWS];
        for (size_t row = 0; row < count; row++) {
            const size_t id = unit_random(&seed) % (2 * KNOWN);
            const bool is_too_long = width == KEY_WORDS_MAX && id > KNOWN && id % 2;
            texts[row] = pool[id];
            sizes[row] = is_too_long ? TEXT_ROOM - READ_PAD : lengths[id];
            memcpy(words + row * width, keys + id * width, width * sizeof *keys);
            const uint32_t slot = slots[key_home(&index, keys + id * width, width)];
            expected[row] = slot == (id | KEY_SLOT_TAKEN) ? (uint32_t)id : UINT32_MAX;
        }
        for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
            got.missed = key_kernels(isa)->probe_words(&index, words, count, got.ids, got.misses);
            expect(&got, expected, count);
            got.missed =
                key_kernels(isa)->probe_texts(&index, texts, sizes, count, got.ids, got.misses);
            expect(&got, expected, count);
        }
    }
}

static void ranges_miss_absent_and_distant_keys(void) {
    static const int64_t STRAYS[] = {
        -1, KEY_RANGE_TINY, KEY_RANGE_SMALL, INT64_C(1) << 16, INT64_C(1) << 32, INT64_MIN};
    static Probed got;
    for (uint64_t round = 0; round < 300; round++) {
        uint64_t seed = round;
        uint32_t known[KEY_RANGE_SMALL + 2];
        const uint64_t span = round % 3 ? KEY_RANGE_TINY : KEY_RANGE_SMALL;
        KeyRange range = {
            .base = (int64_t)unit_random(&seed), .span = span, .ids = known, .is_small = round % 4};
        const uint64_t first = unit_random(&seed) % 200;
        const uint64_t used = 1 + unit_random(&seed) % (span - first);
        memset(known, 0xff, sizeof known);
        known[span + 1] = round % 2 ? 77 : UINT32_MAX;
        for (size_t at = 0; at < span; at++) {
            known[at] = at - first < used ? (uint32_t)(unit_random(&seed) % UINT8_MAX) : known[at];
            range.small_ids[at] = (uint8_t)known[at];
        }
        const uint32_t count = (uint32_t)(unit_random(&seed) % ROWS);
        int64_t keys[ROWS];
        uint32_t expected[ROWS];
        for (size_t row = 0; row < count; row++) {
            const uint64_t pick = unit_random(&seed) % 2000;
            uint64_t at = pick % 400 ? first + pick % used : unit_random(&seed) % span;
            at += pick < COUNT_OF(STRAYS) ? (uint64_t)STRAYS[pick] : 0;
            const bool is_missing = pick == COUNT_OF(STRAYS);
            keys[row] = is_missing ? INT64_MIN : (int64_t)((uint64_t)range.base + at);
            expected[row] = known[is_missing ? span + 1 : min_u64(at, span)];
        }
        for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
            got.missed = key_kernels(isa)->probe_range(&range, keys, count, got.ids, got.misses);
            expect(&got, expected, count);
        }
    }
}

UNIT_MAIN(TEST(probes_find_the_keys_in_their_home_slots), TEST(ranges_miss_absent_and_distant_keys))
