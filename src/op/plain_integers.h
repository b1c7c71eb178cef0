/* Text keys of up to 16 digits with no leading zero. Each is the one such spelling of its value, so
 * a column of them can be ordered and grouped as integers. An empty key counts as one. */
#pragma once

#include "base/vector.h"

bool is_plain_integer(Text padded);
bool are_plain_integers(const Vector *texts);
/* Empty keys become missing. */
Status read_plain_integers(Vector *integers, const Vector *texts, Error *err);
