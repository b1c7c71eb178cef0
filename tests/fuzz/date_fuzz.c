/* The first byte picks a style and the rest is a cell. A date must read back from its printed form,
 * and no cell is both a date and a number. */
#include "base/cell.h"
#include "base/format.h"
#include "fuzz/styles.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) {
        return 0;
    }
    const CellStyle style = style_of(data[0]);
    const Text cell = {(const char *)data + 1, size - 1};
    Number value;
    Number other;
    if (!cell_to_date(cell, &style, &value)) {
        return 0;
    }
    require(!cell_is_missing(cell) && !cell_to_number(cell, &style, &other));
    char text[FORMAT_ROOM];
    const Text printed = {text, (size_t)(format_date(text, value) - text)};
    const int32_t year = date_to_civil(value).year;
    require(year < 0 || year > 9999 ||
            (cell_to_date(printed, &(CellStyle){0}, &other) && number_compare(value, other) == 0));
    return 0;
}
