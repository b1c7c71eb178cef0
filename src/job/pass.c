#include "job/pass.h"

#include "comm/comm.h"
#include "input/scan.h"
#include "io/spool.h"
#include "job/join.h"
#include "job/sieve.h"

typedef struct PassState {
    const Pass *pass;
    Runtime *runtime;
    Rows *rows;
    Arena arena;
    uint8_t *uses;
    /* Which rows are bad must not depend on which ones a sink happens to look at, so these slots
     * are worked out for every row: all parsed ones, and loaded text in a block that is not all
     * UTF-8. */
    SlotList parsed, loaded_text;
    bool numbers_rows;
    uint32_t bounded_column; /* or NO_SLOT */
    bool sifts_by_key;       /* rather than by the condition */
    Sieve *sieve;            /* or NULL */
    size_t next_position;
    uint64_t bad_count;
    Spool *rejects;
    uint32_t selected[ROW_LIST], kept[ROW_LIST];
} PassState;

static size_t mark_list(bool *is_needed, const SlotList *list) {
    const uint32_t count = list ? slot_list_count(list) : 0;
    for (uint32_t i = 0; i < count; i++) {
        is_needed[slot_list_at(list, i)] = true;
    }
    return count;
}

static Status note_need(PassState *state, uint32_t index, bool *is_needed, Error *err) {
    const Frame *const frame = state->pass->frame;
    const Slot *const slot = frame_slot(frame, index);
    uint32_t count = 0;
    const uint32_t *const sources = slot_sources(slot, &count);
    for (uint32_t i = 0; i < count; i++) {
        is_needed[sources[i]] = true;
    }
    if (slot->column != NO_SLOT && slot->kind != SLOT_JOINED) {
        state->uses[slot->column] |= slot->use;
    }
    state->numbers_rows |= slot->kind == SLOT_ROW || slot->kind == SLOT_FILE_ROW;
    if (slot->kind == SLOT_LOADED && field_holds_text(&slot->field)) {
        return slot_list_add(&state->loaded_text, frame, index, err);
    }
    return slot->kind == SLOT_PARSED ? slot_list_add(&state->parsed, frame, index, err) : OK;
}

static Status prepare(PassState *state, Error *err) {
    const Pass *const pass = state->pass;
    const Sink *const sink = &pass->sink;
    const uint32_t slots = BUFFER_COUNT(&pass->frame->slots, Slot);
    bool *const is_needed = arena_array(&state->arena, slots, sizeof(bool));
    state->uses = arena_array(&state->arena, pass->inputs->schema.count, 1);
    if (!is_needed || !state->uses) {
        return fail_memory(err);
    }
    size_t batch_room = mark_list(is_needed, pass->join ? &pass->join->left_keys : NULL);
    for (size_t i = 0; i < COUNT_OF(sink->reads); i++) {
        batch_room += mark_list(is_needed, sink->reads[i]);
    }
    if (pass->condition != NO_SLOT) {
        is_needed[pass->condition] = true;
    }
    for (uint32_t index = slots; index-- > 0;) {
        TRY(is_needed[index] ? note_need(state, index, is_needed, err) : OK);
    }
    const Slot *const bounded = sink->bound ? frame_slot(pass->frame, sink->bounded_slot) : NULL;
    const bool can_skip = bounded &&
                          (bounded->kind == SLOT_LOADED || bounded->kind == SLOT_NULLED) &&
                          type_is_number(bounded->field.type) && !state->parsed.slots.size;
    state->bounded_column = can_skip ? bounded->column : NO_SLOT;
    if (bounded && bounded->kind == SLOT_COMPUTED && !state->parsed.slots.size && !pass->join) {
        TRY(sieve_create(pass->frame, sink->bounded_slot, sink->is_descending, &state->sieve, err));
    }
    state->sifts_by_key = state->sieve;
    if (!state->sieve && pass->condition != NO_SLOT && !pass->join) {
        TRY(sieve_create(pass->frame, pass->condition, true, &state->sieve, err));
    }
    return rows_create(pass->frame, batch_room, pass->join ? pass->join->payload_codec : NULL,
                       &state->rows, err);
}

static void aim_at_next_position(PassState *state, Cursor *cursor) {
    const Pass *const pass = state->pass;
    const uint64_t first = row_position(state->runtime, 0);
    while (state->next_position < pass->position_count &&
           pass->positions[state->next_position] < first) {
        state->next_position++;
    }
    cursor->next_wanted = state->next_position < pass->position_count
                              ? pass->positions[state->next_position] - first
                              : UINT64_MAX;
}

