#include "input/gen/gen_table.h"
#include "support/unit.h"

static Table *open_at(GenOptions options, uint64_t begin) {
    Table *table = NULL;
    RowBlock block;
    Error err;
    ASSERT_OK(gen_table_open(unit_runtime(), &options, &table, &err));
    ASSERT_OK(
        table->functions->begin(table, &(Piece){.begin = begin, .end = options.rows}, NULL, &err));
    ASSERT_OK(table->functions->next(table, &(Cutoff){0}, &block, &err));
    CU_ASSERT_EQUAL(block.rows, min_u64(options.rows - begin, BATCH_ROWS));
    return table;
}

/* Appends the printed cells of some rows, a column to a line. */
static void print_rows(Table *table, const uint32_t *rows, uint32_t count, Buffer *out) {
    Vector values = {0};
    Vector printed = {0};
    Error err;
    for (uint32_t column = 0; column < table->schema.count; column++) {
        const Type type = table->schema.columns[column].field.type;
        ASSERT_OK(table->functions->load(table, column, rows, count, &values, &err));
        ASSERT_OK(type == TYPE_TEXT ? vector_gather(&printed, &values, NULL, count, &err)
                                    : vector_format(&printed, &values, type, &err));
        for (uint32_t row = 0; row < count; row++) {
            buffer_printf(out, "%.*s,", (int)printed.sizes[row], printed.texts[row]);
        }
    }
    vector_free(&values);
    vector_free(&printed);
    table->functions->close(table);
}

static void a_row_depends_on_its_position_and_the_seed(void) {
    static const char *const NAMES[] = {"emp", "numbers", "groups"};
    for (size_t i = 0; i < 2 * COUNT_OF(NAMES); i++) {
        GenOptions options = {.name = NAMES[i / 2], .rows = 5000, .skew = i % 2 ? 0.7 : 0};
        Buffer picked = {0};
        Buffer cut = {0};
        Buffer reseeded = {0};
        print_rows(open_at(options, 0), (const uint32_t[]){3000, 3001, 3002}, 3, &picked);
        print_rows(open_at(options, 3000), NULL, 3, &cut);
        options.seed++;
        print_rows(open_at(options, 3000), NULL, 3, &reseeded);
        CU_ASSERT_STRING_EQUAL(buffer_string(&picked), buffer_string(&cut));
        CU_ASSERT_STRING_NOT_EQUAL(buffer_string(&cut), buffer_string(&reseeded));
        buffer_free(&picked);
        buffer_free(&cut);
        buffer_free(&reseeded);
    }
}

/* Published benchmarks name only the seed. */
static void rows_are_the_same_on_every_machine(void) {
    Buffer rows = {0};
    print_rows(open_at((GenOptions){.name = "emp", .rows = 2000, .seed = 7}, 1000), NULL, 1, &rows);
    print_rows(open_at((GenOptions){.name = "groups", .rows = 1000000, .skew = 0.5}, 0), NULL, 1,
               &rows);
    CU_ASSERT_STRING_EQUAL(buffer_string(&rows),
                           "1001,CARHAM,ENGINEER,116,1996-05-24,6359,,47,"
                           "id004,id006,id0000000028,67,68,391,2,12,75.479918,");
    buffer_free(&rows);
}

static void many_keys_widen_their_column(void) {
    Table *const table = open_at((GenOptions){.name = "numbers", .rows = 1, .keys = 1ULL << 31}, 0);
    CU_ASSERT_EQUAL(table->schema.columns[0].field.type, TYPE_INT64);
    table->functions->close(table);
}

static void an_unknown_table_is_a_usage_error(void) {
    Table *table = NULL;
    Error err;
    CU_ASSERT_EQUAL(gen_table_open(unit_runtime(), &(GenOptions){.name = "staff"}, &table, &err),
                    MPIMR_ERROR_USAGE);
}

UNIT_MAIN(TEST(a_row_depends_on_its_position_and_the_seed),
          TEST(rows_are_the_same_on_every_machine), TEST(many_keys_widen_their_column),
          TEST(an_unknown_table_is_a_usage_error))
