#include "input/hdf5/hdf5_table.h"

#include "input/hdf5/catalog.h"
#include "input/hdf5/columns.h"
#include "input/hdf5/numbers.h"
#include "input/hdf5/sets.h"
#include "input/hdf5/slices.h"
#include "io/file.h"

#include <stdlib.h>

enum {
    SEARCH_ROWS = 2 * BATCH_ROWS, /* tested against a cutoff at once */
    LONGEST_SKIP = 1 << 26,       /* rows, so that progress shows */
    SPARSE_SKIP = 512,            /* a match this far from the last is likely to be alone */
    SPARSE_ROWS = 16,
    LISTED_TABLES = 20
};

typedef struct Hdf5Table {
    Table table;
    const InputFile *input;
    Hdf5File file;
    TableSpec spec;
    Reader reader;
    uint32_t *pacers; /* wanted columns, one for each dataset: their tiles end blocks */
    uint32_t pacer_count;
    uint64_t begin, end; /* the piece's rows */
    uint64_t piece_size;
    uint64_t row; /* where the current block starts */
    uint32_t rows;
    uint64_t reach; /* blocks may run up to here */
    Vector unprinted;
} Hdf5Table;

Status hdf5_is_file(int fd, const InputFile *file, bool *is_hdf5, Error *err) {
    static const char SIGNATURE[] = "\211HDF\r\n\032\n";
    enum { SMALLEST_USER_BLOCK = 512, NEAR = 8192, SIZE = sizeof SIGNATURE - 1 };
    /* One read covers the first places, which tells over thousands of small text files. */
    char top[NEAR + SIZE];
    char far[SIZE];
    *is_hdf5 = false;
    TRY(file_read_at(fd, file->path, top, min_u64(sizeof top, file->size), 0, err));
    for (uint64_t at = 0; !*is_hdf5 && at + SIZE <= file->size;
         at = max_u64(2 * at, SMALLEST_USER_BLOCK)) {
        TRY(at > NEAR ? file_read_at(fd, file->path, far, SIZE, at, err) : OK);
        *is_hdf5 = memcmp(at > NEAR ? far : top + at, SIGNATURE, SIZE) == 0;
    }
    return OK;
}

static Status begin_piece(Table *table, const Piece *piece, const bool *wanted, Error *err) {
    Hdf5Table *const self = (Hdf5Table *)table;
    const TableSpec *const spec = &self->spec;
    self->pacers = arena_array(&self->file.arena, spec->count, sizeof *self->pacers);
    if (!self->pacers) {
        return fail_memory(err);
    }
    const Node *previous = NULL;
    for (uint32_t c = 0; c < spec->count; c++) {
        if (wanted[c] && (!previous || spec->columns[c]->dataset != previous)) {
            self->pacers[self->pacer_count++] = c;
            previous = spec->columns[c]->dataset;
        }
    }
    TRY(self->file.is_resting ? hdf5_file_wake(&self->file, err) : OK);
    reader_expect(&self->reader, spec->columns, wanted, spec->count);
    const Visit visit = visit_begin(self->file.runtime, self->file.path);
    const Status status =
        slices_rows(spec, piece, self->input->size, &self->begin, &self->end, err);
    visit_end(visit);
    self->row = self->begin;
    self->piece_size = piece->end - piece->begin;
    return status;
}

/* Moves on to the first row that may pass the cutoff. */
static Status skip_rows(Hdf5Table *self, const ColumnSpec *column, Interval interval, Error *err) {
    const uint64_t stop = min_u64(self->end, self->row + LONGEST_SKIP);
    for (uint64_t reach = 0; self->row < stop;) {
        if (self->row >= reach) {
            reach = stop;
            TRY(reader_reach(&self->reader, column, self->row, &reach, err));
        }
        const Rows rows = {self->row, NULL, (uint32_t)min_u64(SEARCH_ROWS, reach - self->row)};
        uint32_t found = 0;
        TRY(numbers_find(&self->reader, column, rows, interval, &found, err));
        self->row += found;
        if (found < rows.count) {
            break;
        }
    }
    return OK;
}

static Status next_block(Table *table, const Cutoff *cutoff, RowBlock *block, Error *err) {
    Hdf5Table *const self = (Hdf5Table *)table;
    self->row += self->rows;
    const uint64_t start = self->row;
    Interval interval;
    if (cutoff && cutoff->is_set &&
        !field_holds_text(&self->table.schema.columns[cutoff->column].field) &&
        numbers_interval(self->spec.columns[cutoff->column], cutoff, &interval)) {
        TRY(skip_rows(self, self->spec.columns[cutoff->column], interval, err));
    }
    if (self->row >= self->reach) {
        self->reach = self->end;
        for (uint32_t i = 0; i < self->pacer_count && self->row < self->end; i++) {
            TRY(reader_reach(&self->reader, self->spec.columns[self->pacers[i]], self->row,
                             &self->reach, err));
        }
    }
    const uint64_t skipped = self->row - start;
    self->rows = (uint32_t)min_u64(skipped >= SPARSE_SKIP ? SPARSE_ROWS : BATCH_ROWS,
                                   self->reach - self->row);
    *block = (RowBlock){.rows = self->rows, .skipped = skipped};
    const double share =
        self->rows ? (double)(self->row - self->begin) / (double)(self->end - self->begin) : 1;
    self->table.extent.done = (uint64_t)(share * (double)self->piece_size);
    return OK;
}

