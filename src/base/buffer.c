#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

char *buffer_grow(Buffer *buffer, size_t more) {
    if (buffer->failed || more > SIZE_MAX / 4) {
        buffer->failed = true;
        return NULL;
    }
    const size_t capacity = max_u64(buffer->size + more, max_u64(2 * buffer->capacity, 64));
    char *const data = realloc(buffer->data, capacity + READ_PAD);
    if (!data) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return data + buffer->size;
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *const room = buffer_room(buffer, size);
    if (room) {
        va_start(arguments, format);
        vsnprintf(room, size + 1, format, arguments);
        va_end(arguments);
        buffer->size += size;
    }
}

void buffer_append_escaped(Buffer *buffer, Text text) {
    const size_t size = 4 * text.size + 10;
    char *const room = buffer_room(buffer, size);
    if (room) {
        text_escape(text, false, room, size);
        buffer->size += strlen(room);
    }
}

void buffer_append_shell_word(Buffer *buffer, Text text) {
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    bool is_plain = text.size > 0;
    for (size_t i = 0; i < text.size; i++) {
        is_plain &= memchr(PLAIN, text.data[i], sizeof PLAIN - 1) != NULL;
    }
    buffer_printf(buffer, "%s", is_plain ? "" : "'");
    for (const char *quote; text.size && (quote = memchr(text.data, '\'', text.size));) {
        const size_t before = (size_t)(quote - text.data);
        buffer_append_escaped(buffer, (Text){text.data, before});
        buffer_printf(buffer, "'\\''");
        text = (Text){quote + 1, text.size - before - 1};
    }
    buffer_append_escaped(buffer, text);
    buffer_printf(buffer, "%s", is_plain ? "" : "'");
}

const char *buffer_string(Buffer *buffer) {
    if (!buffer->data || buffer->failed) {
        return "";
    }
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}
