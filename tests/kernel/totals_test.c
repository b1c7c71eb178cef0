#include "kernel/totals.h"
#include "support/unit.h"

#include <math.h>

enum { ROWS = 300, GROUPS = 7 };

typedef struct Inputs {
    uint32_t count;
    int64_t ints[ROWS], small[ROWS];
    double reals[ROWS], plain[ROWS];
    uint32_t ids[ROWS];
    uint8_t missing[ROWS];
} Inputs;

/* It has no padding, so two can be compared as bytes. */
typedef struct Outputs {
    Int128 sum;
    IntRange range, code_range, exponents;
    int64_t stop, rest_exponent, has_missing;
    int64_t by_group[5][GROUPS];
    int64_t by_row[6][ROWS];
    double reals[4][ROWS];
} Outputs;

static void make_inputs(Inputs *in, uint64_t seed) {
    static const double SPECIALS[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 0x1p-1074};
    in->count = (uint32_t)(unit_random(&seed) % ROWS);
    const uint64_t shift = unit_random(&seed) % 8;
    for (uint32_t i = 0; i < ROWS; i++) {
        const int64_t bits = (int64_t)unit_random(&seed);
        const uint64_t pick = unit_random(&seed) % 500;
        in->ints[i] = pick ? bits >> shift : INT64_MIN;
        in->small[i] = bits >> 33;
        in->plain[i] = ldexp((double)bits, -60 - (int)(pick % 40));
        in->reals[i] = pick < COUNT_OF(SPECIALS) ? SPECIALS[pick] : in->plain[i];
        in->ids[i] = (uint32_t)(pick % GROUPS);
        in->missing[i] = pick % 5 == 0;
    }
}

static void run_all(const TotalKernels *kernels, const Inputs *in, Outputs *out) {
    const uint32_t count = in->count;
    memset(out, 0, sizeof *out);
    out->sum = kernels->sum(in->ints, count);
    out->range = kernels->range(in->ints, count);
    out->code_range = kernels->code_range(in->ints, count);
    kernels->pack_field(in->ints, count, 5, 99, 3, (uint64_t *)out->by_row[5]);
    out->exponents = kernels->exponents(in->reals, count);
    out->stop = kernels->add_by_id(out->by_group[0], in->ids, in->ints, count);
    out->has_missing = kernels->has_missing(in->ints, count);
    kernels->count_by_id(out->by_group[1], in->ids, count);
    kernels->keep_largest(out->by_group[2], in->ids, in->ints, count);
    kernels->keep_smallest(out->by_group[3], in->ids, in->ints, count);
    kernels->keep_largest(out->by_group[4], NULL, in->ints, count);
    kernels->keep_smallest(out->by_group[4] + 1, NULL, in->ints, count);
    out->rest_exponent = kernels->split(in->plain, count, -48, out->by_row[0], out->reals[0]);
    kernels->multiply(in->small, in->small, count, out->by_row[1]);
    kernels->order_reals(in->reals, count, out->by_row[2]);
    kernels->order_keys(in->reals, count, out->by_row[3]);
    kernels->mask(in->ints, in->missing, count, out->by_row[4]);
    kernels->multiply_reals(in->plain, in->plain, count, out->reals[1], out->reals[2]);
    kernels->to_reals(in->small, count, out->reals[3]);
}

static void every_kernel_matches_the_portable_one(void) {
    static Inputs in;
    static Outputs expected, got;
    for (uint64_t seed = 0; seed < 300; seed++) {
        make_inputs(&in, seed);
        run_all(total_kernels(ISA_PORTABLE), &in, &expected);
        for (Isa isa = ISA_AVX2; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
            run_all(total_kernels(isa), &in, &got);
            CU_ASSERT(text_equal((Text){(const char *)&got, sizeof got},
                                 (Text){(const char *)&expected, sizeof expected}));
        }
    }
}

static void splitting_and_summing_lose_nothing(void) {
    static Inputs in;
    static Outputs out;
    for (uint64_t seed = 0; seed < 50; seed++) {
        make_inputs(&in, seed);
        run_all(total_kernels(ISA_PORTABLE), &in, &out);
        Int128 sum = 0;
        for (uint32_t i = 0; i < in.count; i++) {
            sum += in.ints[i];
            CU_ASSERT_EQUAL(in.plain[i] - ldexp((double)out.by_row[0][i], -48), out.reals[0][i]);
            CU_ASSERT(fabs(out.reals[0][i]) < ldexp(1, (int)out.rest_exponent) || !out.reals[0][i]);
            CU_ASSERT_EQUAL(out.reals[3][i], (double)in.small[i]);
        }
        CU_ASSERT(sum == out.sum);
    }
}

static void halving_is_exact_or_refused(void) {
    static const double FITTING[] = {0.0, -0.0, 1, -3, 0x1.fffffffffffffp86, -0x1p88, 0x1p43 + 1};
    static const double OTHERS[] = {0.5, 0x1p88, -0x1p89, 0x1p-1074, 1e300, -1e300, INFINITY, NAN};
    for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        double values[ROWS];
        uint32_t ids[ROWS];
        for (uint32_t i = 0; i < ROWS; i++) {
            values[i] = FITTING[i % COUNT_OF(FITTING)];
            ids[i] = i % GROUPS;
        }
        for (size_t other = 0; other <= COUNT_OF(OTHERS); other++) {
            const uint32_t stop = other ? ROWS / 2 : ROWS;
            values[ROWS / 2] = other ? OTHERS[other - 1] : 1;
            Halves sums[GROUPS] = {{0, 0}};
            const uint32_t added = total_kernels(isa)->add_halves_by_id(sums, ids, values, ROWS, 0);
            CU_ASSERT_FATAL(added <= stop && added + 7 >= stop);
            for (uint32_t id = 0; id < GROUPS; id++) {
                Int128 wanted = 0;
                for (uint32_t i = id; i < added; i += GROUPS) {
                    wanted += (Int128)values[i];
                }
                CU_ASSERT(sums[id].high * ((Int128)1 << HALF_BITS) + sums[id].low == wanted);
            }
        }
    }
}

UNIT_MAIN(TEST(halving_is_exact_or_refused), TEST(every_kernel_matches_the_portable_one),
          TEST(splitting_and_summing_lose_nothing))
