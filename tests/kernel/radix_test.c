#include "kernel/radix.h"
#include "support/unit.h"

#include <stdlib.h>

/* Keys lie in the order in which they were made, so this is the stable order. */
static int compare_spans(const void *left, const void *right, void *bytes) {
    const RecordSpan *const a = left;
    const RecordSpan *const b = right;
    const int order = text_compare((Text){(char *)bytes + a->key_at, a->key_size},
                                   (Text){(char *)bytes + b->key_at, b->key_size});
    return order ? order : a->key_at < b->key_at ? -1 : 1;
}

/* Mostly zero bytes give long shared starts, ties, and keys that begin others. */
static void make_keys(uint64_t *seed, RecordSpan *spans, uint32_t count, Buffer *bytes) {
    const uint64_t longest = 1 + unit_random(seed) % 120;
    const uint64_t rarity = UINT64_C(1) << unit_random(seed) % 10;
    const uint64_t letters = UINT64_C(2) << unit_random(seed) % 8;
    for (uint32_t i = 0; i < count; i++) {
        spans[i] = (RecordSpan){(uint32_t)bytes->size, (uint32_t)(unit_random(seed) % longest), 1};
        for (uint32_t at = 0; at < spans[i].key_size; at++) {
            const uint64_t bits = unit_random(seed);
            buffer_append(bytes, &(char){(char)(bits % rarity ? 0 : (bits >> 32) % letters)}, 1);
        }
        buffer_append(bytes, "\xff", 1);
    }
}

static void every_kernel_agrees_with_qsort(void) {
    enum { MOST = 6000 };
    static RecordSpan spans[MOST];
    static RecordSpan expected[MOST];
    static RecordSpan got[MOST];
    for (uint64_t round = 0, seed = 0; round < 400; round++) {
        const uint32_t count = 1 + (uint32_t)(unit_random(&seed) % (round % 8 ? 300 : MOST));
        Buffer bytes = {0};
        make_keys(&seed, spans, count, &bytes);
        qsort_r(memcpy(expected, spans, count * sizeof *spans), count, sizeof *spans, compare_spans,
                bytes.data);
        void *const scratch = malloc((size_t)count * RADIX_SCRATCH);
        for (int32_t isa = 0; isa < ISA_COUNT && isa_is_supported((Isa)isa); isa++) {
            memcpy(got, spans, count * sizeof *spans);
            radix_kernels((Isa)isa)->sort(bytes.data, got, count, scratch);
            CU_ASSERT(memcmp(got, expected, count * sizeof *got) == 0);
        }
        free(scratch);
        buffer_free(&bytes);
    }
}

/* Clusters within clusters leave disorder after the first digits. */
static void rows_come_out_in_the_order_of_their_words(void) {
    enum { MOST = 9000, WIDTH = 3 };
    static uint64_t rows[MOST][WIDTH], keys[MOST], scratch[MOST * RADIX_ROW_SCRATCH / 8];
    static uint32_t order[MOST];
    for (uint64_t round = 0, seed = 0; round < 300; round++) {
        const uint32_t count = 1 + (uint32_t)(unit_random(&seed) % (round % 4 ? 300 : MOST));
        const uint64_t base = round % 3 ? unit_random(&seed) : 0;
        const uint64_t shifts[] = {unit_random(&seed) % 64, unit_random(&seed) % 64, 0};
        for (uint32_t i = 0; i < count; i++) {
            rows[i][0] = base ^ unit_random(&seed) >> shifts[i % 97 || round % 2 ? i % 2 : 2];
        }
        for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
            radix_kernels(isa)->sort_rows((const char *)rows, sizeof *rows, count, keys, order,
                                          scratch);
            uint32_t wrong = 0;
            for (uint32_t i = 0; i < count; i++) {
                uint64_t *const row = rows[order[i]];
                wrong += keys[i] != row[0] || (i && keys[i] < keys[i - 1]) ||
                         row[1] == 1 + round * ISA_COUNT + isa;
                row[1] = 1 + round * ISA_COUNT + isa; /* seen */
            }
            CU_ASSERT_EQUAL(wrong, 0);
        }
    }
}

UNIT_MAIN(TEST(every_kernel_agrees_with_qsort), TEST(rows_come_out_in_the_order_of_their_words))
