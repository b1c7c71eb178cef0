#include "op/group_order.h"
#include "support/unit.h"

/* Each key is seen by one rank alone. The list ends with the missing key. */
static void expect_order(Field field, const char *const *keys) {
    Runtime *const runtime = unit_runtime();
    Error err;
    GroupOrder *order = NULL;
    ASSERT_OK(group_order_create(runtime, &field, 1, &order, &err));
    uint32_t count = 1;
    while (*keys[count - 1]) {
        count++;
    }
    Vector all = {0};
    Vector one = {0};
    ASSERT_OK(vector_prepare(&all, STORE_TEXT, count, &err));
    for (uint32_t row = 0; row < count; row++) {
        ASSERT_OK(vector_copy_text(&all, row, text_of(keys[row]), &err));
        if ((int32_t)row % runtime->ranks == runtime->rank) {
            ASSERT_OK(vector_gather(&one, &all, &row, 1, &err));
            group_order_observe(order, (Batch){&(const Vector *){&one}, 1});
        }
    }
    group_order_settle(order);
    const Text *encoded = NULL;
    ASSERT_OK(group_order_encode(order, (Batch){&(const Vector *){&all}, count}, &encoded, &err));
    for (uint32_t row = 1; row < count; row++) {
        CU_ASSERT(text_compare(encoded[row - 1], encoded[row]) < 0);
    }
    vector_free(&all);
    vector_free(&one);
    group_order_free(order);
}

#define EXPECT_ORDER(field, ...) expect_order(field, (const char *const[]){__VA_ARGS__, ""})

static const Field PLAIN = {.type = TYPE_TEXT};

static void numbers_go_by_value_and_then_by_text(void) {
    EXPECT_ORDER(PLAIN, "0", "9", "10", "1234567", "99999999");
    EXPECT_ORDER(PLAIN, "9", "99999999", "100000000");
    EXPECT_ORDER(PLAIN, "-10", "-9", "05", "5", "5.0", "1e1", "0150", "150");
    const Field commas = {.type = TYPE_NUMBER, .is_cell = true, .style = {.decimal_comma = true}};
    EXPECT_ORDER(commas, "2,25", "2,3", "10");
}

static void dates_go_by_time(void) {
    EXPECT_ORDER(PLAIN, "17-DEC-80", "02-APR-81", "2024-1-9", "2024-01-10");
    const Field day_first = {
        .type = TYPE_DATE, .is_cell = true, .style = {.date_order = DATE_DAY_FIRST}};
    EXPECT_ORDER(day_first, "02/01/2024", "01/02/2024");
}

static void one_other_key_makes_it_bytes(void) {
    EXPECT_ORDER(PLAIN, "10", "9", "NA");
    EXPECT_ORDER(PLAIN, "10", "2024-01-31", "9");
    EXPECT_ORDER(PLAIN, "1:", "9");
}

UNIT_MAIN(TEST(numbers_go_by_value_and_then_by_text), TEST(dates_go_by_time),
          TEST(one_other_key_makes_it_bytes))
