#include "input/hdf5/reader.h"

#include "base/format.h"
#include "input/hdf5/numbers.h"
#include "input/hdf5/texts.h"
#include "input/hdf5/times.h"

#include <stdlib.h>

enum { BAND_MEMORY = 64 << 20, MOST_SHARES = 64, WHOLE_SCALE = 1 << 16 };

static uint64_t band_memory(const Runtime *runtime) {
    return min_u64(BAND_MEMORY, runtime_share(runtime));
}

void reader_open(Reader *reader, Hdf5File *file) {
    const Isa isa = file->runtime->isa;
    *reader = (Reader){.file = file,
                       .kernels = element_kernels(isa),
                       .decoder = {.isa = isa},
                       .band_limit = band_memory(file->runtime)};
}

void reader_clear(Reader *reader) {
    for (Tiles *tiles = reader->tiles; tiles; tiles = tiles->next) {
        tiles->store.dataset->tiles = NULL;
        tiles_free(tiles);
    }
    for (ColumnState *state = reader->states; state; state = state->next) {
        vector_free(&state->parts);
        vector_free(&state->labels);
        if (state->converter) {
            iconv_close(state->converter);
        }
        state->owner->state = NULL;
    }
    decoder_free(&reader->decoder);
    buffer_free(&reader->raw);
    buffer_free(&reader->packed);
    reader_open(reader, reader->file);
}

void reader_expect(Reader *reader, ColumnSpec *const *columns, const bool *wanted, uint32_t count) {
    uint64_t grids = 0;
    for (uint32_t c = 0; c < count; c++) {
        Node *const dataset = wanted[c] ? columns[c]->dataset : NULL;
        grids += dataset && dataset->users++ == 0 && dataset->rank > 1;
    }
    reader->band_limit =
        band_memory(reader->file->runtime) / max_u64(1, min_u64(grids, MOST_SHARES));
}

Status reader_state(Reader *reader, ColumnSpec *column, Error *err) {
    if (!column->state) {
        column->state = arena_array(&reader->file->arena, 1, sizeof *column->state);
        if (!column->state) {
            return fail_memory(err);
        }
        *column->state = (ColumnState){.next = reader->states, .owner = column};
        reader->states = column->state;
    }
    return OK;
}

Status reader_open_tiles(Reader *reader, Node *dataset, Error *err) {
    if (dataset->tiles) {
        return OK;
    }
    Tiles *const tiles = arena_array(&reader->file->arena, 1, sizeof *tiles);
    if (!tiles) {
        return fail_memory(err);
    }
    const Visit visit = visit_begin(reader->file->runtime, reader->file->path);
    const Status status = tiles_open(tiles, dataset, &reader->decoder, reader->band_limit, err);
    if (status != OK) {
        tiles_free(tiles);
    }
    visit_end(visit);
    TRY(status);
    tiles->next = reader->tiles;
    reader->tiles = dataset->tiles = tiles;
    return OK;
}

static bool has_long_scale(const ColumnSpec *column) {
    return column->form == FORM_POSITION && column->labels && column->period > WHOLE_SCALE;
}

Status reader_reach(Reader *reader, const ColumnSpec *column, uint64_t row, uint64_t *end,
                    Error *err) {
    if (has_long_scale(column)) {
        const uint64_t round = column->repeat * column->period;
        *end = min_u64(*end, row - row % round + round);
    }
    Node *const dataset = column->dataset;
    if (column->form == FORM_JOINED_TEXT) {
        return reader_reach(reader, column->offsets, row, end, err);
    }
    if (dataset && column->form != FORM_UNREADABLE) {
        TRY(reader_open_tiles(reader, dataset, err));
        *end = min_u64(*end, tiles_reach(dataset->tiles, row * dataset->step) / dataset->step);
    }
    return OK;
}

