#include "output/hdf5/columns.h"

#include "comm/comm.h"
#include "io/file.h"
#include "output/hdf5/chunk.h"
#include "output/typed/encode.h"

#include <stdlib.h>

enum {
    MOST_BLOCK_ROWS = 65536,
    MOST_BLOCK_BYTES = 8 << 20, /* of all columns together, */
    LEAST_WRITE_BYTES = 2048    /* unless that leaves each less than this */
};

struct Columns {
    Runtime *runtime;
    Target *target;
    FilePlan plan;
    uint64_t block_rows;
    uint64_t written; /* the file's row where the blocks start */
    uint64_t next;    /* and where they end */
    uint64_t end;     /* of this rank's rows */
    Buffer offsets;   /* uint64_t per column */
    Draft draft;
    Hdf5File *file;  /* on rank 0 */
    Backlog parcels; /* on the others */
    Buffer parcel;
    ChunkPacker packer;
    Buffer blocks[];
};

static uint64_t choose_block_rows(const Runtime *runtime, const FilePlan *plan) {
    uint64_t row_bytes = 0;
    for (uint32_t i = 0; i < plan->schema->count; i++) {
        row_bytes += plan->layouts[i].width;
    }
    const uint64_t wanted =
        max_u64(MOST_BLOCK_BYTES, (uint64_t)plan->schema->count * LEAST_WRITE_BYTES);
    uint64_t rows = MOST_BLOCK_ROWS;
    while (rows > 1 && rows * row_bytes > min_u64(wanted, runtime_share(runtime) / 2)) {
        rows /= 2;
    }
    return min_u64(rows, plan->rows);
}

static Status create_file(Columns *self, Error *err) {
    self->offsets.size = 0;
    const size_t size = self->plan.schema->count * sizeof(uint64_t);
    uint64_t *const offsets = (uint64_t *)buffer_room(&self->offsets, size);
    if (!offsets) {
        return fail_memory(err);
    }
    self->offsets.size = size;
    return hdf5_file_create(self->target, &self->draft, self->plan, offsets, &self->file, err);
}

static uint64_t place_of(const Columns *self, uint32_t column, uint64_t row) {
    return load_u64(self->offsets.data + column * sizeof(uint64_t)) +
           row * self->plan.layouts[column].width;
}

static void reserve_places(const Columns *self) {
    for (uint32_t i = 0; i < self->plan.schema->count; i++) {
        const uint64_t size = (self->end - self->next) * self->plan.layouts[i].width;
        if (size > MOST_BLOCK_BYTES) {
            draft_reserve(&self->draft, place_of(self, i, self->next), size);
        }
    }
}

static Status open_file(Columns *self, Error *err) {
    Runtime *const runtime = self->runtime;
    const bool is_first = runtime->rank == 0;
    const bool writes_in_place = !self->plan.chunk_rows && self->next < self->end;
    Status status = is_first ? draft_create(self->target, &self->draft, err) : OK;
    TRY(draft_share(runtime, self->target, status, writes_in_place, &self->draft, err));
    status = is_first ? create_file(self, err) : OK;
    TRY(comm_broadcast(runtime, status, &self->offsets, err));
    if (writes_in_place) {
        reserve_places(self);
    }
    return OK;
}

Status columns_open(Runtime *runtime, Target *target, const OutputSchema *schema,
                    const Layout *layouts, uint64_t rows, bool compress, Columns **columns,
                    Error *err) {
    Columns *const self = *columns = calloc(1, sizeof *self + schema->count * sizeof(Buffer));
    if (self) {
        self->plan = (FilePlan){.schema = schema, .layouts = layouts};
    }
    TRY(comm_agree(runtime, self ? OK : fail_memory(err), err));
    self->runtime = runtime;
    self->target = target;
    self->parcels = backlog_for(runtime, target);
    self->plan.rows = comm_sum(runtime, rows);
    self->next = rows;
    comm_sum_before(runtime, &self->next, 1);
    self->written = self->next;
    self->end = self->next + rows;
    self->block_rows = choose_block_rows(runtime, &self->plan);
    comm_combine(runtime, COMBINE_MIN, &self->block_rows, 1); /* budgets may differ */
    self->plan.chunk_rows = compress ? self->block_rows : 0;
    return open_file(self, err);
}

static void start_parcel(Columns *self, Parcel heading) {
    self->parcel.size = 0;
    buffer_append(&self->parcel, &heading, sizeof heading);
}

