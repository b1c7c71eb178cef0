/* The kernels that cut cells are tested with the scanner, in input/text/scanner_test.c. */
#include "kernel/cut.h"
#include "support/unit.h"

static void utf8_is_judged_as_the_library_does(void) {
    static const uint8_t EDGES[] = {'a',  0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0,
                                    0xbf, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1,
                                    0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5, 0xff};
    const size_t edges = COUNT_OF(EDGES);
    uint32_t wrong = 0;
    for (size_t pick = 0; pick < edges * edges * edges * edges; pick++) {
        char memory[256] = {0};
        char *const start = memory + 8;
        const size_t place = pick % 67;
        for (size_t i = 0, rest = pick; i < 4; i++, rest /= edges) {
            start[place + i] = (char)EDGES[rest % edges];
        }
        const Text text = {start, place + 4 + pick % 2};
        start[text.size + 1] = (char)0xff;
        for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
            wrong += cut_kernels(isa)->is_utf8(text) != text_is_utf8(text);
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

static void a_character_does_not_go_on_from_the_line_before(void) {
    const char memory[256] = "........\xe4\n\x85";
    for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        CU_ASSERT(!cut_kernels(isa)->is_utf8((Text){memory + 10, 1}));
    }
}

static void a_cr_and_its_lf_are_one_line_end(void) {
    char memory[256];
    memset(memory, '\n', sizeof memory);
    memory[0] = memory[10] = memory[11] = memory[64] = '\r';
    for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        CU_ASSERT_EQUAL(cut_kernels(isa)->count_lines((Text){memory + 1, 100}), 97);
    }
}

static void only_bytes_within_the_text_are_found(void) {
    char memory[256] = {[70] = '$', [150] = (char)0xc3};
    for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        CU_ASSERT(!cut_kernels(isa)->holds_any((Text){memory, 70}, "abc$"));
        CU_ASSERT(cut_kernels(isa)->holds_any((Text){memory, 71}, "abc$"));
        CU_ASSERT(cut_kernels(isa)->holds_any((Text){memory, 151}, "abcd"));
    }
}

UNIT_MAIN(TEST(only_bytes_within_the_text_are_found), TEST(utf8_is_judged_as_the_library_does),
          TEST(a_character_does_not_go_on_from_the_line_before),
          TEST(a_cr_and_its_lf_are_one_line_end))
