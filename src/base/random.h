/* Counter-based random numbers: any draw is found without the ones before it. */
#pragma once

#include "base/number.h"

/* The output function of SplitMix64, applied to the `index`th state of the stream. */
static inline uint64_t random_at(uint64_t stream, uint64_t index) {
    uint64_t bits = stream + (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* Uniform in 0..limit-1, chosen by the upper bits. */
static inline uint64_t random_below(uint64_t bits, uint64_t limit) {
    return (uint64_t)((UInt128)bits * limit >> 64);
}

/* The same from a sequence, for pivots and samples that no result depends on. */
static inline uint64_t random_draw(uint64_t *draws, uint64_t limit) {
    return random_below(random_at(0, (*draws)++), limit);
}

/* Uniform from 0 up to, but not including, 1. */
static inline double random_fraction(uint64_t bits) {
    return (double)(int64_t)(bits >> 11) * 0x1p-53;
}
