#include "input/table.h"

#include <stdlib.h>

static bool find_position(const char *reference, uint32_t count, uint32_t *index) {
    const char *const digits = reference + (*reference == 'c' || *reference == 'C');
    if (!*digits || digits[strspn(digits, "0123456789")]) {
        return false;
    }
    const uint64_t position = strtoull(digits, NULL, 10);
    *index = (uint32_t)(position - 1);
    return position >= 1 && position <= count;
}

bool schema_find(const Schema *schema, const char *reference, uint32_t *index) {
    for (*index = 0; *index < schema->count; ++*index) {
        if (strcmp(schema->columns[*index].field.name, reference) == 0) {
            return true;
        }
    }
    for (*index = 0; schema->has_names && *index < schema->count; ++*index) {
        if (text_equal_folded(text_of(schema->columns[*index].field.name), text_of(reference))) {
            return true;
        }
    }
    return find_position(reference, schema->count, index);
}

/* A position counts in the job's first file; later files may order their columns otherwise. */
static bool means_column(const Schema *schema, const Schema *first, const char *reference,
                         uint32_t index) {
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
