#include "input/hdf5/pandas.h"

#include "base/date.h"
#include "base/format.h"
#include "input/hdf5/attributes.h"
#include "input/hdf5/conventions.h"

Status pandas_attribute(const Node *node, const char *name, const char *suffix,
                        const Pickled **value, Error *err) {
    Arena *const arena = &node->file->arena;
    const char *const key = arena_printf(arena, "%s%s", name, suffix);
    Pickled *const plain = arena_array(arena, 1, sizeof *plain);
    if (!key || !plain) {
        return fail_memory(err);
    }
    Numbers numbers;
    TRY(attribute_text(node, key, &plain->text, err));
    TRY(attribute_numbers(node, key, &numbers, err));
    if (numbers.count) {
        char digits[FORMAT_ROOM];
        const char *const end = format_value(digits, *numbers.items, TYPE_NUMBER);
        plain->text = arena_string(arena, (Text){digits, (size_t)(end - digits)});
    }
    if (!plain->text) {
        return fail_memory(err);
    }
    plain->kind = PICKLE_TEXT;
    TRY(pickle_parse(arena, text_of(plain->text), value, err));
    *value = *value || !*plain->text ? *value : plain;
    return OK;
}

Status pandas_name(const Node *node, const char *name, const char *suffix, const char *otherwise,
                   const char **text, Error *err) {
    const Pickled *value = NULL;
    TRY(pandas_attribute(node, name, suffix, &value, err));
    TRY(pickle_name(&node->file->arena, value, text, err));
    *text = *text ? *text : otherwise;
    return OK;
}

/* From Python's name to one that iconv knows. NULL for UTF-8. */
static const char *iconv_name(const char *name) {
    static const char *const NAMES[][2] = {
        {"", NULL},      {"UTF-8", NULL},       {"utf8", NULL},
        {"utf_8", NULL}, {"latin-1", "latin1"}, {"latin_1", "latin1"}};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (text_equal_folded(text_of(name), text_of(NAMES[i][0]))) {
            return NAMES[i][1];
        }
    }
    return name;
}

Status pandas_decode(ColumnSpec *column, const Node *store, const char *kind, Error *err) {
    conventions_numpy_time(column, kind);
    if (strcmp(kind, "date") == 0 && type_is_integer(column->stored_type)) {
        const int64_t day = SECONDS_PER_DAY * POWERS_OF_TEN[9];
        column->clock = (Clock){.tick = day, .epoch = (Int128)(date_days(1, 1, 1) - 1) * day};
    } else if (strcmp(kind, "bool") == 0 && column->machine == MACHINE_U8) {
        column->stored_type = TYPE_BOOL;
    } else if (column->form == FORM_FIXED_TEXT) {
        const char *encoding = NULL;
        TRY(pandas_name(store, "encoding", "", "", &encoding, err));
        column->encoding = iconv_name(encoding);
    } else if (column->problem && column->dataset &&
               H5Tget_class(column->dataset->type) == H5T_VLEN) {
        column->problem =
            "holds pickled Python objects, which are never run; save the frame with format='table'";
    }
    return OK;
}

Status pandas_rename(TableSpec *table, uint32_t start, Names names, Error *err) {
    const size_t count = table->count - start;
    if (!names.count || count % names.count) {
        return fail_data(err, "%s: the column names of %s do not fit its values", table->file->path,
                         table->path);
    }
    /* A complex number has two parts. */
    const size_t parts = count / names.count;
    for (size_t i = 0; i < count; i++) {
        ColumnSpec *const column = table->columns[start + i];
        const char *const part = parts > 1 ? strrchr(column->name, '.') : NULL;
        if (names.items[i / parts]) {
            column->name =
                arena_printf(&table->file->arena, "%s%s", names.items[i / parts], part ? part : "");
        }
        if (!column->name) {
            return fail_memory(err);
        }
    }
    return OK;
}

void pandas_name_index(TableSpec *table) {
    for (uint32_t c = 1; c < table->count; c++) {
        if (strcmp(table->columns[0]->name, "index") == 0 &&
            strcmp(table->columns[c]->name, "index") == 0) {
            table->columns[0]->name = "level_0";
        }
    }
}
