/* The first byte picks a style, the second the number of rows, and the lines of the rest are cells,
 * used in turn. Every kernel must agree with the parser of single cells. */
#include "fuzz/styles.h"
#include "input/cells_check.h"
#include "kernel/isa.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 3) {
        return 0;
    }
    const CellStyle style = style_of(data[0]);
    Vector cells = {0};
    Error err;
    require(vector_prepare(&cells, STORE_TEXT, data[1] < 255 ? data[1] % 32 : 300, &err) == OK);
    char *const bytes = calloc(size + READ_PAD, 1);
    require(bytes);
    const char *const end = mempcpy(bytes, data + 2, size - 2);
    const char *at = bytes;
    for (uint32_t row = 0; row < cells.rows; row++) {
        const char *const stop = memchr(at, '\n', (size_t)(end - at));
        cells.texts[row] = at;
        cells.sizes[row] = (uint32_t)((stop ? stop : end) - at);
        at = stop ? stop + 1 : bytes;
    }
    for (Isa isa = 0; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        require(first_difference(isa, &cells, TYPE_NUMBER, &style) == cells.rows);
        require(first_difference(isa, &cells, TYPE_DATE, &style) == cells.rows);
    }
    free(bytes);
    vector_free(&cells);
    return 0;
}
