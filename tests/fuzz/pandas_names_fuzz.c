/* A libFuzzer target: any bytes as a pickled pandas attribute, and the names taken from it. */
#include "input/hdf5/pickle.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A pickle may hold itself, so the walk has a budget. */
static void visit(Arena *arena, const Pickled *value, uint32_t *budget) {
    Error err;
    const char *name = NULL;
    if (pickle_name(arena, value, &name, &err) != OK ||
        (value->kind == PICKLE_TEXT) != (value->text != NULL) ||
        (value->text && name != value->text)) {
        abort();
    }
    const Pickled *const key = pickle_item(value, 0);
    if (key && key->text && pickle_look_up(value, key->text) != pickle_item(value, 1)) {
        abort();
    }
    for (size_t i = 0; i < value->count && *budget; i++) {
        --*budget;
        visit(arena, pickle_item(value, i), budget);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Error err;
    const Pickled *value = NULL;
    if (pickle_parse(&arena, (Text){(const char *)data, size}, &value, &err) != OK) {
        abort();
    }
    uint32_t budget = 200;
    if (value) {
        visit(&arena, value, &budget);
    }
    arena_free(&arena);
    return 0;
}
