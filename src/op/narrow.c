/* Rows are dealt into k columns. The lowest of the columns' best scores is a pivot that k rows
 * reach, so lower rows lose. Rows that equal it are told apart by the rest of their keys. */
#include "op/narrow.h"

#include "base/ordered.h"
#include "kernel/select.h"

#include <math.h>

/* Missing values get the lowest score. A text's score is seven bytes and how many are left. */
#define MISSING_SCORE INT64_MIN
enum { TEXT_STEP = 7, DEEPEST_TEXT = 10 * TEXT_STEP, PADDED_ROWS = BATCH_ROWS + VECTOR_PAD };
enum { SPARE_ROWS = 16, MOST_DISTINCT = 128 };

typedef struct Narrowing {
    const RankSpec *spec;
    const SelectKernels *kernels;
    Batch keys;
    uint32_t key, depth; /* the part of the keys that is compared now */
    uint32_t *rows;      /* undecided, and equal before that part */
    uint32_t count;
    uint32_t places; /* that they compete for */
    uint64_t kept[BATCH_ROWS / 64];
} Narrowing;

static int64_t key_flip(const Narrowing *state) {
    return state->spec->keys[state->key].descending ? 0 : -1;
}

static void score_texts(const Narrowing *state, const Vector *key, int64_t *restrict scores) {
    const uint64_t flip = (uint64_t)(key_flip(state) ^ INT64_MIN);
    for (uint32_t i = 0; i < state->count; i++) {
        const uint32_t row = state->rows[i];
        const uint64_t left = min_u64(key->sizes[row] - state->depth, TEXT_STEP + 1);
        const uint64_t bytes = load_u64(key->texts[row] + state->depth) &
                               load_u64(leading_bytes_mask(min_u64(left, TEXT_STEP)));
        scores[i] = left ? (int64_t)((__builtin_bswap64(bytes) | left) ^ flip) : MISSING_SCORE;
    }
}

static void score_rows(const Narrowing *state, int64_t *scores) {
    const Vector *const key = state->keys.columns[state->key];
    const int64_t flip = key_flip(state);
    if (key->storage == STORE_TEXT) {
        score_texts(state, key, scores);
        return;
    }
    if (key->storage == STORE_INT) {
        state->kernels->score_ints(key->ints, state->rows, state->count, flip, scores);
    } else if (key->storage == STORE_REAL) {
        state->kernels->score_reals(key->reals, state->rows, state->count, flip, scores);
    } else {
        for (uint32_t i = 0; i < state->count; i++) {
            const double nearest = number_to_double(key->numbers[state->rows[i]]);
            scores[i] = isnan(nearest) ? MISSING_SCORE : ordered_real(nearest) ^ flip;
        }
    }
    for (uint32_t i = 0; key->missing && i < state->count; i++) {
        scores[i] = key->missing[state->rows[i]] ? MISSING_SCORE : scores[i];
    }
}

static uint32_t count_distinct(const int64_t *values, uint32_t count) {
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t equal = 0;
        for (uint32_t earlier = 0; earlier < i; earlier++) {
            equal += values[earlier] == values[i];
        }
        distinct += !equal;
    }
    return distinct;
}

static int64_t find_pivot(const Narrowing *state, const int64_t *scores) {
    int64_t maxima[BATCH_ROWS / 2 + MAXIMA_STEP];
    const uint32_t width = (state->places + MAXIMA_STEP - 1) / MAXIMA_STEP * MAXIMA_STEP;
    state->kernels->maxima(scores, state->count, width, maxima);
    int64_t pivot = INT64_MAX;
    for (uint32_t i = 0; i < width; i++) {
        pivot = maxima[i] < pivot ? maxima[i] : pivot;
    }
    return state->spec->distinct && count_distinct(maxima, width) < state->places ? MISSING_SCORE
                                                                                  : pivot;
}

static void keep_rows(Narrowing *state, const uint32_t *rows, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        state->kept[rows[i] / 64] |= UINT64_C(1) << rows[i] % 64;
    }
}

