#include "input/text/header.h"

#include "input/text/names.h"

#include <inttypes.h>
#include <stdio.h>

typedef enum Verdict { IS_DATA, IS_HEADER, IS_UNSURE } Verdict;

typedef struct Judge {
    const LayoutRequest *request;
    Sample *sample;
    Choice choice;
    Schema schema; /* as if the first full row were the header */
    const Profile *profiles;
    uint32_t full; /* the first full row */
} Judge;

/* How a row's cells suit the number and date columns below them. */
typedef struct Fit {
    uint32_t columns, values, texts, empty;
    uint32_t spoilt; /* of the texts */
} Fit;

static bool is_full(const Sample *sample, uint32_t row, const Text *cells, uint32_t count) {
    const Record *const record = &sample->rows[row].record;
    uint32_t filled = 0;
    for (uint32_t i = 0; i < count; i++) {
        filled += cells[i].size > 0;
    }
    const bool is_caption = filled == 1 && cells[0].size && sample->filled > 1;
    return record->cells >= sample->filled && record->filled <= sample->width && !record->is_torn &&
           2 * filled >= sample->filled && !is_caption;
}

static uint32_t find_full_row(Sample *sample) {
    for (uint32_t row = sample->body; row < sample->count && row - sample->body <= MOST_TITLE_ROWS;
         row++) {
        uint32_t count = 0;
        const Text *const cells = sample_cells(sample, row, 0, &count);
        if (is_full(sample, row, cells, count)) {
            return row;
        }
    }
    return sample->body;
}

static Type type_below(const Judge *judge, uint32_t column) {
    const Schema *const reference = judge->request->options->reference;
    if (judge->profiles[column].present) {
        return profile_type(&judge->profiles[column]);
    }
    if (reference && column < reference->count && reference->columns[column].has_values) {
        const Type type = reference->columns[column].field.type;
        return type_is_number(type) ? TYPE_NUMBER : type == TYPE_DATE ? type : TYPE_TEXT;
    }
    return TYPE_TEXT;
}

/* Whether text is likelier a bad value than a name: #DIV/0!, about 34.90, or in wide digits. */
static bool is_spoilt_value(Text cell) {
    const uint8_t *const bytes = (const uint8_t *)cell.data;
    const uint8_t last = bytes[cell.size - 1];
    bool is_spoilt = bytes[0] == '#' && (last == '!' || last == '?');
    is_spoilt |= cell.size >= 3 && bytes[0] == 0xef && bytes[1] == 0xbc && bytes[2] >= 0x90 &&
                 bytes[2] <= 0x99;
    for (size_t i = 1; i + 2 < cell.size; i++) {
        is_spoilt |= (bytes[i] == '.' || bytes[i] == ',') && is_digit(cell.data[i - 1]) &&
                     is_digit(cell.data[i + 1]) && is_digit(cell.data[i + 2]);
    }
    return is_spoilt;
}

/* The first cell stands above column `shift`. */
static Fit measure_fit(const Judge *judge, const Text *cells, uint32_t count, uint32_t shift) {
    const InputOptions *const options = judge->request->options;
    Fit fit = {0};
    for (uint32_t column = shift; column < judge->schema.count; column++) {
        const Type type = type_below(judge, column);
        if (type == TYPE_TEXT) {
            continue;
        }
        const Text cell = column - shift < count ? cells[column - shift] : text_of("");
        fit.columns++;
        fit.empty += cell.size == 0;
        if (!survey_is_missing(options, &judge->schema, column, cell)) {
            const TypeOption *const given =
                type == TYPE_DATE ? schema_type_option(&judge->schema, options, column) : NULL;
            Profile alone = {0};
            profile_add(&alone, cell, given ? given->date_format : NULL);
            fit.values += profile_type(&alone) == type;
            fit.texts += profile_type(&alone) != type;
            fit.spoilt += profile_type(&alone) != type && is_spoilt_value(cell);
        }
    }
    return fit;
}

/* Whether most cells are names that the columns are known to have. */
static bool has_known_names(const Judge *judge, const Text *cells, uint32_t count) {
    const LayoutRequest *const request = judge->request;
    const Schema *const reference = request->options->reference;
    const uint32_t known = request->names                      ? request->name_count
                           : reference && reference->has_names ? reference->count
                                                               : 0;
    const uint32_t tried = (uint32_t)min_u64(count, 16);
    uint32_t matches = 0;
    for (uint32_t cell = 0; cell < tried; cell++) {
        bool is_known = false;
        for (uint32_t i = 0; i < known && !is_known; i++) {
            const Text name =
                request->names ? request->names[i] : text_of(reference->columns[i].field.name);
            is_known = text_equal_folded(cells[cell], name);
        }
        matches += is_known;
    }
    return 2 * matches > tried;
}

