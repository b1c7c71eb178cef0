/* Strings in fields of a fixed width. */
#pragma once

#include "kernel/elements.h"

typedef enum Padding { PAD_WITH_NULS, PAD_WITH_SPACES } Padding;

enum { STRINGS_HAVE_EMPTY = 1, STRINGS_NOT_ASCII = 2 };

typedef struct PaddedKernels {
    /* Points at fixed-width strings and measures them; `rows` as in pack(). Returns STRINGS_ flags.
     */
    uint32_t (*strings)(const char **texts, uint32_t *sizes, Strided from, size_t width,
                        Padding padding, const uint32_t *rows, size_t count);
    /* The same flags for strings that lie within `bytes`. */
    uint32_t (*text_flags)(Text bytes, const uint32_t *sizes, size_t count);
} PaddedKernels;

KERNEL_DECLARE(PaddedKernels, padded);
