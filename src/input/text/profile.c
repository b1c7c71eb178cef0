#include "input/text/profile.h"

#include "base/cell.h"
#include "base/date.h"

#include <stdio.h>

static void remember(Text *first, Text cell) {
    *first = first->size ? *first : cell;
}

static void count_unit(Profile *profile, Text sign) {
    for (uint32_t i = 0; i < PROFILE_UNITS; i++) {
        remember(&profile->units[i].sign, sign);
        if (text_equal(profile->units[i].sign, sign)) {
            profile->units[i].count++;
            return;
        }
    }
}

static bool add_number(Profile *profile, Text cell) {
    const Text unit = cell_unit(cell);
    CellStyle style = {.grouped = true};
    if (unit.size) {
        memcpy(style.unit, unit.data, min_u64(unit.size, sizeof style.unit - 1));
    }
    const bool has_comma = memchr(cell.data, ',', cell.size);
    const bool has_mark = has_comma || memchr(cell.data, '.', cell.size);
    Number number;
    const bool with_point = cell_to_number(cell, &style, &number);
    style.decimal_comma = true;
    const bool with_comma = has_mark && cell_to_number(cell, &style, &number);
    if (!with_point && !with_comma) {
        return false;
    }
    if (with_point && with_comma) {
        remember(has_comma ? &profile->unsure_comma : &profile->unsure_point, cell);
    } else if (has_mark) {
        profile->decimal_points += with_point;
        profile->decimal_commas += with_comma;
    }
    if (unit.size) {
        count_unit(profile, unit);
    }
    return true;
}

static int32_t two_digits(const char *text) {
    return is_digit(text[0]) && is_digit(text[1]) ? (text[0] - '0') * 10 + text[1] - '0' : -1;
}

/* For a date in digits that ends in its year, or seems to. */
static void try_year_first(ShortDates *dates, Text cell) {
    const size_t day_at = cell.size > 4 && is_digit(cell.data[4]) ? 6 : 5;
    const size_t end = day_at + 2;
    if (cell.size < end || (cell.size > end && is_digit(cell.data[end]))) {
        dates->has_misfit = true;
        return;
    }
    const int32_t year = two_digits(cell.data);
    const int32_t month = day_at == 6 ? two_digits(cell.data + 3) : cell.data[3] - '0';
    const int32_t day = two_digits(cell.data + day_at);
    if (year < 0 || !date_exists(2000 + year, month, day)) {
        dates->has_misfit = true;
        return;
    }
    remember(&dates->first, cell);
    dates->has_inner_day |= day > 1 && date_exists(2000 + year, month, day + 1);
    dates->years |= 1U << year;
    dates->days |= 1U << day;
}

static bool add_date(Profile *profile, Text cell, const char *format) {
    CellStyle style = {0};
    Number seconds;
    if (format) {
        snprintf(style.date_format, sizeof style.date_format, "%s", format);
        return cell_to_date(cell, &style, &seconds);
    }
    if (cell_to_date(cell, &style, &seconds)) {
        return true;
    }
    style.date_order = DATE_DAY_FIRST;
    const bool day_first = cell_to_date(cell, &style, &seconds);
    style.date_order = DATE_MONTH_FIRST;
    const bool month_first = cell_to_date(cell, &style, &seconds);
    if (day_first && month_first) {
        remember(&profile->unsure_date, cell);
    } else {
        profile->day_first += day_first;
        profile->month_first += month_first;
    }
    if (day_first || month_first) {
        try_year_first(&profile->short_dates, cell);
    }
    return day_first || month_first;
}

static bool begins_like_number(Text cell) {
    const size_t sign = cell.data[0] == '-' || cell.data[0] == '+';
    return sign < cell.size && is_digit(cell.data[sign]);
}

void profile_add(Profile *profile, Text cell, const char *date_format) {
    size_t digits = 0;
    for (size_t i = 0; i < cell.size; i++) {
        digits += is_digit(cell.data[i]);
    }
    if (digits == 0 && cell_is_missing(cell)) {
        return;
    }
    Number number;
    const bool is_number =
        digits == cell.size ||
        (digits ? add_number(profile, cell) : cell_to_number(cell, &(CellStyle){0}, &number));
    const bool is_date =
        digits && (!is_number || date_format) && add_date(profile, cell, date_format);
    profile->present++;
    profile->numbers += is_number && !is_date;
    profile->dates += is_date;
    if (is_number || begins_like_number(cell)) {
        profile->begin_like_numbers++;
        remember(&profile->like_number, is_number ? (Text){0} : cell);
    }
}

Type profile_type(const Profile *profile) {
    if (2 * profile->numbers >= profile->present) {
        return TYPE_NUMBER;
    }
    return 2 * profile->dates >= profile->present ? TYPE_DATE : TYPE_TEXT;
}

/* Days vary more than years do, unless they all begin or end a month. */
bool profile_may_begin_with_year(const Profile *profile) {
    const ShortDates *const dates = &profile->short_dates;
    return dates->first.size && !dates->has_misfit &&
           (!dates->has_inner_day ||
            __builtin_popcount(dates->days) >= __builtin_popcount(dates->years));
}

Text profile_unit(const Profile *profile) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < PROFILE_UNITS; i++) {
        best = profile->units[i].count > profile->units[best].count ? i : best;
    }
    return profile->units[best].sign;
}

Type profile_cell_type(Text cell) {
    Profile profile = {0};
    profile_add(&profile, cell, NULL);
    return profile.present ? profile_type(&profile) : TYPE_TEXT;
}
