/* Missing markers and the spellings of numbers. */
#include "base/cell.h"

#include "base/cell_cursor.h"
#include "base/real.h"

#include <math.h>

static inline bool is_word(Cursor cursor, const char *word) {
    return cursor_take_word(&cursor, word) && cursor.at == cursor.end;
}

bool cell_is_missing(Text cell) {
    if (cell.size == 0 || cell.size > CELL_LONGEST_MARKER) {
        return cell.size == 0;
    }
    const Cursor all = cursor_of(cell);
    if (ascii_lower(*cell.data) == 'n') {
        return is_word(all, "na") || is_word(all, "nan") || is_word(all, "null") ||
               is_word(all, "n/a") || is_word(all, "none");
    }
    return is_word(all, "\\n") || is_word(all, "#n/a") || is_word(all, "-nan");
}

bool cell_to_boolean(Text cell, Number *number) {
    const bool is_true = is_word(cursor_of(cell), "true");
    *number = number_exact(is_true, 0);
    return is_true || is_word(cursor_of(cell), "false");
}

/* A cell, less the sign and unit around its digits. */
typedef struct Peeled {
    Cursor body;
    Text unit;
    bool is_negative;
} Peeled;

static bool take_last(Cursor *cursor, const char *text) {
    const size_t size = strlen(text);
    const bool is_there =
        cursor_left(cursor) >= size && memcmp(cursor->end - size, text, size) == 0;
    cursor->end -= is_there ? size : 0;
    return is_there;
}

static void peel_unit(Peeled *peeled) {
    Cursor *const body = &peeled->body;
    const Cursor whole = *body;
    if (cursor_take(body, '$') || cursor_take_word(body, "€") || cursor_take_word(body, "£") ||
        cursor_take_word(body, "¥")) {
        peeled->unit = (Text){whole.at, (size_t)(body->at - whole.at)};
        cursor_take_spaces(body);
    } else if (take_last(body, "%") || take_last(body, "$") || take_last(body, "€") ||
               take_last(body, "£") || take_last(body, "¥")) {
        peeled->unit = (Text){body->end, (size_t)(whole.end - body->end)};
        while (take_last(body, " ") || take_last(body, "\u00a0") || take_last(body, "\u202f")) {
        }
    }
}

static inline bool is_bare(const Cursor *body) {
    return body->at == body->end || (is_digit(*body->at) && is_digit(body->end[-1]));
}

/* The unit may stand outside the sign or inside it: -$5, $-5, ($5), $(5). */
static inline Peeled peel(Text cell) {
    if (cell.size == 0) {
        return (Peeled){.body = {"", ""}};
    }
    Peeled peeled = {.body = cursor_of(cell)};
    Cursor *const body = &peeled.body;
    if (is_bare(body)) {
        return peeled;
    }
    if (*body->at != '-') {
        peel_unit(&peeled);
    }
    if (cursor_peek(body) == '(' && take_last(body, ")")) {
        body->at++;
        peeled.is_negative = true;
    } else if (!cursor_take(body, '+')) {
        peeled.is_negative = cursor_take(body, '-') || cursor_take_word(body, "\u2212");
    }
    if (peeled.unit.size == 0 && !is_bare(body)) {
        peel_unit(&peeled);
    }
    return peeled;
}

Text cell_unit(Text cell) {
    const Peeled peeled = peel(cell);
    const char first = cursor_peek(&peeled.body);
    return peeled.unit.size && (is_digit(first) || first == '.' || first == ',') ? peeled.unit
                                                                                 : text_of("");
}

bool cell_has_leading_zero(Text cell) {
    Cursor body = peel(cell).body;
    return cursor_take(&body, '0') && is_digit(cursor_peek(&body));
}

enum { WORD_DIGITS = 19 };

/* What a first pass learns of a number's digits. */
typedef struct Digits {
    Cursor span;      /* the digits, with their marks */
    uint64_t value;   /* valid for up to WORD_DIGITS digits, not counting leading zeros */
    int64_t count;    /* with leading zeros */
    int64_t decimals; /* how many of them follow the decimal mark */
} Digits;

static inline int64_t take_digits(Cursor *cursor, Digits *digits) {
    const char *const start = cursor->at;
    for (; cursor->at < cursor->end && is_digit(*cursor->at); cursor->at++) {
        digits->value = digits->value * 10 + (uint64_t)(*cursor->at - '0');
    }
    digits->count += cursor->at - start;
    return cursor->at - start;
}

static inline bool take_group_mark(Cursor *cursor, const CellStyle *style) {
    return (style->grouped && cursor_take(cursor, style->decimal_comma ? '.' : ',')) ||
           cursor_take_no_break_space(cursor);
}

