/* Each value is a tag byte and what the tag announces. For text the tag is the size. For a 64-bit
 * decimal it holds the scale and how many bytes the coefficient takes. */
#include "op/row_codec.h"

#include "op/row_bytes.h"

#include <stdlib.h>

enum { TAG_REAL = 252, TAG_WIDE = 253, TAG_LONG_TEXT = 254, TAG_MISSING = 255 };
enum { WIDTH_BITS = 3, WIDTH_MASK = 7, LARGEST_INT_SCALE = 18 };
enum { TEXT_ROOM = 1 + sizeof(uint32_t), NUMBER_ROOM = 2 + sizeof(Int128) };
/* So many rows stay in the first-level cache while their columns are written in turn. */
enum { TILE_ROWS = 128 };

struct RowCodec {
    const Field *fields;
    uint32_t count;
    size_t fixed_room;
    Vector *vectors;
    const Vector **columns;
    RowBytes bytes;
};

Status row_codec_create(const Field *fields, uint32_t count, RowCodec **codec, Error *err) {
    RowCodec *const made = *codec = calloc(1, sizeof *made);
    if (!made || !(made->vectors = calloc(count + 1, sizeof(Vector))) ||
        !(made->columns = calloc(count + 1, sizeof(Vector *)))) {
        row_codec_free(made);
        *codec = NULL;
        return fail_memory(err);
    }
    made->fields = fields;
    made->count = count;
    for (uint32_t column = 0; column < count; column++) {
        made->columns[column] = &made->vectors[column];
        made->fixed_room += field_holds_text(&fields[column]) ? TEXT_ROOM : NUMBER_ROOM;
    }
    return OK;
}

void row_codec_free(RowCodec *codec) {
    if (!codec) {
        return;
    }
    for (uint32_t column = 0; column < codec->count; column++) {
        vector_free(&codec->vectors[column]);
    }
    row_bytes_free(&codec->bytes);
    free(codec->vectors);
    free((void *)codec->columns);
    free(codec);
}

static inline char *put_tagged(char *out, uint32_t tag, const void *value, size_t size) {
    *out = (char)tag;
    memcpy(out + 1, value, size);
    return out + 1 + size;
}

static inline char *put_missing(char *out) {
    *out = (char)TAG_MISSING;
    return out + 1;
}

static inline char *put_int(char *out, int64_t value, int32_t scale) {
    const uint32_t more_bytes = (63 - (uint32_t)__builtin_clrsbll(value)) / 8;
    put_tagged(out, (uint32_t)scale << WIDTH_BITS | more_bytes, &value, sizeof value);
    return out + 2 + more_bytes;
}

static char *put_number(char *out, const Number *number) {
    if (number->is_real) {
        return put_tagged(out, TAG_REAL, &number->real, sizeof number->real);
    }
    if (number->scale <= LARGEST_INT_SCALE && number->coefficient == (int64_t)number->coefficient) {
        return put_int(out, (int64_t)number->coefficient, number->scale);
    }
    out = put_tagged(out, TAG_WIDE, &number->coefficient, sizeof number->coefficient);
    *out = (char)number->scale;
    return out + 1;
}

static inline char *put_text(char *out, const char *text, uint32_t size, bool is_missing) {
    if (size <= ROW_BYTES_SLACK) {
        put_tagged(out, is_missing ? TAG_MISSING : size, text, ROW_BYTES_SLACK);
        return out + 1 + size;
    }
    if (size < TAG_LONG_TEXT) {
        return put_tagged(out, size, text, size);
    }
    out = put_tagged(out, TAG_LONG_TEXT, &size, sizeof size);
    memcpy(out, text, size);
    return out + size;
}

/* The vector is a copy, so that writing bytes cannot seem to change it. */
static void put_column(char **restrict ends, uint32_t begin, uint32_t end, Vector vector) {
    if (vector.storage == STORE_TEXT) {
        for (uint32_t row = begin; row < end; row++) {
            ends[row] = put_text(ends[row], vector.texts[row], vector.sizes[row],
                                 vector_is_missing(&vector, row));
        }
    } else if (vector.storage == STORE_INT) {
        for (uint32_t row = begin; row < end; row++) {
            ends[row] = vector_is_missing(&vector, row)
                            ? put_missing(ends[row])
                            : put_int(ends[row], vector.ints[row], vector.scale);
        }
    } else if (vector.storage == STORE_REAL) {
        for (uint32_t row = begin; row < end; row++) {
            ends[row] = vector_is_missing(&vector, row)
                            ? put_missing(ends[row])
                            : put_tagged(ends[row], TAG_REAL, &vector.reals[row], sizeof(double));
        }
    } else {
        for (uint32_t row = begin; row < end; row++) {
            ends[row] = vector_is_missing(&vector, row)
                            ? put_missing(ends[row])
                            : put_number(ends[row], &vector.numbers[row]);
        }
    }
}

