#include "op/group/summing.h"

#include <math.h>
#include <stdlib.h>

enum {
    STRIP_ROWS = 1024, /* so that all passes over it stay in the first cache */
    CACHED_GROUPS = 1 << 17,
    REAL_BIAS = 1023,
    FRACTION_BITS = 52,
    SPLIT_BITS = 51,
    SPLIT_LEVEL_MAX = 19, /* further out, the constant that splits is not a normal double */
    SPLIT_PASSES_MAX = 5,
    FACTOR_EXPONENT_MAX = 400 /* within it, both halves of a product are exact */
};

enum {
    PENDING_GROUPS = 2048,
    PENDING_ROWS = 1 << (62 - HALF_BITS),
    PENDING_HEADROOM = 5, /* bits, for values larger than those of the first strip */
    PENDING_EXPONENT_MAX = 800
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
        const bool is_negative = number.coefficient < 0;
        return (Term){(UInt128)(is_negative ? -number.coefficient : number.coefficient),
                      is_negative, 0, number.scale};
    }
    const uint64_t bits = load_u64(&number.real);
    const int32_t biased = (int32_t)(bits << 1 >> (FRACTION_BITS + 1));
    const uint64_t hidden = UINT64_C(1) << FRACTION_BITS;
    return (Term){(bits & (hidden - 1)) | (biased ? hidden : 0), bits >> 63,
                  (biased ? biased : 1) - REAL_BIAS - FRACTION_BITS, 0};
}

static void add_term(Total *total, uint32_t id, Term term) {
    int32_t level = level_of(term.exponent);
    for (int32_t shift = term.exponent - level * LIMB_BITS; term.magnitude; shift = 0, level++) {
        const int64_t limb = (int64_t)((uint64_t)term.magnitude << shift & LIMB_MASK);
        total_add_limb(total, id, term.scale, level, term.is_negative ? -limb : limb);
        term.magnitude >>= LIMB_BITS - shift;
    }
}

static inline uint32_t id_at(const uint32_t *ids, uint32_t row) {
    return ids ? ids[row] : 0;
}

static inline const uint32_t *ids_from(const uint32_t *ids, uint32_t row) {
    return ids ? ids + row : NULL;
}

/* Prefetches keep more loads in flight than the additions that follow them can. */
static void fetch_ahead(const Total *total, const int64_t *plane, const uint32_t *ids,
                        uint32_t count) {
    for (uint32_t row = 0; plane && total->groups > CACHED_GROUPS && row < count; row++) {
        __builtin_prefetch(&plane[ids[row]], 1, 2);
    }
}

static void add_limbs(Total *total, const uint32_t *ids, const int64_t *limbs, uint32_t count,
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

/* Peels limbs off all values at once, from the top. False if it left out some that are not finite.
 */
static bool add_reals(Total *total, const uint32_t *ids, const double *reals, uint32_t count,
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

static void add_product(Total *total, uint32_t id, Number a, Number b) {
    if ((marks_of(a) | marks_of(b)) & MARK_NAN) {
        return;
    }
    const Term x = term_of(a);
    const Term y = term_of(b);
    for (int32_t i = 0; i < 128 && x.magnitude >> i; i += 64) {
        for (int32_t j = 0; j < 128 && y.magnitude >> j; j += 64) {
            add_term(total, id,
                     (Term){(UInt128)(uint64_t)(x.magnitude >> i) * (uint64_t)(y.magnitude >> j),
                            x.is_negative != y.is_negative, x.exponent + y.exponent + i + j,
                            x.scale + y.scale});
        }
    }
}

/* A strip of one side of products. */
typedef struct Factors {
    const Vector *values;
    uint32_t first, count;
    bool are_ints;
    int32_t bits;   /* integers are at most 2^bits in magnitude */
    bool fit_reals; /* as doubles they are exact, and so are both halves of their products */
} Factors;

static Factors factors_of(const TotalKernels *kernels, const Vector *values, uint32_t first,
                          uint32_t count) {
    Factors factors = {values, first, count, .are_ints = values->storage == STORE_INT};
    if (factors.are_ints) {
        const IntRange range = kernels->range(values->ints + first, count);
        factors.bits = 63 - (int32_t)min_u64((uint64_t)__builtin_clrsbll(range.low),
                                             (uint64_t)__builtin_clrsbll(range.high));
        factors.fit_reals = factors.bits < SPLIT_BITS;
    } else if (values->storage == STORE_REAL) {
        const IntRange range = kernels->exponents(values->reals + first, count);
        factors.fit_reals = range.low > -FACTOR_EXPONENT_MAX && range.high < FACTOR_EXPONENT_MAX;
    }
    return factors;
}

static const double *factors_as_reals(const TotalKernels *kernels, Factors factors, double *room) {
    if (!factors.are_ints) {
        return factors.values->reals + factors.first;
    }
    kernels->to_reals(factors.values->ints + factors.first, factors.count, room);
    return room;
}

static void add_product_strip(Total *total, const uint32_t *ids, const Vector *a, const Vector *b,
                              uint32_t first, uint32_t count) {
    const TotalKernels *const kernels = total->kernels;
    const Factors x = factors_of(kernels, a, first, count);
    const Factors y = a == b ? x : factors_of(kernels, b, first, count);
    const int32_t scale = (x.are_ints ? a->scale : 0) + (y.are_ints ? b->scale : 0);
    if (x.are_ints && y.are_ints && x.bits + y.bits < 63) {
        _Alignas(64) int64_t products[STRIP_ROWS];
        kernels->multiply(a->ints + first, b->ints + first, count, products);
        add_limbs(total, ids, products, count, scale, 0);
        return;
    }
    if (x.fit_reals && y.fit_reals) {
        _Alignas(64) double room[4][STRIP_ROWS];
        const double *const x_reals = factors_as_reals(kernels, x, room[2]);
        const double *const y_reals = a == b ? x_reals : factors_as_reals(kernels, y, room[3]);
        kernels->multiply_reals(x_reals, y_reals, count, room[0], room[1]);
        add_reals(total, ids, room[0], count, scale);
        add_reals(total, ids, room[1], count, scale);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        add_product(total, id_at(ids, i), vector_number(a, first + i), vector_number(b, first + i));
    }
}

void sum_products(Total *total, const uint32_t *ids, const Vector *a, const Vector *b) {
    for (uint32_t row = 0; row < a->rows; row += STRIP_ROWS) {
        add_product_strip(total, ids_from(ids, row), a, b, row,
                          (uint32_t)min_u64(STRIP_ROWS, a->rows - row));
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
