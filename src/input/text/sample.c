#include "input/text/sample.h"

enum { MOST_HASH_LINES = 100000, MOST_WIDTHS = 64 };

bool sample_is_remark(Text line) {
    return line.size == 1 || line.data[1] == ' ' || line.data[1] == '#';
}

static uint32_t line_end(Text text, uint32_t at) {
    while (at < text.size && !is_line_break(text.data[at])) {
        at++;
    }
    return at;
}

static uint32_t skip_breaks(Text text, uint32_t at) {
    while (at < text.size && is_line_break(text.data[at])) {
        at++;
    }
    return at;
}

static void add_row(Sample *sample, const SampleRow *row) {
    buffer_append(&sample->memory, row, sizeof *row);
    sample->rows = (const SampleRow *)sample->memory.data;
    sample->count = (uint32_t)(sample->memory.size / sizeof *row);
}

/* Each is split alone, so that a quote in a comment opens nothing. */
static uint32_t add_hash_lines(Sample *sample, bool is_whole, bool only_remarks, uint32_t at) {
    Dialect dialect = sample->dialect;
    dialect.comment = 0;
    sample->memory.size = sample->count = 0;
    for (;;) {
        at = skip_breaks(sample->text, at);
        if (at == sample->text.size || sample->text.data[at] != '#' ||
            sample->count == MOST_HASH_LINES) {
            return at;
        }
        const uint32_t end = line_end(sample->text, at);
        if (only_remarks && !sample_is_remark((Text){sample->text.data + at, end - at})) {
            return at;
        }
        SampleRow row = {.begin = at};
        if ((end == sample->text.size && !is_whole) ||
            record_split(&dialect, (Text){sample->text.data, end}, at, true, (Spans){0},
                         &row.record) != RECORD_WHOLE) {
            return at;
        }
        add_row(sample, &row);
        at = end;
    }
}

static void add_body(Sample *sample, bool is_whole, uint32_t at) {
    sample->body = sample->count;
    sample->has_rule = false;
    sample->state = RECORD_WHOLE;
    /* One more, for the header. */
    while (sample->count - sample->body <= SAMPLE_ROWS && !sample->memory.failed) {
        SampleRow row = {.begin = sample->stop = skip_breaks(sample->text, at)};
        if (row.begin == sample->text.size) {
            sample->state = is_whole ? RECORD_WHOLE : RECORD_UNFINISHED;
            return;
        }
        sample->state = record_split(&sample->dialect, sample->text, row.begin, is_whole,
                                     (Spans){0}, &row.record);
        if (sample->state != RECORD_WHOLE) {
            return;
        }
        at = row.record.end;
        const Text line = {sample->text.data + row.begin, at - row.begin};
        const bool is_comment = sample->body && line.data[0] == '#' && sample_is_remark(line) &&
                                sample->dialect.separator == ' ';
        if (record_is_decoration(line)) {
            sample->has_rule |= sample->count == sample->body + 1;
        } else if (!row.record.is_blank && !is_comment) {
            add_row(sample, &row);
        }
    }
}

static void measure(Sample *sample) {
    struct {
        uint32_t cells, rows, filled;
    } widths[MOST_WIDTHS] = {{0}};
    uint32_t count = 0;
    for (uint32_t row = sample->body; row < sample->count; row++) {
        const Record *const record = &sample->rows[row].record;
        uint32_t i = 0;
        while (i < count && widths[i].cells != record->cells) {
            i++;
        }
        if (i < MOST_WIDTHS && !record->is_torn) {
            count += i == count;
            widths[i].cells = record->cells;
            widths[i].rows++;
            widths[i].filled = (uint32_t)max_u64(widths[i].filled, record->filled);
        }
    }
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++) {
        const bool outdoes_title = widths[i].rows == widths[best].rows && widths[best].cells == 1;
        best = widths[i].rows > widths[best].rows || outdoes_title ? i : best;
    }
    sample->width = (uint32_t)max_u64(widths[best].cells, 1);
    sample->filled = (uint32_t)max_u64(widths[best].filled, 1);
}

void sample_split(Sample *sample, const LayoutRequest *request, Dialect dialect, uint32_t from) {
    sample->dialect = dialect;
    sample->text = request->sample;
    sample->memory.size = sample->count = 0;
    arena_reset(&sample->arena);
    if (request->is_job_output) {
        add_body(sample, request->is_whole, from);
    } else {
        add_body(sample, request->is_whole, add_hash_lines(sample, request->is_whole, false, from));
    }
    /* With nothing to compare them to, lines such as #ff0000,12 are rows. */
    if (sample->body && sample->count == sample->body && dialect.comment != '#') {
        add_body(sample, request->is_whole, add_hash_lines(sample, request->is_whole, true, from));
    }
    measure(sample);
}

const Text *sample_cells(Sample *sample, uint32_t row, uint32_t skipped, uint32_t *count) {
    const SampleRow *const found = &sample->rows[row];
    const uint32_t room = (uint32_t)min_u64(found->record.cells + 1, MAX_COLUMNS + 1);
    uint32_t *const places = (uint32_t *)buffer_room(&sample->spans, 2 * sizeof(uint32_t) * room);
    Text *const cells = (Text *)buffer_room(&sample->cells, sizeof(Text) * room);
    *count = 0;
    if (!places || !cells) {
        sample->has_failed = true;
        return NULL;
    }
    Dialect dialect = sample->dialect;
    dialect.comment = 0;
    Record record;
    record_split(&dialect, (Text){sample->text.data, found->record.end}, found->begin + skipped,
                 true, (Spans){places, places + room, room}, &record);
    for (; *count < record.cells && *count < room; ++*count) {
        const Text raw = {sample->text.data + places[*count],
                          places[room + *count] - places[*count]};
        cells[*count] = record.has_quoted_cell ? record_cell(&dialect, raw, &sample->arena) : raw;
        if (!cells[*count].data) {
            sample->has_failed = true;
            cells[*count] = raw;
        }
    }
    return cells;
}

Text sample_line(const Sample *sample, uint32_t row) {
    const SampleRow *const found = &sample->rows[row];
    return (Text){sample->text.data + found->begin, found->record.end - found->begin};
}

Status sample_check(const Sample *sample, Error *err) {
    return sample->has_failed ? fail_memory(err) : buffer_check(&sample->memory, err);
}

void sample_free(Sample *sample) {
    buffer_free(&sample->memory);
    buffer_free(&sample->spans);
    buffer_free(&sample->cells);
    arena_free(&sample->arena);
}