static Status start(void *context, Cursor *cursor, Error *err) {
    PassState *const state = context;
    const Pass *const pass = state->pass;
    cursor->uses = state->uses;
    cursor->uses_all = pass->uses_all;
    state->bad_count = 0;
    if (state->sieve) {
        sieve_restart(state->sieve);
    }
    if (pass->positions) {
        aim_at_next_position(state, cursor);
    }
    if (pass->bad_rows && pass->bad_rows->rejects && !pass->is_repeat) {
        spool_free(state->rejects);
        TRY(spool_create(state->runtime, &state->rejects, err));
    }
    return pass->sink.start(pass->sink.context, err);
}

static void list_rows(uint32_t *list, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        list[i] = i;
    }
}

static Status select_first_rows(PassState *state, Cursor *cursor, Error *err) {
    const Pass *const pass = state->pass;
    Rows *const rows = state->rows;
    Number bound = number_exact(1, 0);
    rows_select(rows, NULL, cursor->block.rows, NULL);
    if (pass->positions) {
        uint32_t count = 0;
        while (cursor->next_wanted < cursor->row + cursor->block.rows) {
            state->selected[count++] = (uint32_t)(cursor->next_wanted - cursor->row);
            state->next_position++;
            aim_at_next_position(state, cursor);
        }
        rows_select(rows, state->selected, count, NULL);
    } else if (rows->bad_count) {
        list_rows(state->selected, rows->count);
        rows_select(rows, state->selected, rows_without_bad(rows, state->selected, rows->count),
                    NULL);
    } else if (state->sieve &&
               (!state->sifts_by_key || pass->sink.bound(pass->sink.context, &bound))) {
        const uint32_t *left = NULL;
        uint32_t count = 0;
        TRY(sieve_rows(state->sieve, cursor, number_to_double(bound), &left, &count, err));
        rows_select(rows, left, count, NULL);
    }
    return OK;
}

static Status work_out(Rows *rows, const SlotList *list, Error *err) {
    for (uint32_t i = slot_list_count(list); i-- > 0;) {
        const Vector *vector = NULL;
        TRY(rows_get(rows, slot_list_at(list, i), &vector, err));
    }
    return OK;
}

static Status filter_into_sink(PassState *state, Error *err) {
    const Pass *const pass = state->pass;
    Rows *const rows = state->rows;
    if (pass->condition != NO_SLOT) {
        const Vector *truth = NULL;
        TRY(rows_get(rows, pass->condition, &truth, err));
        const uint32_t count = expr_true_rows(state->runtime->isa, truth, state->kept);
        rows_narrow(rows, state->kept, rows_without_bad(rows, state->kept, count));
    }
    if (!rows->count) {
        return OK;
    }
    TRY(rows->cursor->block.has_invalid_text ? work_out(rows, &state->loaded_text, err) : OK);
    TRY(work_out(rows, &state->parsed, err));
    if (rows->bad_count) {
        list_rows(state->kept, rows->count);
        rows_narrow(rows, state->kept, rows_without_bad(rows, state->kept, rows->count));
    }
    return rows->count ? pass->sink.take(pass->sink.context, rows, err) : OK;
}

static Status join_into_sink(PassState *state, Error *err) {
    Join *const join = state->pass->join;
    TRY(join_probe(join, state->rows, err));
    for (;;) {
        TRY(join_select_next(join, state->rows, err));
        if (!state->rows->count) {
            return OK;
        }
        TRY(filter_into_sink(state, err));
    }
}

static Status fail_on_flaw(const Rows *rows, const Flaw *flaw, bool is_invalid, Error *err) {
    static const char HINT[] = "(--bad-rows skip passes over such rows)";
    cursor_blame(rows->cursor, flaw->row);
    if (flaw->slot == NO_SLOT) {
        return fail_data(err, "%s %s", cursor_origin(rows->cursor, flaw->row).problem, HINT);
    }
    const Field *const field = &frame_slot(rows->frame, flaw->slot)->field;
    const Excerpt name = text_excerpt(text_of(field->name));
    if (is_invalid) {
        return fail_usage(
            err, "column %s: \"%s\" is not UTF-8; name the encoding, as in --encoding cp1252",
            name.text, flaw->cell.text);
    }
    if (flaw->needs_decimal_mark) {
        return fail_data(err,
                         "column %s: \"%s\" is not a number, unless --decimal . or --decimal , "
                         "explains its marks %s",
                         name.text, flaw->cell.text, HINT);
    }
    return fail_data(err, "column %s: \"%s\" is not a %s %s", name.text, flaw->cell.text,
                     type_name(field->type), HINT);
}

