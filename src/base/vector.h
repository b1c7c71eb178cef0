/* One column of one batch of rows. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/number.h"
#include "base/type.h"

enum {
    BATCH_ROWS = 4096, /* at most; any batch may be shorter */
    VECTOR_PAD = 64    /* entries past `rows` that kernels may read, and their producer may write */
};

/* A column's storage may change from batch to batch: numbers are STORE_INT where a whole batch fits
 * one scale, and STORE_NUMBER where it does not. No result may depend on which it was. */
typedef enum Storage {
    STORE_INT,    /* ints[i] / 10^scale, exact */
    STORE_REAL,   /* reals[i] */
    STORE_NUMBER, /* numbers[i] */
    STORE_TEXT    /* sizes[i] bytes at texts[i] */
} Storage;

/* The usual one for values of a binary type. */
static inline Storage storage_of(Type type) {
    return type == TYPE_TEXT ? STORE_TEXT : type_is_float(type) ? STORE_REAL : STORE_INT;
}

/* Zero-initialise it. After vector_prepare() a producer may point the arrays at memory of its own
 * that has the same padding. Consumers never write. */
typedef struct Vector {
    Storage storage;
    uint32_t rows;
    int32_t scale; /* 0..18 */
    union {
        int64_t *ints;
        double *reals;
        Number *numbers;
        const char **texts; /* each, even an empty one, is followed by READ_PAD readable bytes */
    };
    uint32_t *sizes;
    /* 1 for a missing row, whose value is zero or empty; NULL when none is. Inputs give NaN and
     * empty text as missing. Computed ones are values, but count as missing in keys. */
    uint8_t *missing;

    Buffer memory;
    Arena heap; /* for text that stands nowhere else; emptied by vector_prepare() */
} Vector;

/* An empty text with its padding. */
extern const char EMPTY_TEXT[READ_PAD];

/* Makes room for `rows` unset values, with scale 0 and none missing. */
Status vector_prepare(Vector *vector, Storage storage, uint32_t rows, Error *err);
/* The `missing` array, set to zeros first if there was none. */
uint8_t *vector_mask(Vector *vector);
void vector_set_missing(Vector *vector, uint32_t row);
/* Copies `text` into the vector's heap. */
Status vector_copy_text(Vector *vector, uint32_t row, Text text, Error *err);
/* to[i] = from[rows[i]], or from[i] when `rows` is NULL. Text is shared with `from`, not copied. */
Status vector_gather(Vector *to, const Vector *from, const uint32_t *rows, uint32_t count,
                     Error *err);
/* Makes `to` show the values of `from`, with no copy. */
void vector_view(Vector *to, const Vector *from);
/* Turns STORE_NUMBER into STORE_INT or STORE_REAL, in place, if every value allows it. */
void vector_narrow(Vector *vector);
/* The printed form of values of `type`, as text. */
Status vector_format(Vector *to, const Vector *from, Type type, Error *err);
void vector_free(Vector *vector);

static inline bool vector_is_missing(const Vector *vector, uint32_t row) {
    return vector->missing && vector->missing[row];
}

static inline Text vector_text(const Vector *vector, uint32_t row) {
    return (Text){vector->texts[row], vector->sizes[row]};
}

static inline Number vector_number(const Vector *vector, uint32_t row) {
    if (vector->storage == STORE_INT) {
        return number_exact(vector->ints[row], vector->scale);
    }
    return vector->storage == STORE_REAL ? number_real(vector->reals[row]) : vector->numbers[row];
}

/* Columns of equal length. A batch that an operator gives is valid until its next call. */
typedef struct Batch {
    const Vector *const *columns;
    uint32_t rows;
} Batch;
