#include "input/cell_run.h"

#include "base/cell.h"

/* Cells with a plus sign, a unit or thousands are cut down to their digits, so many at a time, and
 * go to another kernel. A few are not worth it. */
enum { CORES = 256, FEWEST_CORES = 8 };

typedef struct Cores {
    const char *texts[CORES];
    uint32_t sizes[CORES];
    int64_t signs[CORES];
    int64_t magnitudes[CORES + VECTOR_PAD];
    uint8_t tags[CORES + VECTOR_PAD];
} Cores;

static char decimal_mark(const CellStyle *style) {
    return style->decimal_comma ? ',' : '.';
}

/* Takes back what a kernel made of cells with three decimals. */
static void doubt_points(CellRun run) {
    for (uint8_t *tag = run.tags; (tag = memchr(tag, 3, run.count - (size_t)(tag - run.tags)));) {
        run.values[tag - run.tags] = 0;
        *tag = TAG_UNREAD;
    }
}

/* The kernel reads the formats that only settle the order of day, month and year. It takes more
 * spellings than one format does, so cells of any other shape are left to strptime(). */
static void read_formatted_dates(const CellReader *reader) {
    static const char FIELDS[][4] = {
        [DATE_ORDER_UNKNOWN] = "Ymd", [DATE_DAY_FIRST] = "dmY", [DATE_MONTH_FIRST] = "mdY"};
    enum { DAY_FORMAT = 8, DAY_SIZE = 10, TIME_SIZE = 19 };
    const CellRun run = reader->run;
    const char *const format = reader->style->date_format;
    const char *const time = format + DAY_FORMAT;
    const char mark = format[2];
    DateOrder order = DATE_ORDER_UNKNOWN;
    for (; order < COUNT_OF(FIELDS); order++) {
        const char day[] = {'%', FIELDS[order][0], mark, '%', FIELDS[order][1], mark,
                            '%', FIELDS[order][2]};
        if (mark != '%' && strncmp(format, day, sizeof day) == 0) {
            break;
        }
    }
    if (order == COUNT_OF(FIELDS) || !mark || (*time && strcmp(time + 1, "%H:%M:%S") != 0)) {
        memset(run.tags, TAG_UNREAD, run.count);
        return;
    }
    reader->kernels->read_dates(&run, order);
    const size_t first = order == DATE_ORDER_UNKNOWN ? 4 : 2;
    for (uint32_t row = 0; row < run.count; row++) {
        const char *const text = run.texts[row];
        const bool fits = (text[first] == mark) & (text[first + 3] == mark) &
                          (*time ? (run.sizes[row] == TIME_SIZE) & (text[DAY_SIZE] == *time)
                                 : run.sizes[row] == DAY_SIZE);
        run.tags[row] = fits && !run.tags[row] ? 0 : TAG_UNREAD;
    }
}

void cell_run_start(const CellReader *reader) {
    const CellKernels *const kernels = reader->kernels;
    if (!reader->is_date) {
        cell_values_read_numbers(kernels, &reader->run, decimal_mark(reader->style));
        if (reader->style->doubts_point) {
            doubt_points(reader->run);
        }
    } else if (!reader->style->date_format[0]) {
        kernels->read_dates(&reader->run, reader->style->date_order);
    } else {
        read_formatted_dates(reader);
    }
}

bool cell_run_read(const CellReader *reader, uint32_t row, Number *value) {
    const Text cell = cell_run_text(&reader->run, row);
    if (reader->takes_booleans && cell_to_boolean(cell, value)) {
        return true;
    }
    return reader->is_date ? cell_to_date(cell, reader->style, value)
                           : cell_to_number(cell, reader->style, value);
}

typedef struct Unit {
    uint64_t bytes, mask;
    uint32_t size;
    bool may_lead;
} Unit;

