#include "input/hdf5/conventions.h"

#include "base/date.h"
#include "input/hdf5/attributes.h"
#include "input/hdf5/types.h"

#define SECOND INT64_C(1000000000)

typedef struct Unit {
    const char *numpy;
    const char *names[4]; /* each may take an s */
    int64_t tick;
} Unit;

static const Unit UNITS[] = {
    {"[ns", {"nanosecond", "nsec", "ns"}, 1},
    {"[us", {"microsecond", "usec", "us"}, 1000},
    {"[ms", {"millisecond", "msec", "ms", "millisec"}, 1000000},
    {"[s", {"second", "sec", "s"}, SECOND},
    {"[m]", {"minute", "min"}, 60 * SECOND},
    {"[h", {"hour", "hr", "h"}, 3600 * SECOND},
    {"[D", {"day", "d"}, SECONDS_PER_DAY *SECOND},
    {"[W", {"week"}, 7 * SECONDS_PER_DAY *SECOND},
};

void conventions_numpy_time(ColumnSpec *column, const char *dtype) {
    static const Number NOT_A_TIME = {.coefficient = INT64_MIN};
    const bool is_duration = strncmp(dtype, "timedelta64", strlen("timedelta64")) == 0;
    if (column->stored_type != TYPE_INT64 ||
        (!is_duration && strncmp(dtype, "datetime64", strlen("datetime64")) != 0)) {
        return;
    }
    int64_t tick = strchr(dtype, '[') ? 0 : 1;
    for (size_t i = 0; i < COUNT_OF(UNITS) && !tick; i++) {
        tick = strstr(dtype, UNITS[i].numpy) ? UNITS[i].tick : 0;
    }
    column->clock = (Clock){.tick = tick, .is_duration = is_duration};
    column->fills = &NOT_A_TIME;
    column->fill_count = 1;
}

static int64_t find_tick(Text word) {
    const Text singular = {word.data,
                           word.size - (word.size > 2 && (word.data[word.size - 1] | 32) == 's')};
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        for (size_t n = 0; n < COUNT_OF(UNITS[i].names) && UNITS[i].names[n]; n++) {
            if (text_equal_folded(singular, text_of(UNITS[i].names[n]))) {
                return UNITS[i].tick;
            }
        }
    }
    return 0;
}

static bool take(const char **at, const char *choices) {
    const bool is_there = **at && strchr(choices, **at);
    *at += is_there;
    return is_there;
}

/* Returns how many digits there were, up to `most`. */
static int32_t take_digits(const char **at, int32_t most, int32_t *value) {
    int32_t count = 0;
    for (*value = 0; count < most && **at >= '0' && **at <= '9'; count++, ++*at) {
        *value = *value * 10 + (**at - '0');
    }
    return count;
}

/* Before October 1582, CF's standard calendar is the Julian one. */
static int64_t epoch_days(Civil day, bool is_proleptic) {
    const int64_t days = date_days(day.year, day.month, day.day);
    if (is_proleptic || days >= date_days(1582, 10, 15)) {
        return days;
    }
    const int32_t year = day.year - (day.month <= 2);
    return days + year / 100 - year / 400 - 2;
}

/* As UDUNITS spells it, with or without padding: 1-1-1 0:0:0.0, 1992-10-8 15:15:42.5 -6:00. */
static bool parse_epoch(const char *at, bool is_proleptic, Int128 *nanoseconds) {
    Civil civil = {.month = 1, .day = 1};
    if (!take_digits(&at, 4, &civil.year) ||
        (take(&at, "-/") && !take_digits(&at, 2, &civil.month)) ||
        (take(&at, "-/") && !take_digits(&at, 2, &civil.day))) {
        return false;
    }
    at += strspn(at, " T_");
    if (take_digits(&at, 2, &civil.hour) && take(&at, ":") && take_digits(&at, 2, &civil.minute) &&
        take(&at, ":") && take_digits(&at, 2, &civil.second) && take(&at, ".")) {
        const int32_t digits = take_digits(&at, 9, &civil.nanosecond);
        civil.nanosecond *= (int32_t)POWERS_OF_TEN[9 - digits];
        at += strspn(at, "0123456789");
    }
    at += strspn(at, " ");
    at += strncmp(at, "UTC", 3) == 0 || strncmp(at, "GMT", 3) == 0 ? 3 : *at == 'Z';
    const int64_t sign = *at == '-' ? -1 : 1;
    int32_t zone_hours = 0;
    int32_t zone_minutes = 0;
    take(&at, "+-");
    take_digits(&at, 2, &zone_hours);
    take(&at, ":");
    take_digits(&at, 2, &zone_minutes);
    if (at[strspn(at, " ")] || civil.month < 1 || civil.month > 12 || civil.day < 1 ||
        civil.day > 31) {
        return false;
    }
    const int64_t minutes =
        (civil.hour - sign * zone_hours) * 60 + civil.minute - sign * zone_minutes;
    const int64_t seconds =
        epoch_days(civil, is_proleptic) * SECONDS_PER_DAY + minutes * 60 + civil.second;
    *nanoseconds = (Int128)seconds * SECOND + civil.nanosecond;
    return true;
}

