#include "job/nulls.h"

#include "base/cell.h"
#include "input/cells.h"

static void drop_text(const Vector *cells, Text null, Vector *out) {
    for (uint32_t row = 0; row < cells->rows; row++) {
        const Text cell = vector_text(cells, row);
        if ((cell.size == null.size) & (*cell.data == *null.data) && text_equal(cell, null)) {
            vector_set_missing(out, row);
        }
    }
}

/* Whether `null` is a whole number of the vector's units. */
static bool scale_to(Number null, int32_t scale, int64_t *scaled) {
    null = number_reduce(number_multiply(null, number_exact(POWERS_OF_TEN[scale], 0)));
    *scaled = (int64_t)null.coefficient;
    return !null.is_real && null.scale == 0 && null.coefficient == *scaled;
}

static void drop_number(const Vector *values, Number null, Type type, Vector *out) {
    uint8_t matches[BATCH_ROWS];
    int64_t scaled = 0;
    if (values->storage == STORE_REAL) {
        const double real = type == TYPE_FLOAT32 ? number_to_float(null) : number_to_double(null);
        for (uint32_t row = 0; row < values->rows; row++) {
            matches[row] = values->reals[row] == real;
        }
    } else if (values->storage == STORE_INT && scale_to(null, values->scale, &scaled)) {
        for (uint32_t row = 0; row < values->rows; row++) {
            matches[row] = values->ints[row] == scaled;
        }
    } else {
        for (uint32_t row = 0; row < values->rows; row++) {
            matches[row] = number_compare(vector_number(values, row), null) == 0;
        }
    }
    const uint8_t *const missing = values->missing;
    for (size_t row = 0, rows = missing ? values->rows : 0; row < rows; row++) {
        matches[row] &= missing[row] ^ 1;
    }
    const uint8_t *const end = matches + values->rows;
    for (const uint8_t *at = matches; (at = memchr(at, 1, (size_t)(end - at))); at++) {
        vector_set_missing(out, (uint32_t)(at - matches));
    }
}

static bool read_value(Text text, Type type, const CellStyle *style, Number *value) {
    if (type == TYPE_DATE) {
        return cell_to_date(text, style, value) || cell_to_date(text, &(CellStyle){0}, value);
    }
    if (type == TYPE_BOOL && cell_to_boolean(text, value)) {
        return true;
    }
    return type != TYPE_TEXT &&
           (cell_to_number(text, &(CellStyle){0}, value) || cell_to_number(text, style, value));
}

Status nulls_apply(Isa isa, const Slot *slot, const CellStyle *style, const Vector *values,
                   Vector *scratch, Vector *out, Error *err) {
    const Type type = slot->field.type;
    TRY(vector_gather(out, values, NULL, values->rows, err));
    const Vector *numbers = values;
    for (uint32_t i = 0; i < BUFFER_COUNT(&slot->nulls, char *); i++) {
        const Text null = text_trim(text_of(BUFFER_ITEMS(&slot->nulls, const char *)[i]));
        if (values->storage == STORE_TEXT) {
            drop_text(values, null, out);
        }
        Number value;
        if (!read_value(null, type, style, &value)) {
            continue;
        }
        if (numbers->storage == STORE_TEXT) {
            uint32_t bad[BATCH_ROWS];
            uint32_t bad_count = 0;
            TRY(cells_parse(isa, values, type, style, scratch, bad, &bad_count, err));
            numbers = scratch;
        }
        drop_number(numbers, value, type, out);
    }
    return OK;
}
