/* An array that grows to any size, in huge pages once it is large. Zero-initialise it. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct Slab {
    union {
        char *bytes;
        int64_t *ints;
        uint64_t *words;
        uint32_t *ids;
        Text *texts;
    };
    size_t capacity; /* READ_PAD more bytes may be read */
    bool is_sparse;  /* little of it will be written, so huge pages would be a waste */
    bool is_mapped;
} Slab;

Status slab_grow(Slab *slab, size_t size, Error *err);

/* Keeps the contents; new bytes are zero. */
static inline Status slab_reserve(Slab *slab, size_t size, Error *err) {
    return slab->bytes && size <= slab->capacity ? OK : slab_grow(slab, size, err);
}

void slab_free(Slab *slab);
