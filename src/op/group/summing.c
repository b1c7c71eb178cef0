#include "op/group/summing.h"

#include "op/group/terms.h"

#include <math.h>
#include <stdlib.h>

enum {
    PENDING_GROUPS = 2048,
    PENDING_ROWS = 1 << (62 - HALF_BITS),
    PENDING_HEADROOM = 5, /* bits, for values larger than those of the first strip */
    PENDING_EXPONENT_MAX = 800
};

void sum_settle(Total *total) {
    Pending *const pending = &total->pending;
    Halves *const sums = (Halves *)pending->sums.bytes;
    for (uint32_t id = 0; id < pending->groups; id++) {
        const Int128 sum = sums[id].high * ((Int128)1 << HALF_BITS) + sums[id].low;
        add_term(total, id, (Term){wide_magnitude(sum), sum < 0, pending->exponent, 0});
        sums[id] = (Halves){0, 0};
    }
    pending->groups = pending->rows = 0;
}

/* Returns how many values, from the first on, went into the pending sums. */
static uint32_t add_pending(Total *total, const uint32_t *ids, const double *reals,
                            uint32_t count) {
    Pending *const pending = &total->pending;
    if (!ids || total->groups > PENDING_GROUPS) {
        return 0;
    }
    if (pending->rows + count > PENDING_ROWS) {
        sum_settle(total);
    }
    if (!pending->rows) {
        const int32_t largest = (int32_t)total->kernels->exponents(reals, count).high;
        if (abs(largest) > PENDING_EXPONENT_MAX) {
            return 0;
        }
        pending->exponent = largest + PENDING_HEADROOM - 2 * HALF_BITS;
    }
    pending->rows += count;
    Error unused;
    if (slab_reserve(&pending->sums, total->groups * sizeof(Halves), &unused) != OK) {
        total->failed = true;
        return 0;
    }
    pending->groups = total->groups;
    return total->kernels->add_halves_by_id((Halves *)pending->sums.bytes, ids, reals, count,
                                            pending->exponent);
}

static inline uint8_t marks_of(Number number) {
    if (!number.is_real) {
        return MARK_VALUE;
    }
    return MARK_VALUE | MARK_REAL | (number.real < INFINITY ? 0 : MARK_PLUS_INFINITY) |
           (number.real > -INFINITY ? 0 : MARK_MINUS_INFINITY);
}

static void mark_each(Total *total, const uint32_t *ids, const Vector *values) {
    uint8_t *const marks = (uint8_t *)total->marks.bytes;
    for (uint32_t row = 0; row < values->rows; row++) {
        if (!vector_is_missing(values, row)) {
            marks[id_at(ids, row)] |= marks_of(vector_number(values, row));
        }
    }
}

static void mark_alike(Total *total, const uint32_t *ids, const Vector *values) {
    const bool is_real = values->storage == STORE_REAL;
    const uint8_t mark = is_real ? MARK_VALUE | MARK_REAL : MARK_VALUE;
    uint32_t *const marked = &total->marked_groups[is_real];
    while (*marked < total->groups && (total_marks(total, *marked) & mark) == mark) {
        ++*marked;
    }
    uint8_t *const marks = (uint8_t *)total->marks.bytes;
    const uint8_t *const missing = values->missing;
    const uint32_t first = *marked;
    uint32_t unmarked[BATCH_ROWS];
    uint32_t count = 0;
    for (uint32_t row = 0, end = first < total->groups ? values->rows : 0; row < end; row++) {
        unmarked[count] = id_at(ids, row);
        count += (id_at(ids, row) >= first) & !(missing && missing[row]);
    }
    for (uint32_t i = 0; i < count; i++) {
        marks[unmarked[i]] |= mark;
    }
}

/* The doubles among a strip of numbers are set aside and added together. */
static void add_numbers(Total *total, const uint32_t *ids, const Vector *values, uint32_t first,
                        uint32_t end) {
    _Alignas(64) double reals[STRIP_ROWS];
    uint32_t real_ids[STRIP_ROWS];
    uint32_t real_count = 0;
    int64_t *planes[NUMBER_DIGITS + 1] = {0}; /* by scale, once used */
    uint8_t *const marks = (uint8_t *)total->marks.bytes;
    const uint8_t *const missing = values->missing;
    const Number *number = values->numbers + first;
    for (uint32_t row = first; row < end; row++, number++) {
        const uint32_t id = id_at(ids, row);
        const int64_t limb = (int64_t)number->coefficient;
        int64_t sum = 0;
        if (number->is_real) {
            marks[id] |= marks_of(*number);
            real_ids[real_count] = id;
            reals[real_count++] = number->real;
            continue;
        }
        marks[id] |= missing && missing[row] ? 0 : MARK_VALUE;
        int64_t *const sums = planes[number->scale];
        if (limb != number->coefficient) {
            add_term(total, id, term_of(*number));
        } else if (sums && !__builtin_add_overflow(sums[id], limb, &sum)) {
            sums[id] = sum;
        } else if (limb) {
            total_add_limb(total, id, number->scale, 0, limb);
            planes[number->scale] = total_plane(total, number->scale, 0);
        }
    }
    if (real_count) {
        add_reals(total, ids ? real_ids : NULL, reals, real_count, 0);
    }
}

void sum_values(Total *total, const uint32_t *ids, const Vector *values) {
    if (values->storage == STORE_NUMBER) {
        for (uint32_t row = 0; row < values->rows; row += STRIP_ROWS) {
            add_numbers(total, ids, values, row, (uint32_t)min_u64(row + STRIP_ROWS, values->rows));
        }
        return;
    }
    bool are_finite = true;
    if (values->storage == STORE_INT) {
        add_limbs(total, ids, values->ints, values->rows, values->scale, 0);
    } else {
        for (uint32_t row = 0; row < values->rows; row += STRIP_ROWS) {
            const uint32_t count = (uint32_t)min_u64(STRIP_ROWS, values->rows - row);
            const uint32_t added =
                add_pending(total, ids_from(ids, row), values->reals + row, count);
            are_finite &=
                added == count || add_reals(total, ids_from(ids, row + added),
                                            values->reals + row + added, count - added, 0);
        }
    }
    if (are_finite) {
        mark_alike(total, ids, values);
    } else {
        mark_each(total, ids, values);
    }
}

void sum_rows(Total *total, const uint32_t *ids, uint32_t rows) {
    int64_t *const counts = total_plane(total, 0, 0);
    if (counts && ids) {
        fetch_ahead(total, counts, ids, rows);
        total->kernels->count_by_id(counts, ids, rows);
    } else if (counts) {
        counts[0] += rows;
    }
}

void sum_presence(Total *total, const uint32_t *ids, const Vector *values, bool counts_missing) {
    if (!values->missing) {
        if (!counts_missing) {
            sum_rows(total, ids, values->rows);
        }
        return;
    }
    _Alignas(64) int64_t ones[STRIP_ROWS];
    for (uint32_t row = 0; row < values->rows; row += STRIP_ROWS) {
        const size_t count = min_u64(STRIP_ROWS, values->rows - row);
        const uint8_t *const missing = values->missing + row;
        for (size_t i = 0; i < count; i++) {
            ones[i] = missing[i] ^ !counts_missing;
        }
        add_limbs(total, ids_from(ids, row), ones, (uint32_t)count, 0, 0);
    }
}
