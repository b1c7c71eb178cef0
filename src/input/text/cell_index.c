#include "input/text/cell_index.h"

#include "kernel/scan.h"

#include <stdlib.h>

enum { MOST_CELLS = 48 << 10 };

Status cell_index_reserve(CellIndex *index, uint64_t most_rows, Error *err) {
    most_rows = min_u64(min_u64(most_rows, BATCH_ROWS), MOST_CELLS / index->cells);
    index->most_rows = (uint32_t)max_u64(most_rows, 1);
    const size_t entries = (size_t)index->most_rows * index->cells + SCAN_SLACK;
    index->begins = malloc((2 * entries + 1) * sizeof(uint32_t));
    if (!index->begins) {
        return fail_memory(err);
    }
    index->ends = index->begins + entries + 1;
    index->ends[-1] = UINT32_MAX; /* the first cell begins one byte after this */
    return OK;
}

void cell_index_clear(CellIndex *index, const char *text) {
    index->text = text;
    index->rows = 0;
    index->traits = 0;
    arena_reset(&index->arena);
}

CellPlaces cell_index_places(const CellIndex *index, uint32_t column, uint32_t first_row) {
    const size_t at = (size_t)first_row * index->cells + column;
    const uint32_t *const begins = index->lists_only_ends ? index->ends - 1 : index->begins;
    return (CellPlaces){index->text, begins + at, index->ends + at, index->cells,
                        index->lists_only_ends};
}

static Text raw_cell(const CellPlaces *places, size_t row) {
    const uint32_t begin = places->begins[row * places->stride] + places->shift;
    return (Text){places->text + begin, places->ends[row * places->stride] - begin};
}

Text cell_index_raw(const CellIndex *index, uint32_t row, uint32_t column) {
    const CellPlaces places = cell_index_places(index, column, 0);
    return raw_cell(&places, row);
}

static Status rewrite_inner_quotes(CellIndex *index, const CellPlaces *places, const uint32_t *rows,
                                   Vector *out, Error *err) {
    const Dialect *const dialect = index->dialect;
    const char escape = (char)(dialect->escape ? dialect->escape : dialect->quote);
    for (uint32_t i = 0;; i++) {
        i = cut_kernels(index->isa)
                ->find_holding(out->texts, out->sizes, i, out->rows, dialect->quote, escape);
        if (i == out->rows) {
            return OK;
        }
        const Text cell = record_cell(dialect, raw_cell(places, rows ? rows[i] : i), &index->arena);
        if (!cell.data) {
            return fail_memory(err);
        }
        out->texts[i] = cell.data;
        out->sizes[i] = (uint32_t)cell.size;
    }
}

Status cell_index_cut(CellIndex *index, CellPlaces places, const uint32_t *rows, uint32_t count,
                      Vector *out, Error *err) {
    const CutKernels *const kernels = cut_kernels(index->isa);
    TRY(vector_prepare(out, STORE_TEXT, count, err));
    const char quote = (char)(index->traits & TRAIT_QUOTES ? index->dialect->quote : 0);
    const bool is_padded = index->traits & TRAIT_PADDING;
    bool has_quotes =
        kernels->cut(&places, rows, count, (char)(is_padded ? 0 : quote), out->texts, out->sizes);
    if (is_padded) {
        kernels->trim(out->texts, out->sizes, count);
        has_quotes = quote && kernels->unwrap(out->texts, out->sizes, count, quote);
    }
    if (is_padded && has_quotes) {
        kernels->trim(out->texts, out->sizes, count);
    }
    if (has_quotes && (index->traits & TRAIT_INNER_QUOTES)) {
        TRY(rewrite_inner_quotes(index, &places, rows, out, err));
    }
    if (kernels->any_empty(out->sizes, count)) {
        kernels->mark_empty(out->sizes, count, vector_mask(out));
    }
    return OK;
}

void cell_index_free(CellIndex *index) {
    free(index->begins);
    arena_free(&index->arena);
}
