/* Each instruction set's row-by-row kernels against the portable ones. */
#include "kernel/elementwise.h"
#include "support/unit.h"

#include <math.h>

enum { MOST = 200, SLACK = 16 };

typedef struct Inputs {
    size_t count;
    int64_t ints[2][MOST], truths[2][MOST];
    double reals[2][MOST + VECTOR_PAD];
    uint8_t masks[3][MOST];
    const char *texts[MOST];
    uint32_t sizes[2][MOST];
} Inputs;

static const char LETTERS[32 + READ_PAD] = "abababababababababababababcababa";

static void fill(Inputs *in, size_t count, uint64_t *seed) {
    const uint64_t shift = unit_random(seed) % 64;
    in->count = count;
    for (size_t i = 0; i < count; i++) {
        for (size_t side = 0; side < 2; side++) {
            const uint64_t bits = unit_random(seed);
            in->ints[side][i] = (int64_t)unit_random(seed) >> shift;
            in->reals[side][i] = bits % 50 ? (double)in->ints[side][i] / 4 : INFINITY;
            in->masks[side][i] = bits >> 8 & 1;
            in->truths[side][i] = !in->masks[side][i] && bits >> 9 & 1;
            in->sizes[side][i] = (uint32_t)(bits >> 10) % 13;
        }
        in->masks[2][i] = unit_random(seed) & 1;
        in->texts[i] = LETTERS + unit_random(seed) % 20;
    }
}

/* Everything that the kernels write or return, one after another. */
typedef struct Record {
    Buffer bytes;
    size_t count;
    int64_t ints[MOST];
    double reals[MOST + VECTOR_PAD];
    uint32_t rows[MOST + SLACK];
    uint8_t mask[MOST];
} Record;

#define KEEP(record, array) \
    buffer_append(&(record)->bytes, (record)->array, (record)->count * sizeof *(record)->array)

static void record_arithmetic(const ElementwiseKernels *kernels, const Inputs *in, Record *out) {
    const size_t count = in->count;
    for (Arithmetic operation = DO_ADD; operation <= DO_SQUARE_ROOT; operation++) {
        if (operation <= DO_MULTIPLY &&
            kernels->combine_ints(operation, out->ints, in->ints[0], in->ints[1], count)) {
            KEEP(out, ints);
        }
        const Term terms[] = {{DO_ADD, {in->reals[0], 0}, {in->reals[0], 0}},
                              {operation, {NULL, 0}, {in->reals[1], 0}}};
        buffer_printf(&out->bytes, "%d", kernels->evaluate(out->reals, terms, 2, count));
        KEEP(out, reals);
    }
    if (kernels->divide_ints(out->reals, in->ints[0], 100, in->ints[1], 1, count)) {
        KEEP(out, reals);
    }
    if (kernels->scale_ints(out->ints, in->ints[0], 1000, count)) {
        KEEP(out, ints);
    }
    for (int32_t second = 0; second < 2; second++) {
        if (kernels->ints_to_reals(out->reals, in->ints[0], second ? 100 : 1, count) <
            CONVERTIBLE_MAGNITUDE) {
            KEEP(out, reals);
        }
        kernels->floors(out->reals, in->reals[0], second, count);
        KEEP(out, reals);
    }
}

static void record_logic(const ElementwiseKernels *kernels, const Inputs *in, Record *out) {
    const size_t count = in->count;
    for (Relation relation = IS_EQUAL; relation <= IS_LESS_EQUAL; relation++) {
        kernels->compare_ints(relation, out->ints, in->ints[0], in->ints[1], count);
        KEEP(out, ints);
        kernels->compare_reals(relation, out->ints, in->reals[0], in->reals[1], count);
        KEEP(out, ints);
    }
    for (int32_t second = 0; second < 2; second++) {
        kernels->match_texts(out->ints, in->texts, in->sizes[0], (Text){LETTERS, count % 13},
                             second, count);
        for (size_t i = 0; i < count; i++) {
            const bool is_same =
                text_equal((Text){in->texts[i], in->sizes[0][i]}, (Text){LETTERS, count % 13});
            CU_ASSERT_EQUAL(out->ints[i], is_same != second);
        }
        kernels->connect(second, out->ints, in->truths[0], in->truths[1], count);
        KEEP(out, ints);
        kernels->connect_masks(second, out->mask, in->truths[0], in->masks[0], in->truths[1],
                               in->masks[1], count);
        KEEP(out, mask);
    }
    const uint32_t found = kernels->true_rows(out->rows, in->truths[0], (uint32_t)count);
    buffer_append(&out->bytes, out->rows, found * sizeof *out->rows);
}

static void record_masks(const ElementwiseKernels *kernels, const Inputs *in, Record *out) {
    const size_t count = in->count;
    kernels->select_values(out->ints, in->masks[2], in->ints[0], in->ints[1], count);
    KEEP(out, ints);
    kernels->clear_values(out->ints, in->masks[0], count);
    KEEP(out, ints);
    kernels->select_sizes(out->rows, in->masks[2], in->sizes[0], in->sizes[1], count);
    KEEP(out, rows);
    kernels->select_masks(out->mask, in->masks[2], in->masks[0], in->masks[1], count);
    KEEP(out, mask);
    kernels->mark_zeros(out->mask, in->ints[0], 6, count);
    KEEP(out, mask);
    kernels->merge_masks(out->mask, in->masks[0], count);
    kernels->widen_mask(out->ints, out->mask, count);
    KEEP(out, ints);
}

static void kernels_match_the_portable_ones(void) {
    uint64_t seed = 5;
    for (size_t round = 0; round < 3 * (size_t)MOST; round++) {
        Inputs in = {0};
        fill(&in, round % MOST, &seed);
        Record records[ISA_COUNT] = {{.count = 0}};
        for (Isa isa = 0; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
            records[isa].count = in.count;
            record_arithmetic(elementwise_kernels(isa), &in, &records[isa]);
            record_logic(elementwise_kernels(isa), &in, &records[isa]);
            record_masks(elementwise_kernels(isa), &in, &records[isa]);
            CU_ASSERT(text_equal(buffer_text(&records[isa].bytes), buffer_text(&records[0].bytes)));
        }
        for (Isa isa = 0; isa < ISA_COUNT; isa++) {
            buffer_free(&records[isa].bytes);
        }
    }
}

static void texts_are_found_anywhere(void) {
    enum { LONGEST = 200 };
    char letters[LONGEST + READ_PAD];
    uint64_t seed = 1;
    for (uint32_t round = 0; round < 3000; round++) {
        for (size_t i = 0; i < sizeof letters; i++) {
            letters[i] = (char)('a' + unit_random(&seed) % 3);
        }
        const Text wanted = {letters + unit_random(&seed) % LONGEST, 1 + round % 12};
        const uint32_t size = (uint32_t)(unit_random(&seed) % LONGEST);
        for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
            int64_t truths[] = {1, 0};
            elementwise_kernels(isa)->require_text(truths, (const char *[]){letters, letters},
                                                   (uint32_t[]){size, size}, wanted, 2);
            CU_ASSERT(truths[0] == !!memmem(letters, size, wanted.data, wanted.size) && !truths[1]);
        }
    }
}

UNIT_MAIN(TEST(texts_are_found_anywhere), TEST(kernels_match_the_portable_ones))
