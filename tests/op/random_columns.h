/* Random columns of awkward values, and their order worked out the slow way. */
#pragma once

#include "base/vector.h"
#include "support/unit.h"

#include <math.h>

typedef struct Value {
    bool is_missing;
    Number number;
    Text text;
} Value;

typedef enum Kind {
    KIND_FEW_INTS,
    KIND_RISING,
    KIND_DECIMALS, /* the scale changes now and then */
    KIND_EXTREME_INTS,
    KIND_REALS,
    KIND_MIXED,
    KIND_MOSTLY_MISSING,
    KIND_SHORT_TEXT,
    KIND_LONG_TEXT,
    KIND_COUNT
} Kind;

static inline bool kind_is_text(Kind kind) {
    return kind >= KIND_SHORT_TEXT;
}

static inline Number random_real(uint64_t *seed) {
    static const double SPECIAL[] = {0.0,  -0.0, INFINITY, -INFINITY, NAN,     -NAN,  0.1,
                                     -0.1, 2.5,  0x1p53,   0x1p63,    -0x1p63, 1e300, 5e-324};
    const uint64_t bits = unit_random(seed);
    return number_real(bits % 4 ? (double)((int64_t)bits >> 50) / 7
                                : SPECIAL[bits / 4 % COUNT_OF(SPECIAL)]);
}

/* Many differ only past the digits of a double. */
static inline Number random_exact(uint64_t *seed) {
    static const int64_t HEADS[] = {0, 1, -1, 25, -25, INT64_C(1) << 53, INT64_MAX, INT64_MIN};
    const int32_t zeros = (int32_t)(unit_random(seed) % 19);
    const Int128 head = HEADS[unit_random(seed) % COUNT_OF(HEADS)];
    const int32_t scale = zeros + (int32_t)(unit_random(seed) % 8 ? unit_random(seed) % 2 : 20);
    return number_exact(head * POWERS_OF_TEN[zeros] + (int64_t)(unit_random(seed) % 3) - 1, scale);
}

static inline Text random_text(Kind kind, uint64_t *seed, Arena *arena) {
    static const char LETTERS[] = "ab\x00\x01\x02\xfe\xff";
    static const size_t STARTS[] = {6, 15, 80, 300};
    const size_t start = kind == KIND_LONG_TEXT ? STARTS[unit_random(seed) % COUNT_OF(STARTS)] : 0;
    const size_t size = start + unit_random(seed) % 4;
    char *const text = memset(arena_bytes(arena, size), 'k', size);
    for (size_t i = start; i < size; i++) {
        text[i] = LETTERS[unit_random(seed) % (sizeof LETTERS - 1)];
    }
    return (Text){text, size};
}

static inline Value random_value(Kind kind, uint32_t row, uint64_t *seed, Arena *arena) {
    const uint64_t bits = unit_random(seed);
    if (kind == KIND_MOSTLY_MISSING ? bits % 200 : kind != KIND_RISING && bits % 50 == 0) {
        return (Value){.is_missing = true, .text = {EMPTY_TEXT, 0}};
    }
    const int64_t random = (int64_t)unit_random(seed);
    switch (kind) {
    case KIND_FEW_INTS:
    case KIND_MOSTLY_MISSING:
        return (Value){.number = number_exact(random % 3, 0)};
    case KIND_RISING:
        return (Value){.number = number_exact(row / 3, 0)};
    case KIND_DECIMALS:
        return (Value){.number = number_exact(random % 5000, (int32_t)(row / 700 % 3))};
    case KIND_EXTREME_INTS:
        return (Value){.number =
                           number_exact((random < 0 ? INT64_MIN : INT64_MAX) - random % 4, 0)};
    case KIND_REALS:
        return (Value){.number = random_real(seed)};
    case KIND_MIXED:
        return (Value){.number = (row / 900 + (bits % 999 == 1)) % 2 ? random_real(seed)
                                                                     : random_exact(seed)};
    default:
        return (Value){.text = random_text(kind, seed, arena)};
    }
}

static inline Value *random_column(Kind kind, uint32_t rows, uint64_t *seed, Arena *arena) {
    Value *const values = arena_array(arena, rows, sizeof *values);
    for (uint32_t row = 0; row < rows; row++) {
        values[row] = random_value(kind, row, seed, arena);
    }
    return values;
}

static inline bool ranks_as_missing(const Value *value) {
    return value->is_missing || (value->text.data && !value->text.size) ||
           (value->number.is_real && isnan(value->number.real));
}

static inline int compare_values(const Value *a, const Value *b, bool descending) {
    if (ranks_as_missing(a) || ranks_as_missing(b)) {
        return ranks_as_missing(a) - ranks_as_missing(b);
    }
    const int order = a->text.data && b->text.data ? text_compare(a->text, b->text)
                                                   : number_compare(a->number, b->number);
    return (descending ? -1 : 1) * ((order > 0) - (order < 0));
}

/* Numbers get the narrowest storage that holds them, unless `stay_wide`. */
static inline void fill_vector(Vector *vector, Kind kind, const Value *values, uint32_t rows,
                               bool stay_wide) {
    Error err;
    ASSERT_OK(vector_prepare(vector, kind_is_text(kind) ? STORE_TEXT : STORE_NUMBER, rows, &err));
    for (uint32_t row = 0; row < rows; row++) {
        if (values[row].is_missing) {
            vector_set_missing(vector, row);
        } else if (kind_is_text(kind)) {
            vector->texts[row] = values[row].text.data;
            vector->sizes[row] = (uint32_t)values[row].text.size;
        } else {
            vector->numbers[row] = values[row].number;
        }
    }
    if (!stay_wide) {
        vector_narrow(vector);
    }
}
