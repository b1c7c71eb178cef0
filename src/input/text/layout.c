#include "input/text/layout.h"

#include "input/text/header.h"
#include "input/text/inherit.h"
#include "input/text/names.h"
#include "input/text/repeats.h"
#include "input/text/separator.h"
#include "input/text/styles.h"

#include <inttypes.h>

enum { CHECKED_BYTES = 512 };

typedef struct Search {
    const LayoutRequest *request;
    Sample sample;
    Heading heading;
    const Text *header; /* a cell for each column, or NULL */
    Arena *arena;
    Findings *found;
} Search;

static Status refuse_other_formats(const LayoutRequest *request, Error *err) {
    const Text start = {request->sample.data, min_u64(request->sample.size, CHECKED_BYTES)};
    const char *const nul = memchr(start.data, '\0', start.size);
    /* One alone is a stray byte in a cell. */
    if (nul && memchr(nul + 1, '\0', start.size - (size_t)(nul + 1 - start.data))) {
        return fail_usage(err,
                          "%s: this is neither HDF5 nor text: it holds NUL bytes; if it is UTF-16 "
                          "without a byte order mark, say --encoding UTF-16LE or UTF-16BE",
                          request->path);
    }
    const InputOptions *const options = request->options;
    if (!options->separator && !options->words && !request->is_job_output && start.size > 2 &&
        (memcmp(start.data, "{\"", 2) == 0 || memcmp(start.data, "[{\"", 3) == 0) &&
        !memchr(start.data, '\t', start.size)) {
        return fail_usage(err,
                          "%s: this looks like JSON, which is not read; if it is a table of "
                          "delimited text, -d names its separator",
                          request->path);
    }
    return OK;
}

/* A table with no row to learn from. */
static Status make_bare_table(const LayoutRequest *request, const Text *names, uint32_t count,
                              Arena *arena, Findings *found, Error *err) {
    found->layout.columns = found->layout.cells = count;
    if (count == 0) {
        return OK;
    }
    TRY(names_make_schema(names, count, count, arena, &found->schema, err));
    const Profile *const profiles = arena_array(arena, count, sizeof *profiles);
    if (!profiles) {
        return fail_memory(err);
    }
    return styles_settle(request, ',', profiles, arena, &found->schema, &found->decimal, err);
}

static Status make_plain_text(const LayoutRequest *request, Arena *arena, Findings *found,
                              Error *err) {
    const bool is_lines = request->options->lines;
    const Text name =
        request->name_count == 1 ? request->names[0] : text_of(is_lines ? "line" : "word");
    found->layout.dialect = (Dialect){.words = !is_lines, .lines = is_lines};
    TRY(make_bare_table(request, &name, 1, arena, found, err));
    Column *const column = found->schema.columns;
    column->has_values = true;
    column->field.type = column->is_declared ? column->field.type : TYPE_TEXT;
    return OK;
}

/* Empty cells at the end of every row are no columns, unless something says that they are. */
static uint32_t count_headerless(const Search *search) {
    const Sample *const sample = &search->sample;
    const InputOptions *const options = search->request->options;
    Notes notes;
    if (inherit_notes(options, &notes)) {
        const uint32_t before = options->reference->count;
        if (sample->width == notes.cells || (before >= sample->filled && before <= sample->width)) {
            return before;
        }
    }
    const uint32_t position = names_last_position(options);
    return position > sample->filled && position <= sample->width ? position : sample->filled;
}

static Status read_header(Search *search, Error *err) {
    Sample *const sample = &search->sample;
    const Heading *const heading = &search->heading;
    const uint32_t shift = heading->lacks_first_name;
    uint32_t count = 0;
    const Text *const cells = sample_cells(sample, heading->header, heading->skipped, &count);
    uint32_t columns = count + shift;
    while (columns > sample->filled && cells[columns - 1 - shift].size == 0) {
        columns--;
    }
    Text *const header = arena_array(&sample->arena, columns + 1, sizeof *header);
    if (!header || !cells) {
        return fail_memory(err);
    }
    header[0] = text_of("");
    memcpy(header + shift, cells, (columns - shift) * sizeof *cells);
    search->header = header;
    search->found->layout.columns = columns;
    return OK;
}

static Status name_as_first_file(Search *search, Error *err) {
    const Schema *const reference = search->request->options->reference;
    Text *const names = arena_array(&search->sample.arena, reference->count, sizeof *names);
    if (!names) {
        return fail_memory(err);
    }
    for (uint32_t i = 0; i < reference->count; i++) {
        names[i] = text_of(reference->columns[i].field.name);
    }
    return names_make_schema(names, reference->count, reference->count, search->arena,
                             &search->found->schema, err);
}

static Status name_columns(Search *search, Error *err) {
    const LayoutRequest *const request = search->request;
    const Sample *const sample = &search->sample;
    const Schema *const reference = request->options->reference;
    Layout *const layout = &search->found->layout;
    if (search->found->has_header) {
        TRY(read_header(search, err));
    } else {
        layout->columns = count_headerless(search);
    }
    if (request->names) {
        const uint32_t count = request->name_count;
        if (search->header ? count != layout->columns
                           : count < sample->filled || count > sample->width) {
            return fail_usage(err,
                              "%s: %s gives %" PRIu32 " names, but the rows have %" PRIu32 " cells",
                              request->path,
                              request->is_job_output      ? "the folder's _header"
                              : request->options->is_join ? "--join-names"
                                                          : "--names",
                              count, layout->columns);
        }
        layout->columns = count;
    } else if (!search->header && reference && reference->has_names &&
               reference->count == layout->columns) {
        return name_as_first_file(search, err);
    }
    return names_make_schema(request->names ? request->names : search->header, layout->columns,
                             layout->columns, search->arena, &search->found->schema, err);
}

