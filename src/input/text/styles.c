#include "input/text/styles.h"

#include <stdio.h>

typedef struct Settling {
    const LayoutRequest *request;
    char separator;
    char decimal;         /* of the file, or 0 */
    DateOrder date_order; /* likewise */
    Arena *arena;
    bool has_failed;
} Settling;

static char shown_decimal(const Profile *profile) {
    if (profile->decimal_commas > profile->decimal_points) {
        return ',';
    }
    return profile->decimal_points ? '.' : 0;
}

static DateOrder shown_order(const Profile *profile) {
    /* A rare cell of the other order is a bad cell; many show that the column is mixed. */
    if (profile->day_first > 20 * profile->month_first) {
        return DATE_DAY_FIRST;
    }
    return profile->month_first > 20 * profile->day_first ? DATE_MONTH_FIRST : DATE_ORDER_UNKNOWN;
}

/* What the number and date columns show, where they agree. */
static void settle_file(Settling *settling, const Profile *profiles, uint32_t count) {
    bool has_point = false;
    bool has_comma = false;
    bool has_day_first = false;
    bool has_month_first = false;
    for (const Profile *profile = profiles; profile < profiles + count; profile++) {
        const Type type = profile_type(profile);
        has_point |= type == TYPE_NUMBER && shown_decimal(profile) == '.';
        has_comma |= type == TYPE_NUMBER && shown_decimal(profile) == ',';
        has_day_first |=
            type == TYPE_DATE && profile->day_first && !profile_may_begin_with_year(profile);
        has_month_first |= type == TYPE_DATE && profile->month_first;
    }
    if (has_point || has_comma) {
        settling->decimal = (char)(has_point == has_comma ? 0 : has_point ? '.' : ',');
    }
    if (has_day_first != has_month_first) {
        settling->date_order = has_day_first ? DATE_DAY_FIRST : DATE_MONTH_FIRST;
    }
}

static const Column *first_file_column(const Schema *schema, const Schema *reference,
                                       uint32_t index) {
    if (!reference) {
        return NULL;
    }
    const char *const name = schema->columns[index].field.name;
    const bool is_in_place =
        index < reference->count && (!schema->has_names || !reference->has_names ||
                                     strcmp(reference->columns[index].field.name, name) == 0);
    return is_in_place || schema_find(reference, name, &index) ? &reference->columns[index] : NULL;
}

static const char *checked(Settling *settling, const char *message) {
    settling->has_failed |= !message;
    return message;
}

static void settle_numbers(Settling *settling, const Profile *profile, const Column *first,
                           Column *column) {
    const char given = settling->request->options->decimal;
    const char shown = shown_decimal(profile);
    const char decimal = (char)(given ? given : shown ? shown : settling->decimal);
    CellStyle *const style = &column->field.style;
    style->decimal_comma = decimal == ',';
    style->grouped = decimal || settling->separator == ',';
    style->doubts_point = !decimal && settling->separator == ';';
    Text unit = profile_unit(profile);
    /* Amounts in two currencies must not be added, in one file or across several. */
    unit = first && *first->field.style.unit ? text_of(first->field.style.unit) : unit;
    if (unit.size) {
        memcpy(style->unit, unit.data, min_u64(unit.size, sizeof style->unit - 1));
    }
    const Text unsure = profile->unsure_comma.size ? profile->unsure_comma
                        : style->doubts_point      ? profile->unsure_point
                                                   : (Text){0};
    if (!style->grouped && unsure.size) {
        column->number_refusal =
            checked(settling,
                    arena_printf(
                        settling->arena,
                        "%s: column %s: in \"%s\" the mark could be for decimals or for thousands; "
                        "say --decimal . or --decimal ,",
                        settling->request->path, column->field.name, text_excerpt(unsure).text));
    }
}

/* The --type that reads `cell` with its parts in `order`, such as "dmy". */
static const char *date_option(Settling *settling, const Column *column, Text cell,
                               const char *order) {
    size_t at = 0;
    while (at + 1 < cell.size && is_digit(cell.data[at])) {
        at++;
    }
    const char mark = cell.data[at];
    const char *const space = memchr(cell.data, ' ', cell.size);
    const size_t date_size = space ? (size_t)(space - cell.data) : cell.size;
    const char *const colon = memchr(cell.data, ':', cell.size);
    const char *const time = !colon                                        ? ""
                             : colon == memrchr(cell.data, ':', cell.size) ? " %H:%M"
                                                                           : " %H:%M:%S";
    Buffer value = {0};
    Buffer word = {0};
    const bool has_full_year = date_size <= 3 || cell.data[date_size - 3] != mark;
    buffer_printf(&value, "%s=date:%%%c%c%%%c%c%%%c%s", column->field.name, order[0], mark,
                  order[1], mark, has_full_year ? 'Y' : order[2], time);
    buffer_append_shell_word(&word, buffer_text(&value));
    const char *const option = arena_printf(settling->arena, "--type %s", buffer_string(&word));
    buffer_free(&value);
    buffer_free(&word);
    return checked(settling, option) ? option : "";
}

