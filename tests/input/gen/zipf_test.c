#include "base/random.h"
#include "input/gen/zipf.h"
#include "support/unit.h"

#include <math.h>

enum { DRAWS = 200000 };

static Zipf zipf;
static int64_t keys[DRAWS];

static void draw(uint64_t count, double skew) {
    zipf_init(&zipf, count, skew);
    for (uint32_t i = 0; i < DRAWS; i++) {
        keys[i] = (int64_t)random_at(1, i);
    }
    zipf_draw(&zipf, keys, DRAWS);
}

static void keys_follow_the_law(void) {
    enum { COUNT = 500 };
    for (int32_t step = 0; step < 4; step++) {
        const double skew = step * 0.5;
        uint32_t seen[COUNT + 1] = {0};
        draw(COUNT, skew);
        for (uint32_t i = 0; i < DRAWS; i++) {
            CU_ASSERT_FATAL(keys[i] >= 1 && keys[i] <= COUNT);
            seen[keys[i]]++;
        }
        double total = 0;
        for (int32_t key = 1; key <= COUNT; key++) {
            total += pow(key, -skew);
        }
        double chi_square = 0;
        for (int32_t key = 1; key <= COUNT; key++) {
            const double expected = DRAWS * pow(key, -skew) / total;
            chi_square += pow(seen[key] - expected, 2) / expected;
        }
        CU_ASSERT(chi_square < COUNT + 4 * sqrt(2 * COUNT));
    }
}

static void extreme_counts_and_skews_work(void) {
    draw(INT64_MAX, 0.5);
    uint32_t in_first_quarter = 0;
    for (uint32_t i = 0; i < DRAWS; i++) {
        in_first_quarter += keys[i] <= INT64_MAX / 4;
    }
    CU_ASSERT_DOUBLE_EQUAL(in_first_quarter, DRAWS * 0.5, DRAWS * 0.01);
    draw(1000, 1e300);
    CU_ASSERT_EQUAL(keys[DRAWS - 1], 1);
    draw(1, 1);
    CU_ASSERT_EQUAL(keys[DRAWS - 1], 1);
}

UNIT_MAIN(TEST(keys_follow_the_law), TEST(extreme_counts_and_skews_work))
