#include "base/vector.h"

#include "base/format.h"

enum { CACHE_LINE = 64 };

const char EMPTY_TEXT[READ_PAD] = {0};

static size_t padded_rows(uint32_t rows) {
    return ((size_t)rows + VECTOR_PAD + CACHE_LINE - 1) & ~(size_t)(CACHE_LINE - 1);
}

/* The memory holds the mask, the sizes and the values, in that order. */
static char *aligned_memory(const Vector *vector) {
    return vector->memory.data + (-(uintptr_t)vector->memory.data & (CACHE_LINE - 1));
}

Status vector_prepare(Vector *vector, Storage storage, uint32_t rows, Error *err) {
    const size_t entries = padded_rows(rows);
    const size_t before_values = entries * (1 + sizeof(uint32_t));
    const size_t width = storage == STORE_NUMBER ? sizeof(Number) : sizeof(int64_t);
    if (!buffer_room(&vector->memory, CACHE_LINE + before_values + entries * width)) {
        return fail_memory(err);
    }
    char *const memory = aligned_memory(vector);
    vector->storage = storage;
    vector->rows = rows;
    vector->scale = 0;
    vector->missing = NULL;
    vector->sizes = (uint32_t *)(memory + entries);
    vector->ints = (int64_t *)(memory + before_values);
    arena_reset(&vector->heap);
    return OK;
}

uint8_t *vector_mask(Vector *vector) {
    if (!vector->missing) {
        vector->missing = memset(aligned_memory(vector), 0, padded_rows(vector->rows));
    }
    return vector->missing;
}

void vector_set_missing(Vector *vector, uint32_t row) {
    vector_mask(vector)[row] = 1;
    if (vector->storage == STORE_TEXT) {
        vector->texts[row] = EMPTY_TEXT;
        vector->sizes[row] = 0;
    } else if (vector->storage == STORE_NUMBER) {
        vector->numbers[row] = number_exact(0, 0);
    } else {
        memset(&vector->ints[row], 0, sizeof(int64_t));
    }
}

Status vector_copy_text(Vector *vector, uint32_t row, Text text, Error *err) {
    vector->texts[row] = arena_string(&vector->heap, text);
    vector->sizes[row] = (uint32_t)text.size;
    return vector->texts[row] ? OK : fail_memory(err);
}

static inline void gather(void *restrict to, const void *restrict from, size_t width,
                          const uint32_t *restrict rows, uint32_t count) {
    if (!rows) {
        memcpy(to, from, count * width);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        memcpy((char *)to + i * width, (const char *)from + rows[i] * width, width);
    }
}

Status vector_gather(Vector *to, const Vector *from, const uint32_t *rows, uint32_t count,
                     Error *err) {
    TRY(vector_prepare(to, from->storage, count, err));
    to->scale = from->scale;
    if (from->storage == STORE_NUMBER) {
        gather(to->numbers, from->numbers, sizeof(Number), rows, count);
    } else {
        gather(to->ints, from->ints, sizeof(int64_t), rows, count);
    }
    if (from->storage == STORE_TEXT) {
        gather(to->sizes, from->sizes, sizeof(uint32_t), rows, count);
    }
    if (from->missing) {
        gather(vector_mask(to), from->missing, 1, rows, count);
    }
    return OK;
}

void vector_view(Vector *to, const Vector *from) {
    Vector view = *from;
    view.memory = to->memory;
    view.heap = to->heap;
    *to = view;
}

static bool fits_scale(const Vector *vector, int32_t scale) {
    for (uint32_t row = 0; row < vector->rows; row++) {
        const Number *const number = &vector->numbers[row];
        int64_t scaled = 0;
        if (number->coefficient != (int64_t)number->coefficient ||
            __builtin_mul_overflow((int64_t)number->coefficient,
                                   POWERS_OF_TEN[scale - number->scale], &scaled)) {
            return false;
        }
    }
    return true;
}

void vector_narrow(Vector *vector) {
    if (vector->storage != STORE_NUMBER) {
        return;
    }
    uint32_t reals = 0;
    uint32_t present = 0;
    int32_t scale = 0;
    for (uint32_t row = 0; row < vector->rows; row++) {
        const Number *const number = &vector->numbers[row];
        reals += number->is_real;
        present += !vector_is_missing(vector, row);
        scale = number->scale > scale ? number->scale : scale;
    }
    if (reals ? reals != present : scale > 18 || !fits_scale(vector, scale)) {
        return;
    }
    /* Through memcpy, since the narrow values overwrite the wide ones. */
    char *const values = (char *)vector->numbers;
    for (size_t row = 0; row < vector->rows; row++) {
        Number number;
        memcpy(&number, values + row * sizeof number, sizeof number);
        if (reals) {
            memcpy(values + row * sizeof(double), &number.real, sizeof(double));
        } else {
            const int64_t scaled =
                (int64_t)number.coefficient * POWERS_OF_TEN[scale - number.scale];
            memcpy(values + row * sizeof scaled, &scaled, sizeof scaled);
        }
    }
    vector->storage = reals ? STORE_REAL : STORE_INT;
    vector->scale = reals ? 0 : scale;
}

Status vector_format(Vector *to, const Vector *from, Type type, Error *err) {
    TRY(vector_prepare(to, STORE_TEXT, from->rows, err));
    char *out = arena_bytes(&to->heap, (size_t)from->rows * FORMAT_ROOM);
    if (!out) {
        return fail_memory(err);
    }
    for (uint32_t row = 0; row < from->rows; row++) {
        if (vector_is_missing(from, row)) {
            vector_set_missing(to, row);
            continue;
        }
        to->texts[row] = out;
        out = format_value(out, vector_number(from, row), type);
        to->sizes[row] = (uint32_t)(out - to->texts[row]);
    }
    return OK;
}

void vector_free(Vector *vector) {
    buffer_free(&vector->memory);
    arena_free(&vector->heap);
    *vector = (Vector){0};
}
