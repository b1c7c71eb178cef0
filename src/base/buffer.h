/* A growing run of bytes. Zero-initialise it. A failed allocation sticks, so that a series of
 * appends needs one buffer_check() at its end. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct Buffer {
    char *data;
    size_t size;
    size_t capacity; /* READ_PAD more bytes may be read and written */
    bool failed;
} Buffer;

char *buffer_grow(Buffer *buffer, size_t more);

/* Room for `more` bytes at the end, or NULL. The caller adds what it used to `size`. */
static inline char *buffer_room(Buffer *buffer, size_t more) {
    return buffer->data && more <= buffer->capacity - buffer->size ? buffer->data + buffer->size
                                                                   : buffer_grow(buffer, more);
}

static inline void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    char *const room = buffer_room(buffer, size);
    if (room && size) {
        memcpy(room, bytes, size);
        buffer->size += size;
    }
}

static inline Text buffer_text(const Buffer *buffer) {
    return (Text){buffer->data, buffer->size};
}

static inline Status buffer_check(const Buffer *buffer, Error *err) {
    return buffer->failed ? fail_memory(err) : OK;
}

/* A buffer as a growing array. */
#define BUFFER_ITEMS(buffer, Item) ((Item *)(buffer)->data)
#define BUFFER_COUNT(buffer, Item) ((uint32_t)((buffer)->size / sizeof(Item)))
#define BUFFER_PUSH(buffer, item) buffer_append(buffer, (const void *)&(item), sizeof(item))

/* These leave a NUL after the end, which `size` does not count. */
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_append_escaped(Buffer *buffer, Text text);    /* safe for a terminal */
void buffer_append_shell_word(Buffer *buffer, Text text); /* safe to paste into a shell */

/* The contents as a C string; "" after a failure. */
const char *buffer_string(Buffer *buffer);
void buffer_free(Buffer *buffer);
