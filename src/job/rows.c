#include "job/rows.h"

#include "base/cell.h"
#include "input/cells.h"
#include "job/nulls.h"

#include <stdlib.h>

/* A slot is made once per selection, since other vectors may share its text. After a narrowing its
 * rows are picked from what was made. */
typedef struct SlotState {
    uint64_t selection;
    const Vector *made;
    uint32_t made_at; /* after this many narrowings */
    uint32_t value_at;
    /* While it waits to be made: the slot that wants it, and how many of its sources are made. */
    uint32_t wanted_by, sources_made;
    Vector own;
    Vector picked[MAX_NARROWINGS];
} SlotState;

Status rows_create(const Frame *frame, size_t batch_room, RowCodec *match_codec, Rows **rows,
                   Error *err) {
    Rows *const self = *rows = calloc(1, sizeof *self);
    if (!self) {
        return fail_memory(err);
    }
    const uint32_t slots = BUFFER_COUNT(&frame->slots, Slot);
    self->frame = frame;
    self->match_codec = match_codec;
    self->states = arena_array(&self->arena, slots, sizeof *self->states);
    self->values = arena_array(&self->arena, slots, sizeof *self->values);
    self->gathered = arena_array(&self->arena, batch_room, sizeof *self->gathered);
    return self->states && self->values && self->gathered ? OK : fail_memory(err);
}

void rows_free(Rows *rows) {
    if (!rows) {
        return;
    }
    for (uint32_t i = 0; rows->states && i < BUFFER_COUNT(&rows->frame->slots, Slot); i++) {
        vector_free(&rows->states[i].own);
        for (uint32_t j = 0; j < MAX_NARROWINGS; j++) {
            vector_free(&rows->states[i].picked[j]);
        }
    }
    vector_free(&rows->parsed);
    arena_free(&rows->arena);
    free(rows);
}

static void mark_bad(Rows *rows, uint32_t place, uint32_t slot, Text cell) {
    if (rows->is_bad[place]) {
        return;
    }
    if (!rows->bad_count || place < rows->first_flaw.row) {
        rows->first_flaw = (Flaw){place, slot, text_excerpt(cell), false};
    }
    rows->is_bad[place] = 1;
    rows->bad_count++;
}

void rows_start_block(Rows *rows, Cursor *cursor) {
    if (rows->bad_count) {
        memset(rows->is_bad, 0, sizeof rows->is_bad);
    }
    rows->cursor = cursor;
    rows->bad_count = 0;
    rows->first_invalid.slot = NO_SLOT;
    for (uint32_t i = 0; i < cursor->block.broken_count; i++) {
        mark_bad(rows, cursor->block.broken[i], NO_SLOT, (Text){0});
    }
}

void rows_select(Rows *rows, const uint32_t *in_block, uint32_t count, const char **matches) {
    rows->in_block = in_block;
    rows->count = count;
    rows->matches = matches;
    rows->selection++;
    rows->narrowings = 0;
    rows->gathered_count = 0;
}

static void pick(uint32_t *to, const uint32_t *from, const uint32_t *kept, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        to[i] = from[kept[i]];
    }
}

void rows_narrow(Rows *rows, const uint32_t *kept, uint32_t count) {
    if (count == rows->count) {
        return;
    }
    const bool is_whole_block = !rows->in_block || rows->in_block == rows->in_earlier[0];
    for (uint32_t i = 0; i < rows->narrowings; i++) {
        pick(rows->in_earlier[i], rows->in_earlier[i], kept, count);
    }
    memcpy(rows->in_earlier[rows->narrowings++], kept, count * sizeof *kept);
    if (!is_whole_block) {
        pick(rows->places, rows->in_block, kept, count);
    }
    rows->in_block = is_whole_block ? rows->in_earlier[0] : rows->places;
    rows->count = count;
}

