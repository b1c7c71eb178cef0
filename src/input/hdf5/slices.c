#include "input/hdf5/slices.h"

#include "input/hdf5/sets.h"
#include "input/hdf5/tiles.h"

/* Cuts that suit every column are worth it only while each rank still gets this many bands. */
enum { BANDS_PER_RANK = 16 };

static uint64_t common_multiple(uint64_t a, uint64_t b) {
    uint64_t divisor = a;
    for (uint64_t rest = b; rest;) {
        const uint64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    uint64_t multiple = 0;
    return __builtin_mul_overflow(a / divisor, b, &multiple) ? UINT64_MAX : multiple;
}

/* The bands, in rows, of the compressed dataset with the longest; or longer ones that suit all. */
static Status find_grain(const TableSpec *table, uint64_t rows, Bands *grain, Error *err) {
    *grain = (Bands){rows, 1};
    uint64_t common = 1;
    const Node *previous = NULL;
    for (uint32_t c = 0; c < table->count; c++) {
        const ColumnSpec *const column = table->columns[c];
        Node *const dataset = column->dataset;
        if (!dataset || dataset == previous || column->is_hidden ||
            column->form == FORM_UNREADABLE || column->form == FORM_JOINED_TEXT) {
            continue;
        }
        previous = dataset;
        Store store;
        TRY(store_inspect(&store, dataset, err));
        if (!store.pipeline.count) {
            continue;
        }
        const Bands elements = tiles_bands(&store);
        const Bands bands = {elements.period / dataset->step,
                             max_u64(1, elements.size / dataset->step)};
        common = bands.period == rows ? common_multiple(common, bands.size) : UINT64_MAX;
        *grain = bands.size > grain->size ? bands : *grain;
    }
    if (common <= rows / BANDS_PER_RANK / (uint64_t)table->file->runtime->ranks) {
        *grain = (Bands){rows, common};
    }
    return OK;
}

static uint64_t cut(uint64_t rows, Bands grain, uint64_t position, uint64_t file_size) {
    const uint64_t row = (uint64_t)((UInt128)rows * position / file_size);
    const uint64_t within = row % grain.period;
    const uint64_t before = within - within % grain.size;
    const uint64_t after = min_u64(before + grain.size, grain.period);
    return row - within + (within - before <= after - within ? before : after);
}

Status slices_rows(const TableSpec *table, const Piece *piece, uint64_t file_size, uint64_t *begin,
                   uint64_t *end, Error *err) {
    const uint64_t rows = sets_rows(table);
    *begin = 0;
    *end = rows;
    if (rows && (piece->begin > 0 || piece->end < file_size)) {
        Bands grain;
        TRY(find_grain(table, rows, &grain, err));
        *begin = cut(rows, grain, piece->begin, file_size);
        *end = cut(rows, grain, piece->end, file_size);
    }
    return OK;
}