/* Leaves the rows that score at least `floor`, and their scores. */
static void drop_below(Narrowing *state, int64_t *scores, int64_t floor) {
    uint32_t reaching[PADDED_ROWS];
    const uint32_t count = state->kernels->ints(scores, NULL, state->count, 0, floor, reaching);
    for (uint32_t i = 0; count < state->count && i < count; i++) {
        state->rows[i] = state->rows[reaching[i]];
        scores[i] = scores[reaching[i]];
    }
    state->count = count;
}

/* Returns false if the rows above the pivot fill all places, and leaves them. Else it keeps them,
 * and leaves the others. */
static bool settle_higher_rows(Narrowing *state, const int64_t *scores, int64_t pivot) {
    uint32_t higher[PADDED_ROWS];
    const uint32_t count =
        pivot == INT64_MAX ? 0
                           : state->kernels->ints(scores, NULL, state->count, 0, pivot + 1, higher);
    for (uint32_t i = 0; i < count; i++) {
        higher[i] = state->rows[higher[i]];
    }
    if (count >= state->places) {
        memcpy(state->rows, higher, count * sizeof *higher);
        state->count = count;
        return false;
    }
    if (count) {
        keep_rows(state, higher, count);
        uint32_t equal = 0;
        for (uint32_t i = 0; i < state->count; i++) {
            state->rows[equal] = state->rows[i];
            equal += scores[i] == pivot;
        }
        state->count = equal;
        state->places -= count;
    }
    return true;
}

/* Moves on to what follows `score` in the keys. False if there is nothing to compare. */
static bool advance(Narrowing *state, int64_t score) {
    const Storage storage = state->keys.columns[state->key]->storage;
    if (score != MISSING_SCORE) {
        if (storage == STORE_TEXT && (uint8_t)(score ^ key_flip(state)) > TEXT_STEP) {
            state->depth += TEXT_STEP;
            return state->depth < DEEPEST_TEXT;
        }
        /* These scores may stand for several values. */
        if (storage == STORE_NUMBER || (storage == STORE_INT && score == MISSING_SCORE + 1)) {
            return false;
        }
    }
    state->depth = 0;
    if (++state->key < state->spec->key_count) {
        return true;
    }
    if (!state->spec->ties) {
        state->count = (uint32_t)min_u64(state->count, state->places);
    }
    return false;
}

static bool is_crowded(uint32_t count, uint64_t places) {
    return count > SPARE_ROWS && (count - SPARE_ROWS) / 2 > places;
}

uint32_t narrow_rows(const RankSpec *spec, Isa isa, Batch keys, uint32_t *rows, uint32_t count) {
    if (!is_crowded(count, spec->limit) || (spec->distinct && spec->limit > MOST_DISTINCT)) {
        return count;
    }
    Narrowing state = {.spec = spec,
                       .kernels = select_kernels(isa),
                       .keys = keys,
                       .rows = rows,
                       .count = count,
                       .places = (uint32_t)spec->limit};
    _Alignas(64) int64_t scores[PADDED_ROWS];
    for (bool goes_on = true; goes_on && is_crowded(state.count, state.places);) {
        score_rows(&state, scores);
        const int64_t pivot = find_pivot(&state, scores);
        drop_below(&state, scores, pivot);
        /* Higher rows may be repeats, which fill no place. */
        goes_on = !spec->distinct &&
                  (!settle_higher_rows(&state, scores, pivot) || advance(&state, pivot));
    }
    if (state.places == spec->limit) {
        return state.count;
    }
    keep_rows(&state, rows, state.count);
    count = 0;
    for (uint32_t word = 0; word < COUNT_OF(state.kept); word++) {
        for (uint64_t bits = state.kept[word]; bits; bits &= bits - 1) {
            rows[count++] = 64 * word + (uint32_t)__builtin_ctzll(bits);
        }
    }
    return count;
}