static Status apply_time(ColumnSpec *column, Error *err) {
    static const char SINCE[] = " since ";
    const char *units = NULL;
    TRY(attribute_text(column->dataset, "units", &units, err));
    const char *const since = strcasestr(units, SINCE);
    const int64_t tick = since ? find_tick(text_trim((Text){units, (size_t)(since - units)})) : 0;
    if (!tick) {
        return OK;
    }
    const char *calendar = NULL;
    TRY(attribute_text(column->dataset, "calendar", &calendar, err));
    const bool is_proleptic = text_equal_folded(text_of(calendar), text_of("proleptic_gregorian"));
    const char *const start = since + strlen(SINCE);
    Clock clock = {.tick = tick};
    if (parse_epoch(start + strspn(start, " "), is_proleptic, &clock.epoch)) {
        const bool is_ours = !*calendar || is_proleptic ||
                             text_equal_folded(text_of(calendar), text_of("standard")) ||
                             text_equal_folded(text_of(calendar), text_of("gregorian"));
        clock.calendar = is_ours ? NULL : calendar;
        column->clock = clock;
    }
    return OK;
}

static Status apply_fills(ColumnSpec *column, bool has_dropped_sign, Error *err) {
    Numbers fill;
    Numbers missing;
    TRY(attribute_numbers(column->dataset, "_FillValue", &fill, err));
    TRY(attribute_numbers(column->dataset, "missing_value", &missing, err));
    const size_t count = fill.count + missing.count;
    Number *const fills = arena_array(&column->dataset->file->arena, count, sizeof *fills);
    if (!fills) {
        return fail_memory(err);
    }
    for (size_t i = 0; i < count; i++) {
        fills[i] = i < fill.count ? fill.items[i] : missing.items[i - fill.count];
        if (has_dropped_sign && fills[i].coefficient < 0) {
            fills[i].coefficient += (Int128)1 << (8 * column->width);
        }
    }
    column->fills = fills;
    column->fill_count = count;
    return OK;
}

static Status apply_packing(ColumnSpec *column, Error *err) {
    Numbers factor;
    Numbers addend;
    TRY(attribute_numbers(column->dataset, "scale_factor", &factor, err));
    TRY(attribute_numbers(column->dataset, "add_offset", &addend, err));
    column->factor = factor.count ? number_to_double(*factor.items) : 1;
    column->addend = addend.count ? number_to_double(*addend.items) : 0;
    column->is_scaled = column->factor != 1 || column->addend != 0;
    /* The attributes' type is that of the unpacked values, unless it would lose stored digits. */
    column->scales_as_float = (factor.is_single || !factor.count) &&
                              (addend.is_single || !addend.count) &&
                              (column->width <= 2 || column->stored_type == TYPE_FLOAT32);
    return OK;
}

Status conventions_apply(ColumnSpec *column, Error *err) {
    if (!column->dataset->has_attributes || column->form == FORM_UNREADABLE) {
        return OK;
    }
    if (column->form != FORM_NUMBER) {
        TRY(attribute_text(column->dataset, "_FillValue", &column->text_fill, err));
        return *column->text_fill
                   ? OK
                   : attribute_text(column->dataset, "missing_value", &column->text_fill, err);
    }
    if (column->members || column->stored_type == TYPE_BOOL) {
        return apply_fills(column, false, err);
    }
    const char *is_unsigned = NULL;
    TRY(attribute_text(column->dataset, "_Unsigned", &is_unsigned, err));
    const Machine stored = column->machine;
    if (text_equal_folded(text_of(is_unsigned), text_of("true"))) {
        types_drop_sign(column);
    }
    TRY(apply_fills(column, column->machine != stored, err));
    TRY(apply_packing(column, err));
    return apply_time(column, err);
}
