#include "input/array_table.h"

#include "input/cutoff.h"

#include <stdlib.h>

/* Rows just after one that passes a cutoff seldom pass it too, so the block there is short. */
enum { ROWS_AFTER_SKIP = 16, LONG_SKIP = 256, SEARCHED_ROWS = 1 << 20, EXTRA_COLUMNS = 2 };

typedef struct ArrayTable {
    Table table;
    Runtime *runtime;
    const ElementKernels *kernels;
    const NamedArray *arrays;
    size_t first, end; /* the rows of the current block */
    Buffer packed;
    Column columns[];
} ArrayTable;

static const struct {
    Type type;
    Machine machine;
    size_t width;
} TYPES[] = {[MPIMR_INT8] = {TYPE_INT8, MACHINE_I8, 1},
             [MPIMR_INT16] = {TYPE_INT16, MACHINE_I16, 2},
             [MPIMR_INT32] = {TYPE_INT32, MACHINE_I32, 4},
             [MPIMR_INT64] = {TYPE_INT64, MACHINE_I64, 8},
             [MPIMR_UINT8] = {TYPE_UINT8, MACHINE_U8, 1},
             [MPIMR_UINT16] = {TYPE_UINT16, MACHINE_U16, 2},
             [MPIMR_UINT32] = {TYPE_UINT32, MACHINE_U32, 4},
             [MPIMR_UINT64] = {TYPE_UINT64, MACHINE_U64, 8},
             [MPIMR_FLOAT32] = {TYPE_FLOAT32, MACHINE_F32, 4},
             [MPIMR_FLOAT64] = {TYPE_FLOAT64, MACHINE_F64, 8},
             [MPIMR_TEXT] = {TYPE_TEXT, MACHINE_U8, sizeof(mpimr_bytes)}};

static Strided elements_from(const mpimr_array *array, size_t row) {
    const size_t stride = array->stride ? array->stride : TYPES[array->type].width;
    return (Strided){(const char *)array->data + row * stride, stride};
}

/* Kernels read past what they are given, which near the array's end would leave it. */
static bool has_padding(const mpimr_array *array, size_t end) {
    return array->count - end >= READ_PAD + VECTOR_PAD;
}

static Status pack(ArrayTable *self, const mpimr_array *array, size_t first, size_t end,
                   const uint32_t *rows, size_t count, const char **values, Error *err) {
    const size_t width = TYPES[array->type].width;
    const Strided from = elements_from(array, first);
    *values = from.bytes;
    if (!rows && from.stride == width && has_padding(array, end)) {
        return OK;
    }
    char *const room = buffer_room(&self->packed, count * width);
    if (!room) {
        return fail_memory(err);
    }
    *values = room;
    if (has_padding(array, end)) {
        self->kernels->pack(room, from, width, rows, count);
        return OK;
    }
    for (size_t i = 0; i < count; i++) {
        memcpy(room + i * width, from.bytes + (rows ? rows[i] : i) * from.stride, width);
    }
    return OK;
}

/* The end of a run of up to `most` rows. The unpadded rows at the end get a run of their own. */
static size_t run_end(const mpimr_array *array, size_t first, size_t most) {
    const size_t padded = array->count - min_u64(array->count, READ_PAD + VECTOR_PAD);
    return min_u64(first + most, first < padded ? padded : array->count);
}

static Status skip_losers(ArrayTable *self, const Cutoff *cutoff, Error *err) {
    const mpimr_array *const array = &self->arrays[cutoff->column].array;
    const Machine machine = TYPES[array->type].machine;
    Interval interval;
    if (!cutoff_interval(machine, cutoff, &interval)) {
        return OK;
    }
    const bool is_packed = elements_from(array, 0).stride == TYPES[array->type].width;
    while (self->first < array->count) {
        const size_t end = run_end(array, self->first, is_packed ? SEARCHED_ROWS : BATCH_ROWS / 4);
        const char *values = NULL;
        TRY(pack(self, array, self->first, end, NULL, end - self->first, &values, err));
        self->first +=
            search_kernels(self->runtime->isa)->find(values, machine, interval, end - self->first);
        if (self->first < end) {
            break;
        }
    }
    return OK;
}

static Status begin(Table *table, const Piece *piece, const bool *wanted, Error *err) {
    (void)piece, (void)wanted, (void)err;
    ((ArrayTable *)table)->end = 0;
    return OK;
}

static Status next(Table *table, const Cutoff *cutoff, RowBlock *block, Error *err) {
    ArrayTable *const self = (ArrayTable *)table;
    self->first = self->end;
    if (cutoff->is_set && cutoff->column < table->schema.count - EXTRA_COLUMNS) {
        TRY(skip_losers(self, cutoff, err));
    }
    const size_t skipped = self->first - self->end;
    self->end = run_end(&self->arrays->array, self->first,
                        skipped >= LONG_SKIP ? ROWS_AFTER_SKIP : BATCH_ROWS);
    *block = (RowBlock){.rows = (uint32_t)(self->end - self->first), .skipped = skipped};
    table->extent.done = self->end;
    return OK;
}

