#include "base/date.h"
#include "base/format.h"
#include "kernel/printing.h"
#include "support/unit.h"

#include <math.h>

enum { ROWS = PRINTING_ROWS - 3 };

static uint64_t room[PRINTING_ROWS * PRINTING_SLOT / sizeof(uint64_t)];
static const char *texts[PRINTING_ROWS];
static uint32_t sizes[PRINTING_ROWS];
static const Cells CELLS = {.texts = texts, .sizes = sizes};

static uint32_t count_misprints(const int64_t *ints, int32_t scale, Type type) {
    uint32_t count = 0;
    for (uint32_t row = 0; row < ROWS; row++) {
        char expected[FORMAT_ROOM];
        const char *const end = format_value(expected, number_exact(ints[row], scale), type);
        count +=
            !text_equal((Text){texts[row], sizes[row]}, (Text){expected, (size_t)(end - expected)});
    }
    return count;
}

static void draw_ints(int64_t *ints, uint64_t seed) {
    for (uint32_t row = 0; row < ROWS; row++) {
        const uint64_t bits = unit_random(&seed);
        const int64_t digits = (int64_t)(bits >> 20) % POWERS_OF_TEN[bits % 9];
        const int64_t rounded =
            digits - digits % POWERS_OF_TEN[(bits >> 8) % 3 ? 0 : (bits >> 12) % 8];
        ints[row] = row % 3 ? rounded : -rounded / 10;
    }
    ints[0] = 99999999;
    ints[1] = -9999999;
}

static void decimals_print_as_one_at_a_time(void) {
    int64_t ints[ROWS];
    for (Isa isa = 0; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        const PrintingKernels *const kernels = printing_kernels(isa);
        for (int32_t scale = 7; scale >= 0; scale--) {
            draw_ints(ints, (uint64_t)scale);
            CU_ASSERT_FATAL(kernels->decimals(ints, ROWS, scale, room, CELLS));
            CU_ASSERT_EQUAL(count_misprints(ints, scale, TYPE_NUMBER), 0);
        }
        uint64_t bytes = 0;
        uint8_t missing[ROWS];
        for (uint32_t row = 0; row < ROWS; row++) {
            missing[row] = !ints[row];
            bytes += missing[row] ? 0 : sizes[row];
        }
        CU_ASSERT_EQUAL(kernels->integer_bytes(ints, missing, ROWS), bytes);
        CU_ASSERT_EQUAL(kernels->integer_bytes(&(int64_t){-999999999}, NULL, 1), 10);
        CU_ASSERT_EQUAL(kernels->integer_bytes(&(int64_t){1000000000}, NULL, 1), UINT64_MAX);
        const int64_t beyond[] = {100000000, -10000000, INT64_C(1) << 32, INT64_MIN};
        for (size_t i = 0; i < COUNT_OF(beyond); i++) {
            CU_ASSERT_FALSE(kernels->decimals(&beyond[i], 1, 0, room, CELLS));
        }
        CU_ASSERT_FALSE(kernels->decimals(ints, ROWS, 8, room, CELLS));
    }
}

static void every_day_prints_as_one_at_a_time(void) {
    const int64_t first = date_days(0, 1, 1);
    const int64_t last = date_days(9999, 12, 31);
    for (Isa isa = 0; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        const PrintingKernels *const kernels = printing_kernels(isa);
        for (int64_t day = first; day <= last; day += ROWS) {
            int64_t seconds[ROWS];
            for (int64_t row = 0; row < ROWS; row++) {
                seconds[row] = (day + row < last ? day + row : last) * SECONDS_PER_DAY;
            }
            CU_ASSERT_FATAL(kernels->days(seconds, ROWS, room, CELLS));
            CU_ASSERT_EQUAL(count_misprints(seconds, 0, TYPE_DATE), 0);
        }
        const int64_t beyond[] = {1, 128, 675, (first - 1) * SECONDS_PER_DAY,
                                  (last + 1) * SECONDS_PER_DAY};
        for (size_t i = 0; i < COUNT_OF(beyond); i++) {
            CU_ASSERT_FALSE(kernels->days(&beyond[i], 1, room, CELLS));
        }
    }
}

static void only_short_doubles_become_decimals(void) {
    const double beyond[] = {0.1 + 0.2, 0.00001, -0.0, 1e9, 1e16, 1e300, INFINITY, NAN};
    int64_t ints[ROWS];
    int64_t found[ROWS];
    double reals[ROWS];
    draw_ints(ints, 1);
    for (uint32_t row = 0; row < ROWS; row++) {
        reals[row] = (double)ints[row] / 10000;
    }
    for (Isa isa = 0; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        CU_ASSERT(printing_kernels(isa)->unscale(reals, ROWS, 4, found));
        CU_ASSERT_EQUAL(memcmp(found, ints, sizeof ints), 0);
        for (size_t i = 0; i < COUNT_OF(beyond); i++) {
            CU_ASSERT_FALSE(printing_kernels(isa)->unscale(&beyond[i], 1, 6, found));
        }
    }
}

UNIT_MAIN(TEST(decimals_print_as_one_at_a_time), TEST(every_day_prints_as_one_at_a_time),
          TEST(only_short_doubles_become_decimals))
