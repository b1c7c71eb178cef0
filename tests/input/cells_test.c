#include "input/cells_check.h"
#include "kernel/cell_values.h"
#include "support/unit.h"

#include <stdio.h>

enum { CELL_ROOM = 64 };

/* Cells lie end to end, so that reading past one meets digits of the next. */
static char bytes[BATCH_ROWS * CELL_ROOM + READ_PAD];

static char pick(uint64_t *seed, const char *choices) {
    return choices[unit_random(seed) % strlen(choices)];
}

/* In a pattern 9 is a digit, # is up to four digits, b is 0 or 1, t is 0..2, f is 0..5, ~ is a
 * minus sign or nothing, and ? is the lack of a cell, half the time. */
static char *spell(char *at, const char *pattern, uint64_t *seed) {
    if (*pattern == '?' && pattern++ && unit_random(seed) % 2) {
        return at;
    }
    for (; *pattern; pattern++) {
        const char c = *pattern;
        const char *const choices = c == '9' || c == '#' ? "0123456789"
                                    : c == 'b'           ? "01"
                                    : c == 't'           ? "012"
                                    : c == 'f'           ? "012345"
                                    : c == '~'           ? "-"
                                                         : (const char[]){c, 0};
        for (uint64_t n = c == '#'   ? unit_random(seed) % 5
                          : c == '~' ? unit_random(seed) % 2
                                     : 1;
             n > 0; n--) {
            *at++ = pick(seed, choices);
        }
    }
    return at;
}

static char *damage(char *start, char *end, uint64_t *seed) {
    if (end == start) {
        return end;
    }
    char *const at = start + unit_random(seed) % (uint64_t)(end - start);
    const uint64_t how = unit_random(seed) % 4;
    if (how == 0) {
        memmove(at, at + 1, (size_t)(end - at - 1));
        return end - 1;
    }
    if (how == 1) {
        memmove(at + 1, at, (size_t)(end++ - at));
    }
    *at = (char)(how == 2 ? unit_random(seed) : (uint64_t)pick(seed, "0369.,-+/:eTZ $%"));
    return end;
}

static void fill(Vector *cells, const char *pattern, uint32_t rows, bool is_damaged,
                 uint64_t *seed) {
    Error err;
    ASSERT_OK(vector_prepare(cells, STORE_TEXT, rows, &err));
    char *at = bytes;
    for (uint32_t row = 0; row < rows; row++) {
        char *end = spell(at, pattern, seed);
        while (is_damaged && unit_random(seed) % 3 == 0 && end - at < CELL_ROOM - 1) {
            end = damage(at, end, seed);
        }
        cells->texts[row] = at;
        cells->sizes[row] = (uint32_t)(end - at);
        at = end;
    }
}

static void check_pattern(const char *pattern, Type type, const CellStyle *style) {
    uint64_t seed = 1;
    Vector cells = {0};
    for (uint32_t round = 0; round < 6; round++) {
        fill(&cells, pattern, round == 5 ? BATCH_ROWS : 1 + round * round * 37, round % 2, &seed);
        for (Isa isa = 0; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
            const uint32_t row = first_difference(isa, &cells, type, style);
            if (row < cells.rows) {
                printf("%s differs on %s\n", isa_name(isa),
                       text_excerpt(vector_text(&cells, row)).text);
            }
            CU_ASSERT_EQUAL(row, cells.rows);
        }
    }
    vector_free(&cells);
}

static void numbers_match_the_scalar_parser(void) {
    static const char *const PATTERNS[] = {"?#",
                                           "##",
                                           "####",
                                           "~9.#",
                                           "~#,99",
                                           "~##.#",
                                           "~###.##",
                                           "~0.9999999999999###",
                                           "~999999999999999999#",
                                           "~9.999999999999999999e+t9",
                                           "~9,#E-999",
                                           "~#e#",
                                           "~9.##e~b9",
                                           "999999999999999e~t9",
                                           "~9.####E~#",
                                           "9e9e~#",
                                           "~#,999.#",
                                           "~#.999.999,#",
                                           "~#,999,999,999,999#",
                                           "~$#,999.99",
                                           "~#,# €",
                                           "+#.#%",
                                           "?NA",
                                           "(#.#)",
                                           "###########.#",
                                           "9,999e+99"};
    static const CellStyle STYLES[] = {{.grouped = false},
                                       {.doubts_point = true},
                                       {.grouped = true, .unit = "$"},
                                       {.decimal_comma = true, .grouped = true, .unit = "€"},
                                       {.unit = "%"}};
    for (size_t i = 0; i < COUNT_OF(PATTERNS) * COUNT_OF(STYLES); i++) {
        check_pattern(PATTERNS[i / COUNT_OF(STYLES)], TYPE_NUMBER, &STYLES[i % COUNT_OF(STYLES)]);
    }
}

