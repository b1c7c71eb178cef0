/* Adding the products of two vectors to a total, as summing.h adds values. */
#pragma once

#include "op/group/total.h"

/* Leaves out products that are not finite, and sets no marks. */
void sum_products(Total *total, const uint32_t *ids, const Vector *a, const Vector *b);
