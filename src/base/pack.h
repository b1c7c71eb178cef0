/* Values and strings laid end to end, for sending between ranks of one job. */
#pragma once

#include "base/buffer.h"

/* `string` may be NULL. */
static inline void pack_string(Buffer *out, const char *string) {
    buffer_append(out, string ? "+" : "-", 1);
    buffer_append(out, string, string ? strlen(string) + 1 : 0);
}

/* The string stays where it is. */
static inline const char *unpack_string(const char **at) {
    if (*(*at)++ == '-') {
        return NULL;
    }
    const char *const string = *at;
    *at += strlen(string) + 1;
    return string;
}

static inline void unpack_bytes(const char **at, void *into, size_t size) {
    memcpy(into, *at, size);
    *at += size;
}
