#include "op/screen.h"

#include "base/ordered.h"
#include "kernel/select.h"
#include "op/narrow.h"
#include "op/sort_key.h"

#include <math.h>

void screen_set_bound(Screen *screen, Text key) {
    const RankKey first = screen->spec->keys[0];
    screen->has_bound = first.is_text
                            ? sort_key_read_prefix(key.data, first.descending, &screen->text_bound)
                            : sort_key_read_number(key.data, first.descending, &screen->bound);
    screen->has_floor = false;
}

/* A later row that only equals the bound loses, unless another key or --ties may save it. */
static bool passes(const Screen *screen, Number value) {
    const RankSpec *const spec = screen->spec;
    const int order = number_compare(value, screen->bound);
    return order ? (order > 0) == spec->keys[0].descending : spec->ties || spec->key_count > 1;
}

static Int128 clamp_score(Int128 score) {
    return score < INT64_MIN ? INT64_MIN : score > INT64_MAX ? (Int128)INT64_MAX + 1 : score;
}

/* One more than INT64_MAX if no integer passes. */
static Int128 int_floor(const Screen *screen, int32_t scale, int64_t flip) {
    const double scaled = number_to_double(screen->bound) * (double)POWERS_OF_TEN[scale];
    const double guess = fmax(fmin(flip ? -scaled : scaled, 0x1p64), -0x1p64);
    const Int128 error = 3 + (Int128)(fabs(guess) * 0x1p-50);
    Int128 low = clamp_score((Int128)guess - error);
    for (Int128 high = clamp_score((Int128)guess + error); low < high;) {
        const Int128 middle = low + (high - low) / 2;
        if (passes(screen, number_exact((int64_t)middle ^ flip, scale))) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

static Int128 real_floor(const Screen *screen, int64_t flip) {
    const double nearest = number_to_double(screen->bound);
    return (ordered_real(nearest) ^ flip) + !passes(screen, number_real(nearest));
}

static uint32_t select_numbers(const Screen *screen, const Vector *key, uint32_t count,
                               uint32_t *rows) {
    uint32_t passed = 0;
    for (uint32_t row = 0; row < count; row++) {
        const Number value = key->numbers[row];
        rows[passed] = row;
        passed += !vector_is_missing(key, row) && !(value.is_real && isnan(value.real)) &&
                  passes(screen, value);
    }
    return passed;
}

static uint32_t select_by_bound(Screen *screen, const Vector *key, uint32_t count, uint32_t *rows) {
    const SelectKernels *const kernels = select_kernels(screen->isa);
    const int64_t flip = screen->spec->keys[0].descending ? 0 : -1;
    if (key->storage == STORE_TEXT) {
        const UInt128 floor = flip ? ~screen->text_bound : screen->text_bound;
        return kernels->texts(key->texts, key->sizes, count, flip, floor, rows);
    }
    if (key->storage == STORE_NUMBER) {
        return select_numbers(screen, key, count, rows);
    }
    if (!screen->has_floor || screen->storage != key->storage || screen->scale != key->scale) {
        screen->has_floor = true;
        screen->storage = key->storage;
        screen->scale = key->scale;
        screen->floor = key->storage == STORE_INT ? int_floor(screen, key->scale, flip)
                                                  : real_floor(screen, flip);
    }
    if (screen->floor > INT64_MAX) {
        return 0;
    }
    const int64_t floor = (int64_t)screen->floor;
    return key->storage == STORE_INT
               ? kernels->ints(key->ints, key->missing, count, flip, floor, rows)
               : kernels->reals(key->reals, key->missing, count, flip, floor, rows);
}

uint32_t screen_rows(Screen *screen, Batch keys, uint32_t *rows) {
    const uint32_t count = screen->has_bound
                               ? select_by_bound(screen, keys.columns[0], keys.rows, rows)
                               : list_all_rows(rows, keys.rows);
    return narrow_rows(screen->spec, screen->isa, keys, rows, count);
}
