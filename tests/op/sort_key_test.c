#include "base/ordered.h"
#include "op/random_columns.h"
#include "op/sort_key.h"

enum { ROWS = 1400 };

static int sign(int order) {
    return (order > 0) - (order < 0);
}

static bool reads_back(Kind kind, Text key, const Value *value, bool descending) {
    Value read = {0};
    UInt128 prefix = 0;
    if (!kind_is_text(kind)) {
        read.is_missing = !sort_key_read_number(key.data, descending, &read.number);
        return compare_values(&read, value, false) == 0;
    }
    return sort_key_read_prefix(key.data, descending, &prefix)
               ? prefix == ordered_prefix(value->text)
               : !value->text.size;
}

/* The keys of `values`, encoded in small batches so that each storage comes up. */
static Text *encode(Kind kind, const Value *values, bool descending, Arena *arena) {
    enum { STEP = 100 };
    Error err;
    static RowBytes bytes;
    Vector vector = {0};
    Text *const keys = arena_array(arena, ROWS, sizeof *keys);
    for (uint32_t first = 0; first < ROWS; first += STEP) {
        fill_vector(&vector, kind, values + first, STEP, first % 300 == 0);
        ASSERT_OK(sort_keys_begin(&bytes, (Batch){&(const Vector *){&vector}, STEP}, 1, 0, &err));
        sort_keys_add(&bytes, &vector, descending);
        const Text *const encoded = row_bytes_end(&bytes);
        for (uint32_t i = 0; i < STEP; i++) {
            keys[first + i] = (Text){arena_string(arena, encoded[i]), encoded[i].size};
        }
    }
    vector_free(&vector);
    row_bytes_free(&bytes);
    return keys;
}

static void bytes_order_as_values_do(void) {
    uint64_t seed = 1;
    for (uint32_t round = 0; round < 2 * KIND_COUNT; round++) {
        Arena arena = {0};
        const bool descending = round % 2;
        const Value *const values = random_column((Kind)(round / 2), ROWS, &seed, &arena);
        const Text *const keys = encode((Kind)(round / 2), values, descending, &arena);
        uint32_t wrong = 0;
        for (uint32_t a = 0; a < ROWS; a++) {
            wrong += !reads_back((Kind)(round / 2), keys[a], &values[a], descending);
            for (uint32_t b = a % 9; b < ROWS; b += 9) {
                /* Only the shorter key's bytes are compared: neither may begin the other. */
                const int order =
                    memcmp(keys[a].data, keys[b].data, min_u64(keys[a].size, keys[b].size));
                wrong += sign(order) != compare_values(&values[a], &values[b], descending);
            }
        }
        CU_ASSERT_EQUAL(wrong, 0);
        arena_free(&arena);
    }
}

static void small_integers_take_four_bytes(void) {
    static Value values[ROWS];
    values[0].number = number_exact(999999, 0);
    values[1].number = number_exact(99999900, 2);
    values[2].number = number_exact(1, 1);
    Arena arena = {0};
    const Text *const keys = encode(KIND_DECIMALS, values, true, &arena);
    CU_ASSERT(keys[0].size == 4 && keys[1].size == 4 && keys[2].size == 9);
    arena_free(&arena);
}

UNIT_MAIN(TEST(bytes_order_as_values_do), TEST(small_integers_take_four_bytes))