Status row_codec_encode(RowCodec *codec, Batch batch, const Text **rows, Error *err) {
    TRY(row_bytes_begin(&codec->bytes, batch, codec->count, codec->fixed_room, 1, err));
    for (uint32_t begin = 0; begin < batch.rows; begin += TILE_ROWS) {
        const uint32_t end = (uint32_t)min_u64(begin + TILE_ROWS, batch.rows);
        for (uint32_t column = 0; column < codec->count; column++) {
            put_column(codec->bytes.ends, begin, end, *batch.columns[column]);
        }
    }
    *rows = row_bytes_end(&codec->bytes);
    return OK;
}

static inline uint32_t tag_at(const char *cursor) {
    return (uint8_t)*cursor;
}

static inline int64_t take_int(const char **cursor) {
    const uint32_t more_bytes = tag_at(*cursor) & WIDTH_MASK;
    const uint32_t unused_bits = 56 - 8 * more_bytes;
    const int64_t value = (int64_t)(load_u64(*cursor + 1) << unused_bits) >> unused_bits;
    *cursor += 2 + more_bytes;
    return value;
}

static inline void take_tagged(const char **cursor, void *value, size_t size) {
    memcpy(value, *cursor + 1, size);
    *cursor += 1 + size;
}

static Number take_number(const char **cursor) {
    const uint32_t tag = tag_at(*cursor);
    Number number = {.is_real = tag == TAG_REAL};
    if (tag == TAG_REAL) {
        take_tagged(cursor, &number.real, sizeof number.real);
    } else if (tag == TAG_WIDE) {
        take_tagged(cursor, &number.coefficient, sizeof number.coefficient);
        number.scale = (int32_t)tag_at((*cursor)++);
    } else {
        number = number_exact(take_int(cursor), (int32_t)(tag >> WIDTH_BITS));
    }
    return number;
}

static inline bool take_missing(const char **cursor, Vector *vector, uint32_t row) {
    if (tag_at(*cursor) != TAG_MISSING) {
        return false;
    }
    vector_set_missing(vector, row);
    ++*cursor;
    return true;
}

static Status take_texts(const char **restrict cursors, uint32_t count, Vector *vector,
                         Error *err) {
    TRY(vector_prepare(vector, STORE_TEXT, count, err));
    const char **const texts = vector->texts;
    uint32_t *const sizes = vector->sizes;
    for (uint32_t row = 0; row < count; row++) {
        const char *text = cursors[row];
        uint32_t size = tag_at(text);
        if (size < TAG_LONG_TEXT) {
            text++;
        } else if (take_missing(&cursors[row], vector, row)) {
            continue;
        } else {
            take_tagged(&text, &size, sizeof size);
        }
        texts[row] = text;
        sizes[row] = size;
        cursors[row] = text + size;
    }
    return OK;
}

/* The narrowest storage that holds the next number of each row as it was written. */
static Storage find_storage(const char *const *cursors, uint32_t count, int32_t *scale) {
    uint32_t in_any = 0;
    uint32_t in_all = TAG_MISSING;
    for (uint32_t row = 0; row < count; row++) {
        const uint32_t tag = tag_at(cursors[row]);
        in_any |= tag == TAG_MISSING ? 0 : tag;
        in_all &= tag;
    }
    const bool is_int = in_any >> WIDTH_BITS <= LARGEST_INT_SCALE &&
                        (in_all == TAG_MISSING || in_any >> WIDTH_BITS == in_all >> WIDTH_BITS);
    *scale = is_int ? (int32_t)(in_any >> WIDTH_BITS) : 0;
    return is_int                                     ? STORE_INT
           : in_any == TAG_REAL && in_all == TAG_REAL ? STORE_REAL
                                                      : STORE_NUMBER;
}

static Status take_numbers(const char **restrict cursors, uint32_t count, Vector *vector,
                           Error *err) {
    int32_t scale = 0;
    TRY(vector_prepare(vector, find_storage(cursors, count, &scale), count, err));
    vector->scale = scale;
    if (vector->storage == STORE_INT) {
        for (uint32_t row = 0; row < count; row++) {
            if (!take_missing(&cursors[row], vector, row)) {
                vector->ints[row] = take_int(&cursors[row]);
            }
        }
    } else if (vector->storage == STORE_REAL) {
        for (uint32_t row = 0; row < count; row++) {
            if (!take_missing(&cursors[row], vector, row)) {
                take_tagged(&cursors[row], &vector->reals[row], sizeof(double));
            }
        }
    } else {
        for (uint32_t row = 0; row < count; row++) {
            if (!take_missing(&cursors[row], vector, row)) {
                vector->numbers[row] = take_number(&cursors[row]);
            }
        }
        vector_narrow(vector);
    }
    return OK;
}

Status row_codec_decode(RowCodec *codec, const char **cursors, uint32_t count, Batch *batch,
                        Error *err) {
    for (uint32_t column = 0; column < codec->count; column++) {
        Vector *const vector = &codec->vectors[column];
        TRY(field_holds_text(&codec->fields[column]) ? take_texts(cursors, count, vector, err)
                                                     : take_numbers(cursors, count, vector, err));
    }
    *batch = (Batch){codec->columns, count};
    return OK;
}