Status reader_bytes(Reader *reader, const ColumnSpec *column, Rows rows, Strided *out, Error *err) {
    Node *const dataset = column->dataset;
    TRY(reader_open_tiles(reader, dataset, err));
    const Store *const store = &dataset->tiles->store;
    const Pick pick = {column->first + rows.first * dataset->step, rows_span(rows), column->offset,
                       store->has_heap_references ? store->element_size : column->width};
    char *const room = buffer_room(&reader->raw, pick.count * pick.width);
    return room ? tiles_read(dataset->tiles, pick, room, out, err) : fail_memory(err);
}

static Status load_positions(const ColumnSpec *column, Rows rows, Vector *out, Error *err) {
    TRY(vector_prepare(out, STORE_INT, rows.count, err));
    int64_t *const values = out->ints;
    const uint64_t repeat = column->repeat;
    for (uint32_t i = 0; i < rows.count;) {
        const uint64_t row = rows.first + rows_pick(rows, i);
        const uint64_t position = row / repeat % column->period;
        const uint64_t left = repeat == 1 ? column->period - position : repeat - row % repeat;
        const uint32_t run = rows.picks ? 1 : (uint32_t)min_u64(left, rows.count - i);
        const uint64_t rises = repeat == 1 ? UINT64_MAX : 0;
        for (uint64_t k = 0; k < run; k++) {
            values[i + k] = (int64_t)(position + (k & rises));
        }
        i += run;
    }
    return OK;
}

static Status hold_labels(Reader *reader, ColumnSpec *column, Error *err) {
    ColumnState *const state = column->state;
    uint64_t first = 0;
    uint64_t count = column->labels->rows;
    if (has_long_scale(column)) {
        first = (uint64_t)state->parts.ints[0];
        count = (uint64_t)state->parts.ints[state->parts.rows - 1] + 1 - first;
        if (first >= state->first_label &&
            first + count <= state->first_label + state->labels.rows) {
            return OK;
        }
        /* Every row that the block can have, so that a second load leaves the first intact. */
        first -= min_u64(first, BATCH_ROWS);
        count = min_u64(column->period - first, 2 * BATCH_ROWS + count);
    } else if (state->labels.rows) {
        return OK;
    }
    if (count > INT32_MAX) {
        return fail_data(err, "%s: column %s has too many labels", reader->file->path,
                         column->name);
    }
    state->first_label = first;
    return count ? reader_load(reader, column->labels, (Rows){first, NULL, (uint32_t)count},
                               &state->labels, err)
                 : OK;
}

/* Replaces the codes in the state's `parts` by their labels. */
static Status look_up_labels(Reader *reader, ColumnSpec *column, Vector *out, Error *err) {
    TRY(hold_labels(reader, column, err));
    const Vector *const codes = &column->state->parts;
    const Vector *const labels = &column->state->labels;
    uint32_t *const picks = (uint32_t *)buffer_room(&reader->packed, codes->rows * sizeof *picks);
    if (!picks) {
        return fail_memory(err);
    }
    const int64_t first = (int64_t)column->state->first_label;
    const int64_t *const values = codes->ints;
    int64_t negative = 0;
    int64_t beyond = codes->storage == STORE_INT ? 0 : -1;
    for (uint32_t i = 0, count = beyond ? 0 : codes->rows; i < count; i++) {
        const int64_t pick = values[i] & ~(values[i] >> 63);
        negative |= values[i];
        beyond |= (labels->rows - 1 - (pick - first)) & ~values[i];
        picks[i] = (uint32_t)(pick - first);
    }
    if (beyond < 0) {
        return fail_data(err, "%s: column %s has a code with no label", reader->file->path,
                         column->name);
    }
    TRY(labels->rows ? vector_gather(out, labels, picks, codes->rows, err)
                     : vector_prepare(out, spec_type(column) == TYPE_TEXT ? STORE_TEXT : STORE_INT,
                                      codes->rows, err));
    for (uint32_t i = 0; (negative < 0 || codes->missing) && i < codes->rows; i++) {
        if (values[i] < 0 || vector_is_missing(codes, i)) {
            vector_set_missing(out, i);
        }
    }
    return OK;
}

