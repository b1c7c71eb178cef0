/* Counts of ticks, as dates or as seconds. */
#pragma once

#include "input/hdf5/spec.h"

/* Fractions of a tick are rounded to microseconds. Fails a million years from now. */
Status times_decode(const Clock *clock, const Vector *ticks, Vector *out, Error *err);
