/* Printing whole runs of floats, exactly as base/format.h prints each. */
#pragma once

#include "kernel/lines.h"

typedef struct ShortestKernels {
    /* With `are_single` the values are float32's. Each row takes its own FORMAT_ROOM bytes of
     * `room`. */
    void (*print)(const double *reals, uint32_t rows, bool are_single, char *room, Cells cells);
} ShortestKernels;

KERNEL_DECLARE(ShortestKernels, shortest);
