#include "output/typed/stash.h"

#include "kernel/elements.h"
#include "kernel/packing.h"
#include "kernel/totals.h"

enum { RECORD_BYTES = 256 << 10, ALIGNMENT = _Alignof(Number) };

/* After it come the missing mask, the values or the texts' sizes, and the texts, each aligned. */
typedef struct Heading {
    Storage storage;
    uint32_t rows;
    int32_t scale;
    uint8_t width; /* of a value or a size */
    bool has_mask;
    uint16_t unused;
} Heading;

static size_t aligned(size_t size) {
    return (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

static void align(Buffer *record) {
    static const char ZEROS[ALIGNMENT] = {0};
    buffer_append(record, ZEROS, aligned(record->size) - record->size);
}

static void put_bytes(Buffer *record, const void *bytes, size_t size) {
    buffer_append(record, bytes, size);
    align(record);
}

static uint8_t narrowest(IntRange range) {
    const int64_t reach = ~range.low > range.high ? ~range.low : range.high;
    return reach <= INT8_MAX ? 1 : reach <= INT16_MAX ? 2 : reach <= INT32_MAX ? 4 : 8;
}

static Status put_column(Isa isa, Buffer *record, const Vector *vector, Error *err) {
    const PackingKernels *const kernels = packing_kernels(isa);
    const uint32_t rows = vector->rows;
    const bool is_text = vector->storage == STORE_TEXT;
    int64_t sizes[SLICE_ROWS];
    if (is_text) {
        element_kernels(isa)->widen(sizes, (const char *)vector->sizes, MACHINE_U32, rows);
    }
    const int64_t *const ints = is_text                        ? sizes
                                : vector->storage == STORE_INT ? vector->ints
                                                               : NULL;
    const size_t whole = vector->storage == STORE_REAL ? sizeof(double) : sizeof(Number);
    const Heading heading = {.storage = vector->storage,
                             .rows = rows,
                             .scale = vector->scale,
                             .width = ints ? narrowest(total_kernels(isa)->range(ints, rows))
                                           : (uint8_t)whole,
                             .has_mask = vector->missing && memchr(vector->missing, 1, rows)};
    put_bytes(record, &heading, sizeof heading);
    put_bytes(record, vector->missing, heading.has_mask ? rows : 0);
    const size_t size = (size_t)rows * heading.width;
    if (!ints) {
        buffer_append(record, vector->numbers, size);
    } else if (buffer_room(record, size)) {
        kernels->narrow(ints, rows, heading.width, record->data + record->size);
        record->size += size;
    }
    align(record);
    if (is_text) {
        const Cells cells = {vector->texts, vector->sizes, {EMPTY_TEXT, 0}};
        TRY(cells_join(isa, &cells, 1, rows, record, err));
        align(record);
    }
    return buffer_check(record, err);
}

Status stash_close(Stash *stash, Error *err) {
    const Text record = buffer_text(&stash->record);
    stash->record.size = 0;
    return record.size ? backlog_write_record(&stash->records, record, err) : OK;
}

Status stash_put(Stash *stash, const Slice *slice, Error *err) {
    for (uint32_t i = 0; i < slice->count; i++) {
        TRY(put_column(slice->isa, &stash->record, &slice->columns[i], err));
    }
    return stash->record.size >= RECORD_BYTES ? stash_close(stash, err) : OK;
}

static void *take_bytes(Stash *stash, size_t size) {
    char *const bytes = stash->record.data + stash->taken;
    stash->taken += aligned(size);
    return bytes;
}

static Status take_texts(Stash *stash, Slice *slice, const int64_t *sizes, Vector *vector,
                         Error *err) {
    const uint32_t rows = vector->rows;
    const char **const texts = slice_room(slice, (rows + VECTOR_PAD) * sizeof *texts);
    vector->sizes = slice_room(slice, (rows + VECTOR_PAD) * sizeof *vector->sizes);
    if (!texts || !vector->sizes) {
        return fail_memory(err);
    }
    packing_kernels(slice->isa)->narrow(sizes, rows, sizeof *vector->sizes, vector->sizes);
    const char *const first = stash->record.data + stash->taken;
    const char *text = first;
    for (size_t row = 0; row < rows; row++) {
        texts[row] = text;
        text += sizes[row];
    }
    vector->texts = texts;
    take_bytes(stash, (size_t)(text - first));
    return OK;
}

static Status take_column(Stash *stash, Slice *slice, Vector *vector, Error *err) {
    Heading heading;
    memcpy(&heading, take_bytes(stash, sizeof heading), sizeof heading);
    const uint32_t rows = slice->rows = heading.rows;
    *vector = (Vector){.storage = heading.storage, .rows = rows, .scale = heading.scale};
    vector->missing = heading.has_mask ? take_bytes(stash, rows) : NULL;
    void *const values = take_bytes(stash, (size_t)rows * heading.width);
    if (heading.storage == STORE_REAL || heading.storage == STORE_NUMBER) {
        vector->numbers = values;
        return OK;
    }
    vector->ints = slice_room(slice, rows * sizeof(int64_t));
    if (!vector->ints) {
        return fail_memory(err);
    }
    const Machine stored = (Machine)(MACHINE_I8 + __builtin_ctz(heading.width));
    element_kernels(slice->isa)->widen(vector->ints, values, stored, rows);
    return heading.storage == STORE_TEXT ? take_texts(stash, slice, vector->ints, vector, err) : OK;
}

Status stash_take(Stash *stash, Slice *slice, Error *err) {
    if (stash->taken == stash->record.size) {
        stash->taken = 0;
        TRY(backlog_read_record(&stash->records, &stash->record, err));
    }
    arena_reset(&slice->scratch);
    slice->rows = 0;
    for (uint32_t i = 0; stash->record.size && i < slice->count; i++) {
        TRY(take_column(stash, slice, &slice->columns[i], err));
    }
    return OK;
}

void stash_free(Stash *stash) {
    backlog_clear(&stash->records);
    buffer_free(&stash->record);
}
