/* Reads each option's value into Options. `value` lives in the options' arena and may be cut up;
 * `field` is the member that the option table names. */
#pragma once

#include "job/options.h"

typedef Status ValueReader(Options *options, char *value, void *field, Error *err);

ValueReader read_flag, read_string, read_count, read_positive_count, read_size, read_skew;
ValueReader read_names, read_order, read_aggregates, read_let, read_condition;
ValueReader read_join, read_left_join, read_join_keys;
ValueReader read_separator, read_character, read_quote, read_decimal, read_type, read_null;
ValueReader read_header, read_no_header, read_totals_row, read_format, read_bad_rows;
