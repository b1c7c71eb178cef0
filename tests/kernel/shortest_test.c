#include "base/format.h"
#include "kernel/shortest.h"
#include "support/unit.h"

#include <float.h>
#include <math.h>

enum { ROWS = 1021, ROUNDS = 20 };

static uint32_t count_misprints(const double *reals, uint32_t rows, bool are_single) {
    static char room[ROWS * FORMAT_ROOM];
    const char *texts[ROWS];
    uint32_t sizes[ROWS];
    uint32_t count = 0;
    for (Isa isa = 0; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        shortest_kernels(isa)->print(reals, rows, are_single, room,
                                     (Cells){.texts = texts, .sizes = sizes});
        for (uint32_t row = 0; row < rows; row++) {
            char expected[FORMAT_ROOM];
            const char *const end = format_value(expected, number_real(reals[row]),
                                                 are_single ? TYPE_FLOAT32 : TYPE_FLOAT64);
            count += !text_equal((Text){texts[row], sizes[row]},
                                 (Text){expected, (size_t)(end - expected)});
        }
    }
    return count;
}

static void check_both_widths(double *reals, uint32_t rows) {
    CU_ASSERT_EQUAL(count_misprints(reals, rows, false), 0);
    CU_ASSERT_EQUAL(count_misprints(reals, rows, true), 0);
    for (uint32_t row = 0; row < rows; row++) {
        reals[row] = (float)reals[row];
    }
    CU_ASSERT_EQUAL(count_misprints(reals, rows, true), 0);
}

/* Any bits, any size around the switch to exponents, short decimals, and ties. */
static double draw(uint64_t bits, uint32_t kind) {
    double real;
    memcpy(&real, &bits, sizeof real);
    const double whole = (double)((int64_t)bits >> bits % 64);
    return kind == 0   ? real
           : kind == 1 ? ldexp((double)(int64_t)bits, (int)(bits % 300) - 213)
           : kind == 2 ? whole / (double)POWERS_OF_TEN[(bits >> 8) % 19]
                       : ldexp(whole, -(int)(bits >> 8 & 7));
}

static void drawn_values_print_as_one_at_a_time(void) {
    uint64_t seed = 1;
    double reals[ROWS];
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t row = 0; row < ROWS; row++) {
            reals[row] = draw(unit_random(&seed), row % 4);
        }
        check_both_widths(reals, ROWS);
    }
}

static void check_neighbours(double real) {
    double reals[] = {real,
                      -real,
                      nextafter(real, 0),
                      nextafter(real, INFINITY),
                      nextafterf((float)real, 0),
                      nextafterf((float)real, INFINITY)};
    check_both_widths(reals, COUNT_OF(reals));
}

static void powers_and_their_neighbours_do_too(void) {
    check_neighbours(NAN);
    for (int32_t power = -1075; power <= 1024; power++) {
        check_neighbours(ldexp(1, power));
    }
    for (int32_t power = DBL_MIN_10_EXP; power <= DBL_MAX_10_EXP; power++) {
        check_neighbours(pow(10, power));
    }
}

UNIT_MAIN(TEST(drawn_values_print_as_one_at_a_time), TEST(powers_and_their_neighbours_do_too))