static const char *ask_date_order(Settling *settling, const Profile *profile,
                                  const Column *column) {
    const char *const path = settling->request->path;
    const char *const name = column->field.name;
    const bool may_be_year = profile_may_begin_with_year(profile);
    const Text cell = may_be_year ? profile->short_dates.first : profile->unsure_date;
    const char *const day_first = date_option(settling, column, cell, "dmy");
    if (may_be_year && !profile->day_first) {
        return arena_printf(
            settling->arena,
            "%s: column %s: \"%s\" could have the day, the month or the year first; "
            "say %s, %s or %s",
            path, name, text_excerpt(cell).text, day_first,
            date_option(settling, column, cell, "mdy"), date_option(settling, column, cell, "ymd"));
    }
    return arena_printf(
        settling->arena, "%s: column %s: \"%s\" could have the day or the %s first; say %s or %s",
        path, name, text_excerpt(cell).text, may_be_year ? "year" : "month", day_first,
        date_option(settling, column, cell, may_be_year ? "ymd" : "mdy"));
}

static void settle_dates(Settling *settling, const Profile *profile, const Column *first,
                         Column *column) {
    CellStyle *const style = &column->field.style;
    const bool may_be_year = profile_may_begin_with_year(profile);
    const bool is_unsure = may_be_year || profile->unsure_date.size;
    const DateOrder lent =
        settling->date_order || !first ? settling->date_order : first->field.style.date_order;
    if (may_be_year) {
        style->date_order =
            profile->day_first && lent != DATE_DAY_FIRST ? DATE_ORDER_UNKNOWN : lent;
    } else if (profile->day_first || profile->month_first) {
        style->date_order = shown_order(profile);
    } else if (is_unsure || !profile->dates) {
        style->date_order = lent;
    }
    if (!style->date_order && !*style->date_format && is_unsure) {
        column->date_refusal = checked(settling, ask_date_order(settling, profile, column));
    }
}

static void settle_order(Settling *settling, const Profile *profile, Column *column) {
    const bool has_numbers = 10 * profile->numbers >= profile->present;
    if (column->field.type != TYPE_TEXT || column->is_declared || !profile->present ||
        !(has_numbers || 10 * profile->begin_like_numbers >= 9 * profile->present)) {
        return;
    }
    const char *const name = column->field.name;
    const char *const path = settling->request->path;
    column->order_refusal = checked(
        settling,
        has_numbers
            ? arena_printf(
                  settling->arena,
                  "%s: column %s holds both numbers and text, so its order is unclear; say "
                  "--type %s=text or --type %s=number",
                  path, name, name, name)
            : arena_printf(settling->arena,
                           "%s: column %s holds cells such as \"%s\", which begin like numbers but "
                           "would be ordered as text; say --type %s=text, or --type "
                           "%s=date:FORMAT for dates",
                           path, name, text_excerpt(profile->like_number).text, name, name));
}

static Status settle_type(const Profile *profile, const TypeOption *given, const Column *first,
                          Column *column, Error *err) {
    column->has_values = profile->present > 0;
    column->is_declared = given != NULL;
    column->field.type = given ? given->type : profile_type(profile);
    if (!given && first && first->has_values && first->field.is_cell) {
        column->field.type = first->field.type;
    }
    char *const format = column->field.style.date_format;
    const size_t room = sizeof column->field.style.date_format;
    if (given && given->date_format &&
        (size_t)snprintf(format, room, "%s", given->date_format) >= room) {
        return fail_usage(err, "--type: the date format \"%s\" is too long", given->date_format);
    }
    return OK;
}

Status styles_settle(const LayoutRequest *request, char separator, const Profile *profiles,
                     Arena *arena, Schema *schema, char *decimal, Error *err) {
    const InputOptions *const options = request->options;
    Settling settling = {request, separator, *decimal, DATE_ORDER_UNKNOWN, arena, false};
    settle_file(&settling, profiles, schema->count);
    for (uint32_t i = 0; i < schema->count; i++) {
        Column *const column = &schema->columns[i];
        const Column *const first = first_file_column(schema, options->reference, i);
        TRY(settle_type(&profiles[i], schema_type_option(schema, options, i), first, column, err));
        settle_numbers(&settling, &profiles[i], first, column);
        settle_dates(&settling, &profiles[i], first, column);
        settle_order(&settling, &profiles[i], column);
    }
    *decimal = (char)(options->decimal ? options->decimal : settling.decimal);
    return settling.has_failed ? fail_memory(err) : OK;
}