static Status load_column(Table *table, uint32_t index, const uint32_t *picks, uint32_t count,
                          Vector *out, Error *err) {
    Hdf5Table *const self = (Hdf5Table *)table;
    const Rows rows = {self->row, picks, count};
    const Field *const field = &self->table.schema.columns[index].field;
    ColumnSpec *const column = self->spec.columns[index];
    if (!rows.count) {
        return vector_prepare(out,
                              field_holds_text(field)      ? STORE_TEXT
                              : type_is_float(field->type) ? STORE_REAL
                                                           : STORE_INT,
                              0, err);
    }
    const Type type = spec_type(column);
    if (field_holds_text(field) && type != TYPE_TEXT) {
        TRY(reader_load(&self->reader, column, rows, &self->unprinted, err));
        return vector_format(out, &self->unprinted, type, err);
    }
    TRY(reader_load(&self->reader, column, rows, out, err));
    for (uint32_t i = 0; field->is_cell && i < rows.count; i++) {
        const Text cell = vector_text(out, i);
        if (cell.size && ((uint8_t)*cell.data <= ' ' || (uint8_t)cell.data[cell.size - 1] <= ' ')) {
            const Text trimmed = text_trim(cell);
            out->texts[i] = trimmed.data;
            out->sizes[i] = (uint32_t)trimmed.size;
            if (!trimmed.size) {
                vector_set_missing(out, i);
            }
        }
    }
    return OK;
}

static Status peek_column(Table *table, uint32_t index, StoredNumbers *out, Error *err) {
    Hdf5Table *const self = (Hdf5Table *)table;
    return numbers_peek(&self->reader, self->spec.columns[index],
                        (Rows){self->row, NULL, self->rows}, out, err);
}

/* Opening a file is most of what a small one costs, and an open one takes half a megabyte. */
static bool rest_table(Table *table) {
    Hdf5Table *const self = (Hdf5Table *)table;
    const Visit visit = visit_begin(self->file.runtime, self->file.path);
    bool can_rest = true;
    for (uint32_t c = 0; can_rest && c < self->spec.count; c++) {
        const ColumnSpec *const column = self->spec.columns[c];
        can_rest = column->form == FORM_NUMBER && !column->odd_type && !column->labels &&
                   !column->mask && !field_holds_text(&table->schema.columns[c].field) &&
                   store_remember(column->dataset);
    }
    if (can_rest) {
        hdf5_file_rest(&self->file);
    }
    visit_end(visit);
    return can_rest;
}

static void close_table(Table *table) {
    Hdf5Table *const self = (Hdf5Table *)table;
    const Visit visit = visit_begin(self->file.runtime, self->file.path);
    vector_free(&self->unprinted);
    reader_clear(&self->reader);
    hdf5_file_close(&self->file);
    visit_end(visit);
    free(self);
}

static const TableFunctions FUNCTIONS = {.begin = begin_piece,
                                         .next = next_block,
                                         .load = load_column,
                                         .peek = peek_column,
                                         .rest = rest_table,
                                         .close = close_table};

static Status fail_many_tables(const Hdf5File *file, Names paths, Error *err) {
    Buffer list = {0};
    for (size_t i = 0; i < paths.count && i <= LISTED_TABLES; i++) {
        buffer_printf(&list, "%s%s", i ? ", " : "",
                      i < LISTED_TABLES ? paths.items[i] : "... (mpimr info shows all)");
    }
    const Status status =
        fail_usage(err, "%s has %zu tables; choose one with %s: %s", file->path, paths.count,
                   file->options->is_join ? "FILE:/PATH" : "--table PATH", buffer_string(&list));
    buffer_free(&list);
    return status;
}

static Status find_table(Hdf5Table *self, Error *err) {
    Hdf5File *const file = &self->file;
    const char *const choice = catalog_choice(self->input, file->options);
    Names paths = {0};
    if (!choice) {
        TRY(catalog_list(file, &paths, err));
    }
    if (paths.count > 1) {
        return fail_many_tables(file, paths, err);
    }
    Node *node = NULL;
    if (choice || paths.count) {
        TRY(node_find(file, NULL, choice ? choice : *paths.items, &node, err));
    }
    self->spec.file = file;
    if (node) {
        TRY(catalog_describe(node, &self->spec, err));
        TRY(sets_choose(&self->spec, err));
    }
    if (!self->spec.count) {
        runtime_notice(file->runtime, "%s has no table%s%s; passed over", file->path,
                       choice ? " " : "", choice ? choice : "");
    } else if (!sets_rows(&self->spec) && file->options->has_many_files) {
        runtime_notice(file->runtime, "%s has no rows in %s; passed over", file->path,
                       self->spec.path);
    }
    return columns_schema(&self->spec, file->options->is_join, &self->table.schema, err);
}

Status hdf5_table_open(Runtime *runtime, const InputFile *file, const InputOptions *options,
                       Table **table, Error *err) {
    Hdf5Table *const self = calloc(1, sizeof *self);
    if (!self) {
        return fail_memory(err);
    }
    self->table.functions = &FUNCTIONS;
    self->input = file;
    const Visit visit = visit_begin(runtime, file->path);
    Status status = hdf5_file_open(&self->file, runtime, file->path, options, err);
    reader_open(&self->reader, &self->file);
    if (status == OK) {
        status = find_table(self, err);
    }
    visit_end(visit);
    if (status != OK) {
        close_table(&self->table);
        return status;
    }
    *table = &self->table;
    return OK;
}
