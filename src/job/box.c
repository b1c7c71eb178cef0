#include "job/box.h"

#include <math.h>
#include <stdlib.h>

/* A range may reach FURTHEST times as far from the sample's mean as the sample does. */
enum { FURTHEST = 8, HALVINGS = 11 };

typedef struct Spread {
    double mean;
    double reach[2]; /* from there to the least value, and to the greatest */
} Spread;

static bool trace_key(Box *box, bool *is_needed) {
    is_needed[box->key] = true;
    for (uint32_t index = box->key + 1; index-- > 0;) {
        const Slot *const slot = frame_slot(box->frame, index);
        if (!is_needed[index]) {
            continue;
        }
        const bool is_condition = slot->kind == SLOT_COMPUTED && slot->field.type == TYPE_BOOL;
        if (!type_is_float(slot->field.type) && !is_condition) {
            return false;
        }
        if (slot->kind == SLOT_LOADED && box->count < MAX_BOX_COLUMNS) {
            box->loaded[box->count] = index;
            box->columns[box->count++] = slot->column;
            continue;
        }
        if (slot->kind != SLOT_NULLED && slot->kind != SLOT_COMPUTED) {
            return false;
        }
        uint32_t count = 1;
        const uint32_t *const inputs =
            slot->program ? program_inputs(slot->program, &count) : &slot->source;
        for (uint32_t i = 0; i < count; i++) {
            is_needed[inputs[i]] = true;
        }
        BUFFER_PUSH(&box->derived, index);
    }
    return true;
}

Status box_open(Box *box, const Frame *frame, uint32_t key, bool is_descending, Error *err) {
    *box = (Box){.frame = frame, .key = key, .is_descending = is_descending};
    bool *const is_needed = calloc(key + 1, sizeof *is_needed);
    if (!is_needed || !buffer_room(&box->slot_ranges, (key + 1) * sizeof(Range))) {
        free(is_needed);
        return fail_memory(err);
    }
    box->count = trace_key(box, is_needed) ? box->count : 0;
    free(is_needed);
    return buffer_check(&box->derived, err);
}

static bool always_loses(const Box *box, double bound) {
    Range *const ranges = BUFFER_ITEMS(&box->slot_ranges, Range);
    for (uint32_t i = 0; i < box->count; i++) {
        ranges[box->loaded[i]] = box->ranges[i];
    }
    for (uint32_t i = BUFFER_COUNT(&box->derived, uint32_t); i-- > 0;) {
        const uint32_t index = BUFFER_ITEMS(&box->derived, uint32_t)[i];
        const Slot *const slot = frame_slot(box->frame, index);
        ranges[index] = slot->program ? program_range(slot->program, ranges) : ranges[slot->source];
    }
    return box->is_descending ? ranges[box->key].high < bound : ranges[box->key].low > bound;
}

static Spread spread_of(const Vector *values) {
    double sum = 0;
    double count = 0;
    Range seen = {INFINITY, -INFINITY};
    for (uint32_t row = 0; values->storage == STORE_REAL && row < values->rows; row++) {
        const double value = values->reals[row];
        if (!vector_is_missing(values, row) && isfinite(value)) {
            sum += value;
            count++;
            seen.low = value < seen.low ? value : seen.low;
            seen.high = value > seen.high ? value : seen.high;
        }
    }
    const double mean = count > 0 ? sum / count : 0;
    return (Spread){mean, {fmin(seen.low - mean, 0), fmax(seen.high - mean, 0)}};
}

/* Side 2i is the low end of range i, and side 2i + 1 its high end. */
static void move_sides(Box *box, const Spread *spreads, uint32_t first, uint32_t end,
                       double scale) {
    for (uint32_t side = first; side < end; side++) {
        const Spread *const spread = &spreads[side / 2];
        Range *const range = &box->ranges[side / 2];
        *(side % 2 ? &range->high : &range->low) = spread->mean + scale * spread->reach[side % 2];
    }
}

/* Moves the sides out from a scale at which all rows lose, while they still do. */
static double push_sides(Box *box, const Spread *spreads, uint32_t first, uint32_t end,
                         double scale, double bound) {
    double step = FURTHEST;
    for (uint32_t i = 0; i < HALVINGS; i++) {
        step /= 2;
        move_sides(box, spreads, first, end, scale + step);
        scale += always_loses(box, bound) ? step : 0;
    }
    move_sides(box, spreads, first, end, scale);
    return scale;
}

Status box_fit(Box *box, Cursor *cursor, double bound, bool *is_found, Error *err) {
    Spread spreads[MAX_BOX_COLUMNS] = {0};
    for (uint32_t i = 0; i < box->count; i++) {
        TRY(cursor_load(cursor, box->columns[i], NULL, cursor->block.rows, &box->sample, err));
        spreads[i] = spread_of(&box->sample);
    }
    const uint32_t sides = 2 * box->count;
    const double scale = push_sides(box, spreads, 0, sides, 0, bound);
    for (uint32_t side = 0; side < sides; side++) {
        push_sides(box, spreads, side, side + 1, scale, bound);
    }
    *is_found = always_loses(box, bound);
    return OK;
}

void box_free(Box *box) {
    buffer_free(&box->derived);
    buffer_free(&box->slot_ranges);
    vector_free(&box->sample);
}
