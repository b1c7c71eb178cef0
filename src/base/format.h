/* Values to text, in the shortest form that reads back. Each function may use FORMAT_ROOM bytes at
 * `out`, writes no NUL, and returns the end of what it wrote. */
#pragma once

#include "base/date.h"
#include "base/number.h"
#include "base/type.h"

#include <string.h>

enum { FORMAT_ROOM = 64 };

char *format_int(char *out, int64_t value);
char *format_wide(char *out, UInt128 value);
char *format_decimal(char *out, int64_t coefficient, int32_t scale);
char *format_wide_decimal(char *out, Int128 coefficient, int32_t scale);
char *format_double(char *out, double value);
char *format_float(char *out, float value);
/* ISO 8601: the day alone at midnight, else with T and the time, and a fraction if there is one. */
char *format_civil(char *out, const Civil *time);

/* These two are inline because passing a Number through memory costs more than printing it. */
static inline char *format_date(char *out, Number seconds) {
    const Civil time = date_to_civil(seconds);
    return format_civil(out, &time);
}

/* Any value of a type other than TYPE_TEXT. */
static inline char *format_value(char *out, Number value, Type type) {
    if (type == TYPE_DATE) {
        return format_date(out, value);
    }
    if (type == TYPE_BOOL) {
        const bool is_true = value.is_real ? value.real != 0 : value.coefficient != 0;
        memcpy(out, is_true ? "true" : "false", 5);
        return out + 5 - is_true;
    }
    if (value.is_real) {
        return type == TYPE_FLOAT32 ? format_float(out, (float)value.real)
                                    : format_double(out, value.real);
    }
    return number_is_narrow(value) ? format_decimal(out, (int64_t)value.coefficient, value.scale)
                                   : format_wide_decimal(out, value.coefficient, value.scale);
}
