/* Values to text, in the shortest form that reads back. Each function may use FORMAT_ROOM bytes at
 * `out`, writes no NUL, and returns the end of what it wrote. */
#pragma once

#include "base/number.h"
#include "base/type.h"

enum { FORMAT_ROOM = 64 };

char *format_int(char *out, int64_t value);
char *format_wide(char *out, UInt128 value);
char *format_decimal(char *out, int64_t coefficient, int32_t scale);
char *format_double(char *out, double value);
char *format_float(char *out, float value);
/* ISO 8601: the day alone at midnight, else with T and the time, and a fraction if there is one. */
char *format_date(char *out, Number seconds);
/* Any value of a type other than TYPE_TEXT. */
char *format_value(char *out, Number value, Type type);
