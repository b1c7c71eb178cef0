#include "input/text/separator.h"

#include "base/cell.h"
#include "input/text/names.h"
#include "input/text/profile.h"

#include <strings.h>

/* How one dialect fares. */
typedef struct Trial {
    Dialect dialect;
    uint32_t rows;  /* less a title */
    uint32_t split; /* into more than one cell */
    uint32_t alike; /* with the commonest number of cells */
    uint32_t loose; /* with a misplaced quote */
} Trial;

static bool has_value(Sample *sample, uint32_t row) {
    uint32_t count = 0;
    const Text *const cells = sample_cells(sample, row, 0, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (profile_cell_type(cells[i]) != TYPE_TEXT) {
            return true;
        }
    }
    return false;
}

/* The first row that counts: a row of the usual width if it looks like a header below a title. */
static uint32_t skip_title(const LayoutRequest *request, Sample *sample) {
    uint32_t row = sample->body;
    while (row < sample->count && sample->rows[row].record.cells != sample->width) {
        row++;
    }
    if (row == sample->body || row == sample->count || row - sample->body > MOST_TITLE_ROWS) {
        return sample->body;
    }
    uint32_t count = 0;
    const Text *const cells = sample_cells(sample, row, 0, &count);
    const bool is_header =
        names_are_used(request->options, cells, count) ||
        (row + 1 < sample->count && !has_value(sample, row) && has_value(sample, row + 1));
    return is_header ? row : sample->body;
}

static Trial try_dialect(const LayoutRequest *request, Sample *sample, Dialect dialect,
                         uint32_t from) {
    Trial trial = {.dialect = dialect};
    sample_split(sample, request, dialect, from);
    for (uint32_t row = skip_title(request, sample); row < sample->count; row++) {
        const Record *const record = &sample->rows[row].record;
        trial.rows++;
        trial.split += record->cells > 1;
        trial.alike += record->cells == sample->width && sample->width > 1;
        trial.loose += record->has_loose_quote || record->has_stray_quote || record->is_torn;
    }
    return trial;
}

/* Spark, MySQL and R write \" for a quote within quotes. */
static Trial try_separator(const LayoutRequest *request, Sample *sample, Dialect dialect,
                           char separator, uint32_t from) {
    dialect.separator = separator;
    const Trial plain = try_dialect(request, sample, dialect, from);
    const char escaped[] = {'\\', dialect.quote};
    if (!plain.loose || !memmem(sample->text.data, sample->stop, escaped, sizeof escaped)) {
        return plain;
    }
    dialect.escape = '\\';
    const Trial escaping = try_dialect(request, sample, dialect, from);
    return escaping.loose < plain.loose ? escaping : plain;
}

static bool is_better(const Trial *a, const Trial *b) {
    const int64_t a_points = 2 * (int64_t)a->alike - a->loose;
    const int64_t b_points = 2 * (int64_t)b->alike - b->loose;
    return !b->rows || a_points * b->rows > b_points * a->rows;
}

/* Whether most lines are one value each, as 1,250.50 and 31 Jan 2024 are. The lines with separators
 * must not be all there is: 1,5 alone is two cells. */
static bool is_one_column(const LayoutRequest *request, Sample *sample, Dialect dialect,
                          char separator, uint32_t from) {
    dialect.separator = 0;
    sample_split(sample, request, dialect, from);
    uint32_t unsplit = 0;
    uint32_t others = 0;
    for (uint32_t row = sample->body; row < sample->count && others == 0; row++) {
        const Text line = text_trim(sample_line(sample, row));
        const bool is_split = memchr(line.data, separator, line.size);
        const bool is_title = row == sample->body && (!is_split || separator == ' ');
        unsplit += !is_split;
        others += is_split && !is_title && profile_cell_type(line) == TYPE_TEXT;
    }
    const bool has_values = sample->count > sample->body && has_value(sample, sample->count - 1);
    return others == 0 && (separator == ' ' ? has_values : unsplit > 0);
}

static bool has_number_column(Sample *sample) {
    enum { ROWS = 20, COLUMNS = 256 };
    uint32_t numbers[COLUMNS] = {0};
    uint32_t rows = 0;
    for (uint32_t row = sample->count; row-- > sample->body && rows < ROWS; rows++) {
        uint32_t count = 0;
        const Text *const cells = sample_cells(sample, row, 0, &count);
        for (uint32_t i = 0; i < count && i < COLUMNS; i++) {
            numbers[i] += profile_cell_type(cells[count - 1 - i]) == TYPE_NUMBER;
        }
    }
    for (uint32_t i = 0; i < COLUMNS; i++) {
        if (numbers[i] && 2 * numbers[i] >= rows) {
            return true;
        }
    }
    return false;
}

/* Whether the commas are those of numbers between the separators of `best`, which splits nearly all
 * lines alike. A few bad rows must not hand such a file to the comma. */
static bool are_commas_decimal(const Sample *sample, const Trial *best) {
    const char *const text = sample->text.data;
    if (!best->rows || 10 * best->alike < 7 * best->rows) {
        return false;
    }
    for (uint32_t at = sample->rows[sample->body].begin; at < sample->stop; at++) {
        if (text[at] == ',' && (at == 0 || !is_digit(text[at - 1]) || !is_digit(text[at + 1]))) {
            return false;
        }
    }
    return true;
}

