#include "job/option_values.h"

#include "base/cell.h"

#include <strings.h>

/* One signature serves all readers, and most leave part of it alone. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

Status read_flag(Options *options, char *value, void *field, Error *err) {
    *(bool *)field = true;
    return OK;
}

Status read_string(Options *options, char *value, void *field, Error *err) {
    *(const char **)field = value;
    return *value ? OK : fail_usage(err, "the value is empty");
}

/* A decimal times a power of `base`, which must come out whole if `is_exact`. */
static bool read_scaled(Text text, uint64_t base, bool is_exact, uint64_t *amount) {
    static const char SUFFIXES[] = "KkMmGgTt";
    const char *const suffix = text.size ? strchr(SUFFIXES, text.data[text.size - 1]) : NULL;
    text.size -= suffix != NULL;
    Number number;
    if (strspn(text.data, "0123456789.") != text.size ||
        !cell_to_number(text, &(CellStyle){0}, &number) || number.is_real ||
        number.coefficient > INT64_MAX) {
        return false;
    }
    for (ptrdiff_t power = suffix ? (suffix - SUFFIXES) / 2 + 1 : 0; power > 0; power--) {
        number.coefficient *= base;
    }
    const Int128 unit = WIDE_POWERS_OF_TEN[number.scale];
    *amount = (uint64_t)(number.coefficient / unit);
    return number.coefficient / unit <= INT64_MAX && (!is_exact || number.coefficient % unit == 0);
}

Status read_count(Options *options, char *value, void *field, Error *err) {
    return read_scaled(text_of(value), 1000, true, field)
               ? OK
               : fail_usage(err, "\"%s\" is not a count such as 10, 200K or 5M", value);
}

Status read_positive_count(Options *options, char *value, void *field, Error *err) {
    TRY(read_count(options, value, field, err));
    return *(uint64_t *)field ? OK : fail_usage(err, "it must be at least 1");
}

Status read_size(Options *options, char *value, void *field, Error *err) {
    Text text = text_of(value);
    text.size -= text.size && strchr("Bb", value[text.size - 1]);
    text.size -= text.size && value[text.size - 1] == 'i';
    if (!read_scaled(text, 1024, false, field)) {
        return fail_usage(err, "\"%s\" is not a size such as 512M or 4G", value);
    }
    return *(uint64_t *)field >= 1 << 20 ? OK : fail_usage(err, "%s is under the least, 1M", value);
}

Status read_skew(Options *options, char *value, void *field, Error *err) {
    Number number;
    const double skew =
        cell_to_number(text_of(value), &(CellStyle){0}, &number) ? number_to_double(number) : -1;
    *(double *)field = skew;
    return skew >= 0 && skew <= 100 ? OK
                                    : fail_usage(err, "\"%s\" is not a number in 0..100", value);
}

/* The first `mark` outside double quotes and closed parentheses, or NULL. */
static char *find_mark(char *text, char mark) {
    for (int32_t depth = 0; *text; text++) {
        char *const closing = *text == '"' ? strchr(text + 1, '"') : NULL;
        if (closing) {
            text = closing;
        } else if (*text == mark && !depth) {
            return text;
        }
        depth += (*text == '(' && strchr(text, ')')) - (*text == ')' && depth);
    }
    return NULL;
}

/* Ends `text` at the mark and gives what follows, or NULL. */
static char *cut_at(char *text, char mark) {
    char *const at = find_mark(text, mark);
    if (at) {
        *at = '\0';
    }
    return at ? at + 1 : NULL;
}

/* Trims a column's name, and takes off double quotes around it. */
static Status tidy_name(char *text, const char **name, Error *err) {
    const Text trimmed = text_trim(text_of(text));
    const bool is_quoted =
        trimmed.size >= 2 && trimmed.data[0] == '"' && trimmed.data[trimmed.size - 1] == '"';
    char *out = text;
    for (size_t i = is_quoted; i + is_quoted < trimmed.size; i++) {
        const char byte = trimmed.data[i];
        i += is_quoted && byte == '"' && trimmed.data[i + 1] == '"';
        *out++ = byte;
    }
    *out = '\0';
    *name = text;
    return *text ? OK : fail_usage(err, "a column's name is empty");
}

