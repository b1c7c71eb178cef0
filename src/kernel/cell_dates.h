/* Reads one date per lane. Bytes are XORed with '0' first, which makes digits 0..9. */
#pragma once

#include "base/date.h"
#include "kernel/cell_decimals.h"

/* A date as the digits YYYYMMDD. */
typedef struct Day {
    Lanes digits, size, is_valid;
} Day;

LANES_INLINE Lanes is_between(Lanes value, int64_t least, int64_t most) {
    return lanes_less(lanes_of((uint64_t)(least - 1)), value) &
           lanes_less(value, lanes_of((uint64_t)(most + 1)));
}

/* Puts a zero before a field of one digit, and takes that off `size`. */
LANES_INLINE Lanes pad_field(Lanes bytes, Lanes is_short, Lanes *size) {
    *size += is_short;
    return lanes_choose(is_short, bytes << 8, bytes);
}

LANES_INLINE Lanes second_is_no_digit(Lanes bytes) {
    return lanes_less(lanes_of(0x0900), bytes & 0xff00);
}

LANES_INLINE Lanes are_date_marks(Lanes first, Lanes second) {
    return is_between(first, '-' ^ '0', '/' ^ '0') & lanes_equal(first, second);
}

LANES_INLINE Day read_year_first(const Lanes *words, Lanes size) {
    Day day = {.size = lanes_of(10)};
    const Lanes rest = words[0] >> 40 | words[1] << 24;
    const Lanes month = pad_field(rest, second_is_no_digit(rest), &day.size);
    const Lanes is_short = second_is_no_digit(month >> 24) | lanes_less(size, day.size);
    const Lanes date = pad_field(month >> 24, is_short, &day.size);
    day.digits = (words[0] & 0xffffffff) | (month & 0xffff) << 32 | date << 48;
    day.is_valid = are_date_marks(words[0] >> 32 & 0xff, month >> 16 & 0xff);
    return day;
}

LANES_INLINE Day read_year_last(const Lanes *words, DateOrder order) {
    Day day = {.size = lanes_of(10)};
    const Lanes first = pad_field(words[0], second_is_no_digit(words[0]), &day.size);
    const Lanes second = pad_field(first >> 24, second_is_no_digit(first >> 24), &day.size);
    const Lanes year = window(words, 2, (day.size - 4) << 3) & 0xffffffff;
    const Lanes month = order == DATE_DAY_FIRST ? second : first;
    const Lanes date = order == DATE_DAY_FIRST ? first : second;
    day.digits = year | (month & 0xffff) << 32 | date << 48;
    day.is_valid = are_date_marks(first >> 16 & 0xff, second >> 16 & 0xff);
    return day;
}

/* The midnight of a day, in seconds. The 29th of February is left to the scalar parser. */
LANES_INLINE Reading read_midnight(Day day) {
    /* Years run from March, and from 400 years before year 0. */
    const uint64_t days_to_1970 = 146097 + 719468 + 1;
    const uint64_t days_past_28 = 0x3bbeecc; /* two bits a month */
    const Lanes pairs = lanes_pairs(day.digits);
    const Lanes month = pairs >> 32 & 0xff;
    const Lanes date = pairs >> 48;
    const Lanes is_early = lanes_less(month, lanes_of(3));
    const Lanes year = lanes_times(pairs & 0xff, 100) + (pairs >> 16 & 0xff) + 400 + is_early;
    const Lanes century = lanes_times(year, 5243) >> 19;
    const Lanes before_month = (lanes_times(month + (is_early & 12), 979) - 2919) >> 5;
    const Lanes days =
        (lanes_times(year, 1461) >> 2) - century + (century >> 2) + before_month + date;
    const Lanes longest = 28 + (lanes_right(lanes_of(days_past_28), month << 1) & 3);
    return (Reading){.value = lanes_times(days, SECONDS_PER_DAY) - days_to_1970 * SECONDS_PER_DAY,
                     .is_valid = day.is_valid &
                                 lanes_is(lanes_bytes_above(day.digits, EACH_BYTE(9)), 0) &
                                 is_between(month, 1, 12) & lanes_less(lanes_of(0), date) &
                                 ~lanes_less(longest, date)};
}

/* HH:MM:SS in seconds. */
LANES_INLINE Reading read_clock(Lanes bytes, int64_t last_hour) {
    const Lanes digits = bytes ^ 0x00000a00000a0000;
    const Lanes pairs = lanes_pairs(digits);
    const Lanes hour = pairs & 0xff;
    const Lanes minute = lanes_pairs(digits >> 24) & 0xff;
    return (Reading){.value = lanes_times(hour, 3600) + lanes_times(minute, 60) + (pairs >> 48),
                     .is_valid = lanes_is(lanes_bytes_above(digits, 0x0905000905000909), 0) &
                                 lanes_less(hour, lanes_of((uint64_t)last_hour + 1))};
}

/* Takes a final Z or +HH:MM out of the time, and off `size`. */
LANES_INLINE void take_zone(const Lanes *words, Lanes *size, Reading *time) {
    const Lanes last = window(words, LANE_WORDS, (*size - 8) << 3);
    const Lanes is_west = byte_is(last, 2, '-');
    const Reading offset = read_clock(last >> 24 | (uint64_t)(':' ^ '0') << 40, 15);
    const Lanes has_offset = (is_west | byte_is(last, 2, '+')) & offset.is_valid;
    time->value -= ((offset.value ^ is_west) - is_west) & has_offset;
    *size += byte_is(last, 7, 'Z') - (has_offset & 6);
}

/* Adds the time that follows the day. */
LANES_INLINE Reading add_time(Reading date, const Lanes *words, Lanes day_size, Lanes size) {
    const Lanes at = (day_size - 8) << 3;
    const Lanes gap = lanes_right(words[1], at);
    Reading time = read_clock(window(words + 1, 2, at + 8), 23);
    time.is_valid &= (byte_is(gap, 0, 'T') | byte_is(gap, 0, ' ')) &
                     lanes_less(size, lanes_of(8 * LANE_WORDS + 1));
    take_zone(words, &size, &time);

    const Lanes left = size - day_size - 9;
    const Lanes tail = window(words + 2, 2, at + 8);
    const Lanes digits = (tail & ~lanes_left(lanes_of(UINT64_MAX), left << 3)) >> 8 << 16;
    const Lanes has_fraction = is_between(left, 2, 7) & byte_is(tail, 0, '.') &
                               lanes_is(lanes_bytes_above(digits, EACH_BYTE(9)), 0);
    const Lanes seconds = date.value + time.value;
    return (Reading){
        .value =
            lanes_choose(has_fraction, seconds * 1000000 + lanes_eight_digits(digits), seconds),
        .decimals = has_fraction & 6,
        .is_valid = date.is_valid & time.is_valid & (has_fraction | lanes_is(left, 0))};
}

LANES_INLINE Reading read_date(const char *const *texts, Lanes size, DateOrder order,
                               bool may_have_time) {
    Lanes words[LANE_WORDS];
    load_digits(texts, may_have_time ? LANE_WORDS : 2, words);
    const Day day =
        order == DATE_ORDER_UNKNOWN ? read_year_first(words, size) : read_year_last(words, order);
    const Lanes is_day = lanes_equal(size, day.size);
    Reading date = read_midnight(day);
    if (!may_have_time) {
        date.is_valid &= is_day;
        return date;
    }
    const Reading time = add_time(date, words, day.size, size);
    return (Reading){.value = lanes_choose(is_day, date.value, time.value),
                     .decimals = time.decimals & ~is_day,
                     .is_valid = lanes_choose(is_day, date.is_valid, time.is_valid)};
}