uint32_t rows_without_bad(const Rows *rows, uint32_t *list, uint32_t count) {
    if (!rows->bad_count) {
        return count;
    }
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        list[left] = list[i];
        left += !rows->is_bad[rows_place(rows, list[i])];
    }
    return left;
}

static void check_utf8(Rows *rows, uint32_t slot, const Vector *cells) {
    for (uint32_t row = 0; row < cells->rows; row++) {
        const Text cell = vector_text(cells, row);
        if (text_is_utf8(cell)) {
            continue;
        }
        const uint32_t place = rows_place(rows, row);
        if (rows->first_invalid.slot == NO_SLOT || place < rows->first_invalid.row) {
            rows->first_invalid = (Flaw){place, slot, text_excerpt(cell), false};
        }
        mark_bad(rows, place, slot, cell);
    }
}

static Status load(Rows *rows, uint32_t index, Vector *out, Error *err) {
    const uint32_t column = frame_slot(rows->frame, index)->column;
    TRY(cursor_load(rows->cursor, column, rows->in_block, rows->count, out, err));
    if (rows->cursor->block.has_invalid_text && out->storage == STORE_TEXT) {
        check_utf8(rows, index, out);
    }
    return OK;
}

/* One decoding gives every joined column. */
static Status take_joined(Rows *rows, const Slot *slot, SlotState *state, Error *err) {
    if (rows->decoded_selection != rows->selection) {
        for (uint32_t i = 0; rows->narrowings && i < rows->count; i++) {
            rows->matches[i] = rows->matches[rows->in_earlier[0][i]];
        }
        TRY(row_codec_decode(rows->match_codec, rows->matches, rows->count, &rows->decoded, err));
        rows->decoded_selection = rows->selection;
        rows->decoded_narrowings = rows->narrowings;
    }
    state->made = rows->decoded.columns[slot->column];
    state->made_at = rows->decoded_narrowings;
    return OK;
}

static const CellStyle *style_of(const Rows *rows, const Slot *slot) {
    return slot->column == NO_SLOT ? &frame_slot(rows->frame, slot->source)->field.style
                                   : cursor_style(rows->cursor, slot->column);
}

static Status parse(Rows *rows, uint32_t index, const Vector *cells, Vector *out, Error *err) {
    const Slot *const slot = frame_slot(rows->frame, index);
    uint32_t bad[BATCH_ROWS];
    uint32_t bad_count = 0;
    /* A column of true and false is text; among numbers, either word is a mistake. */
    const bool takes_booleans = slot->field.type == TYPE_NUMBER &&
                                frame_slot(rows->frame, slot->source)->field.type == TYPE_TEXT;
    TRY(cells_parse(rows->frame->runtime->isa, cells, takes_booleans ? TYPE_BOOL : slot->field.type,
                    style_of(rows, slot), out, bad, &bad_count, err));
    for (uint32_t i = 0; i < bad_count; i++) {
        const uint32_t place = rows_place(rows, bad[i]);
        const Text cell = vector_text(cells, bad[i]);
        mark_bad(rows, place, index, cell);
        if (rows->first_flaw.row == place && rows->first_flaw.slot == index) {
            rows->first_flaw.needs_decimal_mark =
                slot->field.type != TYPE_DATE &&
                cell_needs_decimal_mark(cell, style_of(rows, slot));
        }
    }
    return OK;
}

static Status number_rows(const Rows *rows, SlotKind kind, Vector *out, Error *err) {
    const Cursor *const cursor = rows->cursor;
    uint64_t first = row_position(rows->frame->runtime, cursor->row);
    if (kind == SLOT_ROW) {
        first = cursor->inputs->first_row + cursor->row;
    } else if (kind == SLOT_FILE_ROW) {
        first = cursor->part_row + (cursor->part ? 0 : cursor->inputs->first_file_row);
    }
    TRY(vector_prepare(out, STORE_INT, rows->count, err));
    for (uint32_t row = 0; row < rows->count; row++) {
        out->ints[row] = (int64_t)(first + rows_place(rows, row));
    }
    return OK;
}