static Status send_parcel(Columns *self, Error *err) {
    TRY(buffer_check(&self->parcel, err));
    const Text parcel = buffer_text(&self->parcel);
    return self->file ? hdf5_file_put(self->file, parcel, err)
                      : backlog_write_record(&self->parcels, parcel, err);
}

/* A chunk has its full size also at the end of a dataset. */
static Status compress_chunk(Columns *self, uint32_t column, Text elements, Error *err) {
    const size_t width = self->plan.layouts[column].width;
    const size_t size = self->block_rows * width;
    Buffer *const block = &self->blocks[column];
    const size_t start = (size_t)(elements.data - block->data);
    if (!buffer_room(block, size - elements.size)) {
        return fail_memory(err);
    }
    memset(block->data + start + elements.size, 0, size - elements.size);
    return chunk_pack(&self->packer, self->runtime->isa, block->data + start, self->block_rows,
                      width, &self->parcel, err);
}

/* Rows that lie within one block of the file. */
static Status write_rows(Columns *self, uint32_t column, uint64_t first, uint64_t rows,
                         Error *err) {
    const size_t width = self->plan.layouts[column].width;
    const Text elements = {self->blocks[column].data + (first - self->written) * width,
                           rows * width};
    if (!self->plan.chunk_rows) {
        return file_write_at(self->draft.fd, self->target->shown, elements,
                             place_of(self, column, first), err);
    }
    /* The library puts together a chunk that several ranks share. */
    const bool is_chunk = first % self->block_rows == 0 &&
                          (rows == self->block_rows || first + rows == self->plan.rows);
    start_parcel(self, (Parcel){first, rows, column, is_chunk});
    if (is_chunk) {
        TRY(compress_chunk(self, column, elements, err));
    } else {
        buffer_append(&self->parcel, elements.data, elements.size);
    }
    return send_parcel(self, err);
}

/* Writes the column's gathered rows up to the file's row `end`. */
static Status write_blocks(Columns *self, uint32_t column, uint64_t end, Error *err) {
    for (uint64_t first = self->written; first < end;) {
        const uint64_t rows = min_u64(self->block_rows - first % self->block_rows, end - first);
        TRY(write_rows(self, column, first, rows, err));
        first += rows;
    }
    Buffer *const block = &self->blocks[column];
    const size_t size = (end - self->written) * self->plan.layouts[column].width;
    block->size -= size;
    memmove(block->data, block->data + size, block->size);
    return OK;
}

Status columns_add(Columns *self, Slice *slice, Error *err) {
    const uint64_t next = self->next + slice->rows;
    const uint64_t end = next == self->end ? next : next - next % self->block_rows;
    for (uint32_t i = 0; i < slice->count; i++) {
        const Type type = self->plan.schema->fields[i].type;
        const Layout layout = self->plan.layouts[i];
        if (layout.width) {
            TRY(encode_column(slice, i, type, layout, &self->blocks[i], err));
            TRY(end > self->written ? write_blocks(self, i, end, err) : OK);
        } else {
            start_parcel(self, (Parcel){self->next, slice->rows, i, false});
            TRY(encode_column(slice, i, type, layout, &self->parcel, err));
            TRY(send_parcel(self, err));
        }
    }
    self->next = next;
    self->written = max_u64(self->written, end);
    return OK;
}

static Status give_parcel(void *context, Text *block, Error *err) {
    Columns *const self = context;
    TRY(backlog_read_record(&self->parcels, &self->parcel, err));
    *block = buffer_text(&self->parcel);
    return OK;
}

static Status take_parcel(void *context, Text block, Error *err) {
    return hdf5_file_put(((Columns *)context)->file, block, err);
}

Status columns_commit(Columns *self, Status so_far, Error *err) {
    TRY(comm_agree(self->runtime, so_far, err));
    if (comm_max(self->runtime, self->parcels.size)) {
        TRY(comm_funnel(self->runtime, OK, give_parcel, take_parcel, self, err));
    }
    const Status status = self->file ? hdf5_file_finish(self->file, err) : OK;
    return draft_finish(self->runtime, self->target, status, &self->draft, err);
}

void columns_free(Columns *self) {
    if (!self) {
        return;
    }
    hdf5_file_free(self->file);
    draft_discard(&self->draft);
    backlog_clear(&self->parcels);
    for (uint32_t i = 0; i < self->plan.schema->count; i++) {
        buffer_free(&self->blocks[i]);
    }
    chunk_packer_free(&self->packer);
    buffer_free(&self->offsets);
    buffer_free(&self->parcel);
    free(self);
}
