/* Variable-length strings, straight from a file's global heap: the library would allocate each. */
#pragma once

#include "input/hdf5/store.h"
#include "kernel/elements.h"

/* A length in 4 bytes, the address of a heap collection in 8, and an index within it in 4. */
enum { HEAP_REFERENCE_SIZE = 16, HEAP_COLLECTIONS = 32 };

typedef struct Collection {
    uint64_t address;
    uint64_t last_use;
    Buffer bytes;
    Buffer starts; /* uint32_t by index: where each object's bytes are, or 0 */
} Collection;

/* The collections used last: a writer fills the gaps in its recent ones. Zero-initialise it. */
typedef struct Heap {
    Collection collections[HEAP_COLLECTIONS];
    uint64_t clock;
} Heap;

/* Copies the strings that the references name into a prepared vector; `rows` picks among them. */
Status heap_load(Heap *heap, const Store *store, Strided references, const uint32_t *rows,
                 Vector *out, Error *err);
void heap_free(Heap *heap);
