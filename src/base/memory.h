/* Large allocations. */
#pragma once

#include <stddef.h>

/* Zeroed, aligned to a page, and backed by huge pages where the system has them: faulting in small
 * pages costs more than most jobs' work on the data. NULL when memory runs out. */
void *memory_map(size_t size);
void memory_unmap(void *memory, size_t size); /* NULL is fine */
