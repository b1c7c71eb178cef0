#include "kernel/peaks.h"
#include "support/unit.h"

enum { BLOCKS = 8, LARGEST_BLOCK = 150, WIDEST_STRIDE = 11 };

static void every_kernel_finds_the_highest_portable_score(void) {
    static const size_t WIDTHS[] = {1, 2, 4, 8, 1, 2, 4, 8, 0, 4, 8};
    static char bytes[BLOCKS * LARGEST_BLOCK * WIDEST_STRIDE];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof bytes; i++) {
        /* Many of these make NaNs. */
        bytes[i] = (char)(unit_random(&seed) % 3 ? unit_random(&seed) : UINT8_MAX);
    }
    for (uint32_t trial = 0; trial < 440; trial++) {
        const Machine type = (Machine)(trial % COUNT_OF(WIDTHS));
        if (type == MACHINE_F16) {
            continue;
        }
        const Contest contest = {{bytes, WIDTHS[type] + (trial & 1 ? 3 : 0)}, type, trial & 2};
        const size_t size = 1 + unit_random(&seed) % (trial & 4 ? LARGEST_BLOCK : 2);
        int64_t scores[BLOCKS * LARGEST_BLOCK];
        peak_kernels(ISA_PORTABLE)->peaks(contest, 1, BLOCKS * size, scores);
        int64_t expected[BLOCKS] = {0};
        for (size_t i = 0; i < BLOCKS * size; i++) {
            if (i % size == 0 || scores[i] > expected[i / size]) {
                expected[i / size] = scores[i];
            }
        }
        for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
            int64_t peaks[BLOCKS];
            peak_kernels(isa)->peaks(contest, size, BLOCKS, peaks);
            CU_ASSERT(memcmp(peaks, expected, sizeof peaks) == 0);
        }
    }
}

UNIT_MAIN(TEST(every_kernel_finds_the_highest_portable_score))
