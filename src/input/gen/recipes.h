/* What the generated tables hold, column by column. */
#pragma once

#include "base/vector.h"
#include "input/gen/zipf.h"

/* Some rows of one column. */
typedef struct Draw {
    uint64_t seed;
    const uint64_t *positions;
    const Zipf *keys;
} Draw;

/* Which keys a column holds. Its type is widened if they need more than 32 bits. */
typedef enum KeyRange { KEYS_NONE, KEYS_AS_ASKED, KEYS_ROWS_PER_KEY, KEY_RANGES } KeyRange;

typedef struct ColumnRecipe {
    const char *name;
    Type type;
    KeyRange keys;
    /* `out` is prepared for the type, and its `ints` hold the column's own random bits, or its
     * keys. NULL keeps them. False when memory runs out. */
    bool (*shape)(const Draw *draw, Vector *out);
} ColumnRecipe;

enum { RECIPE_COLUMNS = 9 };

typedef struct Recipe {
    const char *name;
    uint64_t default_keys;
    bool has_names;
    const char *signal;
    uint32_t count;
    ColumnRecipe columns[RECIPE_COLUMNS];
} Recipe;

/* NULL for an unknown name. */
const Recipe *recipe_find(const char *name);
Status recipe_load(const Recipe *recipe, uint32_t column, const Draw *draw, uint32_t count,
                   Vector *out, Error *err);