static Status save_rejects(PassState *state, Cursor *cursor, Error *err) {
    for (uint32_t row = 0; row < cursor->block.rows; row++) {
        if (state->rows->is_bad[row]) {
            const RowOrigin origin = cursor_origin(cursor, row);
            if (!origin.line) {
                return fail_usage(err,
                                  "%s: --rejects saves lines of text, and this input has none; "
                                  "use --bad-rows skip",
                                  cursor_file(cursor)->path);
            }
            TRY(spool_write(state->rejects, origin.bytes, err));
            TRY(spool_write(state->rejects, text_of("\n"), err));
        }
    }
    return OK;
}

static Status settle_bad_rows(PassState *state, Cursor *cursor, Error *err) {
    const Rows *const rows = state->rows;
    const BadRows *const policy = state->pass->bad_rows;
    /* The wrong encoding is the whole file's fault, so skipping rows is no answer to it. */
    if (rows->first_invalid.slot != NO_SLOT &&
        (policy->are_skipped || rows->first_invalid.row == rows->first_flaw.row)) {
        return fail_on_flaw(rows, &rows->first_invalid, true, err);
    }
    if (!policy->are_skipped) {
        return fail_on_flaw(rows, &rows->first_flaw, false, err);
    }
    state->bad_count += rows->bad_count;
    return state->rejects ? save_rejects(state, cursor, err) : OK;
}

static Status consume(void *context, Cursor *cursor, bool *is_enough, Error *err) {
    PassState *const state = context;
    const Pass *const pass = state->pass;
    const Sink *const sink = &pass->sink;
    rows_start_block(state->rows, cursor);
    TRY(select_first_rows(state, cursor, err));
    if (state->rows->count) {
        TRY(pass->join ? join_into_sink(state, err) : filter_into_sink(state, err));
    }
    if (state->rows->bad_count && pass->bad_rows) {
        TRY(settle_bad_rows(state, cursor, err));
    }
    if (state->bounded_column != NO_SLOT) {
        cursor->cutoff.column = state->bounded_column;
        cursor->cutoff.descending = sink->is_descending;
        cursor->cutoff.is_set = sink->bound(sink->context, &cursor->cutoff.bound);
    }
    *is_enough = sink->is_full && sink->is_full(sink->context);
    return OK;
}

static Status give_rejects(void *context, Text *block, Error *err) {
    return spool_take(((PassState *)context)->rejects, block, err);
}

static Status write_rejects(void *context, Text block, Error *err) {
    return output_add_bytes(((PassState *)context)->pass->bad_rows->rejects, block, err);
}

static Status run_prepared(PassState *state, Error *err) {
    const Pass *const pass = state->pass;
    Runtime *const runtime = state->runtime;
    Inputs *const inputs = pass->inputs;
    uint64_t rows = 0;
    /* Rejects are saved, and a shuffled join's matches found, in the order of the slices. */
    const bool needs_slices =
        (pass->bad_rows && pass->bad_rows->rejects) || (pass->join && pass->join->shuffled);
    const Consumer consumer = {state, pass->phase, start, consume,
                               pass->sink.takes_any_blocks && !needs_slices};
    const bool is_stream =
        inputs->listing.has_pipe || (inputs->listing.count == 1 && inputs->schema.is_stream);
    if ((state->numbers_rows || pass->cannot_repeat) && runtime->ranks > 1 && !is_stream &&
        !inputs->is_scanned) {
        TRY(scan_inputs(inputs, &(Consumer){.phase = "count"}, &rows, err));
    }
    TRY(scan_inputs(inputs, &consumer, &rows, err));
    if (pass->bad_rows && !pass->is_repeat) {
        runtime->counters.rows_read += inputs->is_made_up ? 0 : rows;
        runtime->counters.bad_rows += state->bad_count;
    }
    return state->rejects ? comm_funnel(runtime, OK, give_rejects, write_rejects, state, err) : OK;
}

Status pass_run(const Pass *pass, Error *err) {
    PassState state = {.pass = pass, .runtime = pass->frame->runtime};
    Status status = comm_agree(state.runtime, prepare(&state, err), err);
    if (status == OK) {
        status = run_prepared(&state, err);
    }
    rows_free(state.rows);
    sieve_free(state.sieve);
    spool_free(state.rejects);
    slot_list_free(&state.parsed);
    slot_list_free(&state.loaded_text);
    arena_free(&state.arena);
    return status;
}