static int compare_member(const void *value, const void *member) {
    const int64_t a = *(const int64_t *)value;
    const int64_t b = ((const Member *)member)->value;
    return (a > b) - (a < b);
}

/* A value that the enum does not list keeps its number. */
static Status name_members(const ColumnSpec *column, Vector *out, Error *err) {
    const Vector *const codes = &column->state->parts;
    const Member *const members = column->members;
    const uint64_t lowest = column->member_count ? (uint64_t)members->value : 0;
    TRY(vector_prepare(out, STORE_TEXT, codes->rows, err));
    for (uint32_t i = 0; i < codes->rows; i++) {
        const int64_t value = (int64_t)vector_number(codes, i).coefficient;
        const uint64_t guess = (uint64_t)value - lowest;
        const Member *const member =
            guess < column->member_count && members[guess].value == value
                ? &members[guess]
                : bsearch(&value, members, column->member_count, sizeof *members, compare_member);
        if (vector_is_missing(codes, i) || (member && !member->name.size)) {
            vector_set_missing(out, i);
        } else if (member) {
            out->texts[i] = member->name.data;
            out->sizes[i] = (uint32_t)member->name.size;
        } else {
            char digits[FORMAT_ROOM];
            const char *const end = format_value(digits, vector_number(codes, i), TYPE_NUMBER);
            TRY(vector_copy_text(out, i, (Text){digits, (size_t)(end - digits)}, err));
        }
    }
    return OK;
}

static Status apply_mask(Reader *reader, ColumnSpec *column, Rows rows, Vector *out, Error *err) {
    const uint64_t shift = column->mask_is_bitmap ? 3 : 0;
    const uint64_t first = rows.first >> shift;
    const uint64_t last = (rows.first + rows_span(rows) - 1) >> shift;
    if (last >= column->mask->rows || column->mask->machine == MACHINE_U64) {
        return fail_data(err, "%s: the mask of column %s does not fit it", reader->file->path,
                         column->name);
    }
    TRY(reader_state(reader, column->mask, err));
    Vector *const flags = &column->mask->state->parts;
    TRY(numbers_load(reader, column->mask, (Rows){first, NULL, (uint32_t)(last - first + 1)}, flags,
                     err));
    for (uint32_t i = 0; i < rows.count; i++) {
        const uint64_t row = rows.first + rows_pick(rows, i);
        const int64_t flag = flags->ints[(row >> shift) - first];
        if (column->mask_is_bitmap ? !(flag >> row % 8 & 1) : flag != 0) {
            vector_set_missing(out, i);
        }
    }
    return OK;
}

static Status load_stored(Reader *reader, ColumnSpec *column, Rows rows, Vector *out, Error *err) {
    switch (column->form) {
    case FORM_UNREADABLE:
        return fail_data(err, "%s: column %s %s", reader->file->path, column->name,
                         column->problem);
    case FORM_POSITION:
        return load_positions(column, rows, out, err);
    case FORM_NUMBER:
        return numbers_load(reader, column, rows, out, err);
    default:
        return texts_load(reader, column, rows, out, err);
    }
}

Status reader_load(Reader *reader, ColumnSpec *column, Rows rows, Vector *out, Error *err) {
    const bool is_coded = column->labels || column->members || column->clock.tick;
    if (is_coded) {
        TRY(reader_state(reader, column, err));
    }
    Vector *const stored = is_coded ? &column->state->parts : out;
    TRY(load_stored(reader, column, rows, stored, err));
    if (column->mask) {
        TRY(apply_mask(reader, column, rows, stored, err));
    }
    if (column->labels) {
        return look_up_labels(reader, column, out, err);
    }
    if (column->members) {
        return name_members(column, out, err);
    }
    return is_coded ? error_prefix(times_decode(&column->clock, stored, out, err), err,
                                   "%s: column %s", reader->file->path, column->name)
                    : OK;
}
