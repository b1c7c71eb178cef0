/* The first byte picks a style and the rest is a cell. A number must be what strtod makes of the
 * cell's digits, and must read back from its printed form. */
#include "base/cell.h"
#include "base/format.h"
#include "fuzz/styles.h"

#include <math.h>
#include <stdlib.h>

static double magnitude_by_libc(Text cell, const CellStyle *style) {
    char *const plain = calloc(cell.size + 1, 1);
    require(plain);
    size_t size = 0;
    for (size_t i = 0; i < cell.size; i++) {
        const char c = cell.data[i];
        if (c == (style->decimal_comma ? ',' : '.')) {
            plain[size++] = '.';
        } else if (c == 'd' || c == 'D') {
            plain[size++] = 'e';
        } else if (strchr("0123456789+-eEinfINF", c)) {
            plain[size++] = c;
        }
    }
    const double value = strtod(plain, NULL);
    free(plain);
    return fabs(value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) {
        return 0;
    }
    const CellStyle style = style_of(data[0]);
    const Text cell = {(const char *)data + 1, size - 1};
    const Text unit = cell_unit(cell);
    Number value;
    if (!cell_to_number(cell, &style, &value)) {
        return 0;
    }
    require(!cell_is_missing(cell) && (unit.size == 0 || text_equal(unit, text_of(style.unit))));
    require(fabs(number_to_double(value)) == magnitude_by_libc(cell, &style));
    char text[FORMAT_ROOM];
    const Text printed = {text, (size_t)(format_value(text, value, TYPE_NUMBER) - text)};
    Number again;
    require(cell_to_number(printed, &(CellStyle){0}, &again) && !cell_has_leading_zero(printed));
    require(value.is_real ? number_to_double(again) == value.real
                          : number_compare(again, value) == 0);
    return 0;
}