Status read_names(Options *options, char *value, void *field, Error *err) {
    for (char *item = value, *rest = NULL; item; item = rest) {
        rest = cut_at(item, ',');
        const char *name = NULL;
        TRY(tidy_name(item, &name, err));
        BUFFER_PUSH(field, name);
    }
    return buffer_check(field, err);
}

static bool is_word(const char *text, const char *word) {
    const Text trimmed = text_trim(text_of(text));
    return trimmed.size == strlen(word) && strncasecmp(trimmed.data, word, trimmed.size) == 0;
}

Status read_order(Options *options, char *value, void *field, Error *err) {
    for (char *item = value, *rest = NULL; item; item = rest) {
        rest = cut_at(item, ',');
        OrderOption key = {.descending = options->command != COMMAND_SORT};
        char *const colon = strrchr(item, ':');
        if (colon && (is_word(colon + 1, "asc") || is_word(colon + 1, "desc"))) {
            key.descending = is_word(colon + 1, "desc");
            *colon = '\0';
        }
        TRY(tidy_name(item, &key.column, err));
        BUFFER_PUSH(field, key);
    }
    return buffer_check(field, err);
}

Status read_aggregates(Options *options, char *value, void *field, Error *err) {
    TRY(expr_parse_list(&options->arena, value, field, err));
    return buffer_check(field, err);
}

Status read_let(Options *options, char *value, void *field, Error *err) {
    NamedExpr let;
    TRY(expr_parse_definition(&options->arena, value, &let, err));
    BUFFER_PUSH(field, let);
    return buffer_check(field, err);
}

/* A second condition must hold as well as the first. */
Status read_condition(Options *options, char *value, void *field, Error *err) {
    const Expr **const condition = field;
    const Expr *const earlier = *condition;
    TRY(expr_parse(&options->arena, value, condition, err));
    Buffer columns = {0};
    expr_list_columns(*condition, &columns);
    const bool names_none = !columns.size && !columns.failed && condition == &options->where;
    buffer_free(&columns);
    if (names_none) {
        return fail_usage(err,
                          "\"%s\" names no column: a number here is just that, so write c6 for "
                          "the sixth column, and put a name with spaces in double quotes",
                          value);
    }
    if (!earlier) {
        return OK;
    }
    const char *const both =
        arena_printf(&options->arena, "(%s) and (%s)", expr_text(earlier), value);
    return both ? expr_parse(&options->arena, both, condition, err) : fail_memory(err);
}

Status read_join(Options *options, char *value, void *field, Error *err) {
    if (options->join_path) {
        return fail_usage(err, "a job has one join; write its result with -o and join that");
    }
    return read_string(options, value, field, err);
}

Status read_left_join(Options *options, char *value, void *field, Error *err) {
    options->is_left_join = true;
    return read_join(options, value, field, err);
}

Status read_join_keys(Options *options, char *value, void *field, Error *err) {
    for (char *item = value, *rest = NULL; item; item = rest) {
        rest = cut_at(item, ',');
        char *const right = cut_at(item, '=');
        JoinKeyOption key;
        TRY(tidy_name(item, &key.left, err));
        key.right = key.left;
        TRY(right ? tidy_name(right, &key.right, err) : OK);
        BUFFER_PUSH(field, key);
    }
    return buffer_check(field, err);
}

Status read_character(Options *options, char *value, void *field, Error *err) {
    if (strlen(value) != 1 || *value == '\n' || *value == '\r' || (uint8_t)*value > 127) {
        return fail_usage(err, "\"%s\" is not one ASCII character",
                          text_excerpt(text_of(value)).text);
    }
    *(char *)field = *value;
    return OK;
}

