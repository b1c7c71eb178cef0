#include "input/gen/zipf.h"

#include "base/random.h"
#include "base/text.h"

#include <math.h>

/* A band is at most one part in this of its first key wide, so 2^63 keys need some 1,350 bands. */
enum { BAND_PARTS = 32 };

/* base^-skew for a base of at least 1, by series: the last bit of pow() differs between machines,
 * and the rows must not. */
static double falling_power(double base, double skew) {
    int twos = 0;
    const double fraction = 2 * frexp(base, &twos);
    const double z = (fraction - 1) / (fraction + 1);
    double series = 0;
    for (int32_t odd = 25; odd > 0; odd -= 2) {
        series = series * z * z + 1.0 / odd;
    }
    const double halvings = skew * (twos - 1 + 2 * z * series / M_LN2);
    if (halvings > 1000) {
        return 0;
    }
    const double x = (floor(halvings) - halvings) * M_LN2;
    double power = 1;
    for (int32_t term = 14; term > 0; term--) {
        power = 1 + power * (x / term);
    }
    return ldexp(power, -(int)halvings);
}

/* The band, from `band` on, in which the total weight passes `share`. */
static inline uint32_t find_band(const Zipf *zipf, uint32_t band, double share) {
    const double weight = share * zipf->weight_before[zipf->bands];
    while (band + 1 < zipf->bands && zipf->weight_before[band + 1] <= weight) {
        band++;
    }
    return band;
}

void zipf_init(Zipf *zipf, uint64_t count, double skew) {
    zipf->skew = skew;
    zipf->least_ratio = falling_power(1 + 1.0 / BAND_PARTS, skew);
    zipf->first[0] = 1;
    zipf->weight_before[0] = 0;
    uint32_t band = 0;
    for (; zipf->first[band] <= count; band++) {
        const uint64_t first = zipf->first[band];
        const uint64_t width =
            min_u64(skew == 0 ? count : first / BAND_PARTS + 1, count - first + 1);
        zipf->first[band + 1] = first + width;
        zipf->weight_before[band + 1] =
            zipf->weight_before[band] + (double)width * falling_power((double)first, skew);
    }
    zipf->bands = band;
    band = 0;
    for (uint32_t slot = 0; slot < ZIPF_SLOTS; slot++) {
        band = find_band(zipf, band, (double)slot / ZIPF_SLOTS);
        zipf->first_band[slot] = (uint16_t)band;
    }
}

static uint64_t draw_skewed(const Zipf *zipf, uint64_t bits) {
    for (;; bits = random_at(bits, 2)) {
        const uint32_t band = find_band(zipf, zipf->first_band[random_below(bits, ZIPF_SLOTS)],
                                        random_fraction(bits));
        const uint64_t first = zipf->first[band];
        const uint64_t key =
            first + random_below(random_at(bits, 0), zipf->first[band + 1] - first);
        const double chance = random_fraction(random_at(bits, 1));
        if (chance < zipf->least_ratio || key == first ||
            chance < falling_power((double)key / (double)first, zipf->skew)) {
            return key;
        }
    }
}

void zipf_draw(const Zipf *zipf, int64_t *values, uint32_t count) {
    if (zipf->skew == 0) {
        const uint64_t keys = zipf->first[1] - 1;
        for (uint32_t i = 0; i < count; i++) {
            values[i] = (int64_t)(1 + random_below((uint64_t)values[i], keys));
        }
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        values[i] = (int64_t)draw_skewed(zipf, (uint64_t)values[i]);
    }
}
