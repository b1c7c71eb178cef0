#include "output/typed/layout.h"

#include "kernel/totals.h"

#include <math.h>

static const int64_t EXACT_INTEGERS = INT64_C(1) << 53;

/* It does if it is a double, or the shortest form of one. */
static bool integer_survives(Number number) {
    const double real = number_to_double(number);
    return (Int128)real == number.coefficient || number_compare(number, number_real(real)) == 0;
}

static uint64_t facts_of_number(Number number, Type type) {
    if (number.is_real) {
        return FACT_NO_INT64;
    }
    number = number_reduce(number);
    const Int128 value = number.coefficient;
    if (number.scale) {
        return FACT_NO_INT64;
    }
    const bool is_long = wide_magnitude(value) > (UInt128)EXACT_INTEGERS;
    const bool is_unsigned = type == TYPE_UINT64;
    return (is_long && type == TYPE_NUMBER && !integer_survives(number) ? FACT_NO_DOUBLE : 0) |
           (value != (int64_t)value ? FACT_NO_INT64 : 0) | (is_long ? FACT_PAST_53_BITS : 0) |
           (value == (is_unsigned ? 0 : (Int128)INT64_MIN) ? FACT_LEAST : 0) |
           (value == (is_unsigned ? (Int128)UINT64_MAX : INT64_MAX) ? FACT_MOST : 0);
}

static bool has_fraction(const Vector *values) {
    for (uint32_t row = 0; values->scale && row < values->rows; row++) {
        if (values->ints[row] % POWERS_OF_TEN[values->scale]) {
            return true;
        }
    }
    return false;
}

static bool has_zero(const Vector *values) {
    for (uint32_t row = 0; row < values->rows; row++) {
        if (!values->ints[row] && !vector_is_missing(values, row)) {
            return true;
        }
    }
    return false;
}

/* Such a value has no more to say of a column that is already not one of integers. */
static bool is_short(const Vector *values, uint32_t row) {
    return fabs(number_roughly(vector_number(values, row))) < (double)EXACT_INTEGERS / 2;
}

uint64_t layout_facts(Isa isa, const Vector *values, Type type) {
    uint64_t facts = values->missing && memchr(values->missing, 1, values->rows) ? FACT_MISSING : 0;
    if (type != TYPE_NUMBER && type != TYPE_INT64 && type != TYPE_UINT64) {
        return facts;
    }
    if (values->storage == STORE_REAL) {
        const bool has_value = !values->missing || memchr(values->missing, 0, values->rows);
        return facts | (has_value ? FACT_NO_INT64 : 0);
    }
    if (values->storage == STORE_INT) {
        const IntRange range = total_kernels(isa)->range(values->ints, values->rows);
        if (range.low >= -EXACT_INTEGERS && range.high <= EXACT_INTEGERS) {
            return facts | (has_fraction(values) ? FACT_NO_INT64 : 0) |
                   (type == TYPE_UINT64 && has_zero(values) ? FACT_LEAST : 0);
        }
    }
    for (uint32_t row = 0; row < values->rows; row++) {
        if (!vector_is_missing(values, row) && !(facts & FACT_NO_INT64 && is_short(values, row))) {
            facts |= facts_of_number(vector_number(values, row), type);
        }
    }
    return facts;
}

static Layout plain(Type type) {
    static const uint8_t WIDTHS[] = {
        [TYPE_BOOL] = 1,   [TYPE_INT8] = 1,    [TYPE_INT16] = 2,  [TYPE_INT32] = 4,
        [TYPE_INT64] = 8,  [TYPE_UINT8] = 1,   [TYPE_UINT16] = 2, [TYPE_UINT32] = 4,
        [TYPE_UINT64] = 8, [TYPE_FLOAT32] = 4, [TYPE_FLOAT64] = 8};
    return (Layout){.type = type, .width = WIDTHS[type]};
}

/* Fixed widths are written by all ranks and read at once, so they may take up to twice the space
 * that variable lengths would. */
static Layout as_text(Findings findings, Type type, uint64_t rows) {
    enum { VARIABLE_OVERHEAD = 32, WIDEST_FIXED = 4096 };
    const uint64_t widest = findings.widest;
    const uint64_t mean = findings.bytes / max_u64(rows, 1);
    const bool is_measured = widest || !type_is_number(type);
    const bool is_fixed =
        is_measured && widest <= min_u64(WIDEST_FIXED, 2 * (mean + VARIABLE_OVERHEAD));
    return (Layout){.type = TYPE_TEXT, .width = is_fixed ? max_u64(widest, 1) : 0};
}

/* TYPE_TEXT if no value is free to mean missing. */
static Layout as_integers(Type type, uint64_t facts) {
    if (!(facts & FACT_MISSING)) {
        return plain(type);
    }
    if (!(facts & FACT_PAST_53_BITS)) {
        return plain(TYPE_FLOAT64);
    }
    if (facts & FACT_LEAST && facts & FACT_MOST) {
        return plain(TYPE_TEXT);
    }
    Layout layout = plain(type);
    layout.has_fill = true;
    layout.fill = type == TYPE_UINT64 ? (facts & FACT_MOST ? 0 : UINT64_MAX)
                                      : (uint64_t)(facts & FACT_LEAST ? INT64_MAX : INT64_MIN);
    return layout;
}

static Layout as_numbers(Type type, uint64_t facts) {
    if (type == TYPE_TEXT || type == TYPE_DATE || facts & FACT_NO_NUMBER) {
        return plain(TYPE_TEXT);
    }
    if (type != TYPE_NUMBER) {
        return type_is_float(type) ? plain(type) : as_integers(type, facts);
    }
    if (facts & FACT_NO_INT64) {
        return plain(facts & FACT_NO_DOUBLE ? TYPE_TEXT : TYPE_FLOAT64);
    }
    return as_integers(TYPE_INT64, facts);
}

Layout layout_choose(Findings findings, Type type, uint64_t rows) {
    const Layout layout = as_numbers(type, findings.facts);
    return layout.type == TYPE_TEXT ? as_text(findings, type, rows) : layout;
}
