#include "kernel/elements.h"
#include "kernel/packing.h"
#include "support/unit.h"

enum { COUNT = 777, WIDEST = 40 };

static void draw_ints(int64_t *ints, size_t bits) {
    uint64_t seed = bits;
    for (size_t i = 0; i < COUNT; i++) {
        ints[i] = (int64_t)unit_random(&seed) >> (64 - bits);
    }
}

static void integers_survive_narrowing(void) {
    for (Isa isa = 0; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        const PackingKernels *const kernels = packing_kernels(isa);
        for (size_t width = 1; width <= 8; width *= 2) {
            int64_t ints[COUNT];
            int64_t narrow[COUNT];
            int64_t wide[COUNT];
            draw_ints(ints, 8 * width);
            kernels->narrow(ints, COUNT, width, narrow);
            element_kernels(isa)->widen(wide, (const char *)narrow, (Machine)__builtin_ctzl(width),
                                        COUNT);
            CU_ASSERT_EQUAL(memcmp(ints, wide, sizeof ints), 0);
            CU_ASSERT_EQUAL(memcmp((char *)narrow + width, &ints[1], width), 0);
        }
    }
}

static void decimals_become_doubles_with_gaps_filled(void) {
    int64_t ints[COUNT];
    uint8_t missing[COUNT];
    draw_ints(ints, 51);
    for (size_t i = 0; i < COUNT; i++) {
        missing[i] = i % 3 == 0;
    }
    for (Isa isa = 0; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        double reals[COUNT];
        packing_kernels(isa)->divide(ints, COUNT, 1000, reals);
        packing_kernels(isa)->fill_missing(missing, COUNT, load_u64(&(double){-1}), reals);
        for (size_t i = 0; i < COUNT; i++) {
            CU_ASSERT_EQUAL(reals[i], missing[i] ? -1 : (double)ints[i] / 1000);
        }
    }
}

static void texts_are_padded_and_shuffled(void) {
    static char bytes[COUNT + WIDEST + READ_PAD];
    static char padded[COUNT * WIDEST + READ_PAD];
    static char shuffled[COUNT * WIDEST];
    const char *texts[COUNT];
    uint32_t sizes[COUNT];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (char)('a' + i % 26);
    }
    for (Isa isa = 0; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        for (size_t width = 1; width <= WIDEST; width++) {
            for (size_t i = 0; i < COUNT; i++) {
                texts[i] = bytes + i;
                sizes[i] = (uint32_t)(i % (width + 1));
            }
            packing_kernels(isa)->pad((Cells){.texts = texts, .sizes = sizes}, COUNT, width,
                                      padded);
            packing_kernels(isa)->shuffle(padded, COUNT, width, shuffled);
            size_t wrong = 0;
            for (size_t i = 0; i < COUNT; i++) {
                for (size_t byte = 0; byte < width; byte++) {
                    wrong += shuffled[byte * COUNT + i] != (byte < sizes[i] ? texts[i][byte] : 0);
                }
            }
            CU_ASSERT_EQUAL(wrong, 0);
        }
    }
}

UNIT_MAIN(TEST(integers_survive_narrowing), TEST(decimals_become_doubles_with_gaps_filled),
          TEST(texts_are_padded_and_shuffled))
