#include "kernel/padded.h"
#include "kernel/search.h"
#include "support/unit.h"

#include <math.h>

enum { MOST = 700, WIDEST = 70, ROUNDS = 300, ROOM = MOST * (WIDEST + 8) * 3 + READ_PAD };

static char input[ROOM];
static _Alignas(8) char expected[ROOM];
static _Alignas(8) char actual[ROOM];
static uint32_t picks[MOST];
static uint64_t seed = 1;

static uint32_t below(uint64_t bound) {
    return (uint32_t)(unit_random(&seed) % bound);
}

/* Runs `check` many times for each instruction set, on random bytes at any alignment. */
static void repeat(void (*check)(Isa, const char *from, size_t count)) {
    for (size_t i = 0; i < ROOM; i++) {
        input[i] = (char)(below(16) ? below(256) : 0xff * below(2));
    }
    for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT; isa++) {
        for (uint32_t round = 0; isa_is_supported(isa) && round < ROUNDS; round++) {
            for (uint32_t i = 0; i < MOST; i++) {
                picks[i] = (i ? picks[i - 1] : 0) + below(2);
            }
            check(isa, input + below(1000), below(below(2) ? MOST : 9));
        }
    }
}

static void check_moves(Isa isa, const char *from, size_t count) {
    const ElementKernels *const kernels = element_kernels(isa);
    const size_t width = below(2) ? 1U << below(4) : 1 + below(WIDEST);
    const size_t step = 1 + below(3);
    const size_t stride = below(2) ? width * step : width + below(8);
    const uint32_t *const rows = below(3) ? NULL : picks;
    for (size_t i = 0; i < count; i++) {
        memcpy(expected + i * width, from + (rows ? rows[i] : i) * stride, width);
    }
    kernels->pack(actual, (Strided){from, stride}, width, rows, count);
    CU_ASSERT(memcmp(expected, actual, count * width) == 0);

    const size_t plane = count * step + below(5);
    for (size_t i = 0; i < count * width; i++) {
        expected[i] = from[i % width * plane + i / width * step];
    }
    kernels->unshuffle(actual, (Strided){from, plane}, step, width, count);
    CU_ASSERT(memcmp(expected, actual, count * width) == 0);

    const size_t word = 2U << below(3);
    for (size_t i = 0; i < count * word; i++) {
        expected[i] = from[i ^ (word - 1)];
    }
    memcpy(actual, from, count * word);
    kernels->swap(actual, below(2) ? actual : from, word, count);
    CU_ASSERT(memcmp(expected, actual, count * word) == 0);
}

static void bytes_move_as_defined(void) {
    repeat(check_moves);
}

static void check_values(Isa isa, const char *from, size_t count) {
    const ElementKernels *const kernels = element_kernels(isa);
    const ElementKernels *const both[] = {&element_portable, kernels};
    char *const values[] = {expected, actual};
    uint8_t missing[2][MOST] = {{0}};
    bool found[2][2];
    const Machine type = below(MACHINE_F64 + 1);
    const bool is_real = type >= MACHINE_F16;
    const bool is_single = below(2);
    const size_t probe = below(count + 1) * sizeof(uint64_t);
    for (size_t k = 0; k < 2; k++) {
        memset(values[k], 1, probe + sizeof(uint64_t));
        found[k][0] = both[k]->widen(values[k], from, type, count);
        if (is_real) {
            both[k]->mask_nans((double *)values[k], missing[k], count);
            CU_ASSERT(found[k][0] == (memchr(missing[k], 1, count) != NULL));
        }
        const uint64_t bits = load_u64(values[k] + probe);
        found[k][1] = both[k]->has_equal(values[k], bits, count);
        both[k]->mask_equal(values[k], missing[k], bits, count);
        both[k]->rescale((double *)values[k], values[k], is_real, 0.1, 7, is_single, count);
    }
    CU_ASSERT(memcmp(found[0], found[1], sizeof found[0]) == 0);
    CU_ASSERT(memcmp(missing[0], missing[1], count) == 0);
    CU_ASSERT(memcmp(expected, actual, count * sizeof(double)) == 0);
}

static void values_match_the_portable_ones(void) {
    repeat(check_values);
}

static void halves_widen_exactly(void) {
    static const uint16_t HALVES[] = {0x3c00, 0xc000, 0x7bff, 0x0001, 0x03ff, 0x7c00, 0xfc00, 0};
    const double wanted[] = {1, -2, 65504, 0x1p-24, 0x3ffp-24, INFINITY, -INFINITY, 0};
    double values[COUNT_OF(HALVES)];
    CU_ASSERT_FALSE(
        element_portable.widen(values, (const char *)HALVES, MACHINE_F16, COUNT_OF(HALVES)));
    for (size_t i = 0; i < COUNT_OF(HALVES); i++) {
        CU_ASSERT(values[i] == wanted[i]);
    }
}

