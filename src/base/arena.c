#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { ALIGNMENT = 16, FIRST_BLOCK = 1024, LARGEST_BLOCK = 1 << 20 };

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    size_t size;
    _Alignas(ALIGNMENT) char bytes[];
} ArenaBlock;

char *arena_bytes(Arena *arena, size_t size) {
    if (!arena->block || size > arena->left) {
        const size_t doubled = arena->block ? 2 * arena->block->size : FIRST_BLOCK;
        const size_t room = max_u64(size, min_u64(doubled, LARGEST_BLOCK));
        ArenaBlock *const block =
            size > SIZE_MAX / 4 ? NULL : malloc(sizeof *block + room + READ_PAD);
        if (!block) {
            return NULL;
        }
        block->older = arena->block;
        block->size = room;
        *arena = (Arena){block, block->bytes, room};
    }
    char *const bytes = arena->next;
    arena->next += size;
    arena->left -= size;
    return bytes;
}

void *arena_array(Arena *arena, size_t count, size_t size) {
    if (size && count > SIZE_MAX / 4 / size) {
        return NULL;
    }
    char *const bytes = arena_bytes(arena, count * size + ALIGNMENT - 1);
    return bytes ? memset(bytes + (-(uintptr_t)bytes & (ALIGNMENT - 1)), 0, count * size) : NULL;
}

char *arena_string(Arena *arena, Text text) {
    char *const string = arena_bytes(arena, text.size + 1);
    if (string) {
        memcpy(string, text.size ? text.data : "", text.size);
        string[text.size] = '\0';
    }
    return string;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *const string = arena_bytes(arena, size);
    if (string) {
        va_start(arguments, format);
        vsnprintf(string, size, format, arguments);
        va_end(arguments);
    }
    return string;
}

static void free_blocks(ArenaBlock *block) {
    while (block) {
        ArenaBlock *const older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset(Arena *arena) {
    ArenaBlock *const block = arena->block;
    if (block) {
        free_blocks(block->older);
        block->older = NULL;
        *arena = (Arena){block, block->bytes, block->size};
    }
}

void arena_free(Arena *arena) {
    free_blocks(arena->block);
    *arena = (Arena){0};
}
