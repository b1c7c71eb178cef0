#include "input/table.h"

#include <stdlib.h>

uint64_t column_position(const char *reference) {
    const char *const digits = reference + (*reference == 'c' || *reference == 'C');
    return digits[strspn(digits, "0123456789")] ? 0 : strtoull(digits, NULL, 10);
}

bool schema_find_name(const Schema *schema, const char *name, uint32_t *index) {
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