static Status name_file(const Rows *rows, Vector *out, Error *err) {
    TRY(vector_prepare(out, STORE_TEXT, rows->count, err));
    const char *const path = cursor_file(rows->cursor)->path;
    if (!text_is_utf8(text_of(path))) {
        return fail_data(err, "%s: the file's name is not UTF-8, so it cannot be a _file", path);
    }
    TRY(vector_copy_text(out, 0, text_of(path), err));
    for (uint32_t row = 1; row < rows->count; row++) {
        out->texts[row] = out->texts[0];
        out->sizes[row] = out->sizes[0];
    }
    return OK;
}

/* The values of its sources are up to date. */
static Status make(Rows *rows, uint32_t index, SlotState *state, Error *err) {
    const Slot *const slot = frame_slot(rows->frame, index);
    const Isa isa = rows->frame->runtime->isa;
    Vector *const out = &state->own;
    state->made = out;
    state->made_at = rows->narrowings;
    const Vector *const source = slot->source == NO_SLOT ? out : rows->values[slot->source];
    switch (slot->kind) {
    case SLOT_LOADED:
        return load(rows, index, out, err);
    case SLOT_JOINED:
        return take_joined(rows, slot, state, err);
    case SLOT_NULLED:
        return nulls_apply(isa, slot, style_of(rows, slot), source, &rows->parsed, out, err);
    case SLOT_PARSED:
        return parse(rows, index, source, out, err);
    case SLOT_RESPELLED:
        return cells_respell(isa, source, slot->field.type, style_of(rows, slot), out, err);
    case SLOT_PRINTED:
        return vector_format(out, source, frame_slot(rows->frame, slot->source)->field.type, err);
    case SLOT_COMPUTED:
        return program_run(slot->program, rows->values, rows->count, &state->made, err);
    case SLOT_FILE:
        return name_file(rows, out, err);
    default:
        return number_rows(rows, slot->kind, out, err);
    }
}

static Status bring_up_to_date(Rows *rows, uint32_t slot, Error *err) {
    SlotState *const state = &rows->states[slot];
    if (state->selection != rows->selection) {
        TRY(make(rows, slot, state, err));
        state->selection = rows->selection;
        state->value_at = state->made_at;
        rows->values[slot] = state->made;
    }
    if (state->value_at != rows->narrowings) {
        Vector *const picked = &state->picked[rows->narrowings - 1];
        TRY(vector_gather(picked, state->made, rows->in_earlier[state->made_at], rows->count, err));
        state->value_at = rows->narrowings;
        rows->values[slot] = picked;
    }
    return OK;
}

static uint32_t want(Rows *rows, uint32_t slot, uint32_t wanted_by) {
    rows->states[slot].wanted_by = wanted_by;
    rows->states[slot].sources_made = 0;
    return slot;
}

/* Sources first, and without recursion, since a chain of --let has no limit. */
Status rows_get(Rows *rows, uint32_t slot, const Vector **vector, Error *err) {
    for (uint32_t at = want(rows, slot, NO_SLOT); at != NO_SLOT;) {
        SlotState *const state = &rows->states[at];
        uint32_t count = 0;
        const uint32_t *const sources = slot_sources(frame_slot(rows->frame, at), &count);
        if (state->selection != rows->selection && state->sources_made < count) {
            at = want(rows, sources[state->sources_made++], at);
        } else {
            TRY(bring_up_to_date(rows, at, err));
            at = state->wanted_by;
        }
    }
    *vector = rows->values[slot];
    return OK;
}

Status rows_batch(Rows *rows, const SlotList *list, Batch *batch, Error *err) {
    const Vector **const columns = rows->gathered + rows->gathered_count;
    rows->gathered_count += slot_list_count(list);
    for (uint32_t i = 0; i < slot_list_count(list); i++) {
        TRY(rows_get(rows, slot_list_at(list, i), &columns[i], err));
    }
    *batch = (Batch){columns, rows->count};
    return OK;
}
