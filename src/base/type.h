/* What a column's values mean. How a batch holds them is in vector.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum Type {
    TYPE_TEXT,
    TYPE_DATE,   /* an exact number of seconds since 1970-01-01 UTC, to nine decimals */
    TYPE_BOOL,   /* the integers 0 and 1 */
    TYPE_NUMBER, /* read from text or computed: each value is exact or a double */
    TYPE_INT8,
    TYPE_INT16,
    TYPE_INT32,
    TYPE_INT64,
    TYPE_UINT8,
    TYPE_UINT16,
    TYPE_UINT32,
    TYPE_UINT64,
    TYPE_FLOAT32, /* held as doubles, printed with float32's digits */
    TYPE_FLOAT64
} Type;

static inline bool type_is_number(Type type) {
    return type >= TYPE_NUMBER;
}

static inline bool type_is_integer(Type type) {
    return type >= TYPE_INT8 && type <= TYPE_UINT64;
}

static inline bool type_is_float(Type type) {
    return type >= TYPE_FLOAT32;
}

const char *type_name(Type type);

typedef enum DateOrder { DATE_ORDER_UNKNOWN, DATE_DAY_FIRST, DATE_MONTH_FIRST } DateOrder;

/* How the text cells of one column spell numbers and dates. All zeros is the plain style. It holds
 * no pointer, so it can be sent between ranks as it is. */
typedef struct CellStyle {
    bool decimal_comma;
    bool grouped;         /* the other mark may separate thousands */
    bool doubts_point;    /* 1.250 is refused, since nothing shows what its point means */
    char unit[4];         /* the one sign of $ € £ ¥ % that cells may carry, in UTF-8 */
    DateOrder date_order; /* for 01/02/2024; unknown refuses such cells */
    char date_format[64]; /* for strptime, in place of the built-in spellings */
} CellStyle;

/* A column of batches. */
typedef struct Field {
    const char *name;
    Type type;
    bool is_cell; /* its vectors hold text that spells values of `type` in `style` */
    CellStyle style;
} Field;

static inline bool field_holds_text(const Field *field) {
    return field->is_cell || field->type == TYPE_TEXT;
}
