#include "op/random_columns.h"
#include "op/row_codec.h"

enum { ROWS = 2000 };

static bool is_unchanged(const Value *value, const Vector *vector, uint32_t row) {
    if (value->is_missing || vector_is_missing(vector, row)) {
        return value->is_missing == vector_is_missing(vector, row);
    }
    if (value->text.data) {
        return text_equal(value->text, vector_text(vector, row));
    }
    const Number number = vector_number(vector, row);
    return number.is_real == value->number.is_real &&
           (number.is_real ? load_u64(&number.real) == load_u64(&value->number.real)
                           : number_compare(number, value->number) == 0);
}

static void pack_rows(RowCodec *codec, Value *const *values, uint32_t step, Buffer *packed,
                      size_t *starts) {
    Error err;
    Vector vectors[KIND_COUNT] = {0};
    const Vector *columns[KIND_COUNT];
    for (uint32_t first = 0; first < ROWS; first += step) {
        for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
            fill_vector(&vectors[kind], (Kind)kind, values[kind] + first, step, first % 3 == 1);
            columns[kind] = &vectors[kind];
        }
        const Text *rows = NULL;
        ASSERT_OK(row_codec_encode(codec, (Batch){columns, step}, &rows, &err));
        for (uint32_t i = 0; i < step; i++) {
            buffer_append(packed, rows[i].data, rows[i].size);
            starts[first + i + 1] = packed->size;
        }
    }
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        vector_free(&vectors[kind]);
    }
}

static void round_trip(uint32_t encode_step, uint32_t decode_step) {
    Error err;
    Arena arena = {0};
    uint64_t seed = encode_step;
    Field fields[KIND_COUNT];
    Value *values[KIND_COUNT];
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
        fields[kind] = (Field){.type = kind_is_text((Kind)kind) ? TYPE_TEXT : TYPE_NUMBER};
        values[kind] = random_column((Kind)kind, ROWS, &seed, &arena);
    }
    RowCodec *codec = NULL;
    ASSERT_OK(row_codec_create(fields, KIND_COUNT, &codec, &err));
    Buffer packed = {0};
    size_t starts[ROWS + 1] = {0};
    pack_rows(codec, values, encode_step, &packed, starts);
    uint32_t wrong = 0;
    for (uint32_t first = 0; first < ROWS; first += decode_step) {
        const char *cursors[ROWS];
        for (uint32_t i = 0; i < decode_step; i++) {
            cursors[i] = packed.data + starts[first + i];
        }
        Batch batch = {0};
        ASSERT_OK(row_codec_decode(codec, cursors, decode_step, &batch, &err));
        for (uint32_t i = 0; i < decode_step; i++) {
            wrong += cursors[i] != packed.data + starts[first + i + 1];
            for (uint32_t kind = 0; kind < KIND_COUNT; kind++) {
                wrong += !is_unchanged(&values[kind][first + i], batch.columns[kind], i);
            }
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
    row_codec_free(codec);
    buffer_free(&packed);
    arena_free(&arena);
}

static void nothing_is_lost_however_rows_are_batched(void) {
    round_trip(1, ROWS);
    round_trip(100, 1);
    round_trip(250, 40);
    round_trip(ROWS, 2);
}

UNIT_MAIN(TEST(nothing_is_lost_however_rows_are_batched))
