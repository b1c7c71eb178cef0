/* An exact sum for each group, of decimals, doubles or their products.
 *
 * A total is a set of planes, each with one 64-bit limb per group and a fixed weight of
 * 2^(LIMB_BITS * level) / 10^scale. A plane is made when a value first needs it, so integers use
 * one and ordinary doubles two or three. Nothing is ever rounded or rescaled. */
#pragma once

#include "base/vector.h"
#include "kernel/totals.h"
#include "op/keys/slab.h"

enum {
    LIMB_BITS = 48,
    TOTAL_LEVELS = 96, /* centred on zero, they span all products of doubles */
    TOTAL_SCALES = 2 * NUMBER_DIGITS + 1
};

/* What was added to a group, besides the limbs. NaN is both infinities. */
enum {
    MARK_VALUE = 1,
    MARK_REAL = 2,
    MARK_PLUS_INFINITY = 4,
    MARK_MINUS_INFINITY = 8,
    MARK_NAN = MARK_PLUS_INFINITY | MARK_MINUS_INFINITY
};

typedef struct Plane {
    int32_t scale, level;
    Slab limbs;
} Plane;

/* While groups are few, doubles of like size are summed here first, in one step a row and not one
 * for each plane. sum_settle() moves these sums into the planes. */
typedef struct Pending {
    Slab sums; /* Halves, by group */
    uint32_t groups;
    uint32_t rows; /* offered since the exponent was chosen */
    int32_t exponent;
} Pending;

typedef struct Total {
    const TotalKernels *kernels;
    uint32_t groups;
    Slab marks;
    uint32_t marked_groups[2]; /* so many from the start have MARK_VALUE, and MARK_REAL too */
    Plane *planes;
    uint32_t plane_count;
    int64_t **levels[TOTAL_SCALES]; /* the planes' limbs, by level from the lowest */
    Pending pending;
    bool failed; /* an allocation did; see total_check() */
} Total;

/* Set `kernels` and zero the rest to start. */
void total_free(Total *total);
void total_clear(Total *total); /* to no groups */
Status total_resize(Total *total, uint32_t groups, Error *err);
uint64_t total_bytes(const Total *total);

static inline Status total_check(const Total *total, Error *err) {
    return total->failed ? fail_memory(err) : OK;
}

/* NULL if it cannot be made. */
int64_t *total_plane(Total *total, int32_t scale, int32_t level);
/* Makes planes and carries upward as needed. */
void total_carry_limb(Total *total, uint32_t id, int32_t scale, int32_t level, int64_t limb);

static inline int64_t *total_find_plane(const Total *total, int32_t scale, int32_t level) {
    return total->levels[scale] ? total->levels[scale][level + TOTAL_LEVELS / 2] : NULL;
}

static inline void total_add_limb(Total *total, uint32_t id, int32_t scale, int32_t level,
                                  int64_t limb) {
    int64_t *const limbs = total_find_plane(total, scale, level);
    int64_t sum = 0;
    if (limbs && !__builtin_add_overflow(limbs[id], limb, &sum)) {
        limbs[id] = sum;
    } else if (limb) {
        total_carry_limb(total, id, scale, level, limb);
    }
}

/* `to` has the same groups, and nothing in them yet. */
void total_copy(Total *to, const Total *from);

/* One group's total as bytes, with READ_PAD to spare; returns their end. */
size_t total_export_room(const Total *total);
char *total_export(const Total *total, uint32_t id, char *out);
/* Adds the total at cursors[i] to that of group ids[i], and moves the cursor past it. */
void total_merge(Total *total, const uint32_t *ids, const char **cursors, uint32_t count);

static inline uint8_t total_marks(const Total *total, uint32_t id) {
    return (uint8_t)total->marks.bytes[id];
}

/* Of a total that only counts. */
static inline int64_t total_count(const Total *total, uint32_t id) {
    return total->plane_count ? total->planes[0].limbs.ints[id] : 0;
}
