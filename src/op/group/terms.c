#include "op/group/terms.h"

#include <math.h>

enum {
    CACHED_GROUPS = 1 << 17,
    SPLIT_LEVEL_MAX = 19, /* further out, the constant that splits is not a normal double */
    SPLIT_PASSES_MAX = 5
};

void add_term(Total *total, uint32_t id, Term term) {
    int32_t level = level_of(term.exponent);
    for (int32_t shift = term.exponent - level * LIMB_BITS; term.magnitude; shift = 0, level++) {
        const int64_t limb = (int64_t)((uint64_t)term.magnitude << shift & LIMB_MASK);
        total_add_limb(total, id, term.scale, level, term.is_negative ? -limb : limb);
        term.magnitude >>= LIMB_BITS - shift;
    }
}

void fetch_ahead(const Total *total, const int64_t *plane, const uint32_t *ids, uint32_t count) {
    for (uint32_t row = 0; plane && total->groups > CACHED_GROUPS && row < count; row++) {
        __builtin_prefetch(&plane[ids[row]], 1, 2);
    }
}

void add_limbs(Total *total, const uint32_t *ids, const int64_t *limbs, uint32_t count,
               int32_t scale, int32_t level) {
    if (!ids) {
        const Int128 sum = total->kernels->sum(limbs, count);
        const int64_t carry = sum == (int64_t)sum ? 0 : (int64_t)(sum >> LIMB_BITS);
        total_add_limb(total, 0, scale, level, (int64_t)(sum - carry * ((Int128)1 << LIMB_BITS)));
        total_add_limb(total, 0, scale, level + 1, carry);
        return;
    }
    int64_t *const sums = total_plane(total, scale, level);
    fetch_ahead(total, sums, ids, count);
    for (uint32_t row = 0; sums && row < count; row++) {
        row += total->kernels->add_by_id(sums, ids + row, limbs + row, count - row);
        if (row < count) {
            total_add_limb(total, ids[row], scale, level, limbs[row]);
        }
    }
}

/* Peels limbs off all values at once, from the top. */
bool add_reals(Total *total, const uint32_t *ids, const double *reals, uint32_t count,
               int32_t scale) {
    _Alignas(64) int64_t limbs[STRIP_ROWS];
    _Alignas(64) double rests[STRIP_ROWS];
    int32_t largest = (int32_t)total->kernels->exponents(reals, count).high;
    for (int32_t pass = 0; largest != NO_EXPONENT && pass < SPLIT_PASSES_MAX;
         pass++, reals = rests) {
        const int32_t level = level_of(largest - SPLIT_BITS + LIMB_BITS - 1);
        if (level < -SPLIT_LEVEL_MAX || level > SPLIT_LEVEL_MAX) {
            break;
        }
        largest = total->kernels->split(reals, count, level * LIMB_BITS, limbs, rests);
        add_limbs(total, ids, limbs, count, scale, level);
    }
    bool are_finite = true;
    for (uint32_t row = 0; largest != NO_EXPONENT && row < count; row++) {
        Term term = term_of(number_real(reals[row]));
        term.scale = scale;
        if (isfinite(reals[row])) {
            add_term(total, id_at(ids, row), term);
        } else {
            are_finite = false;
        }
    }
    return are_finite;
}
