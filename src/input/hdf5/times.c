#include "input/hdf5/times.h"

#include <math.h>

enum { NANO_DIGITS = 9, MICROSECOND = 1000 };

static const double FURTHEST_NANOSECONDS = 3.2e22;

/* The usual case: whole ticks whose times fit 64 bits at the clock's own precision. */
static bool decode_narrow(const Clock *clock, const Vector *ticks, Vector *out) {
    int32_t scale = NANO_DIGITS;
    int64_t tick = clock->tick;
    Int128 epoch = clock->epoch;
    for (; scale > 0 && tick % 10 == 0 && epoch % 10 == 0; scale--) {
        tick /= 10;
        epoch /= 10;
    }
    const int64_t start = (int64_t)epoch;
    const double furthest = FURTHEST_NANOSECONDS / (double)POWERS_OF_TEN[NANO_DIGITS - scale];
    const int64_t limit = furthest < 0x1p63 ? (int64_t)furthest : INT64_MAX;
    bool overflows = start != epoch;
    for (uint32_t i = 0; i < ticks->rows; i++) {
        int64_t time = 0;
        overflows |= __builtin_mul_overflow(ticks->ints[i], tick, &time);
        overflows |= __builtin_add_overflow(time, start, &time);
        overflows |= time > limit || time < -limit;
        out->ints[i] = time;
    }
    out->scale = scale;
    return !overflows;
}

static Int128 real_nanoseconds(double ticks, int64_t tick) {
    const double whole = floor(ticks);
    const int64_t grain = tick < MICROSECOND ? 1 : MICROSECOND;
    const int64_t grains_per_tick = tick / grain;
    return (Int128)whole * tick +
           (Int128)(llrint((ticks - whole) * (double)grains_per_tick) * grain);
}

static Status decode_wide(const Clock *clock, const Vector *ticks, Vector *out, Error *err) {
    TRY(vector_prepare(out, STORE_NUMBER, ticks->rows, err));
    for (uint32_t i = 0; i < ticks->rows; i++) {
        const Number count = vector_number(ticks, i);
        const double rough = count.is_real ? count.real : (double)count.coefficient;
        if (!(fabs(rough * (double)clock->tick) < FURTHEST_NANOSECONDS)) {
            return fail_data(err, "a time is out of range (--type COL=number reads it as stored)");
        }
        const Int128 time =
            clock->epoch + (count.is_real ? real_nanoseconds(count.real, clock->tick)
                                          : count.coefficient * clock->tick);
        out->numbers[i] = number_exact(time, NANO_DIGITS);
    }
    return OK;
}

Status times_decode(const Clock *clock, const Vector *ticks, Vector *out, Error *err) {
    TRY(vector_prepare(out, STORE_INT, ticks->rows, err));
    if (ticks->storage != STORE_INT || !decode_narrow(clock, ticks, out)) {
        TRY(decode_wide(clock, ticks, out, err));
    }
    for (uint32_t i = 0; ticks->missing && i < ticks->rows; i++) {
        if (ticks->missing[i]) {
            vector_set_missing(out, i);
        }
    }
    vector_narrow(out);
    return OK;
}
