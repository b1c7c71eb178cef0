#include "input/text/scan_check.h"
#include "support/unit.h"

#include <stdio.h>

static const char *pick(uint64_t *seed, const char *const *choices, size_t count) {
    return choices[unit_random(seed) % count];
}

/* Mostly regular rows, so that the kernels run; `habit` decides how much they must cope with. */
static void write_row(const Layout *layout, uint32_t habit, uint64_t *seed, Buffer *out) {
    static const char *const CELLS[] = {
        "a",       "b",           "ab",         "",
        "1234567", "é€",          "x y",        " a",
        "b ",      "12\"",        "x \"y\"\"",  "\"a\"",
        "\"\"",    "\"x,\ty z\"", "\"p\"\"q\"", "\"1\n2\r\n\"",
        " \"b\" ", "\" a \"",     "\"a \"\"\"", "\"0123456789012345678901234567890123456789\"\"\""};
    static const size_t CELL_KINDS[] = {6, 11, 16, COUNT_OF(CELLS)};
    static const char *const ENDS[] = {"\n", "\r\n", "\r", "\n\n", "\r\r\n"};
    const uint32_t cells = unit_random(seed) % 20 ? layout->cells : layout->columns;
    for (uint32_t cell = 0; cell < cells; cell++) {
        buffer_append(out, &layout->dialect.separator, cell > 0);
        const char *const text = pick(seed, CELLS, CELL_KINDS[habit & 3]);
        const bool needs_quotes = layout->dialect.separator == ' ' && !*text;
        const bool is_extra = cell >= layout->columns && unit_random(seed) % 50;
        buffer_printf(out, "%s", is_extra ? "" : needs_quotes ? "\"\"" : text);
    }
    buffer_printf(out, "%s", pick(seed, ENDS, habit & 4 ? COUNT_OF(ENDS) : 1));
}

static void damage(uint64_t *seed, Buffer *text) {
    static const char BYTES[] = "\"\",,\n\r \t#\\a\xc3\x80\v";
    const size_t at = unit_random(seed) % text->size;
    const size_t run = unit_random(seed) % 8 ? 1 : unit_random(seed) % 200;
    memset(text->data + at, BYTES[unit_random(seed) % sizeof BYTES], min_u64(run, text->size - at));
}

static void kernels_follow_the_exact_rules(void) {
    Buffer text = {0};
    for (uint64_t round = 0; round < 4000; round++) {
        uint64_t seed = round;
        const Layout layout = layout_of((uint32_t)unit_random(&seed));
        const uint32_t habit = (uint32_t)unit_random(&seed);
        const size_t size = 1 + unit_random(&seed) % (round % 100 ? 3000 : 60000);
        for (text.size = 0; text.size < size;) {
            write_row(&layout, habit, &seed, &text);
        }
        for (uint64_t faults = unit_random(&seed) % 6; faults; faults--) {
            damage(&seed, &text);
        }
        if (!scanner_agrees(&layout, (Text){text.data, round % 2 ? size : text.size})) {
            printf("round %u\n", (unsigned)round);
            CU_FAIL("the scanner differs from the exact rules");
        }
    }
    buffer_free(&text);
}

static void assert_cells(Dialect dialect, const char *line, const char *expected) {
    uint32_t begins[8];
    uint32_t ends[8];
    Record record;
    Arena arena = {0};
    Buffer cells = {0};
    record_split(&dialect, text_of(line), 0, true, (Spans){begins, ends, 8}, &record);
    for (uint32_t i = 0; i < record.cells && !record.is_torn; i++) {
        const Text cell =
            record_cell(&dialect, (Text){line + begins[i], ends[i] - begins[i]}, &arena);
        buffer_printf(&cells, "[%.*s]", (int)cell.size, cell.data);
    }
    CU_ASSERT_STRING_EQUAL(record.is_torn ? "torn" : buffer_string(&cells), expected);
    arena_free(&arena);
    buffer_free(&cells);
}

static void quotes_open_only_at_the_start_of_a_cell(void) {
    const Dialect csv = {.separator = ',', .quote = '"'};
    assert_cells(csv, " \"a,\"\"b\"\"\n\" , c ,\nnext", "[a,\"b\"\n][c][]");
    assert_cells(csv, "12\" monitor,5\" disk", "[12\" monitor][5\" disk]");
    assert_cells(csv, "\"Weird Al\" Y,\"a\" or \"b\"", "[\"Weird Al\" Y][\"a\" or \"b\"]");
    assert_cells(csv, "\"open,1\nb,2\n\"c\",3\n", "torn");
    assert_cells(csv, "a,\"open\nb,2\n", "torn");
    assert_cells((Dialect){',', '"', .escape = '\\'}, "\"a\\\",\\\\\",\\N", "[a\",\\][\\N]");
    assert_cells((Dialect){' ', .quote = '"'}, "  1 \t\"a b\"  x ", "[1][a b][x]");
}

static void a_nul_is_no_separator_in_a_file_that_has_none(void) {
    static const char TEXT[] = "\n\0\r(\n \n\n \n\n";
    const Layout one_column = {.dialect.quote = '"', .columns = 1, .cells = 1};
    CU_ASSERT(scanner_agrees(&one_column, (Text){TEXT, sizeof TEXT - 1}));
}

UNIT_MAIN(TEST(a_nul_is_no_separator_in_a_file_that_has_none), TEST(kernels_follow_the_exact_rules),
          TEST(quotes_open_only_at_the_start_of_a_cell))