static Status load_texts(const ArrayTable *self, const NamedArray *named, const uint32_t *rows,
                         Vector *out, Error *err) {
    for (uint32_t i = 0; i < out->rows; i++) {
        const size_t index = self->first + (rows ? rows[i] : i);
        mpimr_bytes element;
        memcpy(&element, elements_from(&named->array, index).bytes, sizeof element);
        const Text text = {element.data, element.size};
        if (!text.size) {
            vector_set_missing(out, i);
        } else if (text.size <= MAX_ROW_BYTES && text_is_utf8(text)) {
            TRY(vector_copy_text(out, i, text, err));
        } else {
            return fail_data(err, "array %s: element %zu on rank %d is not UTF-8 of at most 64 MiB",
                             named->name, index, self->runtime->rank);
        }
    }
    return OK;
}

static Status load_numbers(ArrayTable *self, const mpimr_array *array, const uint32_t *rows,
                           Vector *out, Error *err) {
    const uint32_t count = out->rows;
    const char *values = NULL;
    TRY(pack(self, array, self->first, self->end, rows, count, &values, err));
    const Machine machine = TYPES[array->type].machine;
    const bool is_in_place = TYPES[array->type].width == sizeof(int64_t) &&
                             values != self->packed.data &&
                             (uintptr_t)values % sizeof(int64_t) == 0;
    if (is_in_place && !self->kernels->widen(NULL, values, machine, count)) {
        out->ints = (int64_t *)values;
        return OK;
    }
    if (!self->kernels->widen(out->ints, values, machine, count)) {
        return OK;
    }
    if (out->storage == STORE_REAL) {
        self->kernels->mask_nans(out->reals, vector_mask(out), count);
        return OK;
    }
    TRY(vector_prepare(out, STORE_NUMBER, count, err));
    for (size_t i = 0; i < count; i++) {
        out->numbers[i] = number_exact(load_u64(values + i * sizeof(uint64_t)), 0);
    }
    return OK;
}

static Status load(Table *table, uint32_t column, const uint32_t *rows, uint32_t count, Vector *out,
                   Error *err) {
    ArrayTable *const self = (ArrayTable *)table;
    const Type type = self->columns[column].field.type;
    TRY(vector_prepare(out, storage_of(type), count, err));
    if (column < table->schema.count - EXTRA_COLUMNS) {
        const NamedArray *const named = &self->arrays[column];
        return type == TYPE_TEXT ? load_texts(self, named, rows, out, err)
                                 : load_numbers(self, &named->array, rows, out, err);
    }
    const bool is_index = column == table->schema.count - 1;
    for (uint32_t i = 0; i < count; i++) {
        out->ints[i] =
            is_index ? (int64_t)(self->first + (rows ? rows[i] : i)) : self->runtime->rank;
    }
    return OK;
}

static Status peek(Table *table, uint32_t column, StoredNumbers *out, Error *err) {
    (void)err;
    const ArrayTable *const self = (ArrayTable *)table;
    const mpimr_array *const array = &self->arrays[column].array;
    if (column < table->schema.count - EXTRA_COLUMNS && array->type != MPIMR_TEXT &&
        array->count - self->end >= PEEK_PAD) {
        *out = (StoredNumbers){elements_from(array, self->first), TYPES[array->type].machine};
    }
    return OK;
}

static void close_table(Table *table) {
    buffer_free(&((ArrayTable *)table)->packed);
    free(table);
}

Status array_layout(const NamedArray *named, Strided *elements, Machine *type, Error *err) {
    const mpimr_array *const array = &named->array;
    if ((uint32_t)array->type >= COUNT_OF(TYPES)) {
        return fail_usage(err, "array %s has no valid type", named->name);
    }
    if ((array->count && !array->data) ||
        (array->stride && array->stride < TYPES[array->type].width)) {
        return fail_usage(err, "array %s has no data, or a stride under its elements' size",
                          named->name);
    }
    *elements = (Strided){array->data, array->stride ? array->stride : TYPES[array->type].width};
    *type = TYPES[array->type].machine;
    return OK;
}

static Status check_array(const NamedArray *named, const NamedArray *first, Error *err) {
    const mpimr_array *const array = &named->array;
    TRY(array_layout(named, &(Strided){0}, &(Machine){0}, err));
    if (array->count != first->array.count) {
        return fail_usage(err, "array %s has %zu elements, but %s has %zu", named->name,
                          array->count, first->name, first->array.count);
    }
    return OK;
}

Status array_table_open(Runtime *runtime, const NamedArray *arrays, uint32_t count, Table **table,
                        Error *err) {
    static const TableFunctions FUNCTIONS = {
        .begin = begin, .next = next, .load = load, .peek = peek, .close = close_table};
    for (uint32_t i = 0; i < count; i++) {
        TRY(check_array(&arrays[i], arrays, err));
    }
    ArrayTable *const self = calloc(1, sizeof *self + (count + EXTRA_COLUMNS) * sizeof(Column));
    if (!self) {
        return fail_memory(err);
    }
    self->table = (Table){&FUNCTIONS, .schema = {self->columns, count + EXTRA_COLUMNS,
                                                 .has_names = true, .is_binary = true}};
    self->runtime = runtime;
    self->kernels = element_kernels(runtime->isa);
    self->arrays = arrays;
    for (uint32_t i = 0; i < count + EXTRA_COLUMNS; i++) {
        const char *const name = i < count ? arrays[i].name : i == count ? "_rank" : "_index";
        const Type type = i < count ? TYPES[arrays[i].array.type].type : TYPE_INT64;
        self->columns[i] =
            (Column){{.name = name, .type = type}, .has_values = true, .is_hidden = i >= count};
    }
    *table = &self->table;
    return OK;
}
