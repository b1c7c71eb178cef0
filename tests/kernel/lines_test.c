#include "kernel/lines.h"
#include "support/unit.h"

#include <regex.h>

enum { ROWS = 3000, LONGEST = 80 };

typedef struct Sample {
    char bytes[ROWS * LONGEST + READ_PAD];
    const char *texts[ROWS];
    uint32_t sizes[ROWS];
} Sample;

/* Cells lie side by side, so a kernel that looks past one sees the next. One byte in `rarity` is
 * any byte at all. */
static Cells draw_cells(Sample *sample, const char *common, uint64_t rarity, uint64_t seed) {
    char *at = sample->bytes;
    for (uint32_t row = 0; row < ROWS; row++) {
        sample->texts[row] = at;
        sample->sizes[row] = (uint32_t)(unit_random(&seed) % (row % 4 ? 6 : LONGEST));
        for (uint32_t i = 0; i < sample->sizes[row]; i++) {
            const uint64_t bits = unit_random(&seed);
            *at++ =
                (char)(bits % rarity ? (uint8_t)common[(bits >> 32) % strlen(common)] : bits >> 56);
        }
    }
    return (Cells){.texts = sample->texts, .sizes = sample->sizes};
}

static bool byte_is_unusual(uint8_t byte, Unusual unusual) {
    switch (unusual) {
    case UNUSUAL_IN_CSV:
        return byte && strchr(",\"\r\n", byte);
    case UNUSUAL_IN_TSV:
        return byte && strchr("\t\"\r\n", byte);
    case UNUSUAL_IN_JSON:
        return byte < 0x20 || byte == '"' || byte == '\\';
    case UNUSUAL_IN_C:
        return byte == 0;
    default:
        return byte < ' ' || byte > '~';
    }
}

static void check_found(Cells cells, Unusual unusual, const bool *expected) {
    for (Isa isa = 0; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        uint32_t found[ROWS];
        bool listed[ROWS] = {0};
        const uint32_t count = lines_kernels(isa)->find(cells, ROWS, unusual, found);
        for (uint32_t i = 0; i < count; i++) {
            listed[found[i]] = true;
        }
        CU_ASSERT(count > 0 && count < ROWS && memcmp(listed, expected, sizeof listed) == 0);
    }
}

static void unusual_bytes_are_found_and_counted(void) {
    static Sample sample;
    const Cells cells = draw_cells(&sample, "abc ", 8, 1);
    for (Unusual unusual = 0; unusual < UNUSUAL_AS_NUMBER; unusual++) {
        bool expected[ROWS] = {0};
        uint64_t count = 0;
        Text all = {sample.bytes, 0};
        for (uint32_t row = 0; row < ROWS; row++) {
            for (uint32_t i = 0; i < cells.sizes[row]; i++, all.size++) {
                const bool is_unusual = byte_is_unusual((uint8_t)cells.texts[row][i], unusual);
                expected[row] |= is_unusual;
                count += is_unusual;
            }
        }
        check_found(cells, unusual, expected);
        for (Isa isa = 0; unusual <= UNUSUAL_IN_TSV && isa < ISA_COUNT && isa_is_supported(isa);
             isa++) {
            const char separator = unusual == UNUSUAL_IN_CSV ? ',' : '\t';
            CU_ASSERT_EQUAL(lines_kernels(isa)->count_delimiting(all, separator), count);
        }
    }
}

static void plain_numbers_follow_their_grammar(void) {
    static Sample sample;
    regex_t plain;
    CU_ASSERT_FATAL(
        !regcomp(&plain, "^(-?(0|[1-9][0-9]*)(\\.[0-9]+)?(e[-+]?[0-9]+)?)?$", REG_EXTENDED));
    const char *const alphabets[] = {"001.-", "01234567890123456789.", "0123456789.ee+-"};
    for (size_t i = 0; i < COUNT_OF(alphabets); i++) {
        const Cells cells = draw_cells(&sample, alphabets[i], 50, i);
        bool expected[ROWS];
        for (uint32_t row = 0; row < ROWS; row++) {
            char cell[LONGEST] = {0};
            memcpy(cell, cells.texts[row], cells.sizes[row]);
            expected[row] = cells.sizes[row] > 32 || strlen(cell) < cells.sizes[row] ||
                            regexec(&plain, cell, 0, NULL, 0) != 0;
        }
        check_found(cells, UNUSUAL_AS_NUMBER, expected);
    }
    regfree(&plain);
}

static void check_join(const Cells *columns, uint32_t count) {
    static char joined[4 * ROWS * LONGEST];
    Buffer expected = {0};
    for (uint32_t row = 0; row < ROWS; row++) {
        for (uint32_t i = 0; i < count; i++) {
            buffer_append(&expected, columns[i].texts[row], columns[i].sizes[row]);
            buffer_append(&expected, columns[i].after.data, columns[i].after.size);
        }
    }
    for (Isa isa = 0; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        const LineKernels *const kernels = lines_kernels(isa);
        const char *const end = kernels->join(columns, count, ROWS, joined);
        CU_ASSERT(text_equal((Text){joined, (size_t)(end - joined)}, buffer_text(&expected)));
        uint32_t largest = 0;
        const uint64_t size = kernels->measure(columns->sizes, ROWS, &largest);
        CU_ASSERT(largest == LONGEST - 1 &&
                  (count > 1 || size + ROWS * columns->after.size == expected.size));
    }
    buffer_free(&expected);
}

static void rows_are_joined(void) {
    static Sample first;
    static Sample second;
    Cells columns[] = {draw_cells(&first, "abc", 9, 1), draw_cells(&second, "xyz", 9, 2)};
    const size_t sizes[] = {0, 1, 40};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        columns[0].after = (Text){second.bytes, sizes[i]};
        columns[1].after = (Text){first.bytes, 1};
        check_join(columns, 1);
        check_join(columns, 2);
    }
}

UNIT_MAIN(TEST(unusual_bytes_are_found_and_counted), TEST(plain_numbers_follow_their_grammar),
          TEST(rows_are_joined))
