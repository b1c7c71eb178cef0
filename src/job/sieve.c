#include "job/sieve.h"

#include "kernel/search.h"

#include <math.h>
#include <stdlib.h>

_Static_assert(BATCH_ROWS <= 64 * 64, "one word tells which words of a block's marks are set");
_Static_assert((MAX_PERIOD + MARK_GROUP) * sizeof(double) <= PEEK_PAD,
               "searches stay within the padding");

enum {
    MOST_OUTLIERS = BATCH_ROWS / 8, /* past this, picking rows costs what it saves */
    LONGEST_REST = 1024             /* blocks from one fitting of the box to the next */
};

/* Columns that lie side by side in records are searched in one pass. */
typedef struct Records {
    const char *start;
    size_t stride;
    Machine machine;
    uint8_t members[MAX_PERIOD]; /* 1 + the box's column at each place in a record, or 0 */
} Records;

struct Sieve {
    Limits limits[MAX_BOX_COLUMNS];
    Records planned[MAX_BOX_COLUMNS]; /* what each of those was written for */
    Box box;
    uint64_t blocks, next_fitting;
    bool is_on;
    uint32_t rows[MOST_OUTLIERS + MARK_GROUP];
};

Status sieve_create(const Frame *frame, uint32_t key, bool is_descending, Sieve **sieve,
                    Error *err) {
    Box box;
    Status status = box_open(&box, frame, key, is_descending, err);
    *sieve = status == OK && box.count ? aligned_alloc(_Alignof(Sieve), sizeof(Sieve)) : NULL;
    if (!*sieve) {
        box_free(&box);
        return status == OK && box.count ? fail_memory(err) : status;
    }
    (*sieve)->box = box;
    sieve_restart(*sieve);
    return OK;
}

void sieve_restart(Sieve *sieve) {
    sieve->blocks = sieve->next_fitting = 0;
}

static bool join_records(Records *records, StoredNumbers stored, uint32_t column) {
    const size_t width = machine_width(stored.machine);
    const uintptr_t offset = (uintptr_t)stored.elements.bytes - (uintptr_t)records->start;
    const bool fits = stored.machine == records->machine &&
                      stored.elements.stride == records->stride && offset < records->stride &&
                      offset % width == 0 && !records->members[offset / width];
    if (fits) {
        records->members[offset / width] = (uint8_t)(column + 1);
    }
    return fits;
}

static bool can_search(StoredNumbers stored) {
    const size_t width = machine_width(stored.machine);
    return stored.elements.bytes && stored.machine >= MACHINE_F32 &&
           stored.elements.stride % width == 0 && stored.elements.stride <= MAX_PERIOD * width;
}

/* *count is 0 if some column cannot be searched where it lies. */
static Status find_records(const Box *box, Cursor *cursor, Records *all, uint32_t *count,
                           Error *err) {
    StoredNumbers stored[MAX_BOX_COLUMNS];
    uint32_t order[MAX_BOX_COLUMNS]; /* by address */
    *count = 0;
    for (uint32_t i = 0; i < box->count; i++) {
        TRY(cursor_peek_numbers(cursor, box->columns[i], &stored[i], err));
        if (!can_search(stored[i])) {
            return OK;
        }
        uint32_t at = i;
        for (; at && (uintptr_t)stored[order[at - 1]].elements.bytes >
                         (uintptr_t)stored[i].elements.bytes;
             at--) {
            order[at] = order[at - 1];
        }
        order[at] = i;
    }
    for (uint32_t i = 0; i < box->count; i++) {
        const StoredNumbers next = stored[order[i]];
        if (!*count || !join_records(&all[*count - 1], next, order[i])) {
            all[(*count)++] = (Records){
                next.elements.bytes, next.elements.stride, next.machine, {(uint8_t)(order[i] + 1)}};
        }
    }
    return OK;
}

/* Rounds inwards, so that a float within the result is within the range. */
static void store_range(Limits *limits, size_t place, Range range) {
    if (limits->type == MACHINE_F64) {
        memcpy(limits->lows + place * sizeof(double), &range.low, sizeof(double));
        memcpy(limits->highs + place * sizeof(double), &range.high, sizeof(double));
        return;
    }
    float low = (float)range.low;
    float high = (float)range.high;
    low = low < range.low ? nextafterf(low, INFINITY) : low;
    high = high > range.high ? nextafterf(high, -INFINITY) : high;
    memcpy(limits->lows + place * sizeof low, &low, sizeof low);
    memcpy(limits->highs + place * sizeof high, &high, sizeof high);
}

static const Limits *limits_for(Sieve *sieve, uint32_t index, const Records *records) {
    Limits *const limits = &sieve->limits[index];
    Records *const planned = &sieve->planned[index];
    if (planned->stride != records->stride || planned->machine != records->machine ||
        memcmp(planned->members, records->members, sizeof records->members) != 0) {
        *planned = *records;
        limits->type = records->machine;
        limits->period = records->stride / machine_width(records->machine);
        for (size_t place = 0; place < limits->period * MARK_GROUP; place++) {
            const uint8_t member = records->members[place % limits->period];
            store_range(limits, place,
                        member ? sieve->box.ranges[member - 1] : (Range){-INFINITY, INFINITY});
        }
    }
    return limits;
}

/* Turns the sieve off where it cannot work, or leaves too many rows. */
static Status sift(Sieve *sieve, Cursor *cursor, uint32_t *count, Error *err) {
    const SearchKernels *const kernels = search_kernels(sieve->box.frame->runtime->isa);
    Records all[MAX_BOX_COLUMNS];
    uint32_t passes = 0;
    TRY(find_records(&sieve->box, cursor, all, &passes, err));
    uint64_t marks[BATCH_ROWS / 64] = {0};
    uint64_t marked_words = 0;
    size_t room = passes ? MOST_OUTLIERS : 0;
    for (uint32_t i = 0; i < passes && room; i++) {
        const Limits *const limits = limits_for(sieve, i, &all[i]);
        const size_t found = kernels->list_outliers(
            all[i].start, limits, cursor->block.rows * limits->period, room, sieve->rows);
        room -= min_u64(room, found);
        for (size_t k = 0; k < found; k++) {
            const uint32_t row = sieve->rows[k] / (uint32_t)limits->period;
            marks[row / 64] |= UINT64_C(1) << row % 64;
            marked_words |= UINT64_C(1) << row / 64;
        }
    }
    sieve->is_on = room;
    for (*count = 0; room && marked_words; marked_words &= marked_words - 1) {
        const uint32_t word = (uint32_t)__builtin_ctzll(marked_words);
        for (uint64_t bits = marks[word]; bits; bits &= bits - 1) {
            sieve->rows[(*count)++] = word * 64 + (uint32_t)__builtin_ctzll(bits);
        }
    }
    return OK;
}

Status sieve_rows(Sieve *sieve, Cursor *cursor, double bound, const uint32_t **rows,
                  uint32_t *count, Error *err) {
    if (sieve->blocks++ >= sieve->next_fitting) {
        sieve->next_fitting = sieve->blocks + min_u64(sieve->blocks / 4, LONGEST_REST);
        memset(sieve->planned, 0, sizeof sieve->planned);
        TRY(box_fit(&sieve->box, cursor, bound, &sieve->is_on, err));
    }
    TRY(sieve->is_on ? sift(sieve, cursor, count, err) : OK);
    *rows = sieve->is_on ? sieve->rows : NULL;
    *count = sieve->is_on ? *count : cursor->block.rows;
    return OK;
}

void sieve_free(Sieve *sieve) {
    if (sieve) {
        box_free(&sieve->box);
        free(sieve);
    }
}
