/* The spellings of dates. */
#include "base/cell.h"
#include "base/cell_cursor.h"
#include "base/date.h"

#include <locale.h>
#include <time.h>

/* Takes a run of up to nine digits, and gives its length. */
static inline int32_t take_field(Cursor *cursor, int32_t *value) {
    int32_t count = 0;
    int32_t sum = 0;
    for (; count < 9 && is_digit(cursor_peek(cursor)); count++) {
        sum = sum * 10 + (*cursor->at++ - '0');
    }
    *value = sum;
    return count;
}

static inline bool take_short_field(Cursor *cursor, int32_t *value) {
    const int32_t count = take_field(cursor, value);
    return count == 1 || count == 2;
}

static inline bool take_year(Cursor *cursor, bool may_be_short, int32_t *year) {
    const int32_t count = take_field(cursor, year);
    if (count == 2) {
        *year += *year < 69 ? 2000 : 1900;
    }
    return count == 4 || (count == 2 && may_be_short);
}

/* Takes one of `names`, whole or as its first three letters. Its position from 1, or 0. */
static inline int32_t take_name(Cursor *cursor, const char (*names)[10], int32_t count) {
    if (cursor_left(cursor) < 3) {
        return 0;
    }
    const uint8_t *const at = (const uint8_t *)cursor->at;
    const uint64_t start = at[0] | at[1] << 8 | at[2] << 16 | 0x202020;
    int32_t found = 0;
    /* No early exit, which the processor would mispredict. */
#pragma GCC unroll 12
    for (int32_t i = 0; i < count; i++) {
        found += ((load_u64(names[i]) & 0xffffff) == start) * (i + 1);
    }
    cursor->at += found ? 3 : 0;
    if (found && is_letter(cursor_peek(cursor))) {
        cursor_take_word(cursor, names[found - 1] + 3);
    }
    return found;
}

static inline bool take_month_name(Cursor *cursor, int32_t *month) {
    static const char NAMES[12][10] = {"january",   "february", "march",    "april",
                                       "may",       "june",     "july",     "august",
                                       "september", "october",  "november", "december"};
    const char *const start = cursor->at;
    *month = take_name(cursor, NAMES, 12);
    if (is_letter(cursor_peek(cursor)) && *month == 9 && cursor->at == start + 3) {
        cursor_take_word(cursor, "t");
    }
    return *month != 0;
}

static void skip_weekday(Cursor *cursor) {
    static const char NAMES[7][10] = {"monday", "tuesday",  "wednesday", "thursday",
                                      "friday", "saturday", "sunday"};
    if (take_name(cursor, NAMES, 7)) {
        cursor_take(cursor, ',');
        cursor_take_spaces(cursor);
    }
}

static inline void skip_ordinal(Cursor *cursor) {
    static const char ENDINGS[4][3] = {"st", "nd", "rd", "th"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS) && is_letter(cursor_peek(cursor)); i++) {
        if (cursor_take_word(cursor, ENDINGS[i])) {
            return;
        }
    }
}

/* What stands between the parts of a date that has a month's name. */
static inline bool take_gap(Cursor *cursor) {
    if (cursor_take(cursor, '-') || cursor_take(cursor, '/')) {
        return true;
    }
    const bool has_mark = cursor_take(cursor, '.') || cursor_take(cursor, ',');
    return cursor_take_spaces(cursor) || has_mark;
}

/* Jan 31, 2024 */
static inline bool take_name_first(Cursor *cursor, Civil *civil) {
    if (!take_month_name(cursor, &civil->month) || !take_gap(cursor) ||
        !take_short_field(cursor, &civil->day)) {
        return false;
    }
    skip_ordinal(cursor);
    return take_gap(cursor) && take_year(cursor, true, &civil->year);
}

/* The rest of 17-DEC-80, 31st January 2024 or 31JAN2024. */
static inline bool take_name_second(Cursor *cursor, Civil *civil) {
    skip_ordinal(cursor);
    const bool has_gaps = take_gap(cursor);
    return take_month_name(cursor, &civil->month) && take_gap(cursor) == has_gaps &&
           take_year(cursor, true, &civil->year);
}

/* The rest of 31/01/2024 or 1/31/24. A short year would make dates of versions such as 1.2.10, and
 * in 24-01-31 it could as well be the first part. */
static inline bool take_year_last(Cursor *cursor, char mark, int32_t first, bool is_padded,
                                  DateOrder order, Civil *civil) {
    int32_t second = 0;
    const int32_t count = take_field(cursor, &second);
    const bool may_be_short = mark == '/' || (mark == '.' && is_padded && count == 2);
    civil->day = order == DATE_DAY_FIRST ? first : second;
    civil->month = order == DATE_DAY_FIRST ? second : first;
    return order != DATE_ORDER_UNKNOWN && count <= 2 && cursor_take(cursor, mark) &&
           take_year(cursor, may_be_short, &civil->year);
}

