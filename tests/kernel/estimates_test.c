#include "kernel/estimates.h"
#include "support/unit.h"

#include <gmp.h>
#include <math.h>

/* Estimates, and the exact values that they stand for. */
typedef struct Tracked {
    Estimates estimates;
    mpq_t exact[ESTIMATE_COUNT];
} Tracked;

/* Few bits make ties and exact cancellation common. */
static void start_random(const EstimateKernels *kernels, Tracked *values, uint64_t *seed) {
    memset(&values->estimates, 0, sizeof values->estimates);
    mpq_t term;
    mpq_init(term);
    for (size_t i = 0; i < ESTIMATE_COUNT; i++) {
        mpq_init(values->exact[i]);
    }
    for (uint64_t terms = 1 + unit_random(seed) % 4; terms--;) {
        const double weight = ldexp(1, (int)(unit_random(seed) % 5) * 48 - 96);
        int64_t integers[ESTIMATE_COUNT];
        for (size_t i = 0; i < ESTIMATE_COUNT; i++) {
            integers[i] = i ? (int64_t)unit_random(seed) >> unit_random(seed) % 64 : INT64_MIN;
            mpq_set_d(term, weight);
            mpz_mul_si(mpq_numref(term), mpq_numref(term), integers[i]);
            mpq_canonicalize(term);
            mpq_add(values->exact[i], values->exact[i], term);
        }
        kernels->add_integers(&values->estimates, integers, weight, ESTIMATE_COUNT);
    }
    mpq_clear(term);
}

static void end_tracking(Tracked *values) {
    for (size_t i = 0; i < ESTIMATE_COUNT; i++) {
        mpq_clear(values->exact[i]);
    }
}

static void apply(const EstimateKernels *kernels, uint64_t step, Tracked *a, const Tracked *b) {
    if (step == 0) {
        kernels->add(&a->estimates, &b->estimates, -1, ESTIMATE_COUNT);
    } else {
        (step == 1 ? kernels->multiply : kernels->divide)(&a->estimates, &b->estimates,
                                                          ESTIMATE_COUNT);
    }
    for (size_t i = 0; i < ESTIMATE_COUNT; i++) {
        if (step == 2 && !mpq_sgn(b->exact[i])) {
            CU_ASSERT_FALSE(isfinite(a->estimates.error[i]));
        } else {
            (step == 0   ? mpq_sub
             : step == 1 ? mpq_mul
                         : mpq_div)(a->exact[i], a->exact[i], b->exact[i]);
        }
    }
}

/* Compares the distances from `exact` to a and to b. */
static int compare_distances(const mpq_t exact, double a, double b) {
    mpq_t to_a, to_b;
    mpq_inits(to_a, to_b, NULL);
    mpq_set_d(to_a, a);
    mpq_set_d(to_b, b);
    mpq_sub(to_a, to_a, exact);
    mpq_sub(to_b, to_b, exact);
    mpq_abs(to_a, to_a);
    mpq_abs(to_b, to_b);
    const int order = mpq_cmp(to_a, to_b);
    mpq_clears(to_a, to_b, NULL);
    return order;
}

static bool is_nearest(const mpq_t exact, double real) {
    const int worst = load_u64(&real) % 2 ? -1 : 0;
    return compare_distances(exact, real, nextafter(real, INFINITY)) <= worst &&
           compare_distances(exact, real, nextafter(real, -INFINITY)) <= worst;
}

static void what_is_vouched_for_is_the_nearest_double(void) {
    enum { ROUNDS = 120 };
    static Tracked a, b;
    for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        const EstimateKernels *const kernels = estimate_kernels(isa);
        uint32_t doubts = 0;
        uint32_t wrong = 0;
        for (uint64_t round = 0, seed = 0; round < ROUNDS; round++) {
            start_random(kernels, &a, &seed);
            for (uint64_t steps = round % 4; steps--;) {
                start_random(kernels, &b, &seed);
                apply(kernels, unit_random(&seed) % 3, &a, &b);
                end_tracking(&b);
            }
            double nearest[ESTIMATE_COUNT];
            kernels->round(nearest, &a.estimates, ESTIMATE_COUNT);
            for (size_t i = 0; i < ESTIMATE_COUNT; i++) {
                doubts += isnan(nearest[i]) != 0;
                wrong += !isnan(nearest[i]) && !is_nearest(a.exact[i], nearest[i]);
            }
            end_tracking(&a);
        }
        CU_ASSERT_EQUAL(wrong, 0);
        CU_ASSERT(doubts < ROUNDS * ESTIMATE_COUNT / 20);
    }
}

/* 2^53 + 1 lies halfway between two doubles. */
static void a_tie_is_settled_only_when_nothing_was_lost(void) {
    static const int64_t TIES[] = {(INT64_C(1) << 53) + 1, (INT64_C(1) << 53) + 1};
    static const int64_t NUDGES[] = {0, 1};
    for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        Estimates sums = {0};
        double nearest[2];
        estimate_kernels(isa)->add_integers(&sums, TIES, 1, 2);
        estimate_kernels(isa)->add_integers(&sums, NUDGES, 0x1p-200, 2);
        estimate_kernels(isa)->round(nearest, &sums, 2);
        CU_ASSERT_EQUAL(nearest[0], 0x1p53);
        CU_ASSERT(isnan(nearest[1]));
    }
}

UNIT_MAIN(TEST(what_is_vouched_for_is_the_nearest_double),
          TEST(a_tie_is_settled_only_when_nothing_was_lost))
