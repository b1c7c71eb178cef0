/* --null: values that stand for a missing one. */
#pragma once

#include "job/frame.h"

/* `values` less those of a SLOT_NULLED slot. Text matches as typed, and numbers and dates also by
 * value, so that 99 matches 99.0. */
Status nulls_apply(Isa isa, const Slot *slot, const CellStyle *style, const Vector *values,
                   Vector *scratch, Vector *out, Error *err);
