#include "input/cell_run.h"

#include "base/cell.h"
#include "base/cell_cursor.h"
#include "base/real.h"

/* Cells with a sign, a unit or an exponent are cut down to their digits, so many at a time, and go
 * to a kernel again. A few are not worth it. */
enum { CORES = 256, FEWEST_CORES = 8, NO_EXPONENT = INT16_MIN };

typedef struct Cores {
    uint32_t count;
    uint32_t exponent_count;
    const char *texts[CORES];
    uint32_t sizes[CORES];
    int16_t exponents[CORES];
    bool is_negative[CORES];
    int64_t magnitudes[CORES + VECTOR_PAD];
    uint8_t tags[CORES + VECTOR_PAD];
} Cores;

static char decimal_mark(const CellStyle *style) {
    return style->decimal_comma ? ',' : '.';
}

void cell_run_start(const CellReader *reader) {
    if (!reader->is_date) {
        reader->kernels->read_decimals(&reader->run, decimal_mark(reader->style));
    } else if (!reader->style->date_format[0]) {
        reader->kernels->read_dates(&reader->run, reader->style->date_order);
    } else {
        memset(reader->run.tags, TAG_UNREAD, reader->run.count);
    }
}

static bool read_cell(const CellReader *reader, uint32_t row, Number *value) {
    const Text cell = cell_run_text(&reader->run, row);
    return reader->is_date ? cell_to_date(cell, reader->style, value)
                           : cell_to_number(cell, reader->style, value);
}

Number cell_run_wide(const CellReader *reader, uint32_t row) {
    Number value = {0};
    read_cell(reader, row, &value);
    return value;
}

/* Takes e+05 or E-123 off the end. */
static inline int32_t cut_exponent(const char *text, uint32_t *size) {
    if (*size < 5) {
        return NO_EXPONENT;
    }
    const char *const end = text + *size;
    const bool is_long = is_digit(end[-3]);
    const char *const letter = end - 4 - is_long;
    const int32_t sign = ',' - letter[1]; /* the comma lies between + and - */
    if ((*letter | 0x20) != 'e' || sign * sign != 1 || !is_digit(end[-2]) || !is_digit(end[-1])) {
        return NO_EXPONENT;
    }
    *size = (uint32_t)(letter - text);
    return sign * (is_long * (end[-3] - '0') * 100 + (end[-2] - '0') * 10 + (end[-1] - '0'));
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

static void cut_cores(const CellReader *reader, const uint32_t *rows, Cores *restrict cores) {
    const Unit unit = unit_of(reader->style);
    const CellRun run = reader->run;
    for (uint32_t i = 0; i < cores->count; i++) {
        const char *text = run.texts[rows[i]];
        const bool is_negative = *text == '-';
        const bool has_sign = is_negative | (*text == '+');
        uint32_t size = run.sizes[rows[i]] - has_sign;
        text += has_sign;
        if (unit.size) {
            cut_unit(unit, &text, &size);
        }
        const int32_t exponent = cut_exponent(text, &size);
        cores->exponent_count += exponent != NO_EXPONENT;
        cores->exponents[i] = (int16_t)exponent;
        cores->is_negative[i] = is_negative;
        cores->texts[i] = text;
        cores->sizes[i] = size;
    }
}

/* Returns how many rows it could not read, and lists them in `left`. */
static uint32_t read_by_cores(const CellReader *reader, const uint32_t *rows, uint32_t count,
                              uint32_t *left) {
    Cores cores;
    cores.count = count;
    cores.exponent_count = 0;
    cut_cores(reader, rows, &cores);
    /* Thousands and an exponent never go together. */
    const bool has_groups = reader->style->grouped && cores.exponent_count <= count / 2;
    const char mark = decimal_mark(reader->style);
    reader->kernels->read_magnitudes(
        &(CellRun){cores.texts, cores.sizes, cores.magnitudes, cores.tags, count}, mark,
        (char)(has_groups ? '.' + ',' - mark : '\0'));
    const CellRun run = reader->run;
    uint32_t left_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        const uint8_t decimals = cores.tags[i];
        const bool is_plain = cores.exponents[i] == NO_EXPONENT;
        const int64_t magnitude = cores.magnitudes[i];
        if (decimals > TAG_DECIMALS || (is_plain ? magnitude < 0 : has_groups)) {
            left[left_count++] = row;
        } else if (is_plain) {
            run.values[row] = magnitude * (1 - 2 * cores.is_negative[i]);
            run.tags[row] = decimals;
        } else {
            const double real =
                decimal_to_double((uint64_t)magnitude, cores.exponents[i] - decimals);
            run.values[row] = (int64_t)(load_u64(&real) | (uint64_t)cores.is_negative[i] << 63);
            run.tags[row] = TAG_REAL;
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
        if (read_cell(reader, rows[i], &value)) {
            store_number(&reader->run, rows[i], value);
        } else {
            store_missing(&reader->run, rows[i]);
            rows[bad++] = rows[i];
        }
    }
    return bad;
}
