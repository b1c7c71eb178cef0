/* Any number of up to 35 digits as two words, with nothing lost and no order kept. Floats that were
 * saved as text need this: their decimals differ too much in scale for codes of one word. */
#pragma once

#include "base/vector.h"

/* False if a value has too many digits. */
bool spell_numbers(const Vector *values, int64_t *lows, int64_t *highs);
Status spelled_numbers_read(const int64_t *lows, const int64_t *highs, uint32_t count, Vector *out,
                            Error *err);
