/* What the fuzzers of numbers and dates share. */
#pragma once

#include "base/type.h"

#include <stdlib.h>
#include <string.h>

static inline void require(bool condition) {
    if (!condition) {
        abort();
    }
}

static inline CellStyle style_of(uint8_t bits) {
    static const char UNITS[4][4] = {"", "$", "€", "%"};
    static const char FORMATS[4][24] = {"%d %b %Y %H%z", "%Y-%m-%d", "%d/%m/%Y",
                                        "%m.%d.%Y %H:%M:%S"};
    CellStyle style = {
        .decimal_comma = bits & 1, .grouped = bits & 2, .date_order = (DateOrder)((bits >> 4) % 3)};
    style.doubts_point = !(bits & 3) && bits & 0x80;
    memcpy(style.unit, UNITS[bits >> 2 & 3], sizeof style.unit);
    if (bits >= 0xf0) {
        memcpy(style.date_format, FORMATS[bits & 3], sizeof *FORMATS);
    }
    return style;
}