static inline bool take_day(Cursor *cursor, DateOrder order, Civil *civil) {
    if (!is_digit(cursor_peek(cursor))) {
        skip_weekday(cursor);
    }
    int32_t first = 0;
    const int32_t count = take_field(cursor, &first);
    if (count == 0) {
        return take_name_first(cursor, civil);
    }
    const char mark = cursor_peek(cursor);
    const bool has_mark = mark == '-' || mark == '/' || mark == '.';
    if (count == 4 && has_mark) {
        cursor->at++;
        civil->year = first;
        return (is_digit(cursor_peek(cursor)) ? take_short_field(cursor, &civil->month)
                                              : take_month_name(cursor, &civil->month)) &&
               cursor_take(cursor, mark) && take_short_field(cursor, &civil->day);
    }
    if (count > 2) {
        return false;
    }
    if (has_mark && cursor_left(cursor) > 1 && is_digit(cursor->at[1])) {
        cursor->at++;
        return take_year_last(cursor, mark, first, count == 2, order, civil);
    }
    civil->day = first;
    return take_name_second(cursor, civil);
}

static inline bool take_seconds(Cursor *cursor, Civil *civil) {
    if (take_field(cursor, &civil->second) != 2) {
        return false;
    }
    if (!cursor_take(cursor, '.') && !cursor_take(cursor, ',')) {
        return true;
    }
    const int32_t count = take_field(cursor, &civil->nanosecond);
    civil->nanosecond *= (int32_t)POWERS_OF_TEN[9 - count];
    while (cursor_take(cursor, '0')) {
    }
    return count > 0;
}

static inline bool take_time(Cursor *cursor, Civil *civil) {
    if (!take_short_field(cursor, &civil->hour) || !cursor_take(cursor, ':') ||
        take_field(cursor, &civil->minute) != 2 ||
        (cursor_take(cursor, ':') && !take_seconds(cursor, civil))) {
        return false;
    }
    Cursor ahead = *cursor;
    cursor_take_spaces(&ahead);
    const bool is_afternoon = cursor_take_word(&ahead, "pm");
    if (is_afternoon || cursor_take_word(&ahead, "am")) {
        if (civil->hour < 1 || civil->hour > 12) {
            return false;
        }
        civil->hour = civil->hour % 12 + (is_afternoon ? 12 : 0);
        *cursor = ahead;
    }
    if (civil->hour == 24) {
        return !(civil->minute | civil->second | civil->nanosecond);
    }
    /* A leap second counts as the one after it, as in POSIX time. */
    return civil->hour < 24 && civil->minute < 60 && civil->second < 60 + (civil->minute == 59);
}

/* Z, UTC, GMT, or an offset such as +02, -0330 or +05:30, which is taken out of the time. */
static inline bool take_zone(Cursor *cursor, Civil *civil) {
    cursor_take_spaces(cursor);
    if (cursor_take_word(cursor, "z")) {
        return true;
    }
    const bool is_named = cursor_take_word(cursor, "utc") || cursor_take_word(cursor, "gmt");
    const bool is_west = cursor_take(cursor, '-');
    if (!is_west && !cursor_take(cursor, '+')) {
        return is_named;
    }
    int32_t hours = 0;
    int32_t minutes = 0;
    const int32_t count = take_field(cursor, &hours);
    if (count == 4) {
        minutes = hours % 100;
        hours /= 100;
    } else if (count != 2 || (cursor_take(cursor, ':') && take_field(cursor, &minutes) != 2)) {
        return false;
    }
    civil->minute += (hours * 60 + minutes) * (is_west ? 1 : -1);
    return hours <= 15 && minutes < 60;
}

static inline bool take_time_mark(Cursor *cursor) {
    if (cursor_take_word(cursor, "t") || cursor_take(cursor, ':')) {
        return true;
    }
    cursor_take(cursor, ',');
    return cursor_take_spaces(cursor);
}

static inline bool to_seconds(const Civil *civil, Number *seconds) {
    if (!date_exists(civil->year, civil->month, civil->day)) {
        return false;
    }
    *seconds = date_from_civil(*civil);
    return true;
}

static inline bool read_built_in(Text cell, DateOrder order, Number *seconds) {
    Cursor cursor = cursor_of(cell);
    Civil civil = {0};
    if (!take_day(&cursor, order, &civil)) {
        return false;
    }
    if (cursor.at < cursor.end && !(take_time_mark(&cursor) && take_time(&cursor, &civil))) {
        return false;
    }
    if (cursor.at < cursor.end && !take_zone(&cursor, &civil)) {
        return false;
    }
    return cursor.at == cursor.end && to_seconds(&civil, seconds);
}

static bool read_by_format(Text cell, const char *format, Number *seconds) {
    char text[128];
    if (cell.size >= sizeof text) {
        return false;
    }
    memcpy(text, cell.data, cell.size);
    text[cell.size] = '\0';
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        return false;
    }
    struct tm time = {.tm_year = 70, .tm_mday = 1};
    const locale_t callers = uselocale(plain);
    const char *const end = strptime(text, format, &time);
    uselocale(callers);
    freelocale(plain);
    if (end != text + cell.size || time.tm_year > INT32_MAX - 1900) {
        return false;
    }
    const Civil civil = {.year = time.tm_year + 1900,
                         .month = time.tm_mon + 1,
                         .day = time.tm_mday,
                         .hour = time.tm_hour,
                         .minute = time.tm_min,
                         .second = time.tm_sec - (int32_t)time.tm_gmtoff};
    return to_seconds(&civil, seconds);
}

bool cell_to_date(Text cell, const CellStyle *style, Number *seconds) {
    if (style->date_format[0]) {
        return !cell_is_missing(cell) && read_by_format(cell, style->date_format, seconds);
    }
    return cell.size > 0 && read_built_in(cell, style->date_order, seconds);
}
