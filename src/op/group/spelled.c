/* The low word is a double's bits or those of a coefficient. The high one holds the rest of the
 * coefficient, above a byte that is its scale or a tag. */
#include "op/group/spelled.h"

enum { TAG_REAL = 254, TAG_MISSING = 255, TAG_BITS = 8 };

static inline bool spell(Number number, int64_t *low, int64_t *high) {
    const int64_t upper = (int64_t)(number.coefficient >> 64);
    *low = number.is_real ? (int64_t)load_u64(&number.real) : (int64_t)number.coefficient;
    *high = number.is_real ? TAG_REAL : (int64_t)((uint64_t)upper << TAG_BITS) | number.scale;
    return number.is_real | (*high >> TAG_BITS == upper);
}

bool spell_numbers(const Vector *values, int64_t *restrict lows, int64_t *restrict highs) {
    const Vector from = *values;
    bool fit = true;
    for (uint32_t row = 0; row < from.rows; row++) {
        fit &= spell(vector_number(&from, row), &lows[row], &highs[row]);
    }
    for (uint32_t row = 0; from.missing && row < from.rows; row++) {
        highs[row] = from.missing[row] ? TAG_MISSING : highs[row];
    }
    return fit;
}

Status spelled_numbers_read(const int64_t *lows, const int64_t *highs, uint32_t count, Vector *out,
                            Error *err) {
    TRY(vector_prepare(out, STORE_NUMBER, count, err));
    for (uint32_t row = 0; row < count; row++) {
        Number *const number = &out->numbers[row];
        const uint8_t tag = (uint8_t)highs[row];
        if (tag == TAG_MISSING) {
            vector_set_missing(out, row);
        } else if (tag == TAG_REAL) {
            *number = number_real(0);
            memcpy(&number->real, &lows[row], sizeof number->real);
        } else {
            number_set_integer(number,
                               (highs[row] >> TAG_BITS) * ((Int128)1 << 64) + (uint64_t)lows[row]);
            number->scale = tag;
        }
    }
    vector_narrow(out);
    return OK;
}
