#include "input/table.h"

#define XXH_INLINE_ALL
#include <stdlib.h>
#include <unicase.h>
#include <xxhash.h>

enum { FEWEST_INDEXED_COLUMNS = 256 };

uint64_t column_position(const char *reference) {
    const char *const digits = reference + (*reference == 'c' || *reference == 'C');
    return digits[strspn(digits, "0123456789")] ? 0 : strtoull(digits, NULL, 10);
}

/* The same in any letter case. False when memory runs out. */
static bool find_home(const Schema *schema, const char *name, size_t *slot) {
    uint8_t room[256];
    size_t size = sizeof room;
    uint8_t *const folded =
        u8_casefold((const uint8_t *)name, strlen(name), NULL, NULL, room, &size);
    if (!folded) {
        return false;
    }
    *slot = XXH3_64bits(folded, size) % (2 * (size_t)schema->count);
    if (folded != room) {
        free(folded);
    }
    return true;
}

static size_t next_slot(const Schema *schema, size_t slot) {
    return (slot + 1) % (2 * (size_t)schema->count);
}

/* A slot holds a position, or 0. Earlier columns come first among those with one home. */
Status schema_index_names(Schema *schema, Arena *arena, Error *err) {
    schema->name_slots = NULL;
    if (schema->count < FEWEST_INDEXED_COLUMNS || !schema->has_names) {
        return OK;
    }
    uint32_t *const slots = arena_array(arena, 2 * (size_t)schema->count, sizeof *slots);
    for (uint32_t i = 0; i < schema->count; i++) {
        size_t slot = 0;
        if (!slots || !find_home(schema, schema->columns[i].field.name, &slot)) {
            return fail_memory(err);
        }
        while (slots[slot]) {
            slot = next_slot(schema, slot);
        }
        slots[slot] = i + 1;
    }
    schema->name_slots = slots;
    return OK;
}

static bool find_from_home(const Schema *schema, const char *name, size_t slot, uint32_t *index) {
    bool is_found = false;
    for (; schema->name_slots[slot]; slot = next_slot(schema, slot)) {
        const uint32_t column = schema->name_slots[slot] - 1;
        const char *const own = schema->columns[column].field.name;
        if (strcmp(own, name) == 0) {
            *index = column;
            return true;
        }
        if (!is_found && text_equal_folded(text_of(own), text_of(name))) {
            *index = column;
            is_found = true;
        }
    }
    return is_found;
}

bool schema_find_name(const Schema *schema, const char *name, uint32_t *index) {
    size_t home = 0;
    if (schema->name_slots && find_home(schema, name, &home)) {
        return find_from_home(schema, name, home, index);
    }
    for (*index = 0; *index < schema->count; ++*index) {
        if (strcmp(schema->columns[*index].field.name, name) == 0) {
            return true;
        }
    }
    for (*index = 0; schema->has_names && *index < schema->count; ++*index) {
        if (text_equal_folded(text_of(schema->columns[*index].field.name), text_of(name))) {
            return true;
        }
    }
    return false;
}

bool schema_find(const Schema *schema, const char *reference, uint32_t *index) {
    if (schema_find_name(schema, reference, index)) {
        return true;
    }
    const uint64_t position = column_position(reference);
    *index = (uint32_t)(position - 1);
    return position >= 1 && position <= schema->count;
}

/* A quick test, which spares searching all columns for each one. */
static bool may_mean_column(const Schema *schema, const Schema *first, const char *reference,
                            uint32_t index) {
    const Text name = text_of(schema->columns[index].field.name);
    const uint64_t position = column_position(reference);
    return position == (uint64_t)index + 1 || text_equal_folded(name, text_of(reference)) ||
           (first && position && position <= first->count &&
            text_equal_folded(name, text_of(first->columns[position - 1].field.name)));
}

/* A position counts in the job's first file; later files may order their columns otherwise. */
static bool means_column(const Schema *schema, const Schema *first, const char *reference,
                         uint32_t index) {
    if (!may_mean_column(schema, first, reference, index)) {
        return false;
    }
    uint32_t found = 0;
    if (first && first->has_names && schema->has_names && schema_find(first, reference, &found)) {
        reference = first->columns[found].field.name;
    }
    return schema_find(schema, reference, &found) && found == index;
}

const TypeOption *schema_type_option(const Schema *schema, const InputOptions *options,
                                     uint32_t index) {
    for (uint32_t i = options->type_count; i-- > 0;) {
        if (means_column(schema, options->reference, options->types[i].column, index)) {
            return &options->types[i];
        }
    }
    return NULL;
}

bool schema_null_applies(const Schema *schema, const NullOption *option, uint32_t index) {
    return !option->column || means_column(schema, NULL, option->column, index);
}
