#include "kernel/select.h"
#include "op/random_columns.h"

#include "base/ordered.h"

enum { ROOM = BATCH_ROWS + VECTOR_PAD };

typedef struct Answer {
    uint32_t count;
    uint32_t rows[ROOM];
    int64_t scores[ROOM];
    uint32_t grades[ROOM];
    int64_t maxima[3 * MAXIMA_STEP];
} Answer;

/* The floor is the score of row 0. */
static void answer(Isa isa, const Vector *vector, int64_t flip, Answer *out) {
    const SelectKernels *const kernels = select_kernels(isa);
    memset(out, 0, sizeof *out);
    if (vector->storage == STORE_TEXT) {
        const UInt128 floor = ordered_prefix(vector_text(vector, 0)) ^ (UInt128)(Int128)flip;
        out->count =
            kernels->texts(vector->texts, vector->sizes, vector->rows, flip, floor, out->rows);
    } else if (vector->storage == STORE_INT) {
        out->count = kernels->ints(vector->ints, vector->missing, vector->rows, flip,
                                   vector->ints[0] ^ flip, out->rows);
        kernels->int_grades(vector->ints, vector->rows, -0.01, out->grades);
        kernels->score_ints(vector->ints, out->rows, out->count, flip, out->scores);
    } else {
        out->count = kernels->reals(vector->reals, vector->missing, vector->rows, flip,
                                    ordered_real(vector->reals[0]) ^ flip, out->rows);
        kernels->real_grades(vector->reals, vector->rows, 1, out->grades);
        kernels->score_reals(vector->reals, out->rows, out->count, flip, out->scores);
    }
    if (out->count >= COUNT_OF(out->maxima)) {
        kernels->maxima(out->scores, out->count, COUNT_OF(out->maxima), out->maxima);
    }
}

static bool are_equal(const Answer *a, const Answer *b) {
    return a->count == b->count && !memcmp(a->rows, b->rows, a->count * sizeof *a->rows) &&
           !memcmp(a->scores, b->scores, sizeof a->scores) &&
           !memcmp(a->grades, b->grades, sizeof a->grades) &&
           !memcmp(a->maxima, b->maxima, sizeof a->maxima);
}

static void every_kernel_agrees_with_the_portable_one(void) {
    static Answer expected;
    static Answer got;
    Vector vector = {0};
    uint64_t selected = 0;
    for (uint64_t round = 0, seed = 0; round < 300; round++) {
        Arena arena = {0};
        const Kind kind = (Kind)(round % KIND_COUNT);
        const uint32_t rows = 1 + (uint32_t)(unit_random(&seed) % (round % 4 ? 200 : BATCH_ROWS));
        const int64_t flip = -(int64_t)(unit_random(&seed) % 2);
        fill_vector(&vector, kind, random_column(kind, rows, &seed, &arena), rows, false);
        for (int32_t isa = 1; vector.storage != STORE_NUMBER && isa < ISA_COUNT; isa++) {
            answer(ISA_PORTABLE, &vector, flip, &expected);
            answer(isa_is_supported((Isa)isa) ? (Isa)isa : ISA_PORTABLE, &vector, flip, &got);
            CU_ASSERT(are_equal(&expected, &got));
            selected += got.count;
        }
        arena_free(&arena);
    }
    CU_ASSERT(selected > 10000);
    vector_free(&vector);
}

UNIT_MAIN(TEST(every_kernel_agrees_with_the_portable_one))