/* False if the groups after the first digits are ill-formed. */
static inline bool take_groups(Cursor *cursor, const CellStyle *style, Digits *digits) {
    const char mark = cursor_peek(cursor);
    if (!take_group_mark(cursor, style)) {
        return true;
    }
    if (digits->count < 1 || digits->count > 3 || *digits->span.at == '0') {
        return false;
    }
    do {
        if (take_digits(cursor, digits) != 3) {
            return false;
        }
    } while (cursor_peek(cursor) == mark && take_group_mark(cursor, style));
    return true;
}

/* Fortran's D counts only in its full form, 1.5D+03, since 1D5 is more likely a code. */
static inline bool take_exponent(Cursor *cursor, bool has_decimals, int64_t *exponent) {
    const char letter = ascii_lower(*cursor->at++);
    const bool is_negative = cursor_take(cursor, '-');
    const bool has_sign = is_negative || cursor_take(cursor, '+');
    if (!(letter == 'e' || (letter == 'd' && has_sign && has_decimals)) ||
        cursor->at == cursor->end) {
        return false;
    }
    int64_t magnitude = 0;
    for (; is_digit(cursor_peek(cursor)); cursor->at++) {
        magnitude = magnitude < INT32_MAX ? magnitude * 10 + (*cursor->at - '0') : magnitude;
    }
    *exponent = is_negative ? -magnitude : magnitude;
    return cursor->at == cursor->end;
}

static Number read_long_digits(Cursor span, int64_t exponent, bool may_be_exact) {
    char kept[REAL_DECIDING_DIGITS + 1 + REAL_EXPONENT_ROOM];
    size_t count = 0;
    bool dropped_any = false;
    UInt128 value = 0;
    for (const char *at = span.at; at < span.end; at++) {
        if (!is_digit(*at) || (count == 0 && *at == '0')) {
            continue;
        }
        if (count < REAL_DECIDING_DIGITS) {
            kept[count++] = *at;
            value = value * 10 + (uint8_t)(*at - '0');
        } else {
            dropped_any |= *at != '0';
            exponent++;
        }
    }
    if (count <= NUMBER_DIGITS && may_be_exact && exponent >= -NUMBER_DIGITS) {
        return number_exact((Int128)value, (int32_t)-exponent);
    }
    if (count <= NUMBER_DIGITS && exponent == (int16_t)exponent) {
        return number_real(value >> 64 ? wide_to_double(value, (int32_t)exponent)
                                       : decimal_to_double((uint64_t)value, (int32_t)exponent));
    }
    kept[count++] = dropped_any ? '1' : '0';
    return number_real(digits_to_double(kept, count, exponent - 1));
}

static inline bool read_magnitude(Cursor body, const CellStyle *style, Number *number) {
    const char mark = style->decimal_comma ? ',' : '.';
    Digits digits = {.span = body};
    const int64_t first_run = take_digits(&body, &digits);
    if (body.at < body.end && *body.at != mark && !take_groups(&body, style, &digits)) {
        return false;
    }
    const bool has_groups = digits.count > first_run;
    if (cursor_take(&body, mark)) {
        digits.decimals = take_digits(&body, &digits);
    }
    if (digits.count == 0) {
        *number = number_real(INFINITY);
        return is_word(digits.span, "inf") || is_word(digits.span, "infinity");
    }
    digits.span.end = body.at;
    const bool has_exponent = body.at < body.end;
    int64_t exponent = 0;
    if (has_exponent && (has_groups || !take_exponent(&body, digits.decimals > 0, &exponent))) {
        return false;
    }
    if (style->doubts_point && digits.decimals == 3 && !has_exponent && !has_groups &&
        first_run >= 1 && first_run <= 3 && *digits.span.at != '0') {
        return false;
    }
    exponent -= digits.decimals;
    if (digits.count > WORD_DIGITS || exponent != (int16_t)exponent) {
        *number = read_long_digits(digits.span, exponent, !has_exponent);
    } else if (has_exponent) {
        *number = number_real(decimal_to_double(digits.value, (int32_t)exponent));
    } else {
        *number = number_exact(digits.value, (int32_t)digits.decimals);
    }
    return true;
}

bool cell_to_number(Text cell, const CellStyle *style, Number *number) {
    const Peeled peeled = peel(cell);
    if (peeled.unit.size &&
        !text_equal(peeled.unit, (Text){style->unit, strnlen(style->unit, sizeof style->unit)})) {
        return false;
    }
    if (!read_magnitude(peeled.body, style, number)) {
        return false;
    }
    if (peeled.is_negative) {
        *number = number->is_real ? number_real(-number->real)
                                  : number_exact(-number->coefficient, number->scale);
    }
    return true;
}

bool cell_needs_decimal_mark(Text cell, const CellStyle *style) {
    CellStyle with_point = *style;
    with_point.grouped = true;
    with_point.doubts_point = false;
    CellStyle with_comma = with_point;
    with_comma.decimal_comma = true;
    Number number;
    return !style->grouped && (cell_to_number(cell, &with_point, &number) ||
                               cell_to_number(cell, &with_comma, &number));
}
