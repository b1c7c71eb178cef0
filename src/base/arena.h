/* Many small allocations that never move and are freed together. Zero-initialise it. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct Arena {
    struct ArenaBlock *block;
    char *next;
    size_t left;
} Arena;

/* All of these return NULL when memory runs out. */
void *arena_array(Arena *arena, size_t count, size_t size); /* zeroed and aligned */
char *arena_bytes(Arena *arena, size_t size);               /* neither */
char *arena_string(Arena *arena, Text text);                /* a copy that ends in NUL */
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* Forgets every allocation but keeps the newest block for reuse. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