static Unit unit_of(const CellStyle *style) {
    Unit unit = {.size = (uint32_t)strnlen(style->unit, sizeof style->unit),
                 .may_lead = style->unit[0] != '%'};
    memcpy(&unit.bytes, style->unit, unit.size);
    unit.mask = ((uint64_t)1 << 8 * unit.size) - 1;
    return unit;
}

static inline void cut_unit(Unit unit, const char **text, uint32_t *size) {
    if (*size <= unit.size) {
        return;
    }
    if (unit.may_lead && (load_u64(*text) & unit.mask) == unit.bytes) {
        const uint32_t cut = unit.size + ((*text)[unit.size] == ' ');
        *text += cut;
        *size -= cut;
    } else if ((load_u64(*text + *size - unit.size) & unit.mask) == unit.bytes) {
        *size -= unit.size + ((*text)[*size - unit.size - 1] == ' ');
    }
}

/* Returns how many rows it could not read, and lists them in `left`. */
static uint32_t read_by_cores(const CellReader *reader, const uint32_t *rows, uint32_t count,
                              uint32_t *left) {
    const Unit unit = unit_of(reader->style);
    const CellRun run = reader->run;
    Cores cores;
    for (uint32_t i = 0; i < count; i++) {
        const char *text = run.texts[rows[i]];
        const bool is_negative = *text == '-';
        const bool has_sign = is_negative | (*text == '+');
        uint32_t size = run.sizes[rows[i]] - has_sign;
        text += has_sign;
        if (unit.size) {
            cut_unit(unit, &text, &size);
        }
        cores.signs[i] = 1 - 2 * is_negative;
        cores.texts[i] = text;
        cores.sizes[i] = size;
    }
    const char *const group = !reader->style->grouped        ? ""
                              : reader->style->decimal_comma ? "."
                                                             : ",";
    reader->kernels->read_magnitudes(
        &(CellRun){cores.texts, cores.sizes, cores.magnitudes, cores.tags, count},
        decimal_mark(reader->style), *group);
    uint32_t left_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        if (cores.tags[i] > TAG_DECIMALS || (cores.tags[i] == 3 && reader->style->doubts_point)) {
            left[left_count++] = row;
        } else {
            run.values[row] = cores.magnitudes[i] * cores.signs[i];
            run.tags[row] = cores.tags[i];
        }
    }
    return left_count;
}

static void store_number(const CellRun *run, uint32_t row, Number number) {
    if (number.is_real) {
        memcpy(&run->values[row], &number.real, sizeof number.real);
        run->tags[row] = TAG_REAL;
    } else if (number.scale <= TAG_DECIMALS && number.coefficient == (int64_t)number.coefficient) {
        run->values[row] = (int64_t)number.coefficient;
        run->tags[row] = (uint8_t)number.scale;
    } else {
        run->tags[row] = TAG_WIDE;
    }
}

static void store_missing(const CellRun *run, uint32_t row) {
    run->values[row] = 0;
    run->tags[row] = TAG_MISSING;
}

static uint32_t drop_markers(const CellRun *run, uint32_t *rows, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        if (run->sizes[row] <= CELL_LONGEST_MARKER && cell_is_missing(cell_run_text(run, row))) {
            store_missing(run, row);
        } else {
            rows[kept++] = row;
        }
    }
    return kept;
}

uint32_t cell_run_finish(const CellReader *reader, uint32_t *rows, uint32_t count) {
    count = drop_markers(&reader->run, rows, count);
    if (!reader->is_date && count >= FEWEST_CORES) {
        uint32_t left = 0;
        for (uint32_t at = 0; at < count; at += CORES) {
            left +=
                read_by_cores(reader, rows + at, (uint32_t)min_u64(count - at, CORES), rows + left);
        }
        count = left;
    }
    uint32_t bad = 0;
    for (uint32_t i = 0; i < count; i++) {
        Number value;
        if (cell_run_read(reader, rows[i], &value)) {
            store_number(&reader->run, rows[i], value);
        } else {
            store_missing(&reader->run, rows[i]);
            rows[bad++] = rows[i];
        }
    }
    return bad;
}
