/* Arithmetic on about 100 bits that keeps a bound on its own error. The bound nearly always shows
 * which double is nearest to the exact result, at a fraction of the cost of working that out. */
#pragma once

#include "kernel/isa.h"

enum { ESTIMATE_COUNT = 128 };

/* Each value is within `error` of high + low. Zero-initialise it for zeros. */
typedef struct Estimates {
    _Alignas(64) double high[ESTIMATE_COUNT];
    double low[ESTIMATE_COUNT];
    double error[ESTIMATE_COUNT];
} Estimates;

/* Each changes the first `count` values of its first operand, which must not be its second. Adding
 * and dividing leave an exact result with no error, so that ties can be settled too. */
typedef struct EstimateKernels {
    /* `weight` is a power of two from 2^-600 to 2^600. */
    void (*add_integers)(Estimates *sums, const int64_t *integers, double weight, uint32_t count);
    void (*add)(Estimates *sums, const Estimates *terms, double sign, uint32_t count);
    void (*multiply)(Estimates *products, const Estimates *factors, uint32_t count);
    void (*divide)(Estimates *quotients, const Estimates *divisors, uint32_t count);
    /* NaN where the error leaves a doubt. */
    void (*round)(double *nearest, const Estimates *values, uint32_t count);
} EstimateKernels;

KERNEL_DECLARE(EstimateKernels, estimate);