static void check_find(Isa isa, const char *from, size_t count) {
    const SearchKernels *const kernels = search_kernels(isa);
    const Machine type = below(MACHINE_F64 + 1);
    if (type == MACHINE_U64 || type == MACHINE_F16) {
        return;
    }
    count = count * 2 * sizeof(uint64_t) / machine_width(type);
    element_portable.widen(expected, from, type, count + 1);
    const int64_t *const ints = (const int64_t *)expected;
    const double *const reals = (const double *)expected;
    const size_t probe = below(count + 1);
    const Interval interval = {.ints = {ints[probe], ints[below(4) ? probe : 0]}};
    size_t at = 0;
    while (at < count && !(type > MACHINE_F16
                               ? reals[at] >= interval.reals.low && reals[at] <= interval.reals.high
                               : ints[at] >= interval.ints.low && ints[at] <= interval.ints.high)) {
        at++;
    }
    CU_ASSERT_EQUAL(kernels->find(from, type, interval, count), at);
}

static void the_first_match_is_found(void) {
    repeat(check_find);
}

static void check_outliers(Isa isa, const char *from, size_t count) {
    static Limits limits;
    limits.type = below(2) ? MACHINE_F32 : MACHINE_F64;
    limits.period = 1 + below(MAX_PERIOD);
    const size_t size = limits.period * machine_width(limits.type);
    const char *const low = input + below(1000);
    const char *const high = input + below(1000);
    for (size_t i = 0; i < MARK_GROUP; i++) {
        memcpy(limits.lows + i * size, low, size);
        memcpy(limits.highs + i * size, high, size);
    }
    double values[MOST];
    double lows[MAX_PERIOD];
    double highs[MAX_PERIOD];
    element_portable.widen(values, from, limits.type, count);
    element_portable.widen(lows, low, limits.type, limits.period);
    element_portable.widen(highs, high, limits.type, limits.period);
    uint32_t wanted[MOST];
    size_t all = 0;
    for (uint32_t i = 0; i < count; i++) {
        wanted[all] = i;
        all += values[i] < lows[i % limits.period] || values[i] > highs[i % limits.period];
    }
    uint32_t places[MOST + MARK_GROUP];
    const size_t most = 1 + below(MOST);
    const size_t found = search_kernels(isa)->list_outliers(from, &limits, count, most, places);
    CU_ASSERT(found >= min_u64(all, most) && found <= all && found < most + MARK_GROUP);
    CU_ASSERT(memcmp(places, wanted, min_u64(found, all) * sizeof *places) == 0);
}

static void outliers_are_listed(void) {
    repeat(check_outliers);
}

static void check_strings(Isa isa, const char *from, size_t count) {
    const size_t width = 1 + below(below(2) ? 8 : WIDEST);
    const Strided strings = {expected, width <= 8 && below(2) ? 8 : width + below(2) * below(8)};
    const Padding padding = below(2);
    const uint32_t *const rows = below(3) ? NULL : picks;
    const int32_t kept = below(2) ? 0x7f : below(2) ? 0xff : 0x20;
    for (size_t i = 0; i < count * strings.stride; i++) {
        expected[i] = (char)(from[i] & kept);
    }
    const char *texts[MOST];
    uint32_t sizes[MOST];
    const uint32_t flags =
        padded_kernels(isa)->strings(texts, sizes, strings, width, padding, rows, count);
    uint32_t wanted_flags = 0;
    bool is_right = true;
    for (size_t i = 0; i < count; i++) {
        const char *const text = expected + (rows ? rows[i] : i) * strings.stride;
        uint32_t size = (uint32_t)strnlen(text, width);
        while (padding == PAD_WITH_SPACES && size && text[size - 1] == ' ') {
            size--;
        }
        is_right = is_right && texts[i] == text && sizes[i] == size;
        wanted_flags |= padded_portable.text_flags((Text){text, size}, &size, 1);
    }
    CU_ASSERT(is_right);
    CU_ASSERT_EQUAL(flags, wanted_flags);
}

static void strings_lose_their_padding(void) {
    repeat(check_strings);
}

static void check_checksum(Isa isa, const char *from, size_t count) {
    const ElementKernels *const kernels = element_kernels(isa);
    const size_t size = count * 7;
    uint32_t first = 0;
    uint32_t second = 0;
    for (size_t i = 0; i < size; i += 2) {
        first =
            (first + (uint8_t)from[i] * 256 + (i + 1 < size ? (uint8_t)from[i + 1] : 0)) % 65535;
        second = (second + first) % 65535;
    }
    CU_ASSERT_EQUAL(kernels->fletcher32(from, size), second << 16 | first);
}

static void checksums_are_fletchers(void) {
    repeat(check_checksum);
}

UNIT_MAIN(TEST(bytes_move_as_defined), TEST(values_match_the_portable_ones),
          TEST(halves_widen_exactly), TEST(the_first_match_is_found), TEST(outliers_are_listed),
          TEST(strings_lose_their_padding), TEST(checksums_are_fletchers))
