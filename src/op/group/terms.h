/* The steps by which values and products get into a total's planes. Row i goes to group ids[i], or
 * to group 0 when `ids` is NULL. */
#pragma once

#include "op/group/total.h"

enum {
    STRIP_ROWS = 1024, /* so that all passes over it stay in the first cache */
    REAL_BIAS = 1023,
    FRACTION_BITS = 52,
    SPLIT_BITS = 51
};

#define LIMB_MASK ((UINT64_C(1) << LIMB_BITS) - 1)

/* magnitude * 2^exponent / 10^scale */
typedef struct Term {
    UInt128 magnitude;
    bool is_negative;
    int32_t exponent, scale;
} Term;

static inline int32_t level_of(int32_t exponent) {
    return (exponent + TOTAL_LEVELS * LIMB_BITS) / LIMB_BITS - TOTAL_LEVELS;
}

static inline Term term_of(Number number) {
    if (!number.is_real) {
        const UInt128 sign = (UInt128)(number.coefficient >> 127);
        return (Term){((UInt128)number.coefficient ^ sign) - sign, sign & 1, 0, number.scale};
    }
    const uint64_t bits = load_u64(&number.real);
    const int32_t biased = (int32_t)(bits << 1 >> (FRACTION_BITS + 1));
    const uint64_t hidden = UINT64_C(1) << FRACTION_BITS;
    return (Term){(bits & (hidden - 1)) | (biased ? hidden : 0), bits >> 63,
                  (biased ? biased : 1) - REAL_BIAS - FRACTION_BITS, 0};
}

static inline uint32_t id_at(const uint32_t *ids, uint32_t row) {
    return ids ? ids[row] : 0;
}

static inline const uint32_t *ids_from(const uint32_t *ids, uint32_t row) {
    return ids ? ids + row : NULL;
}

void add_term(Total *total, uint32_t id, Term term);
void add_limbs(Total *total, const uint32_t *ids, const int64_t *limbs, uint32_t count,
               int32_t scale, int32_t level);
/* At most STRIP_ROWS. False if it left out some that are not finite. */
bool add_reals(Total *total, const uint32_t *ids, const double *reals, uint32_t count,
               int32_t scale);
/* Prefetches keep more loads in flight than the additions that follow them can. */
void fetch_ahead(const Total *total, const int64_t *plane, const uint32_t *ids, uint32_t count);
