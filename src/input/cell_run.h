/* Reads a run of cells into tagged values: the kernels first, and then what they left. */
#pragma once

#include "base/vector.h"
#include "kernel/cell_values.h"

typedef struct CellReader {
    const CellKernels *kernels;
    const CellStyle *style;
    bool is_date;
    CellRun run;
    bool takes_booleans; /* as the numbers 1 and 0 */
} CellReader;

/* Tags every cell, those with a less common spelling as TAG_UNREAD. */
void cell_run_start(const CellReader *reader);
/* Reads the listed cells, which are TAG_UNREAD. Those that spell no value become TAG_MISSING and
 * stay in the list; returns their number. */
uint32_t cell_run_finish(const CellReader *reader, uint32_t *rows, uint32_t count);
/* Reads one cell without a kernel. */
bool cell_run_read(const CellReader *reader, uint32_t row, Number *value);

static inline Text cell_run_text(const CellRun *run, uint32_t row) {
    return (Text){run->texts[row], run->sizes[row]};
}

/* The value of a cell that has been read; zero if it is missing. */
static inline void cell_run_number(const CellReader *reader, uint32_t row, Number *number) {
    const uint8_t tag = reader->run.tags[row];
    if (tag == TAG_WIDE) {
        cell_run_read(reader, row, number);
        return;
    }
    tagged_number(tag, reader->run.values[row], number);
}