/* Whether the rows after `row` are numbered in their first column, as pandas and R do. */
static bool is_above_row_numbers(Sample *sample, uint32_t row) {
    const uint32_t first = sample->rows[row].record.has_quoted_cell;
    for (uint32_t i = 0; row + 1 + i < sample->count && i < 10; i++) {
        char number[16];
        uint32_t count = 0;
        const Text *const cells = sample_cells(sample, row + 1 + i, 0, &count);
        snprintf(number, sizeof number, "%" PRIu32, first + i);
        if (!count || !text_equal(cells[0], text_of(number))) {
            return false;
        }
    }
    return row + 1 < sample->count;
}

static Verdict judge_untyped(const Judge *judge, const Text *cells, uint32_t count) {
    const Sample *const sample = judge->sample;
    const InputOptions *const options = judge->request->options;
    if (judge->request->names) {
        return IS_DATA;
    }
    if (judge->full + 1 < sample->count) {
        bool has_number = false;
        /* A number above nothing but missing cells is as good as a row alone. */
        for (uint32_t i = 0; i < count && i < judge->schema.count; i++) {
            has_number |= !judge->profiles[i].present && profile_cell_type(cells[i]) != TYPE_TEXT;
        }
        return has_number ? IS_DATA : IS_UNSURE;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (profile_cell_type(cells[i]) != TYPE_TEXT) {
            return IS_DATA;
        }
    }
    return options->used_count == 0 && !options->reference ? IS_HEADER : IS_UNSURE;
}

static Verdict judge_row(const Judge *judge, uint32_t row, uint32_t shift) {
    uint32_t count = 0;
    const Text *const cells = sample_cells(judge->sample, row, 0, &count);
    if (has_known_names(judge, cells, count) ||
        (!judge->request->names && names_are_used(judge->request->options, cells, count))) {
        return IS_HEADER;
    }
    const Fit fit = measure_fit(judge, cells, count, shift);
    if (fit.columns == 0) {
        return judge_untyped(judge, cells, count);
    }
    if (fit.texts > fit.spoilt && fit.texts + fit.empty == fit.columns && fit.texts >= fit.empty) {
        return IS_HEADER;
    }
    if (count && cells[0].size == 0 && shift == 0 && type_below(judge, 0) == TYPE_NUMBER &&
        fit.empty == 1 && judge->profiles[0].present + 1 == judge->sample->count - row) {
        if (is_above_row_numbers(judge->sample, row)) {
            return IS_HEADER;
        }
        return fit.values && !fit.texts ? IS_DATA : IS_UNSURE;
    }
    return fit.texts ? IS_UNSURE : IS_DATA;
}

/* R's write.table leaves out the name of the column of row names. */
static bool lacks_first_name(const Judge *judge) {
    const Sample *const sample = judge->sample;
    const Record *const first = &sample->rows[sample->body].record;
    const bool is_quoted =
        first->has_quoted_cell && sample_line(sample, judge->full).data[0] == sample->dialect.quote;
    const bool is_spaced = sample->dialect.separator == '\t' || sample->dialect.separator == ' ';
    if (judge->full != sample->body + 1 || first->cells + 1 != sample->width ||
        !(is_quoted || (is_spaced && first->cells > 1))) {
        return false;
    }
    return judge->choice == CHOICE_YES || judge_row(judge, sample->body, 1) == IS_HEADER;
}

static bool hash_line_is_row(const Judge *judge, uint32_t row) {
    Sample *const sample = judge->sample;
    const Record *const record = &sample->rows[row].record;
    if (sample->dialect.comment == '#' || record->cells < sample->filled ||
        record->filled > sample->width || record->is_torn) {
        return false;
    }
    uint32_t count = 0;
    const Text *const cells = sample_cells(sample, row, 0, &count);
    const Fit fit = measure_fit(judge, cells, count, 0);
    if (sample_is_remark(sample_line(sample, row))) {
        return fit.values && !fit.texts && sample->dialect.separator != ' ';
    }
    return !fit.texts;
}

/* Whether the last comment has a name for each column, after `*skipped` bytes. */
static bool hash_line_is_header(const Judge *judge, uint32_t *skipped) {
    Sample *const sample = judge->sample;
    const InputOptions *const options = judge->request->options;
    const uint32_t row = sample->body - 1;
    uint32_t count = 0;
    const Text *cells = sample_cells(sample, row, 0, &count);
    const bool is_name = count && sample->dialect.separator != ' ' && cells[0].size == 1;
    *skipped = !is_name && !names_are_used(options, cells, count > 0);
    cells = sample_cells(sample, row, *skipped, &count);
    if (count < sample->filled || count > sample->width) {
        return false;
    }
    if (names_are_used(options, cells, count) || has_known_names(judge, cells, count)) {
        return true;
    }
    for (uint32_t i = 0; i < sample->filled; i++) {
        if (cells[i].size == 0 || profile_cell_type(cells[i]) != TYPE_TEXT) {
            return judge->choice == CHOICE_YES && !sample_is_remark(sample_line(sample, row));
        }
    }
    /* Above a single column any remark would pass for a name. */
    if (count == 1 && memchr(cells[0].data, ' ', cells[0].size)) {
        return false;
    }
    return measure_fit(judge, cells, count, 0).texts > 0 ||
           (judge->choice == CHOICE_YES && !sample_is_remark(sample_line(sample, row)));
}