/* A name in another encoding would otherwise only seem to be missing. */
static Status check_names(const Search *search, Error *err) {
    const InputOptions *const options = search->request->options;
    const Schema *const schema = &search->found->schema;
    for (Column *column = schema->columns; column < schema->columns + schema->count; column++) {
        const Text name = text_of(column->field.name);
        if (text_is_utf8(name)) {
            continue;
        }
        column->refusal = arena_printf(search->arena,
                                       "%s: the column name \"%s\" is not UTF-8; --encoding names "
                                       "the file's encoding, such as windows-1252 or gbk",
                                       search->request->path, text_excerpt(name).text);
        if (!column->refusal) {
            return fail_memory(err);
        }
        for (uint32_t i = 0; i < options->used_count; i++) {
            for (const char *at = options->used[i]; *at; at++) {
                if ((uint8_t)*at >= 0x80) {
                    return fail_usage(err, "%s", column->refusal);
                }
            }
        }
    }
    return OK;
}

static Status type_columns(Search *search, Error *err) {
    const InputOptions *const options = search->request->options;
    Sample *const sample = &search->sample;
    const Heading *const heading = &search->heading;
    Findings *const found = search->found;
    Profile *profiles = heading->profiles;
    uint32_t unsurveyed_end = heading->surveyed + 1;
    if (found->schema.count != heading->profile_count || options->null_count ||
        options->type_count) {
        profiles = arena_array(&sample->arena, found->schema.count, sizeof *profiles);
        unsurveyed_end = sample->count;
    }
    if (!profiles) {
        return fail_memory(err);
    }
    TRY(survey_rows(sample, options, &found->schema, heading->first_row, unsurveyed_end,
                    heading->header, profiles, err));
    Notes notes;
    /* Another separator means that another program wrote the file, so its marks may differ too. */
    if (inherit_notes(options, &notes) && notes.dialect.separator == sample->dialect.separator) {
        found->decimal = notes.decimal;
    }
    return styles_settle(search->request, sample->dialect.separator, profiles, search->arena,
                         &found->schema, &found->decimal, err);
}

static void describe_rows(Search *search) {
    const Sample *const sample = &search->sample;
    const Heading *const heading = &search->heading;
    Findings *const found = search->found;
    Layout *const layout = &found->layout;
    layout->cells = (uint32_t)max_u64(layout->columns, sample->width);
    for (uint32_t row = heading->first_row; row < sample->count; row++) {
        layout->has_stray_quotes |= sample->rows[row].record.has_stray_quote;
    }
    layout->has_footer = sample->has_rule && layout->columns == 1;
    found->has_title = heading->title != NO_ROW;
    found->lacks_first_name = heading->lacks_first_name;
    found->doubt = heading->doubt;
    found->may_be_one_column =
        separator_is_doubtful(search->request, &search->sample, found->has_header);
    found->header_from = found->has_header ? sample->rows[heading->header].begin : 0;
    found->data_from =
        heading->first_row < sample->count ? sample->rows[heading->first_row].begin : sample->stop;
    /* Where # can begin no row, it goes on marking comments, as when runs are appended to a log. */
    const bool has_comments = sample->body && heading->first_row >= sample->body;
    if (has_comments && !layout->dialect.comment && layout->dialect.separator == ' ' &&
        found->schema.columns[0].field.type == TYPE_NUMBER) {
        layout->dialect.comment = '#';
    }
}

static Status search_layout(Search *search, Error *err) {
    const LayoutRequest *const request = search->request;
    Sample *const sample = &search->sample;
    Findings *const found = search->found;
    separator_find(request, sample);
    *found = (Findings){.layout.dialect = sample->dialect,
                        .data_from = sample->stop,
                        .rows = sample->count - sample->body,
                        .state = sample->state,
                        .stop = sample->stop};
    TRY(sample_check(sample, err));
    if (found->rows == 0) {
        return make_bare_table(request, request->names, request->name_count, search->arena, found,
                               err);
    }
    if (max_u64(sample->width, sample->rows[sample->body].record.filled) > MAX_COLUMNS) {
        return fail_data(err, "%s: the rows have more cells than the limit of 100,000 columns",
                         request->path);
    }
    TRY(header_find(request, sample, &search->heading, err));
    found->has_header = search->heading.header != NO_ROW;
    TRY(name_columns(search, err));
    TRY(schema_index_names(&found->schema, search->arena, err));
    TRY(check_names(search, err));
    TRY(type_columns(search, err));
    describe_rows(search);
    return search->header ? repeats_watch(search->header, found, search->arena, err) : OK;
}

Status layout_find(const LayoutRequest *request, Arena *arena, Findings *found, Error *err) {
    *found = (Findings){0};
    TRY(request->options->lines ? OK : refuse_other_formats(request, err));
    if (request->options->words || request->options->lines) {
        return make_plain_text(request, arena, found, err);
    }
    bool is_inherited = false;
    TRY(inherit_layout(request, arena, found, &is_inherited, err));
    if (!is_inherited) {
        Search search = {.request = request, .arena = arena, .found = found};
        const Status status = search_layout(&search, err);
        sample_free(&search.sample);
        TRY(status);
    }
    return inherit_leave_notes(found, arena, err);
}
