#include "input/hdf5/heap.h"

#include "io/file.h"

#include <endian.h>

/* A collection starts with "GCOL", a version and its size. Each object starts with its index and
 * its size, and is padded to a multiple of 8 bytes. Index 0 is the free space at the end. */
enum { HEADER_SIZE = 16, SMALLEST_COLLECTION = 4096, KEPT_COLLECTION = 1 << 20, SHORT_STRING = 32 };

static uint64_t little_u64(const char *bytes) {
    return le64toh(load_u64(bytes));
}

static Status fail_damaged(const Store *store, Error *err) {
    return fail_data(err, "%s: the strings of %s are damaged", store->dataset->file->path,
                     store->dataset->path);
}

static Status read_more(const Store *store, uint64_t address, size_t size, Buffer *bytes,
                        Error *err) {
    const Hdf5File *const file = store->dataset->file;
    char *const room = buffer_room(bytes, size);
    if (!room) {
        return fail_memory(err);
    }
    TRY(file_read_at(store->fd, file->path, room, size, store->base + address + bytes->size, err));
    bytes->size += size;
    file->runtime->counters.bytes_read += size;
    return OK;
}

static Status index_objects(const Store *store, Collection *collection, Error *err) {
    const Text bytes = buffer_text(&collection->bytes);
    const size_t most = min_u64(bytes.size / HEADER_SIZE, UINT16_MAX) + 1;
    uint32_t *starts = (uint32_t *)buffer_room(&collection->starts, most * sizeof *starts);
    size_t count = 0;
    for (size_t at = HEADER_SIZE; starts && at + HEADER_SIZE <= bytes.size;) {
        const uint16_t index = (uint16_t)little_u64(bytes.data + at);
        const uint64_t size = little_u64(bytes.data + at + 8);
        at += HEADER_SIZE;
        if (!index) {
            break;
        }
        if (size > bytes.size - at) {
            return fail_damaged(store, err);
        }
        if (index >= most) {
            starts = (uint32_t *)buffer_room(&collection->starts, (index + 1) * sizeof *starts);
        }
        for (; starts && count < index; count++) {
            starts[count] = 0;
        }
        if (starts) {
            starts[index] = (uint32_t)at;
            count += count == index;
        }
        at += (size + 7) & ~(uint64_t)7;
    }
    collection->starts.size = count * sizeof *starts;
    return buffer_check(&collection->starts, err);
}

static Status read_collection(const Store *store, uint64_t address, Collection *collection,
                              Error *err) {
    collection->address = collection->bytes.size = collection->starts.size = 0;
    if (!address || address >> 62) {
        return fail_damaged(store, err);
    }
    TRY(read_more(store, address, SMALLEST_COLLECTION, &collection->bytes, err));
    const uint64_t size = little_u64(collection->bytes.data + 8);
    if (memcmp(collection->bytes.data, "GCOL\1", 5) != 0 || size < SMALLEST_COLLECTION ||
        size > 2 * MAX_ROW_BYTES) {
        return fail_damaged(store, err);
    }
    TRY(read_more(store, address, size - SMALLEST_COLLECTION, &collection->bytes, err));
    TRY(index_objects(store, collection, err));
    collection->address = address;
    return OK;
}

static Status find_collection(Heap *heap, const Store *store, uint64_t address, Collection **found,
                              Error *err) {
    Collection *choice = heap->collections;
    for (size_t i = 0; i < HEAP_COLLECTIONS && choice->address != address; i++) {
        Collection *const other = &heap->collections[i];
        choice = other->address == address || other->last_use < choice->last_use ? other : choice;
    }
    if (choice->address != address || !address) {
        TRY(read_collection(store, address, choice, err));
    }
    /* One that holds a huge string goes first, so that few such are ever kept. */
    choice->last_use = choice->bytes.size > KEPT_COLLECTION ? 0 : ++heap->clock;
    *found = choice;
    return OK;
}

Status heap_load(Heap *heap, const Store *store, Strided references, const uint32_t *rows,
                 Vector *out, Error *err) {
    size_t total = 0;
    for (uint32_t i = 0; i < out->rows; i++) {
        const char *const reference = references.bytes + (rows ? rows[i] : i) * references.stride;
        out->sizes[i] = (uint32_t)little_u64(reference);
        total += out->sizes[i];
        if (out->sizes[i] > MAX_ROW_BYTES) {
            return fail_data(err, "%s: a string of %s is past the limit of 64 MiB",
                             store->dataset->file->path, store->dataset->path);
        }
    }
    char *to = arena_bytes(&out->heap, total + SHORT_STRING);
    if (!to) {
        return fail_memory(err);
    }
    Collection *collection = NULL;
    for (uint32_t i = 0; i < out->rows; i++) {
        const char *const reference = references.bytes + (rows ? rows[i] : i) * references.stride;
        const uint32_t size = out->sizes[i];
        out->texts[i] = to;
        if (!size) {
            continue;
        }
        const uint64_t address = little_u64(reference + 4);
        if (!collection || collection->address != address) {
            TRY(find_collection(heap, store, address, &collection, err));
        }
        const uint64_t index = little_u64(reference + 8) >> 32;
        const uint32_t *const starts = (const uint32_t *)collection->starts.data;
        const uint32_t start = index < collection->starts.size / sizeof *starts ? starts[index] : 0;
        const char *const from = collection->bytes.data + start;
        if (!start || little_u64(from - 8) < size) {
            return fail_damaged(store, err);
        }
        if (size <= SHORT_STRING) {
            memcpy(to, from, SHORT_STRING);
        } else {
            memcpy(to, from, size);
        }
        to += size;
    }
    return OK;
}

void heap_free(Heap *heap) {
    for (size_t i = 0; i < HEAP_COLLECTIONS; i++) {
        buffer_free(&heap->collections[i].bytes);
        buffer_free(&heap->collections[i].starts);
    }
}
