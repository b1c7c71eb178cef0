#include "op/group/total.h"

#include <stdlib.h>

enum { DENSE_PLANES = 6 }; /* later ones are for outliers */
enum { EXPORT_MORE = 0x80, EXPORT_LIMB_BYTES = 3 + sizeof(int64_t) };

void total_free(Total *total) {
    for (uint32_t p = 0; p < total->plane_count; p++) {
        slab_free(&total->planes[p].limbs);
    }
    for (int32_t scale = 0; scale < TOTAL_SCALES; scale++) {
        free((void *)total->levels[scale]);
    }
    free(total->planes);
    slab_free(&total->marks);
    slab_free(&total->pending.sums);
    *total = (Total){.kernels = total->kernels};
}

void total_clear(Total *total) {
    if (total->plane_count > DENSE_PLANES) {
        total_free(total);
    }
    if (!total->groups) {
        return;
    }
    for (uint32_t p = 0; p < total->plane_count; p++) {
        memset(total->planes[p].limbs.ints, 0, total->groups * sizeof(int64_t));
    }
    memset(total->marks.bytes, 0, total->groups);
    total->groups = total->marked_groups[0] = total->marked_groups[1] = 0;
}

Status total_resize(Total *total, uint32_t groups, Error *err) {
    TRY(slab_reserve(&total->marks, groups, err));
    for (uint32_t p = 0; p < total->plane_count; p++) {
        Plane *const plane = &total->planes[p];
        TRY(slab_reserve(&plane->limbs, groups * sizeof(int64_t), err));
        total->levels[plane->scale][plane->level + TOTAL_LEVELS / 2] = plane->limbs.ints;
    }
    total->groups = groups;
    return OK;
}

uint64_t total_bytes(const Total *total) {
    return total->groups * (1 + total->plane_count * sizeof(int64_t)) +
           total->pending.groups * sizeof(Halves);
}

static int64_t *add_plane(Total *total, int32_t scale, int32_t level) {
    if (!total->levels[scale]) {
        total->levels[scale] = calloc(TOTAL_LEVELS, sizeof **total->levels);
    }
    Plane *const planes = realloc(total->planes, (total->plane_count + 1) * sizeof *planes);
    total->planes = planes ? planes : total->planes;
    Plane plane = {scale, level, {.is_sparse = total->plane_count >= DENSE_PLANES}};
    Error unused;
    if (!total->levels[scale] || !planes ||
        slab_reserve(&plane.limbs, total->groups * sizeof(int64_t), &unused) != OK) {
        total->failed = true;
        return NULL;
    }
    planes[total->plane_count++] = plane;
    return total->levels[scale][level + TOTAL_LEVELS / 2] = plane.limbs.ints;
}

int64_t *total_plane(Total *total, int32_t scale, int32_t level) {
    int64_t *const limbs = total_find_plane(total, scale, level);
    return limbs ? limbs : add_plane(total, scale, level);
}

void total_carry_limb(Total *total, uint32_t id, int32_t scale, int32_t level, int64_t limb) {
    for (int64_t *limbs; limb && (limbs = total_plane(total, scale, level)); level++) {
        const Int128 sum = (Int128)limbs[id] + limb;
        limb = sum == (int64_t)sum ? 0 : (int64_t)(sum >> LIMB_BITS);
        limbs[id] = (int64_t)(sum - limb * ((Int128)1 << LIMB_BITS));
    }
}

void total_copy(Total *to, const Total *from) {
    for (uint32_t p = 0; p < from->plane_count && from->groups; p++) {
        const Plane *const plane = &from->planes[p];
        int64_t *const limbs = total_plane(to, plane->scale, plane->level);
        for (uint32_t id = 0; limbs && id < from->groups; id++) {
            if (plane->limbs.ints[id]) { /* a sparse plane must stay untouched */
                limbs[id] = plane->limbs.ints[id];
            }
        }
    }
    if (from->groups) {
        memcpy(to->marks.bytes, from->marks.bytes, from->groups);
    }
}

size_t total_export_room(const Total *total) {
    return 1 + (size_t)total->plane_count * EXPORT_LIMB_BYTES;
}

/* The marks, then for each limb its size, scale, level and low bytes. Zeros of the dense planes go
 * too, so that the number of limbs can be predicted. */
char *total_export(const Total *total, uint32_t id, char *out) {
    uint8_t *flags = (uint8_t *)out++;
    *flags = total_marks(total, id);
    const Plane *plane = total->planes;
    for (uint32_t p = 0, count = total->plane_count; p < count; p++, plane++) {
        const int64_t limb = plane->limbs.ints[id];
        if (p < DENSE_PLANES || limb) {
            const uint64_t bits = (uint64_t)(limb ^ limb >> 63) << 1 | 1;
            const size_t size = sizeof limb - (size_t)__builtin_clzll(bits) / 8;
            *flags |= EXPORT_MORE;
            flags = (uint8_t *)out;
            *flags = (uint8_t)size;
            out[1] = (char)plane->scale;
            out[2] = (char)(plane->level + TOTAL_LEVELS / 2);
            memcpy(out + 3, &limb, sizeof limb);
            out += 3 + size;
        }
    }
    return out;
}

static inline const char *merge_one(Total *total, uint32_t id, const char *in) {
    uint8_t flags = (uint8_t)*in++;
    total->marks.bytes[id] = (char)(total_marks(total, id) | (flags & ~EXPORT_MORE));
    while (flags & EXPORT_MORE) {
        flags = (uint8_t)in[0];
        const uint32_t size = flags & ~EXPORT_MORE;
        const uint32_t unused_bits = 64 - 8 * size;
        const int64_t limb = (int64_t)(load_u64(in + 3) << unused_bits) >> unused_bits;
        total_add_limb(total, id, in[1], in[2] - TOTAL_LEVELS / 2, limb);
        in += 3 + size;
    }
    return in;
}

void total_merge(Total *total, const uint32_t *ids, const char **cursors, uint32_t count) {
    for (uint32_t row = 0; row < count; row++) {
        cursors[row] = merge_one(total, ids[row], cursors[row]);
    }
}
