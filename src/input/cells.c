#include "input/cells.h"

#include "base/cell.h"
#include "base/format.h"

static bool read_cell(Text cell, Type type, const CellStyle *style, Number *value) {
    return type == TYPE_DATE ? cell_to_date(cell, style, value)
                             : cell_to_number(cell, style, value);
}

Status cells_parse(Isa isa, const Vector *cells, Type type, const CellStyle *style, Vector *out,
                   uint32_t *bad, uint32_t *bad_count, Error *err) {
    (void)isa;
    TRY(vector_prepare(out, STORE_NUMBER, cells->rows, err));
    *bad_count = 0;
    for (uint32_t row = 0; row < cells->rows; row++) {
        const Text cell = vector_text(cells, row);
        if (!read_cell(cell, type, style, &out->numbers[row])) {
            vector_set_missing(out, row);
            if (!cell_is_missing(cell)) {
                bad[(*bad_count)++] = row;
            }
        }
    }
    vector_narrow(out);
    return OK;
}

Status cells_respell(Isa isa, const Vector *cells, Type type, const CellStyle *style, Vector *out,
                     Error *err) {
    (void)isa;
    TRY(vector_gather(out, cells, NULL, cells->rows, err));
    for (uint32_t row = 0; row < cells->rows; row++) {
        const Text cell = vector_text(cells, row);
        Number value;
        if (cell_is_missing(cell)) {
            vector_set_missing(out, row);
        } else if ((type == TYPE_DATE || !cell_has_leading_zero(cell)) &&
                   read_cell(cell, type, style, &value)) {
            char text[FORMAT_ROOM];
            const char *const end = format_value(text, value, type);
            TRY(vector_copy_text(out, row, (Text){text, (size_t)(end - text)}, err));
        }
    }
    return OK;
}
