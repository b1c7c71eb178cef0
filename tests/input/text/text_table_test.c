/* Writes random tables in random dialects, and reads them back in random pieces. */
#include "input/text/scan_check.h"
#include "input/text/text_table.h"
#include "io/file.h"
#include "support/unit.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

typedef struct Writer {
    uint64_t seed;
    char separator;
    const char *line_end;
    uint32_t columns;
    bool has_header, quotes_all, pads, trails, has_noise;
    uint64_t line;
    Buffer text;
    Buffer expected; /* each row's line and cells */
} Writer;

static uint64_t below(Writer *writer, uint64_t bound) {
    return unit_random(&writer->seed) % bound;
}

static void write_cell(Writer *writer, uint32_t column, const char *cell) {
    const bool is_blank_separated = writer->separator == ' ';
    const bool is_quoted = writer->quotes_all || strpbrk(cell, "\"\r\n,;|\t") ||
                           (is_blank_separated && (!*cell || strchr(cell, ' ')));
    buffer_append(&writer->text, &writer->separator, column > 0);
    buffer_printf(&writer->text, "%*s%s", (int)(writer->pads ? below(writer, 4) : 0), "",
                  is_quoted ? "\"" : "");
    for (; *cell; cell++) {
        buffer_append(&writer->text, "\"", *cell == '"');
        buffer_append(&writer->text, cell, 1);
        writer->line += *cell == '\n';
    }
    buffer_printf(&writer->text, "%s%*s", is_quoted ? "\"" : "",
                  (int)(writer->pads ? below(writer, 4) : 0), "");
}

static void end_line(Writer *writer) {
    buffer_append(&writer->text, &writer->separator, writer->trails);
    buffer_printf(&writer->text, "%s", writer->line_end);
    writer->line++;
}

static void write_header(Writer *writer) {
    for (uint32_t column = 0; column < writer->columns; column++) {
        char name[16];
        snprintf(name, sizeof name, "name%u", column);
        write_cell(writer, column, name);
    }
    end_line(writer);
}

/* Odd columns hold numbers. */
static void write_row(Writer *writer, uint32_t kinds) {
    static const char *const TEXTS[] = {
        "ada", "Zoë", "two words", "", "a,b;c|d\te", "say \"hi\"", "\"", "x\ny", "x,1\r\ny,2\r\nz"};
    buffer_append(&writer->expected, &writer->line, sizeof writer->line);
    for (uint32_t column = 0; column < writer->columns; column++) {
        char number[24];
        snprintf(number, sizeof number, "%u", (unsigned)below(writer, 100000));
        const bool is_last = column + 1 == writer->columns;
        const char *const cell = column % 2 ? number : TEXTS[below(writer, is_last ? 3 : kinds)];
        write_cell(writer, column, cell);
        note_cell(&writer->expected, text_of(cell));
    }
    end_line(writer);
}

static Writer write_table(uint64_t seed) {
    static const char *const LINE_ENDS[] = {"\n", "\r\n", "\r"};
    Writer writer = {.seed = seed, .line = 1};
    writer.separator = ",\t;|\x01 "[below(&writer, 6)];
    writer.line_end = LINE_ENDS[below(&writer, 3)];
    writer.columns = 2 + (uint32_t)below(&writer, seed % 16 ? 6 : MOST_CHECKED_CELLS - 2);
    writer.has_header = below(&writer, 2);
    writer.quotes_all = !below(&writer, 4);
    writer.pads = !below(&writer, 4);
    writer.trails = !below(&writer, 4);
    writer.has_noise = !below(&writer, 3);
    const uint32_t kinds = 1 + (uint32_t)below(&writer, 9);
    buffer_printf(&writer.text, "%s", below(&writer, 4) ? "" : "\xef\xbb\xbf");
    if (writer.has_header) {
        write_header(&writer);
    }
    const size_t size = below(&writer, seed % 25 ? 5000 : 400000);
    for (uint32_t row = 0; row < 4 || writer.text.size < size; row++) {
        write_row(&writer, kinds);
        if (writer.has_noise && !below(&writer, 20)) {
            end_line(&writer);
        }
        if (writer.has_noise && writer.has_header && row > 4 && !below(&writer, 40)) {
            write_header(&writer);
        }
    }
    writer.text.size -= below(&writer, 2) * strlen(writer.line_end);
    return writer;
}

static void note_rows(Table *table, uint32_t rows, uint64_t lines_before, Buffer *out) {
    Vector cell = {0};
    Error err;
    for (uint32_t row = 0; row < rows; row++) {
        RowOrigin origin;
        table->functions->origin(table, row, &origin);
        origin.line += lines_before;
        buffer_append(out, &origin.line, sizeof origin.line);
        for (uint32_t column = 0; column < table->schema.count; column++) {
            if (table->functions->load(table, column, &row, 1, &cell, &err) == OK) {
                note_cell(out, vector_text(&cell, 0));
            }
        }
    }
    vector_free(&cell);
}

