/* Checks whole-vector parsing against the parser of single cells, for the tests and the fuzzer. */
#pragma once

#include "base/cell.h"
#include "base/format.h"
#include "input/cells.h"

static inline bool same_number(Number a, Number b) {
    return a.is_real == b.is_real &&
           (a.is_real ? load_u64(&a.real) == load_u64(&b.real) : number_compare(a, b) == 0);
}

static inline bool read_one(Text cell, Type type, const CellStyle *style, Number *value) {
    return type == TYPE_DATE ? cell_to_date(cell, style, value)
                             : cell_to_number(cell, style, value);
}

/* A respelled cell has the same value in the plain style, or else it is untouched. */
static inline bool is_respelled(Text cell, Text plain, Type type, const CellStyle *style) {
    Number value;
    if (!read_one(cell, type, style, &value) ||
        (type != TYPE_DATE && cell_has_leading_zero(cell))) {
        return cell_is_missing(cell) ? plain.size == 0 : text_equal(cell, plain);
    }
    if (type == TYPE_DATE) {
        char text[FORMAT_ROOM];
        return text_equal(plain, (Text){text, (size_t)(format_date(text, value) - text)});
    }
    Number again;
    return read_one(plain, type, &(CellStyle){0}, &again) &&
           (value.is_real ? number_to_double(again) == value.real : same_number(value, again));
}

/* The first row on which the two differ, or `cells->rows`. */
static inline uint32_t first_difference(Isa isa, const Vector *cells, Type type,
                                        const CellStyle *style) {
    Vector values = {0};
    Vector plain = {0};
    uint32_t bad[BATCH_ROWS];
    uint32_t bad_count = 0;
    uint32_t bad_seen = 0;
    Error err;
    const bool ran = cells_parse(isa, cells, type, style, &values, bad, &bad_count, &err) == OK &&
                     cells_respell(isa, cells, type, style, &plain, &err) == OK;
    uint32_t row = 0;
    for (; ran && row < cells->rows; row++) {
        const Text cell = vector_text(cells, row);
        Number value;
        const bool has_value = read_one(cell, type, style, &value);
        const bool is_listed = bad_seen < bad_count && bad[bad_seen] == row;
        const Number got = vector_number(&values, row);
        bad_seen += is_listed;
        if (vector_is_missing(&values, row) == has_value ||
            is_listed != (!has_value && !cell_is_missing(cell)) ||
            !(has_value ? same_number(value, got) : number_to_double(got) == 0) ||
            vector_is_missing(&plain, row) != cell_is_missing(cell) ||
            !is_respelled(cell, vector_text(&plain, row), type, style)) {
            break;
        }
    }
    vector_free(&values);
    vector_free(&plain);
    return row;
}