Status read_separator(Options *options, char *value, void *field, Error *err) {
    static const char *const SPELLINGS[][2] = {
        {"tab", "\t"}, {"\\t", "\t"}, {"space", " "}, {"\\x01", "\x01"}, {"\\001", "\x01"}};
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
        if (strcmp(value, SPELLINGS[i][0]) == 0) {
            *(char *)field = *SPELLINGS[i][1];
            return OK;
        }
    }
    return read_character(options, value, field, err);
}

Status read_quote(Options *options, char *value, void *field, Error *err) {
    options->input.no_quotes = strcmp(value, "none") == 0;
    return options->input.no_quotes ? OK : read_character(options, value, field, err);
}

Status read_decimal(Options *options, char *value, void *field, Error *err) {
    *(char *)field = *value;
    return strcmp(value, ".") == 0 || strcmp(value, ",") == 0
               ? OK
               : fail_usage(err, "the decimal mark is . or , and not \"%s\"", value);
}

Status read_type(Options *options, char *value, void *field, Error *err) {
    char *const type = cut_at(value, '=');
    TypeOption option = {.type = TYPE_DATE};
    if (type && strncmp(type, "date:", strlen("date:")) == 0) {
        option.date_format = type + strlen("date:");
    } else if (type && is_word(type, "number")) {
        option.type = TYPE_NUMBER;
    } else if (type && is_word(type, "text")) {
        option.type = TYPE_TEXT;
    } else if (!type || !is_word(type, "date")) {
        return fail_usage(err, "write COL=number, COL=text, COL=date or COL=date:FORMAT");
    }
    const size_t room = sizeof(CellStyle){0}.date_format;
    if (option.date_format && (!*option.date_format || strlen(option.date_format) >= room)) {
        return fail_usage(err, "a date format has 1 to %zu bytes", room - 1);
    }
    TRY(tidy_name(value, &option.column, err));
    BUFFER_PUSH(field, option);
    return buffer_check(field, err);
}

Status read_null(Options *options, char *value, void *field, Error *err) {
    const char *const after = cut_at(value, '=');
    NullOption option = {.value = after ? after : value};
    TRY(after && *value ? tidy_name(value, &option.column, err) : OK);
    BUFFER_PUSH(field, option);
    return buffer_check(field, err);
}

static Status choose(Choice *choice, Choice wanted, Error *err) {
    if (*choice != CHOICE_AUTO && *choice != wanted) {
        return fail_usage(err, "--header and --no-header rule each other out");
    }
    *choice = wanted;
    return OK;
}

Status read_header(Options *options, char *value, void *field, Error *err) {
    return choose(field, CHOICE_YES, err);
}

Status read_no_header(Options *options, char *value, void *field, Error *err) {
    return choose(field, CHOICE_NO, err);
}

Status read_format(Options *options, char *value, void *field, Error *err) {
    static const char *const NAMES[] = {[FORMAT_TSV] = "tsv",
                                        [FORMAT_CSV] = "csv",
                                        [FORMAT_JSONL] = "jsonl",
                                        [FORMAT_TABLE] = "table",
                                        [FORMAT_HDF5] = "h5"};
    for (uint32_t format = FORMAT_TSV; format < COUNT_OF(NAMES); format++) {
        if (is_word(value, NAMES[format])) {
            *(OutputFormat *)field = (OutputFormat)format;
            return OK;
        }
    }
    return fail_usage(err, "\"%s\" is not one of tsv, csv, jsonl, table and h5", value);
}

Status read_totals_row(Options *options, char *value, void *field, Error *err) {
    const bool skips = is_word(value, "skip");
    *(Choice *)field = skips ? CHOICE_YES : CHOICE_NO;
    return skips || is_word(value, "keep")
               ? OK
               : fail_usage(err, "\"%s\" is neither skip nor keep", value);
}

Status read_bad_rows(Options *options, char *value, void *field, Error *err) {
    options->skips_bad_rows = is_word(value, "skip");
    options->fails_bad_rows = is_word(value, "fail");
    return options->skips_bad_rows || options->fails_bad_rows
               ? OK
               : fail_usage(err, "\"%s\" is neither fail nor skip", value);
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
