/* Adding whole vectors to totals. Row i goes to group ids[i], or to group 0 when `ids` is NULL.
 * total_check() says afterwards whether memory ran out. */
#pragma once

#include "op/group/total.h"

void sum_values(Total *total, const uint32_t *ids, const Vector *values);
/* Call it after sum_values(), before the total is read or cleared. */
void sum_settle(Total *total);
/* Adds 1 for every row. */
void sum_rows(Total *total, const uint32_t *ids, uint32_t rows);
/* Adds 1 for every row that is missing, or that is not. */
void sum_presence(Total *total, const uint32_t *ids, const Vector *values, bool counts_missing);
