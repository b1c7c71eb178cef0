#include "op/group/estimate.h"

#include "kernel/estimates.h"

#include <math.h>

enum { FURTHEST_LEVEL = 600 / LIMB_BITS, LARGEST_SCALE = 22 }; /* 10^22 is a double */

/* The groups that are worked on together. */
typedef struct Strip {
    const EstimateKernels *kernels;
    uint32_t first, count;
    Estimates sizes;
} Strip;

static void set_all(const Strip *strip, double value, Estimates *values) {
    for (uint32_t i = 0; i < strip->count; i++) {
        values->high[i] = value;
        values->low[i] = values->error[i] = 0;
    }
}

static void add_plane(const Strip *strip, const Plane *plane, Estimates *sums) {
    const int64_t *const limbs = plane->limbs.ints + strip->first;
    if (plane->level < -FURTHEST_LEVEL || plane->level > FURTHEST_LEVEL ||
        plane->scale > LARGEST_SCALE) {
        for (uint32_t i = 0; i < strip->count; i++) {
            sums->error[i] = limbs[i] ? INFINITY : sums->error[i];
        }
        return;
    }
    const double weight = ldexp(1, plane->level * LIMB_BITS);
    if (!plane->scale) {
        strip->kernels->add_integers(sums, limbs, weight, strip->count);
        return;
    }
    Estimates terms;
    Estimates unit;
    set_all(strip, 0, &terms);
    set_all(strip, (double)WIDE_POWERS_OF_TEN[plane->scale], &unit);
    strip->kernels->add_integers(&terms, limbs, weight, strip->count);
    strip->kernels->divide(&terms, &unit, strip->count);
    strip->kernels->add(sums, &terms, 1, strip->count);
}

static void estimate_total(const Strip *strip, const Total *total, Estimates *sums) {
    set_all(strip, 0, sums);
    for (uint32_t p = 0; p < total->plane_count; p++) {
        add_plane(strip, &total->planes[p], sums);
    }
}

/* count * sum(xy) - sum(x) * sum(y) */
static void estimate_comoment(const Strip *strip, const Estimates *x, const Estimates *y,
                              const Total *products, Estimates *result) {
    Estimates crossed = *x;
    strip->kernels->multiply(&crossed, y, strip->count);
    estimate_total(strip, products, result);
    strip->kernels->multiply(result, &strip->sizes, strip->count);
    strip->kernels->add(result, &crossed, -1, strip->count);
}

static void estimate_variance(const Strip *strip, const Sources *sources, const Estimates *x,
                              double *results) {
    Estimates variance;
    Estimates pairs;
    estimate_comoment(strip, x, x, sources->squares[0], &variance);
    set_all(strip, -1, &pairs);
    strip->kernels->add(&pairs, &strip->sizes, 1, strip->count);
    strip->kernels->multiply(&pairs, &strip->sizes, strip->count);
    strip->kernels->divide(&variance, &pairs, strip->count);
    strip->kernels->round(results, &variance, strip->count);
}

static void estimate_correlation(const Strip *strip, const Sources *sources, const Estimates *x,
                                 double *results) {
    Estimates y;
    Estimates top;
    Estimates bottom;
    estimate_total(strip, sources->sums[1], &y);
    estimate_comoment(strip, x, x, sources->squares[0], &bottom);
    estimate_comoment(strip, &y, &y, sources->squares[1], &top);
    strip->kernels->multiply(&bottom, &top, strip->count);
    estimate_comoment(strip, x, &y, sources->products, &top);
    Estimates square = top;
    strip->kernels->multiply(&square, &top, strip->count);
    strip->kernels->divide(&square, &bottom, strip->count);
    strip->kernels->round(results, &square, strip->count);
    for (uint32_t i = 0; i < strip->count; i++) {
        results[i] = copysign(sqrt(results[i]), top.high[i]);
    }
}

static void estimate_strip(const Strip *strip, AggregateKind kind, const Sources *sources,
                           double *results) {
    Estimates x;
    estimate_total(strip, sources->sums[0], &x);
    if (kind == AGGREGATE_CORR) {
        estimate_correlation(strip, sources, &x, results);
    } else if (kind == AGGREGATE_VAR || kind == AGGREGATE_STDDEV) {
        estimate_variance(strip, sources, &x, results);
        for (uint32_t i = 0; kind == AGGREGATE_STDDEV && i < strip->count; i++) {
            results[i] = sqrt(results[i]);
        }
    } else {
        if (kind == AGGREGATE_AVG) {
            strip->kernels->divide(&x, &strip->sizes, strip->count);
        }
        strip->kernels->round(results, &x, strip->count);
    }
}

void estimate_statistic(Isa isa, AggregateKind kind, const Sources *sources, const int64_t *counts,
                        uint32_t groups, double *results) {
    Strip strip = {.kernels = estimate_kernels(isa)};
    for (; strip.first < groups; strip.first += ESTIMATE_COUNT) {
        strip.count = (uint32_t)min_u64(ESTIMATE_COUNT, groups - strip.first);
        if (kind != AGGREGATE_SUM) {
            set_all(&strip, 0, &strip.sizes);
            strip.kernels->add_integers(&strip.sizes, counts + strip.first, 1, strip.count);
        }
        estimate_strip(&strip, kind, sources, results + strip.first);
    }
}
