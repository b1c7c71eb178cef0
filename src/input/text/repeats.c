#include "input/text/repeats.h"

Status repeats_watch(const Text *header, Findings *found, Arena *arena, Error *err) {
    Layout *const layout = &found->layout;
    uint32_t best = 0;
    for (uint32_t i = 0; i < layout->columns; i++) {
        const Column *const column = &found->schema.columns[i];
        /* A name that begins with a letter is the quickest to look for. */
        const uint32_t merit = !header[i].size || header[i].data[0] == layout->dialect.quote ? 0
                               : (uint8_t)header[i].data[0] >= '@'                           ? 2
                                                                                             : 1;
        if (column->has_values && column->field.type != TYPE_TEXT && merit && merit >= best) {
            best = merit;
            layout->witness = i;
        }
    }
    if (!best) {
        return OK;
    }
    Text *const cells = arena_array(arena, layout->columns, sizeof *cells);
    for (uint32_t i = 0; cells && i < layout->columns; i++) {
        cells[i] = (Text){arena_string(arena, header[i]), header[i].size};
        if (!cells[i].data) {
            return fail_memory(err);
        }
    }
    layout->repeated = cells;
    return cells ? OK : fail_memory(err);
}
