/* Arrays of fixed-width binary elements, on their way from a file to a vector.
 * Inputs need no alignment, and have READ_PAD readable bytes after them. */
#pragma once

#include "kernel/isa.h"

typedef enum Machine {
    MACHINE_I8,
    MACHINE_I16,
    MACHINE_I32,
    MACHINE_I64,
    MACHINE_U8,
    MACHINE_U16,
    MACHINE_U32,
    MACHINE_U64,
    MACHINE_F16,
    MACHINE_F32,
    MACHINE_F64
} Machine;

static inline size_t machine_width(Machine type) {
    return type >= MACHINE_F16 ? (size_t)2 << (type - MACHINE_F16) : (size_t)1 << type % MACHINE_U8;
}

/* Element i starts at bytes + i * stride. */
typedef struct Strided {
    const char *bytes;
    size_t stride;
} Strided;

typedef struct ElementKernels {
    /* Puts elements side by side: the first `count` when `rows` is NULL, else those. */
    void (*pack)(char *to, Strided from, size_t width, const uint32_t *rows, size_t count);
    /* Byte b of element i comes from planes.bytes[b * planes.stride + i * step]. */
    void (*unshuffle)(char *to, Strided planes, size_t step, size_t width, size_t count);
    /* Reverses each element of 2, 4 or 8 bytes; `to` may be `from`. */
    void (*swap)(char *to, const char *from, size_t width, size_t count);
    /* To int64_t, or for floats to double. Returns whether any value is one that a vector cannot
     * hold as it is: a NaN, or an unsigned one from 2^63. With no `to`, a 64-bit type is only
     * checked. */
    bool (*widen)(void *to, const char *from, Machine type, size_t count);
    /* Where a widened value has these bits, or is a NaN, sets `missing` and zeroes the value. */
    void (*mask_equal)(void *values, uint8_t *missing, uint64_t bits, size_t count);
    void (*mask_nans)(double *values, uint8_t *missing, size_t count);
    bool (*has_equal)(const void *values, uint64_t bits, size_t count);
    /* to[i] = from[i] * factor + addend, each step rounded to float if `is_single`. `from` holds
     * int64_t unless `is_real`, and may be `to`. */
    void (*rescale)(double *to, const void *from, bool is_real, double factor, double addend,
                    bool is_single, size_t count);
    /* Fletcher's two sums, modulo 65535, over big-endian 16-bit words: second << 16 | first. */
    uint32_t (*fletcher32)(const char *bytes, size_t size);
} ElementKernels;

KERNEL_DECLARE(ElementKernels, element);
