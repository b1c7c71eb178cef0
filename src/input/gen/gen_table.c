#include "input/gen/gen_table.h"

#include "input/gen/recipes.h"

#include <stdlib.h>

typedef struct GenTable {
    Table table;
    const Recipe *recipe;
    uint64_t seed;
    uint64_t begin, end; /* of the piece */
    uint64_t block, next;
    Column columns[RECIPE_COLUMNS];
    Zipf keys[KEY_RANGES];
    uint64_t positions[BATCH_ROWS];
} GenTable;

static Status gen_begin(Table *table, const Piece *piece, const bool *wanted, Error *err) {
    (void)wanted;
    (void)err;
    GenTable *const gen = (GenTable *)table;
    gen->begin = gen->next = piece->begin;
    gen->end = piece->end;
    return OK;
}

static Status gen_next(Table *table, const Cutoff *cutoff, RowBlock *block, Error *err) {
    (void)cutoff;
    (void)err;
    GenTable *const gen = (GenTable *)table;
    *block = (RowBlock){.rows = (uint32_t)min_u64(gen->end - gen->next, BATCH_ROWS)};
    gen->block = gen->next;
    gen->next += block->rows;
    table->extent.done = gen->next - gen->begin;
    return OK;
}

static Status gen_load(Table *table, uint32_t column, const uint32_t *rows, uint32_t count,
                       Vector *out, Error *err) {
    GenTable *const gen = (GenTable *)table;
    for (uint32_t i = 0; i < count; i++) {
        gen->positions[i] = gen->block + (rows ? rows[i] : i);
    }
    const Draw draw = {gen->seed, gen->positions, &gen->keys[gen->recipe->columns[column].keys]};
    return recipe_load(gen->recipe, column, &draw, count, out, err);
}

static void gen_close(Table *table) {
    free(table);
}

static const TableFunctions FUNCTIONS = {
    .begin = gen_begin, .next = gen_next, .load = gen_load, .close = gen_close};

Status gen_table_open(Runtime *runtime, const GenOptions *options, Table **table, Error *err) {
    (void)runtime;
    const Recipe *const recipe = recipe_find(options->name);
    if (!recipe) {
        return fail_usage(err, "gen makes emp, numbers or groups, not \"%s\"",
                          text_excerpt(text_of(options->name)).text);
    }
    GenTable *const gen = calloc(1, sizeof *gen);
    if (!gen) {
        return fail_memory(err);
    }
    const uint64_t keys = options->keys ? options->keys : recipe->default_keys;
    const uint64_t key_counts[KEY_RANGES] = {
        [KEYS_AS_ASKED] = keys, [KEYS_ROWS_PER_KEY] = max_u64(options->rows / keys, 1)};
    zipf_init(&gen->keys[KEYS_AS_ASKED], key_counts[KEYS_AS_ASKED], options->skew);
    zipf_init(&gen->keys[KEYS_ROWS_PER_KEY], key_counts[KEYS_ROWS_PER_KEY], options->skew);
    for (uint32_t i = 0; i < recipe->count; i++) {
        const ColumnRecipe *const column = &recipe->columns[i];
        const bool is_wide = column->type == TYPE_INT32 && key_counts[column->keys] > INT32_MAX;
        gen->columns[i] =
            (Column){.field = {.name = column->name, .type = is_wide ? TYPE_INT64 : column->type},
                     .has_values = true};
    }
    gen->recipe = recipe;
    gen->seed = options->seed;
    gen->table.functions = &FUNCTIONS;
    gen->table.schema = (Schema){.columns = gen->columns,
                                 .count = recipe->count,
                                 .has_names = recipe->has_names,
                                 .is_binary = true,
                                 .signal = recipe->signal};
    *table = &gen->table;
    return OK;
}
