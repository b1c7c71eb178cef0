#include "kernel/isa.h"
#include "op/key_table.h"
#include "support/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS_MAX = 17, VALUES_MAX = 6000, TEXT_MAX = 70 };

/* A column spells each of the values 0, 1, 2, ... as a different key, and 3 as the missing one. */
typedef enum Spelling {
    CLOSE,
    SPARSE,
    AT_THE_EDGE,
    UNSIGNED,
    FRACTIONS,
    REALS,
    TEXTS,
    SPELLING_COUNT
} Spelling;

static Number number_for(Spelling spelling, int64_t value) {
    switch (spelling) {
    case CLOSE:
        return number_exact(value % 2 ? value : -value, 0);
    case SPARSE:
        return number_exact(value << 33, 0);
    case AT_THE_EDGE:
        return number_exact(INT64_MIN + (Int128)llabs(value - 200) * 2 + (value > 200), 0);
    case UNSIGNED:
        return number_exact(
            value < 20 ? (uint64_t)value : UINT64_MAX - ((uint64_t)(value - 20) << 50), 0);
    case FRACTIONS:
        return number_reduce(number_exact(value < 100 ? value * 1000 : value * 1000 + 125, 3));
    default:
        return number_real((double)value / 3);
    }
}

/* Zero bytes and every length. */
static Text text_for(uint32_t value, char *room) {
    memset(room, 0, TEXT_MAX);
    const size_t size = value < 120 ? value / 2 + 1 : value % 50 + 4;
    if (value < 120) {
        room[size - 1] = (char)(value % 2 * 0xff);
    } else {
        memcpy(room + size - 4, &value, sizeof value);
        room[size - 1] = 1;
    }
    return (Text){room, size};
}

static void spell(Spelling spelling, const uint32_t *values, uint32_t count, uint64_t *seed,
                  Vector *out) {
    Error err;
    ASSERT_OK(vector_prepare(out, spelling == TEXTS ? STORE_TEXT : STORE_NUMBER, count, &err));
    const bool as_reals =
        (spelling == CLOSE || spelling == FRACTIONS) && unit_random(seed) % 30 == 0;
    for (uint32_t i = 0; i < count; i++) {
        char room[TEXT_MAX];
        if (values[i] == 3 && spelling == REALS && i % 2) {
            out->numbers[i] = number_real(NAN);
        } else if (values[i] == 3) {
            vector_set_missing(out, i);
        } else if (spelling == TEXTS) {
            ASSERT_OK(vector_copy_text(out, i, text_for(values[i], room), &err));
        } else {
            const Number number = number_for(spelling, values[i]);
            out->numbers[i] =
                as_reals ? number_real(values[i] ? number_to_double(number) : -0.0) : number;
        }
    }
    if (unit_random(seed) % 8) {
        vector_narrow(out);
    }
}

static bool is_spelled(const Vector *vector, uint32_t row, Spelling spelling, uint32_t value) {
    char room[TEXT_MAX];
    if (value == 3 || vector_is_missing(vector, row)) {
        return value == 3 && vector_is_missing(vector, row);
    }
    return spelling == TEXTS
               ? text_equal(vector_text(vector, row), text_for(value, room))
               : number_compare(vector_number(vector, row), number_for(spelling, value)) == 0;
}

typedef struct Trial {
    KeyTable *table;
    uint32_t column_count;
    uint32_t telling; /* the one column in which all values differ */
    Spelling spellings[COLUMNS_MAX];
    Vector vectors[COLUMNS_MAX];
    uint32_t expected[VALUES_MAX];
    uint32_t size;
} Trial;

static uint32_t value_in(const Trial *trial, uint32_t column, uint32_t value) {
    return column == trial->telling ? value : value % (column + 2);
}

static void try_batch(Trial *trial, uint32_t value_count, uint64_t *seed) {
    Error err;
    static uint32_t values[BATCH_ROWS], column[BATCH_ROWS], ids[BATCH_ROWS + VECTOR_PAD];
    const uint32_t count =
        1 + (uint32_t)(unit_random(seed) % (unit_random(seed) % 4 ? 200 : BATCH_ROWS));
    const bool inserts = unit_random(seed) % 3;
    const Vector *columns[COLUMNS_MAX];
    for (uint32_t i = 0; i < count; i++) {
        values[i] = (uint32_t)(unit_random(seed) % value_count);
    }
    for (uint32_t c = 0; c < trial->column_count; c++) {
        for (uint32_t i = 0; i < count; i++) {
            column[i] = value_in(trial, c, values[i]);
        }
        spell(trial->spellings[c], column, count, seed, &trial->vectors[c]);
        columns[c] = &trial->vectors[c];
    }
    ASSERT_OK((inserts ? key_table_insert : key_table_find)(trial->table, (Batch){columns, count},
                                                            ids, &err));
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *const expected = &trial->expected[values[i]];
        *expected = inserts && *expected == KEY_ABSENT ? trial->size++ : *expected;
        wrong += ids[i] != *expected;
    }
    CU_ASSERT_EQUAL_FATAL(wrong, 0);
    CU_ASSERT_EQUAL(key_table_size(trial->table), trial->size);
    if (inserts) {
        Batch keys;
        ASSERT_OK(key_table_keys(trial->table, ids, count, &keys, &err));
        for (uint32_t c = 0; c < trial->column_count; c++) {
            for (uint32_t i = 0; i < count; i++) {
                wrong += !is_spelled(keys.columns[c], i, trial->spellings[c],
                                     value_in(trial, c, values[i]));
            }
        }
        CU_ASSERT_EQUAL(wrong, 0);
    }
}

static void keys_are_numbered_in_order_of_appearance(void) {
    static const uint32_t COLUMN_COUNTS[] = {1, 1, 1, 1, 1, 2, 3, 5, 8, 9, 15, COLUMNS_MAX};
    Runtime *const runtime = unit_runtime();
    Error err;
    for (uint64_t round = 0; round < 72; round++) {
        uint64_t seed = round;
        const Isa isa = unit_random(&seed) % ISA_COUNT;
        runtime->isa = isa_is_supported(isa) ? isa : ISA_PORTABLE;
        Trial trial = {.column_count = COLUMN_COUNTS[round % COUNT_OF(COLUMN_COUNTS)]};
        trial.telling = (uint32_t)(unit_random(&seed) % trial.column_count);
        Field fields[COLUMNS_MAX] = {0};
        for (uint32_t c = 0; c < trial.column_count; c++) {
            trial.spellings[c] = unit_random(&seed) % SPELLING_COUNT;
            fields[c].type = trial.spellings[c] == TEXTS ? TYPE_TEXT : TYPE_NUMBER;
        }
        ASSERT_OK(key_table_create(runtime, fields, trial.column_count, &trial.table, &err));
        for (int32_t life = 0; life < 2; life++) {
            memset(trial.expected, 0xff, sizeof trial.expected);
            trial.size = 0;
            for (uint32_t value_count = 2; value_count <= VALUES_MAX;
                 value_count += value_count / 2) {
                try_batch(&trial, value_count, &seed);
            }
            key_table_clear(trial.table);
        }
        key_table_free(trial.table);
        for (uint32_t c = 0; c < trial.column_count; c++) {
            vector_free(&trial.vectors[c]);
        }
    }
}

UNIT_MAIN(TEST(keys_are_numbered_in_order_of_appearance))