/* Reads the current block of `table` as another rank would. */
static void note_fed_rows(Runtime *runtime, const InputFile *file, const Table *table,
                          uint64_t lines_before, Buffer *out) {
    Buffer layout = {0};
    Buffer memory = {0};
    Table *fed = NULL;
    Error err;
    text_table_pack_layout(table, &layout);
    ASSERT_OK(text_table_open_fed(runtime, file, &table->schema, buffer_text(&layout), &fed, &err));
    buffer_free(&layout);
    TextBlock text = text_table_block(table);
    text.bytes = with_margins(text.bytes, &memory);
    text_table_feed(fed, text);
    for (RowBlock block = {.rows = 1}; block.rows;) {
        ASSERT_OK(fed->functions->next(fed, &(Cutoff){0}, &block, &err));
        note_rows(fed, block.rows, lines_before, out);
    }
    fed->functions->close(fed);
    buffer_free(&memory);
}

typedef struct Reading {
    Runtime runtime;
    InputFile file;
    InputOptions options;
    bool feeds;
    uint64_t lines, stop;
    uint32_t guesses, wrong_guesses;
    Buffer rows;
} Reading;

/* False, with nothing read, if it guessed its start wrongly. */
static bool read_piece(Reading *reading, Piece piece) {
    Table *table = NULL;
    Error err;
    const int fd = open(reading->file.path, O_RDONLY);
    ASSERT_OK(
        text_table_open(&reading->runtime, &reading->file, fd, &reading->options, &table, &err));
    ASSERT_OK(table->functions->begin(table, &piece, NULL, &err));
    const bool is_right = piece.begin == 0 || table->extent.start == reading->stop;
    for (RowBlock block = {.rows = is_right}; block.rows;) {
        ASSERT_OK(table->functions->next(table, &(Cutoff){0}, &block, &err));
        if (reading->feeds && block.rows) {
            note_fed_rows(&reading->runtime, &reading->file, table, reading->lines, &reading->rows);
        } else {
            note_rows(table, block.rows, reading->lines, &reading->rows);
        }
    }
    reading->lines += is_right ? table->extent.lines : 0;
    reading->stop = is_right ? table->extent.stop : reading->stop;
    table->functions->close(table);
    return is_right;
}

static bool reads_back(Reading *reading, Writer *writer) {
    char path[PATH_MAX];
    Error err;
    snprintf(path, sizeof path, "%s/table", unit_folder());
    unlink(path);
    const int fd = open(path, O_WRONLY | O_CREAT, 0600);
    ASSERT_OK(file_write(fd, path, buffer_text(&writer->text), &err));
    close(fd);
    const uint64_t size = writer->text.size;
    reading->file = (InputFile){.path = path, .size = size};
    bool is_same = true;
    for (Isa isa = ISA_PORTABLE; isa < ISA_COUNT && isa_is_supported(isa); isa++) {
        reading->runtime.isa = isa;
        reading->feeds = !below(writer, 4);
        reading->lines = reading->rows.size = 0;
        for (Piece piece = {0}; piece.end < size;) {
            const uint64_t length = 1 + below(writer, below(writer, 3) ? size / 2 + 1 : 20);
            piece = (Piece){.begin = piece.end, .end = min_u64(piece.end + length, size)};
            reading->guesses++;
            if (!read_piece(reading, piece)) {
                reading->wrong_guesses++;
                CU_ASSERT(
                    read_piece(reading, (Piece){piece.begin, piece.end, true, reading->stop}));
            }
        }
        is_same &= text_equal(buffer_text(&reading->rows), buffer_text(&writer->expected));
    }
    reading->file.path = NULL;
    buffer_free(&writer->text);
    buffer_free(&writer->expected);
    buffer_free(&reading->rows);
    return is_same;
}

static void random_tables_read_back(void) {
    Reading reading = {0};
    for (uint64_t seed = 0; seed < 400; seed++) {
        Writer writer = write_table(seed);
        if (!reads_back(&reading, &writer)) {
            printf("seed %u\n", (unsigned)seed);
            CU_FAIL("the table read back differs");
        }
    }
    CU_ASSERT(reading.wrong_guesses * 200 < reading.guesses);
}

static Writer write_plain_text(uint64_t seed, bool as_lines) {
    Writer writer = {.seed = seed, .line = 1};
    for (const size_t size = 1 + below(&writer, 2000); writer.text.size < size;) {
        const Text row = {"a\"b,c# d\t\"e and a good many more", below(&writer, as_lines ? 30 : 7)};
        if (row.size || as_lines) {
            buffer_append(&writer.expected, &writer.line, sizeof writer.line);
            note_cell(&writer.expected, row);
        }
        static const char *const GAPS[] = {"\n", "\r\n", " ", "\t\f"};
        const uint64_t gap = below(&writer, as_lines ? 2 : 4);
        buffer_printf(&writer.text, "%.*s%s", (int)row.size, row.data, GAPS[gap]);
        writer.line += gap < 2;
    }
    return writer;
}

static void words_and_lines_need_no_guess(void) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        Reading reading = {.options = {.words = seed % 2 == 0, .lines = seed % 2}};
        Writer writer = write_plain_text(seed, reading.options.lines);
        CU_ASSERT(reads_back(&reading, &writer));
        CU_ASSERT_EQUAL(reading.wrong_guesses, 0);
    }
}

UNIT_MAIN(TEST(random_tables_read_back), TEST(words_and_lines_need_no_guess))