static void dates_match_the_scalar_parser(void) {
    static const char *const PATTERNS[] = {"?9999-b9-f9",
                                           "t999/9/9",
                                           "t999.9.t9",
                                           "t999/1b/9",
                                           "9999-b9-t9Tt9:f9:f9",
                                           "t999-9-9 t9:99:99Z",
                                           "?t999-09-t9 t9:f9:f9.##",
                                           "t999-09-t9Tb9:f9:f9.##+t9:f9",
                                           "t999-09-t9Tb9:f9:f9-b9:f9",
                                           "t9/b9/t999",
                                           "9/9/t999",
                                           "9.t9.t999 b9:f9:f9",
                                           "b9.t9.t999 t9:f9:f9",
                                           "t9-b9-t999",
                                           "t9-DEC-99",
                                           "t999-09-t9 00:00:0b",
                                           "?NA"};
    static const CellStyle STYLES[] = {
        {.date_order = DATE_ORDER_UNKNOWN}, {.date_order = DATE_DAY_FIRST},
        {.date_order = DATE_MONTH_FIRST},   {.date_format = "%Y/%d/%m"},
        {.date_format = "%Y-%m-%d"},        {.date_format = "%Y-%m-%dT%H:%M:%S"},
        {.date_format = "%d/%m/%Y"},        {.date_format = "%m.%d.%Y %H:%M:%S"}};
    for (size_t i = 0; i < COUNT_OF(PATTERNS) * COUNT_OF(STYLES); i++) {
        check_pattern(PATTERNS[i / COUNT_OF(STYLES)], TYPE_DATE, &STYLES[i % COUNT_OF(STYLES)]);
    }
}

/* Results would be right, but slow, if the kernels left everything to the scalar parser. */
static void kernels_take_the_common_spellings(void) {
    static const char *const NUMBERS[] = {"?9#", "~9#.#", "~9##.#", "~9.9999999999999#"};
    static const char *const DATES[] = {"?t999-1t-19", "t999/7/19", "t999-03-19Tb9:f9:f9Z",
                                        "t999-03-19 b9:f9:f9.9#-09:30"};
    static int64_t values[BATCH_ROWS + VECTOR_PAD];
    static uint8_t tags[BATCH_ROWS + VECTOR_PAD];
    uint64_t seed = 2;
    Vector cells = {0};
    for (Isa isa = 0; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        const CellKernels *const kernels = cell_values_kernels(isa);
        for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
            fill(&cells, NUMBERS[i], 999, false, &seed);
            const CellRun run = {cells.texts, cells.sizes, values, tags, cells.rows};
            kernels->read_decimals(&run, '.');
            CU_ASSERT_FALSE(kernels->summarize(tags, run.count).any & TAG_UNREAD);
            fill(&cells, i % 2 ? "~9.999999999999999999e+99" : "~9.#E~9#", run.count, false, &seed);
            kernels->read_scientific(&run, '.');
            CU_ASSERT_EQUAL(kernels->summarize(tags, run.count).any, TAG_REAL);
            fill(&cells, DATES[i], run.count, false, &seed);
            kernels->read_dates(&run, DATE_ORDER_UNKNOWN);
            CU_ASSERT_FALSE(kernels->summarize(tags, run.count).any & TAG_UNREAD);
            fill(&cells, i % 2 ? "1,999.#" : "19,999,999,999", run.count, false, &seed);
            kernels->read_magnitudes(&run, '.', ',');
            CU_ASSERT_FALSE(kernels->summarize(tags, run.count).any & TAG_UNREAD);
        }
    }
    vector_free(&cells);
}

static void storage_is_the_narrowest(void) {
    static const struct {
        const char *pattern;
        Storage storage;
        int32_t scale;
    } CASES[] = {{"?#", STORE_INT, 0},
                 {"~9.#", STORE_INT, 4},
                 {"?9e9", STORE_REAL, 0},
                 {"NA", STORE_INT, 0},
                 {"9999999999999999.#", STORE_NUMBER, 0}};
    uint64_t seed = 3;
    Vector cells = {0};
    Vector out = {0};
    uint32_t bad[BATCH_ROWS];
    uint32_t bad_count = 0;
    Error err;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        fill(&cells, CASES[i].pattern, 500, false, &seed);
        ASSERT_OK(cells_parse(unit_runtime()->isa, &cells, TYPE_NUMBER, &(CellStyle){0}, &out, bad,
                              &bad_count, &err));
        CU_ASSERT(out.storage == CASES[i].storage && out.scale == CASES[i].scale && !bad_count);
    }
    vector_free(&cells);
    vector_free(&out);
}

static void respelling_keeps_plain_cells(void) {
    static const char *const CASES[][2] = {
        {"$1200.50", "1200.5"}, {"1.50", "1.50"}, {"1E5", "1E5"}, {".5", "0.5"},
        {"-.5", "-0.5"},        {"5.", "5"},      {"+5", "5"},    {"1.e2", "100"},
        {"0150", "0150"},       {"abc", "abc"},   {"NA", ""}};
    uint64_t seed = 4;
    Vector cells = {0};
    Vector out = {0};
    Error err;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        fill(&cells, "", 1, false, &seed);
        ASSERT_OK(vector_copy_text(&cells, 0, text_of(CASES[i][0]), &err));
        ASSERT_OK(cells_respell(unit_runtime()->isa, &cells, TYPE_NUMBER, &(CellStyle){.unit = "$"},
                                &out, &err));
        CU_ASSERT(text_equal(vector_text(&out, 0), text_of(CASES[i][1])));
    }
    vector_free(&cells);
    vector_free(&out);
}

UNIT_MAIN(TEST(numbers_match_the_scalar_parser), TEST(dates_match_the_scalar_parser),
          TEST(kernels_take_the_common_spellings), TEST(storage_is_the_narrowest),
          TEST(respelling_keeps_plain_cells))