static Trial search(const LayoutRequest *request, Sample *sample, Dialect dialect, uint32_t from) {
    Trial best = {0};
    for (const char *separator = "\x01\t;|,"; *separator; separator++) {
        if (!memchr(request->sample.data, *separator, request->sample.size)) {
            continue;
        }
        const Trial trial = try_separator(request, sample, dialect, *separator, from);
        if (trial.split && 2 * trial.split >= trial.rows && sample->width > 1 &&
            is_better(&trial, &best) && !(*separator == ',' && are_commas_decimal(sample, &best))) {
            best = trial;
        }
    }
    const bool is_uneven = best.alike < best.rows;
    if (best.dialect.separator == ',' && is_uneven &&
        is_one_column(request, sample, dialect, ',', from)) {
        best = (Trial){0};
    }
    if ((!best.rows || 2 * best.loose > best.rows || 2 * best.alike < best.rows) &&
        memchr(request->sample.data, ' ', request->sample.size) &&
        !is_one_column(request, sample, dialect, ' ', from)) {
        const Trial blanks = try_separator(request, sample, dialect, ' ', from);
        /* One line apart is allowed for, since a header may lack the name of a column. */
        const uint32_t spared = blanks.rows > 2;
        if (blanks.alike && 10 * (blanks.alike + spared) >= 9 * blanks.rows &&
            is_better(&blanks, &best) && has_number_column(sample)) {
            best = blanks;
        }
    }
    return best.rows ? best : try_separator(request, sample, dialect, 0, from);
}

static bool has_extension(const char *path, const char *extension) {
    const char *const dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

static bool belies_name(const char *path, char separator) {
    return has_extension(path, ".tsv") && separator && separator != '\t';
}

/* As in 1,250,000 or Smith, John. */
static bool is_written_with_commas(Text line) {
    Number number;
    if (cell_to_number(line, &(CellStyle){.grouped = true}, &number)) {
        return true;
    }
    for (size_t i = 0; i < line.size; i++) {
        if (line.data[i] == ',' && (i + 1 == line.size || line.data[i + 1] != ' ')) {
            return false;
        }
    }
    return true;
}

/* Whether the commas that split the rows may all belong to cells. */
static bool are_commas_within_cells(const LayoutRequest *request, Sample *sample) {
    if (sample->dialect.separator != ',' || has_extension(request->path, ".csv")) {
        return false;
    }
    for (uint32_t row = sample->body; row < sample->count; row++) {
        if (sample->rows[row].record.has_quoted_cell ||
            !is_written_with_commas(sample_line(sample, row))) {
            return false;
        }
    }
    const Text last = sample_line(sample, sample->count - 1);
    return profile_cell_type(last) != TYPE_TEXT || !has_number_column(sample);
}

/* Whether a lone cell on top is the name of the one column, and not a title above split rows. */
static bool is_named_column(const LayoutRequest *request, Sample *sample) {
    if (sample->body == sample->count || sample->rows[sample->body].record.cells != 1) {
        return false;
    }
    uint32_t count = 0;
    const Text *cells = sample_cells(sample, skip_title(request, sample), 0, &count);
    if (count > 1 && names_are_used(request->options, cells, count)) {
        return false;
    }
    cells = sample_cells(sample, sample->body, 0, &count);
    return names_are_used(request->options, cells, count) ||
           belies_name(request->path, sample->dialect.separator) ||
           (count && !memchr(cells[0].data, ' ', cells[0].size) &&
            are_commas_within_cells(request, sample));
}

bool separator_is_doubtful(const LayoutRequest *request, Sample *sample, bool has_header) {
    const InputOptions *const options = request->options;
    if (options->separator) {
        return false;
    }
    const bool has_columns = has_header || request->names || names_last_position(options) > 1;
    return belies_name(request->path, sample->dialect.separator) ||
           (!has_columns && are_commas_within_cells(request, sample));
}

void separator_find(const LayoutRequest *request, Sample *sample) {
    const InputOptions *const options = request->options;
    const Dialect dialect = {.quote = (char)(options->no_quotes ? 0
                                             : options->quote   ? options->quote
                                                                : '"'),
                             .comment = options->comment};
    const Text text = request->sample;
    char given = (char)(options->separator || !request->is_job_output ? options->separator : '\t');
    uint32_t from = 0;
    /* Excel's own hint, as in sep=; */
    if (text.size >= 6 && memcmp(text.data, "sep=", 4) == 0 && is_line_break(text.data[5]) &&
        !is_line_break(text.data[4]) && text.data[4] != dialect.quote) {
        given = (char)(given ? given : text.data[4]);
        from = 5;
    }
    const Trial best = given ? try_separator(request, sample, dialect, given, from)
                             : search(request, sample, dialect, from);
    if (memcmp(&best.dialect, &sample->dialect, sizeof dialect) != 0) {
        sample_split(sample, request, best.dialect, from);
    }
    if (!given && best.dialect.separator &&
        (is_named_column(request, sample) ||
         (request->name_count == 1 && are_commas_within_cells(request, sample)))) {
        sample_split(sample, request, try_separator(request, sample, dialect, 0, from).dialect,
                     from);
    }
}
