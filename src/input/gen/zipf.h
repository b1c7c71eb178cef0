/* Keys 1..count, each with a chance in proportion to key^-skew, in the same memory at any count. */
#pragma once

#include <stdint.h>

enum { ZIPF_BANDS = 2048, ZIPF_SLOTS = 8192 };

/* Keys are cut into bands so narrow that the chance hardly falls within one. A draw picks a band
 * and a key in it, and rarely has to try again. */
typedef struct Zipf {
    double skew;
    double least_ratio; /* no key's chance is less than this share of its band's first */
    uint32_t bands;
    uint64_t first[ZIPF_BANDS + 1];
    double weight_before[ZIPF_BANDS + 1];
    uint16_t first_band[ZIPF_SLOTS]; /* where the search starts, by the top bits of a draw */
} Zipf;

void zipf_init(Zipf *zipf, uint64_t count, double skew);
/* Turns random bits into keys, in place. */
void zipf_draw(const Zipf *zipf, int64_t *values, uint32_t count);