static Status fail_unsure(const Judge *judge, Doubt doubt, Error *err) {
    const LayoutRequest *const request = judge->request;
    if (doubt == DOUBT_TITLE) {
        return fail_usage(err,
                          "%s: cannot tell whether \"%s\" is a title or a row; --skip passes over "
                          "lines at the top, and --no-header reads it as a row",
                          request->path,
                          text_excerpt(sample_line(judge->sample, judge->sample->body)).text);
    }
    return fail_usage(
        err, "%s: cannot tell whether the first row, \"%s\", is a header or data; %s",
        request->path, text_excerpt(sample_line(judge->sample, judge->full)).text,
        request->options->is_join
            ? "name one of its columns in --on, or give --join-names if it has no header"
            : "say --header or --no-header");
}

static void set_header(Heading *heading, const Sample *sample, uint32_t row) {
    heading->header = row;
    heading->first_row = row + 1;
    heading->title = row > sample->body ? sample->body : NO_ROW;
}

static bool first_row_is_header(const Judge *judge) {
    const Sample *const sample = judge->sample;
    const Record *const first = &sample->rows[sample->body].record;
    return judge->full > sample->body && first->cells > 1 && !first->is_torn &&
           judge_row(judge, sample->body, 0) == IS_HEADER;
}

/* Whether the first row is a lone cell that would be out of place among the rows: it stands apart
 * from them, or is text above numbers or dates. */
static bool seems_titled(const Judge *judge) {
    Sample *const sample = judge->sample;
    const SampleRow *const first = &sample->rows[sample->body];
    if (judge->full == sample->body || first->record.filled != 1 ||
        first->record.cells < sample->filled) {
        return false;
    }
    uint32_t count = 0;
    const Text *const cells = sample_cells(sample, sample->body, 0, &count);
    const SampleRow *const full = &sample->rows[judge->full];
    const bool stands_apart = judge->full + 1 < sample->count &&
                              full->begin - full[-1].record.end > full[1].begin - full->record.end;
    return measure_fit(judge, cells, count, 0).texts ||
           (stands_apart && type_below(judge, 0) == TYPE_TEXT);
}

static void decide(const Judge *judge, Heading *heading) {
    const Sample *const sample = judge->sample;
    const bool may_have = judge->choice != CHOICE_NO;
    const Verdict verdict = may_have ? judge_row(judge, judge->full, 0) : IS_DATA;
    if (verdict == IS_HEADER) {
        set_header(heading, sample, judge->full);
    } else if (may_have && lacks_first_name(judge)) {
        set_header(heading, sample, sample->body);
        heading->lacks_first_name = true;
    } else if (may_have && first_row_is_header(judge)) {
        set_header(heading, sample, sample->body);
    } else if (may_have && sample->body && hash_line_is_header(judge, &heading->skipped)) {
        set_header(heading, sample, sample->body - 1);
    } else if (judge->choice == CHOICE_YES) {
        heading->skipped = 0;
        set_header(heading, sample, judge->full);
    } else {
        heading->doubt = verdict == IS_UNSURE              ? DOUBT_HEADER
                         : may_have && seems_titled(judge) ? DOUBT_TITLE
                                                           : DOUBT_NONE;
        while (heading->first_row < sample->body && !hash_line_is_row(judge, heading->first_row)) {
            heading->first_row++;
        }
    }
}

Status header_find(const LayoutRequest *request, Sample *sample, Heading *heading, Error *err) {
    Judge judge = {.request = request,
                   .sample = sample,
                   .choice = request->is_job_output ? CHOICE_NO : request->options->header,
                   .full = find_full_row(sample)};
    uint32_t count = request->name_count;
    const Text *const names =
        request->names ? request->names : sample_cells(sample, judge.full, 0, &count);
    TRY(names_make_schema(names, count, sample->filled, &sample->arena, &judge.schema, err));
    *heading = (Heading){.header = NO_ROW,
                         .title = NO_ROW,
                         .surveyed = judge.full,
                         .profiles = arena_array(&sample->arena, sample->filled, sizeof(Profile)),
                         .profile_count = sample->filled};
    if (!heading->profiles) {
        return fail_memory(err);
    }
    judge.profiles = heading->profiles;
    TRY(survey_rows(sample, request->options, &judge.schema, judge.full + 1, sample->count,
                    judge.full, heading->profiles, err));
    decide(&judge, heading);
    if (heading->doubt && !request->options->only_describes) {
        return fail_unsure(&judge, heading->doubt, err);
    }
    return sample_check(sample, err);
}
