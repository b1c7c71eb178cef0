#include "op/keys/slab.h"

#include "base/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, MAPPED_FROM = HUGE_PAGE / 4 };

Status slab_grow(Slab *slab, size_t size, Error *err) {
    size_t total = max_u64(size, 2 * slab->capacity) + READ_PAD;
    const bool is_mapped = total >= MAPPED_FROM && !slab->is_sparse;
    if (is_mapped && total > HUGE_PAGE / 2) {
        total = (total + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    }
    if (slab->is_mapped) { /* moving the pages saves both a copy and their faults */
        char *const moved = mremap(slab->bytes, slab->capacity + READ_PAD, total, MREMAP_MAYMOVE);
        if (moved == MAP_FAILED) {
            return fail_memory(err);
        }
        *slab = (Slab){.bytes = moved, .capacity = total - READ_PAD, .is_mapped = true};
        return OK;
    }
    char *const bytes = is_mapped ? memory_map(total) : calloc(total, 1);
    if (!bytes) {
        return fail_memory(err);
    }
    if (slab->bytes) {
        memcpy(bytes, slab->bytes, slab->capacity);
    }
    slab_free(slab);
    *slab = (Slab){.bytes = bytes, .capacity = total - READ_PAD, .is_mapped = is_mapped};
    return OK;
}

void slab_free(Slab *slab) {
    if (slab->is_mapped) {
        memory_unmap(slab->bytes, slab->capacity + READ_PAD);
    } else {
        free(slab->bytes);
    }
    *slab = (Slab){0};
}
