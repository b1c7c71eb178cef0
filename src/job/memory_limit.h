#pragma once

#include <stdint.h>

/* The bytes that this node's ranks have together: the least of the machine's memory, Slurm's
 * allocation and the control group's limit. `root` is put before /proc and /sys. */
uint64_t memory_limit(const char *root);
/* What `ulimit -v` still allows this process, or UINT64_MAX. */
uint64_t memory_addresses_left(void);
