#include "input/cutoff.h"

#include <math.h>

/* Rounds outwards: a row that passes without need costs only time. */
static int64_t integer_bound(Number bound, bool is_low) {
    const double real = is_low ? floor(bound.real) : ceil(bound.real);
    const Int128 whole = bound.is_real ? (Int128)fmax(-0x1p64, fmin(real, 0x1p64))
                                       : bound.coefficient / WIDE_POWERS_OF_TEN[bound.scale];
    return whole > INT64_MAX ? INT64_MAX : whole < INT64_MIN ? INT64_MIN : (int64_t)whole;
}

bool cutoff_interval(Machine machine, const Cutoff *cutoff, Interval *interval) {
    if (machine == MACHINE_U64 || machine == MACHINE_F16) {
        return false;
    }
    if (machine > MACHINE_F16) {
        const double bound = number_to_double(cutoff->bound);
        interval->reals.low = cutoff->descending ? bound : -INFINITY;
        interval->reals.high = cutoff->descending ? INFINITY : bound;
        return !isnan(bound);
    }
    const bool is_signed = machine < MACHINE_U8;
    const uint32_t bits = 8 * (uint32_t)machine_width(machine) - is_signed;
    const int64_t most = (int64_t)((UINT64_C(1) << bits) - 1);
    const int64_t least = is_signed ? -most - 1 : 0;
    const int64_t bound = integer_bound(cutoff->bound, cutoff->descending);
    const int64_t clamped = bound < least ? least : bound > most ? most : bound;
    interval->ints.low = cutoff->descending ? clamped : least;
    interval->ints.high = cutoff->descending ? most : clamped;
    return true;
}
